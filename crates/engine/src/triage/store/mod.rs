pub mod classes;
pub mod messages;
pub mod timeline;
