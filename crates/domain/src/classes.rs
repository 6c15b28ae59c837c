use crate::{ClassId, Counts, RuleId, Timestamp, keyword, wire};

keyword! {
    #[derive(Default)]
    pub enum ClassOrder {
        /// Stable while counts change.
        #[default]
        Oldest,
        /// By the number of messages that are parked, reserved or in doubt.
        Largest,
        /// By the newest arrival.
        Latest,
    }
}

keyword! { in "class_status":
    /// `came_back`: it was resolved, and has failed again.
    pub enum ClassStatus { Open, Snoozed, Resolved, CameBack }
}

keyword! {
    /// A tab of the inbox. `open` needs a message that is parked, reserved or in doubt, and `mine` is not resolved.
    pub enum ClassTab { Open, Mine, CameBack, Snoozed, Resolved, All }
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
        /// When the oldest of its parked messages first arrived.
        pub oldest_parked: Option<Timestamp>,
        pub assignee: Option<String>,
        pub status: ClassStatus,
        pub snoozed_until: Option<Timestamp>,
        /// How many more messages end its snooze.
        pub snoozed_for: Option<i64>,
        pub fixed_in: Option<String>,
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
        /// Whether it stands for someone else's hold too.
        pub is_shared: bool,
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
        pub tab: Option<ClassTab>,
        /// Any part of the title, in any letter case.
        pub title: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewStatus {
        /// `open`, `snoozed` or `resolved`.
        pub status: ClassStatus,
        /// A snooze ends at this time or after this many more messages, whichever is first.
        pub until: Option<Timestamp>,
        pub messages: Option<i64>,
        /// Failures of older consumer versions do not reopen a class that is resolved with this.
        pub fixed_in: Option<String>,
        #[serde(default)]
        pub reason: String,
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

impl Hold {
    pub fn release_by(&self, actor: &crate::Actor) -> crate::Action {
        crate::Action::Release {
            own: self.by == actor.name && !self.is_shared,
        }
    }
}
