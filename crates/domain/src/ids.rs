use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Problem;

/// Ids are numbers inside and opaque strings outside.
macro_rules! ids {
    ($($name:ident $noun:literal),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        #[cfg_attr(feature = "server", derive(utoipa::ToSchema), schema(value_type = String))]
        pub struct $name(pub i64);

        impl $name {
            pub fn not_found(self) -> Problem {
                Problem::not_found($noun, self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = Problem;

            fn from_str(text: &str) -> Result<Self, Problem> {
                text.trim().parse().map(Self).map_err(|_| Problem::not_found($noun, text))
            }
        }

        impl TryFrom<String> for $name {
            type Error = Problem;

            fn try_from(text: String) -> Result<Self, Problem> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.to_string()
            }
        }
    )*};
}

ids!(
    AccountId "account",
    AlertId "alert",
    ClassId "class",
    DraftId "draft",
    DrillId "drill",
    KeyListId "key list",
    MessageId "message",
    NoteId "note",
    ReplayId "replay",
    RuleId "rule",
    SessionId "session",
    TaskId "task",
    TokenId "token"
);
