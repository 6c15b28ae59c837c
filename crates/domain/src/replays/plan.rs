use crate::{
    Capacity, ClassShare, Forms, LeftOut, MessageId, Policy, Remark, SendMode, UnsureMessages,
    Warning, wire,
};

/// The number of the stage that sends copies to the staging queue.
pub const REHEARSAL: i32 = 0;

wire! {
    /// What an approver agrees to.
    #[derive(Default)]
    pub struct Plan {
        pub send: SendMode,
        /// Set if it sends messages of which Nixie cannot tell the original.
        pub unsure: Option<UnsureMessages>,
        pub edit: Option<Edit>,
        pub destinations: Vec<Destination>,
        /// Whether the requester chose the destination, in place of each message's source.
        pub redirected: bool,
        pub rehearsal: Option<Rehearsal>,
        /// The size of every stage, the last one included.
        pub stages: Vec<i64>,
        pub pause_between_stages: bool,
        pub tolerance: f64,
        /// How long a stage is watched before a lack of evidence makes it inconclusive.
        pub observe_seconds: i64,
        /// The least watch, whatever the evidence. Where it is null, that is `observe_seconds`.
        pub least_seconds: Option<i64>,
        pub rate_per_second: f64,
        pub max_backlog: Option<i64>,
        /// How many people have to approve.
        pub approvers: u32,
        /// Whether AWS moves the whole dead-letter queue, in place of Nixie's own sends.
        pub native: bool,
        /// Whether a FIFO message stays unsent if an earlier one of its group is parked when its turn comes.
        #[serde(default)]
        pub keeps_order: bool,
        pub warnings: Vec<Warning>,
        pub remarks: Vec<Remark>,
        pub left_out: Vec<LeftOut>,
    }

    pub struct Destination {
        pub name: String,
        /// A queue's URL, or a function as it is configured.
        pub url: String,
        pub arn: String,
        pub fifo: bool,
        /// Whether this is a Lambda function, which is invoked and not sent to.
        pub function: bool,
        pub max_message_size: i32,
        /// Where its redrive policy sends what fails.
        pub dead_letter_arn: Option<String>,
        pub messages: i64,
    }

    pub struct Rehearsal {
        /// The staging queue, with the number of copies as its `messages`.
        pub destination: Destination,
        pub dead_letter_url: String,
        pub observe_seconds: i64,
    }

    pub struct Edit {
        /// What is done, without the values.
        pub steps: Vec<String>,
        /// How many messages differ from their originals.
        pub messages: i64,
    }

    /// How an edit changes one message.
    pub struct Difference {
        pub message: MessageId,
        /// A unified diff of the masked payloads. It is empty if only secrets or whitespace differ.
        pub diff: String,
    }

    /// What a request would do, and what else it could ask for. Nothing is reserved for it.
    pub struct Preview {
        pub queue: String,
        pub plan: Plan,
        pub classes: Vec<ClassShare>,
        /// Put this in the selection to keep later arrivals out of the request.
        pub through: MessageId,
        /// The accounts that could approve it.
        pub approvers: Vec<String>,
        /// An example, if Nixie cannot tell the original of a selected message. A request then has to give `send`.
        pub forms: Option<Forms>,
        /// For the first few edited messages.
        pub differences: Vec<Difference>,
        /// For a selection of one: its payload with numbered masks, to change and send as `body`.
        pub editable: Option<String>,
        /// How many messages last came back from an edit, which `"send": "edited"` would send again.
        pub edited_before: i64,
        /// How many pairs of class and source a canary would have to cover.
        pub kinds: i64,
        pub policy: Policy,
        pub capacity: Option<Capacity>,
        /// The names that `destination` can take.
        pub other_destinations: Vec<String>,
        /// The staging queue's name, if there is one to rehearse on.
        pub staging: Option<String>,
    }
}

/// A share as a percentage, rounded to remove floating-point noise.
pub fn percent(share: f64) -> f64 {
    (share * 1e8).round() / 1e6
}

impl Plan {
    pub fn total(&self) -> i64 {
        self.stages.iter().sum()
    }

    /// The selected messages that a warning keeps parked, which a requester may yet include.
    pub fn left_out_by_warnings(&self) -> i64 {
        self.warnings
            .iter()
            .filter(|warning| warning.left_out)
            .map(|warning| warning.messages)
            .sum()
    }

    fn rehearsal_in(&self, stage: i32) -> Option<&Rehearsal> {
        self.rehearsal.as_ref().filter(|_| stage == REHEARSAL)
    }

    pub fn destinations_in(&self, stage: i32) -> &[Destination] {
        self.rehearsal_in(stage)
            .map_or(&self.destinations, |rehearsal| {
                std::slice::from_ref(&rehearsal.destination)
            })
    }

    pub fn observe_seconds_in(&self, stage: i32) -> i64 {
        self.rehearsal_in(stage)
            .map_or(self.observe_seconds, |rehearsal| rehearsal.observe_seconds)
    }

    pub fn least_seconds_in(&self, stage: i32) -> i64 {
        self.least_seconds.unwrap_or(self.observe_seconds_in(stage))
    }

    /// How long it takes, at best, to send `messages` at `rate` and watch `stages`.
    pub fn seconds_for(&self, messages: i64, rate: f64, stages: usize) -> i64 {
        (messages as f64 / rate).ceil() as i64 + self.least_seconds_in(1) * stages as i64
    }

    /// "none", "2.5%".
    pub fn tolerance_in_words(&self) -> String {
        match self.tolerance {
            0.0 => "none".into(),
            share => format!("{}%", percent(share)),
        }
    }

    pub fn tolerates(&self, returned: i64, sent: i64) -> bool {
        // Dividing keeps 29 of 100 inside a tolerance of 0.29, where multiplying would round it out.
        returned == 0 || returned as f64 / sent as f64 <= self.tolerance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tolerance_is_exact_at_its_edge() {
        for percent in 0..100 {
            let plan = Plan {
                tolerance: percent as f64 / 100.0,
                ..Plan::default()
            };
            assert!(plan.tolerates(percent, 100) && !plan.tolerates(percent + 1, 100));
        }
    }
}
