use crate::{ClassId, Counts, Entry, RuleId, Timestamp, keyword, wire};

keyword! {
    #[derive(Default)]
    pub enum ClassOrder {
        /// Stable while counts change.
        #[default]
        Oldest,
        /// By the number of messages that are parked, reserved or in doubt.
        Largest,
        /// By the latest failure.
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
        /// Its first and last failure. Where one was before Nixie started watching, the earliest that it can have been.
        pub first_seen: Timestamp,
        pub last_seen: Timestamp,
        pub first_seen_is_known: bool,
        pub last_seen_is_known: bool,
        /// When the oldest of its parked messages was first sent.
        pub oldest_parked: Option<Timestamp>,
        /// In a FIFO queue, where SQS resets that time, so that a message may be older.
        pub age_is_at_least: bool,
        pub assignee: Option<String>,
        /// The class that the assignee was given, if they came here with that one's messages.
        pub assigned_in: Option<NamedClass>,
        pub status: ClassStatus,
        /// The waiting messages that were moved here since it was snoozed or resolved. They keep it in the `open` tab.
        pub moved_in: i64,
        pub snoozed_until: Option<Timestamp>,
        /// How many more messages end its snooze.
        pub snoozed_for: Option<i64>,
        pub fixed_in: Option<String>,
        /// Null where neither Nixie nor a person has said.
        pub nature: Option<Nature>,
        /// The first of `holds`.
        pub hold: Option<Hold>,
        /// Its own, and those that followed some of its messages here. A held message is not replayed or discarded.
        pub holds: Vec<Hold>,
        pub merged_into: Option<ClassId>,
    }

    pub struct NamedClass {
        pub id: ClassId,
        pub title: String,
    }

    /// Where a class's messages have been, and where those that it had are now.
    pub struct ClassMoves {
        pub from: Vec<MovedMessages>,
        pub to: Vec<MovedMessages>,
    }

    /// Some messages, and the other class that they came from or went to.
    pub struct MovedMessages {
        pub class: NamedClass,
        pub messages: i64,
        pub status: ClassStatus,
        pub assignee: Option<String>,
    }

    /// What people have said and decided that applies to one message.
    pub struct MessageContext {
        pub class: Class,
        /// Those that hold this message, which need not be all of its class's.
        pub holds: Vec<Hold>,
        /// On the message and on the classes that it is or has been part of, newest first.
        pub notes: Vec<Entry>,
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
        #[serde(skip)]
        pub id: i64,
        pub by: String,
        pub reason: String,
        /// The class that the hold was put on, if it came here with that one's messages.
        pub from: Option<ClassId>,
        pub from_title: Option<String>,
        /// How many of the class's waiting messages it holds.
        pub messages: i64,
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

impl Class {
    /// None if it was before Nixie started watching.
    pub fn first_failure(&self) -> Option<Timestamp> {
        self.first_seen_is_known.then_some(self.first_seen)
    }

    pub fn last_failure(&self) -> Option<Timestamp> {
        self.last_seen_is_known.then_some(self.last_seen)
    }

    /// Whether one hold covers all of its waiting messages.
    pub fn is_wholly_held(&self) -> bool {
        let waiting = self.counts.open();
        self.holds.iter().any(|hold| hold.messages >= waiting)
    }

    /// What a release by this actor ends: their own holds if they have any, and else all.
    pub fn holds_released_by(&self, actor: &crate::Actor) -> Vec<&Hold> {
        let is_own = |hold: &&Hold| hold.by == actor.name;
        let (own, others): (Vec<_>, _) = self.holds.iter().partition(is_own);
        if own.is_empty() { others } else { own }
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
            own: self.by == actor.name,
        }
    }
}
