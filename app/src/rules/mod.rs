//! Rules by which people gather messages into classes of their own making.

mod list;
mod new;

pub use self::{list::RulesPage, new::NewRulePage};
