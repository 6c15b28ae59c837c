pub mod alert_rows;
pub mod causes;
pub mod outbox;
pub mod reports;
pub mod states;
pub mod successions;
pub mod trackers;
