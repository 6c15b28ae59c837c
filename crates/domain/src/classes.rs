use crate::{ClassId, Counts, RuleId, Timestamp, keyword, wire};

keyword! {
    #[derive(Default)]
    pub enum ClassOrder {
        /// Stable while counts change.
        #[default]
        Oldest,
        /// By the number of messages that are parked, reserved or in doubt.
        Largest,
    }
}

wire! {
    /// The messages of one queue that failed for one cause.
    pub struct Class {
        pub id: ClassId,
        pub queue: String,
        pub title: String,
        pub format: String,
        /// False where no error is known, and the messages are grouped by kind of payload.
        pub has_error: bool,
        /// The rule that gathers its messages.
        pub rule: Option<RuleId>,
        #[serde(flatten)]
        pub counts: Counts,
        pub first_seen: Timestamp,
        pub last_seen: Timestamp,
        /// Null where neither Nixie nor a person has said.
        pub nature: Option<Nature>,
        /// While it is set, nothing of the class is replayed.
        pub hold: Option<Hold>,
        pub merged_into: Option<ClassId>,
    }

    /// Whether another try can succeed.
    pub struct Nature {
        pub permanent: bool,
        pub reason: String,
        /// Who said so. Null for Nixie's own guess.
        pub by: Option<String>,
        /// What follows for the consumer's owner.
        pub advice: String,
    }

    pub struct Hold {
        pub by: String,
        pub reason: String,
        /// The class that the hold was put on, if it came here with that one's messages.
        pub from: Option<ClassId>,
    }

    #[derive(Default)]
    #[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct ClassFilter {
        pub queue: Option<String>,
        /// Only classes with (true) or without (false) messages parked, reserved or in doubt.
        pub open: Option<bool>,
        /// The classes that were merged into this one. Otherwise, a class with no messages is not listed.
        pub merged_into: Option<ClassId>,
        pub order: Option<ClassOrder>,
    }
}

impl Nature {
    pub fn word(&self) -> &'static str {
        if self.permanent {
            "Permanent"
        } else {
            "Transient"
        }
    }

    pub fn new(permanent: bool, reason: String, by: Option<String>) -> Self {
        let advice = if permanent {
            "A replay fails again unless the consumer or the message changes first."
        } else {
            "Another try can succeed, so the consumer's retries may be too few. Raise maxReceiveCount, or back off for longer."
        };
        Self {
            permanent,
            reason,
            by,
            advice: advice.into(),
        }
    }
}
