//! Teaching a queue what a field of its payloads is: picking it, a preview, and the list of what was taught.

pub mod list;
pub mod new;
mod path;
pub mod picker;
