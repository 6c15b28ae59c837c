pub mod classes;
pub mod holds;
pub mod inheritance;
pub mod origins;
pub mod statuses;
pub mod titles;
