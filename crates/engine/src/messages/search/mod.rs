//! Finding messages, and the business keys that they affect.

mod affected;
mod completing;
mod listing;
mod message_filter;
mod scan_plan;
mod selecting;
mod store;
mod terms;
mod understanding;

pub use self::{
    message_filter::{MessageFilter, with_key},
    scan_plan::matching_ids,
    selecting::{Selected, select, select_by_queue},
    store::affected_keys,
    terms::{group_term, is_label, key_term, term_hashes},
};
use crate::foundation::database::Database;

/// Lists, counts and completes selections of messages.
#[derive(Clone)]
pub struct Search {
    pub(crate) db: Database,
}
