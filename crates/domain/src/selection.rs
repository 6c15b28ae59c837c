//! A set of messages, the same for a list, an export, a discard and a replay.

use std::str::FromStr;

use crate::{
    ClassId, Counts, KeyListId, MessageId, MessageState, Problem, ReplayId, SearchQuery,
    on_its_lines, wire,
};

wire! {
    /// Picks the messages that meet every condition given.
    #[derive(Default)]
    // A misspelt condition must not widen a replay to the whole queue.
    #[serde(deny_unknown_fields)]
    pub struct Selection {
        pub queue: Option<String>,
        pub class: Option<ClassId>,
        pub state: Option<MessageState>,
        /// Whole words and values of the masked text in any letter case, business keys, SQS ids, and filters such as `version:1.8.2`. A `-` negates a word or a filter.
        pub q: Option<String>,
        pub messages: Option<Vec<MessageId>>,
        /// The messages that were in this replay.
        pub replay: Option<ReplayId>,
        /// The messages whose business key is in this list.
        pub key_list: Option<KeyListId>,
        /// Leaves out whatever first arrived after this message.
        pub through: Option<MessageId>,
    }

    /// How many of a selection's messages are in one queue.
    pub struct Tally {
        pub queue: String,
        pub counts: Counts,
    }

    /// A business key, and the selected messages that have it.
    pub struct AffectedKey {
        pub key: String,
        /// The first of `fields`.
        pub field: String,
        /// Where the payloads have it, as JSON Pointers.
        pub fields: Vec<String>,
        pub messages: i64,
        pub counts: Counts,
    }

    pub struct Affected {
        pub items: Vec<AffectedKey>,
        pub next: Option<String>,
        /// How many distinct keys there are on all pages.
        pub keys: i64,
        /// How many of the messages have no business key.
        pub without_key: i64,
    }
}

impl Selection {
    /// Refuses a selection with no condition, or one that only leaves out, which would take every message by accident.
    pub fn check_is_bounded(&self) -> Result<(), Problem> {
        let search = SearchQuery::parse(&on_its_lines(self.q.as_deref().unwrap_or_default()))?;
        let q = self.q.clone().filter(|_| !search.is_unbounded());
        let conditions = Self {
            q,
            state: None,
            through: None,
            ..self.clone()
        };
        (conditions != Self::default())
            .then_some(())
            .ok_or_else(|| {
                Problem::invalid(
                    "The selection is empty, or only says what to leave out. Name a queue, a class, a search or messages.",
                )
            })
    }

    pub fn one(id: MessageId) -> Self {
        Self {
            messages: Some(vec![id]),
            ..Self::default()
        }
    }

    /// Reads a URL's query, in which `message` can repeat. Other parameters are passed over.
    pub fn from_query(query: &str) -> Result<Self, Problem> {
        let mut selection = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            match &*name {
                _ if value.is_empty() => {}
                "queue" => selection.queue = Some(value.into()),
                "q" => selection.q = Some(value.into()),
                "state" => selection.state = Some(MessageState::named(&value)?),
                "class" => selection.class = Some(value.parse()?),
                "replay" => selection.replay = Some(value.parse()?),
                "key_list" => selection.key_list = Some(value.parse()?),
                "through" => selection.through = Some(value.parse()?),
                "message" => selection
                    .messages
                    .get_or_insert_default()
                    .push(value.parse()?),
                _ => {}
            }
        }
        Ok(selection)
    }

    /// What [`Self::from_query`] reads.
    pub fn parameters(&self) -> Vec<(&'static str, Option<String>)> {
        let messages = self.messages.iter().flatten();
        let mut parameters = vec![
            ("queue", self.queue.clone()),
            ("class", self.class.map(String::from)),
            ("q", self.q.clone()),
            ("state", self.state.map(|state| state.to_string())),
            ("replay", self.replay.map(String::from)),
            ("key_list", self.key_list.map(String::from)),
            ("through", self.through.map(String::from)),
        ];
        parameters.extend(messages.map(|id| ("message", Some(id.to_string()))));
        parameters
    }
}

impl MessageState {
    /// In any letter case, and with a hyphen or a space for the underscore.
    pub fn named(typed: &str) -> Result<Self, Problem> {
        Self::from_str(&typed.to_ascii_lowercase().replace(['-', ' '], "_")).map_err(|_| {
            Problem::Invalid(format!(
                "A state is parked, reserved, replayed, in_doubt or discarded, not “{typed}”."
            ))
        })
    }
}
