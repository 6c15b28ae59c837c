pub mod cursors;
pub mod matches;
