pub mod classes;
pub mod holds;
pub mod origins;
pub mod statuses;
pub mod titles;
