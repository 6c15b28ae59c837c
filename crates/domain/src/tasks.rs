use crate::{Action, MessageState, Selection, TaskId, Timestamp, keyword, wire};

keyword! { in "task_kind":
    pub enum TaskKind { Discard, Restore, ConfirmDiscard }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct NewTask {
        pub kind: TaskKind,
        /// It may span queues.
        pub selection: Selection,
        /// How many messages you mean. With any other count, nothing is done.
        pub expected: Option<i64>,
        /// Needed to discard.
        #[serde(default)]
        pub reason: String,
    }

    /// A discard, its confirmation or a restore that goes on without whoever asked for it.
    pub struct Task {
        pub id: TaskId,
        pub kind: TaskKind,
        pub by: String,
        pub reason: Option<String>,
        pub started_at: Timestamp,
        pub total: i64,
        pub done: i64,
        /// Messages that were left alone, as when someone else acted on them first.
        pub skipped: i64,
        pub finished: bool,
    }
}

impl TaskKind {
    /// The state that it takes messages from, and the one that it leaves them in.
    pub fn states(self) -> [MessageState; 2] {
        match self {
            Self::Discard => [MessageState::Parked, MessageState::Discarded],
            Self::Restore => [MessageState::Discarded, MessageState::Parked],
            Self::ConfirmDiscard => [MessageState::Discarded; 2],
        }
    }

    pub fn action(self) -> Action {
        match self {
            Self::Discard => Action::Discard,
            Self::Restore => Action::Restore,
            Self::ConfirmDiscard => Action::ConfirmDiscard,
        }
    }

    /// Why a message that was picked can be left alone.
    pub fn why_skipped(self) -> &'static str {
        match self {
            Self::Discard => "the class is on hold, or someone else acted first",
            Self::Restore => "the payload is no longer stored, or someone else acted first",
            Self::ConfirmDiscard => {
                "the discard was already confirmed, your own or on hold, or someone else acted first"
            }
        }
    }
}
