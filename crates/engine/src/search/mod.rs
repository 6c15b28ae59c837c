//! Finding messages, and the business keys that they affect.

mod affected;
mod completing;
mod listing;
mod nearby;
mod picker;
mod store;
mod terms;
mod understanding;

pub(crate) use self::{
    nearby::pick,
    picker::{Picked, Picker, with_key},
    terms::{group_term, is_label, key_term, term_hashes},
};
