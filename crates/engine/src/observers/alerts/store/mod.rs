pub mod alert_rows;
pub mod announcements;
pub mod outbox;
pub mod reports;
pub mod states;
