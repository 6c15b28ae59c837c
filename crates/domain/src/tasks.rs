use crate::{Action, MessageState, Selection, TaskId, Timestamp, keyword, wire};

keyword! { in "task_kind":
    pub enum TaskKind { Discard, Restore }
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

    /// A discard or a restore that goes on without whoever asked for it.
    pub struct Task {
        pub id: TaskId,
        pub kind: TaskKind,
        pub by: String,
        pub reason: Option<String>,
        pub started_at: Timestamp,
        pub total: i64,
        pub done: i64,
        /// Messages that someone else acted on first, and that were left alone.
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
        }
    }

    pub fn action(self) -> Action {
        match self {
            Self::Discard => Action::Discard,
            Self::Restore => Action::Restore,
        }
    }
}
