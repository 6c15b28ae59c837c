use crate::{Actor, MessageState, Policy, ReplayId, SendCounts, Tally, Timestamp, keyword, wire};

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
        /// Who paused every replay. Until that is lifted, none starts in this queue.
        pub paused_by: Option<String>,
        /// When Nixie found its database restored, while this queue has messages that may have been sent since the backup.
        pub restored_at: Option<Timestamp>,
    }

    /// A table of the config file, as this process runs it.
    pub struct Configured {
        /// Null for the top of the file.
        pub queue: Option<String>,
        /// Each key with its value.
        pub settings: Vec<(String, String)>,
    }

    /// What a live event carries.
    #[cfg_attr(feature = "server", schema(as = Pulse))]
    pub struct LiveUpdate {
        /// Changes with anything else that a page shows.
        pub revision: String,
        pub queues: Vec<Tally>,
        /// The replays that are running.
        pub replays: Vec<ReplayProgress>,
    }

    pub struct ReplayProgress {
        pub id: ReplayId,
        pub queue: String,
        pub stage: i32,
        pub counts: SendCounts,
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

    pub fn add(&mut self, state: MessageState) {
        *match state {
            MessageState::Parked => &mut self.parked,
            MessageState::Reserved => &mut self.reserved,
            MessageState::Replayed => &mut self.replayed,
            MessageState::InDoubt => &mut self.in_doubt,
            MessageState::Discarded => &mut self.discarded,
        } += 1;
    }

    pub fn open(&self) -> i64 {
        self.parked + self.reserved + self.in_doubt
    }

    pub fn total(&self) -> i64 {
        self.open() + self.replayed + self.discarded
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            parked: a.parked + b.parked,
            reserved: a.reserved + b.reserved,
            replayed: a.replayed + b.replayed,
            in_doubt: a.in_doubt + b.in_doubt,
            discarded: a.discarded + b.discarded,
        })
    }
}

impl LiveUpdate {
    pub fn seen_by(&self, actor: &Actor) -> Self {
        let mut pulse = self.clone();
        pulse.queues.retain(|tally| actor.sees(&tally.queue));
        pulse.replays.retain(|replay| actor.sees(&replay.queue));
        pulse
    }
}
