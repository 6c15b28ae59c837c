pub mod announcements;
pub mod firing;
pub mod outbox;
pub mod reports;
pub mod states;
