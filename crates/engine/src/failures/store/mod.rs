pub mod cursors;
pub mod failures;
