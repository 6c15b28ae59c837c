use crate::{
    ClassId, MessageId, NamedClass, NoteId, ReplayId, ReplayState, SendState, Timestamp, wire,
};

pub const MAX_TEXT_BYTES: usize = 64 * 1024;

wire! {
    /// What a note or a timeline is about.
    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum NoteTarget {
        Class(ClassId),
        Message(MessageId),
    }

    pub struct Note {
        pub id: NoteId,
        pub at: Timestamp,
        pub author: String,
        pub text: String,
        /// Whether a part of it looked like a secret, and was saved as `[masked]`.
        pub masked: bool,
    }

    pub struct EarlierNote {
        pub text: String,
        pub corrected_at: Timestamp,
    }

    pub struct Entry {
        pub at: Timestamp,
        #[serde(flatten)]
        pub what: TimelineEvent,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    #[cfg_attr(feature = "server", schema(as = Happening))]
    pub enum TimelineEvent {
        /// Nixie took it in. `failed_at` is null if it failed before Nixie started watching.
        Arrived { sqs_message_id: String, class: ClassId, class_title: String, came_back: bool, failed_at: Option<Timestamp> },
        /// `text` is Markdown. `earlier` has what it said before each correction, oldest first.
        /// `on` is the class that it was written on, where it is shown anywhere else.
        Noted { note: NoteId, author: String, text: String, earlier: Vec<EarlierNote>, on: Option<NamedClass> },
        /// `action` is the audit trail's, such as `message.discard` or `class.hold`.
        Decided { actor: String, action: String, summary: String, reason: Option<String> },
        Requested { replay: ReplayId, requester: String, reason: String, state: ReplayState, messages: i64, break_glass: bool },
        Tried { replay: ReplayId, outcome: SendState, detail: Option<String> },
    }
}
