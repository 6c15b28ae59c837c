//! Removing payloads, by retention or by erasure.

use crate::{Message, keyword, span, wire};

/// Stands where a whole reason or title was.
pub const ERASED: &str = "[erased]";

keyword! {
    in "removal":
    /// An expired message keeps its business keys and notes, and an erased one does not.
    pub enum Removal { Expired, Erased }
}

wire! {
    /// How long payloads are kept. Null is for ever.
    #[derive(Copy, Default)]
    pub struct Retention {
        pub replayed_seconds: Option<i64>,
        /// From when an approver confirmed the discard.
        pub discarded_seconds: Option<i64>,
    }

    #[serde(deny_unknown_fields)]
    pub struct ErasureRequest {
        /// A business key, in any letter case.
        pub key: String,
        pub queue: Option<String>,
        /// The JSON Pointer that it is under, where an order and a customer can share a number.
        pub field: Option<String>,
        /// The names of those among the preview's `texts` that should go too.
        #[serde(default)]
        pub also: Vec<String>,
        /// The preview's. Needed to erase.
        #[serde(default)]
        pub digest: String,
        /// Needed to erase.
        #[serde(default)]
        pub reason: String,
    }

    /// What an erasure takes, and what it leaves.
    pub struct Erasure {
        /// Stands for all of it.
        pub digest: String,
        pub messages: i64,
        /// Of those. They are discarded, and can never be replayed.
        pub parked: i64,
        /// The first 50.
        pub examples: Vec<Message>,
        pub notes: i64,
        pub failures: i64,
        /// Reasons in the audit trail.
        pub reasons: i64,
        /// Classes that lose their title, and take that of another of their messages if they have one.
        pub titles: i64,
        pub saved_searches: i64,
        /// Entries of key lists.
        pub listed_keys: i64,
        /// Entries of key lists that cannot be opened, and so were not checked. They stay.
        pub damaged_keys: i64,
        /// Messages that have the key somewhere in their text, but not as a business key. They stay.
        pub mentions: i64,
        /// Up to 500 other texts that have the key as a word.
        pub texts: Vec<Mention>,
        /// How many more there are. They stay.
        pub more_texts: i64,
        /// Why it cannot be done now.
        pub obstacle: Option<String>,
    }

    /// A text that has the key as a word, but is not known to come from one of its messages.
    pub struct Mention {
        /// Its kind and id, as in `note/7`.
        pub name: String,
        /// What it is on, as in `class/3`.
        pub about: String,
        /// The part around the key. Empty once it has gone.
        pub quote: String,
        /// Whether `also` can name it.
        pub removable: bool,
        pub goes: bool,
    }
}

impl Retention {
    pub fn words(self) -> String {
        let kept = |seconds: Option<i64>| seconds.map_or("ever".into(), span);
        format!(
            "replayed payloads kept for {}, discarded ones for {}",
            kept(self.replayed_seconds),
            kept(self.discarded_seconds)
        )
    }
}

impl Removal {
    pub fn words(self) -> &'static str {
        match self {
            Self::Expired => "Its payload has expired, and is no longer stored.",
            Self::Erased => "It has been erased.",
        }
    }
}
