use crate::{MessageState, Policy, Timestamp, keyword, wire};

keyword! {
    /// `stalled`: no process has polled the queue lately. `unconfigured`: it left the config file.
    pub enum IntakeState { Watching, Failing, Stalled, Unconfigured }
}

keyword! {
    in "intake_mode":
    /// `move`: Postgres holds the only copy. `copy`: SQS keeps one until the message is replayed or discarded.
    pub enum IntakeMode { Move, Copy }
}

wire! {
    #[derive(Copy, Default)]
    pub struct Counts {
        pub parked: i64,
        pub reserved: i64,
        pub replayed: i64,
        pub in_doubt: i64,
        pub discarded: i64,
    }

    pub struct Queue {
        pub name: String,
        pub url: String,
        pub owner: Option<String>,
        pub business_keys: Vec<String>,
        pub policy: Policy,
        pub counts: Counts,
        pub intake: IntakeHealth,
    }

    pub struct IntakeHealth {
        pub mode: IntakeMode,
        pub state: IntakeState,
        /// Under `copy`: whether the last sweep saw only some of the queue.
        pub partial: bool,
        pub checked_at: Timestamp,
        pub problem: Option<String>,
    }
}

impl Counts {
    pub fn of(&self, state: MessageState) -> i64 {
        match state {
            MessageState::Parked => self.parked,
            MessageState::Reserved => self.reserved,
            MessageState::Replayed => self.replayed,
            MessageState::InDoubt => self.in_doubt,
            MessageState::Discarded => self.discarded,
        }
    }

    pub fn open(&self) -> i64 {
        self.parked + self.reserved + self.in_doubt
    }

    pub fn total(&self) -> i64 {
        self.open() + self.replayed + self.discarded
    }
}
