pub mod classes;
pub mod statuses;
