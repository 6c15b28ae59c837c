pub mod classes;
pub mod messages;
pub mod notes;
pub mod status;
pub mod timeline;
