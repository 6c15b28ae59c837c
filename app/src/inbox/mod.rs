//! What is broken: the error classes, and each one's page.

mod class;
mod judging;
mod list;

pub use self::{class::ClassPage, list::InboxPage};
