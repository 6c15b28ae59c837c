//! Stored messages: reading, searching and selecting them, and lists of their business keys.

pub mod business_keys;
pub mod index;
pub mod key_lists;
pub mod objects;
pub mod quotes;
pub mod search;
pub mod secrets;
pub mod stored;
pub mod summaries;
