//! What people type or paste into the search box, and what Nixie answers about it.

mod filter;
mod mistakes;
mod paste;
mod query;
mod tokens;

pub use self::{
    filter::{Age, Filter},
    paste::{ListOrWords, Paste, PastedKeys},
    query::SearchQuery,
};
use crate::{MessageId, UnmatchedFailure, wire};

/// Room for a spreadsheet's other columns beside the most keys.
pub const MAX_SEARCH_BYTES: usize = 2_000_000;
pub const MAX_SEARCH_KEYS: usize = 10_000;
/// A longer search is saved, and a link names it by its reference.
pub const MAX_LINKED_SEARCH_BYTES: usize = 1000;
/// Stands for a line break in a field that cannot hold one.
const LINE_BREAK: &str = "⏎";

wire! {
    /// How a search was read.
    pub struct SearchReading {
        /// The search to run. A pasted list has become a `key:` filter, or a `saved:` one.
        pub q: String,
        /// A message has one of these business keys or SQS ids.
        pub keys: Vec<String>,
        /// A message has all of these.
        pub words: Vec<String>,
        pub filters: Vec<String>,
        /// The words and filters that had a `-` before them.
        pub without: Vec<String>,
        /// The first 50 words and columns around a pasted list that play no part in the search.
        pub ignored: Vec<String>,
        /// Set where some of the words are keys: the search for those alone.
        pub keys_alone: Option<String>,
        /// Set where the search is one business key or id, and one message has it.
        pub only: Option<MessageId>,
    }

    /// How a search was read, and what no list of its messages would show.
    #[cfg_attr(feature = "server", schema(as = Understood))]
    pub struct ParsedSearch {
        #[serde(flatten)]
        pub reading: SearchReading,
        /// The keys that are in no message and in no failure, whatever the filters say.
        pub not_found: Vec<String>,
        /// The keys that are no message's key, but are in the text of one.
        pub mentioned: Vec<String>,
        /// The keys that are no message's key, but are in a failure that was never parked.
        pub never_parked: Vec<String>,
        /// The newest 100 failures that were never parked, and have one of the keys or else all of the words.
        pub failures: Vec<UnmatchedFailure>,
        pub not_searched: NotSearched,
    }

    /// Where something that was not found could still be.
    pub struct NotSearched {
        /// Whether the caller has roles in some queues only.
        pub other_queues: bool,
        /// The queues that may hold more than Nixie has taken in.
        pub incomplete_queues: Vec<String>,
        /// Whether there are messages from which no business key could be read.
        pub without_key: bool,
        /// Whether there are messages that have only their keys and ids left.
        pub expired: bool,
        /// Whether there are messages that have only their ids left.
        pub erased: bool,
        /// Whether more failures were never parked than one search reads.
        pub older_failures: bool,
    }

    pub struct Completion {
        /// The whole search, with its last word completed.
        pub q: String,
        pub label: String,
        pub hint: String,
    }
}

/// A browser would turn the line breaks into spaces, or drop them, and the rows of a table would run together.
pub fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.lines()).join(LINE_BREAK)
}

/// Undoes [`on_one_line`].
pub fn on_its_lines(text: &str) -> String {
    text.replace(LINE_BREAK, "\n")
}

/// Soft hyphens, zero-width characters and marks of direction, which come along with text that is copied.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Editors and phones put these in place of a hyphen.
fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2014}' | '\u{2212}')
}
