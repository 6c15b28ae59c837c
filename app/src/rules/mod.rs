//! Rules by which people gather messages into classes of their own making.

pub mod list;
pub mod new;
pub mod suggestions;
