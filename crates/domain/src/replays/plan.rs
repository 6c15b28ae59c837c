use crate::{ClassShare, MessageId, Problem, Selection, keyword, wire};

pub const MAX_REPLAY_SIZE: usize = 1_000_000;
pub const DEFAULT_STAGES: [i64; 2] = [1, 10];
pub const DEFAULT_RATE: f64 = 50.0;
const MAX_STAGES: usize = 100;
const MAX_WATCH_SECONDS: i64 = 14 * 24 * 3600;

keyword! {
    #[derive(Default)]
    pub enum SendMode {
        /// What the consumer first received: for an envelope, the payload inside it.
        #[default]
        Original,
        /// The dead letter as it arrived.
        Verbatim,
    }
}

keyword! {
    /// Why a selected message is not in a plan.
    pub enum Omission { NoOriginal, NoDestination, TooLarge, NoGroup }
}

wire! {
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ReplayRequest {
        /// Picks parked messages only, from one queue.
        pub selection: Selection,
        #[serde(default)]
        pub reason: String,
        #[serde(default)]
        pub cause_fixed: bool,
        #[serde(default)]
        pub consumer_idempotent: bool,
        /// `original` unless given.
        pub send: Option<SendMode>,
        /// The share of sent messages that may come back, from 0 (the default) to 1.
        pub tolerance: Option<f64>,
        /// The sizes of the stages before the rest; `[1, 10]` unless given.
        pub stages: Option<Vec<i64>>,
        /// How long to watch each stage; from the destination's settings unless given.
        pub observe_seconds: Option<i64>,
        /// 50 unless given.
        pub rate_per_second: Option<f64>,
    }

    /// What an approver agrees to.
    pub struct Plan {
        pub send: SendMode,
        pub destinations: Vec<Destination>,
        /// The size of every stage, the last one included.
        pub stages: Vec<i64>,
        pub tolerance: f64,
        pub observe_seconds: i64,
        pub rate_per_second: f64,
        pub left_out: Vec<LeftOut>,
    }

    pub struct Destination {
        pub name: String,
        pub url: String,
        pub arn: String,
        pub fifo: bool,
        pub max_message_size: i32,
        pub messages: i64,
    }

    pub struct LeftOut {
        pub why: Omission,
        pub messages: i64,
    }

    /// What a request would do. Nothing is reserved for it.
    pub struct Preview {
        pub queue: String,
        pub plan: Plan,
        pub classes: Vec<ClassShare>,
        /// Put this in the selection to keep later arrivals out of the request.
        pub through: MessageId,
        /// The accounts that could approve it.
        pub approvers: Vec<String>,
    }
}

impl ReplayRequest {
    pub fn check_settings(&self) -> Result<(), Problem> {
        let stages = self.stages.as_deref().unwrap_or_default();
        let why = if !self
            .tolerance
            .is_none_or(|share| (0.0..=1.0).contains(&share))
        {
            "The tolerance is a share of the sent messages, from 0 to 1 (0% to 100%)."
        } else if stages.len() > MAX_STAGES || stages.iter().any(|&size| size < 1) {
            "A replay has at most 100 stages before the rest, each of at least 1 message."
        } else if !self
            .observe_seconds
            .is_none_or(|seconds| (0..=MAX_WATCH_SECONDS).contains(&seconds))
        {
            "The watch time is from 0 to 1,209,600 seconds (14 days)."
        } else if !self
            .rate_per_second
            .is_none_or(|rate| rate.is_finite() && rate >= 0.001)
        {
            "The rate is at least 0.001 messages a second."
        } else {
            return Ok(());
        };
        Err(Problem::invalid(why))
    }

    /// Cuts `total` messages into the requested stages and the rest.
    pub fn stage_sizes(&self, total: i64) -> Vec<i64> {
        let wanted = self.stages.as_deref().unwrap_or(&DEFAULT_STAGES);
        let mut left = total;
        let sizes = wanted.iter().chain(&[i64::MAX]).map(|&size| {
            let size = size.min(left);
            left -= size;
            size
        });
        sizes.filter(|&size| size > 0).collect()
    }
}

impl Plan {
    pub fn total(&self) -> i64 {
        self.stages.iter().sum()
    }

    /// How long it takes, at best, to send `messages` and watch `stages`.
    pub fn seconds_for(&self, messages: i64, stages: usize) -> i64 {
        (messages as f64 / self.rate_per_second).ceil() as i64
            + self.observe_seconds * stages as i64
    }

    /// "none", "2.5%".
    pub fn tolerance_in_words(&self) -> String {
        match self.tolerance {
            0.0 => "none".into(),
            share => format!("{}%", (share * 1e8).round() / 1e6),
        }
    }

    pub fn tolerates(&self, returned: i64, sent: i64) -> bool {
        // Dividing keeps 29 of 100 inside a tolerance of 0.29, where multiplying would round it out.
        returned == 0 || returned as f64 / sent as f64 <= self.tolerance
    }
}

impl Omission {
    /// Completes "N left out: …".
    pub fn words(self) -> &'static str {
        match self {
            Self::NoOriginal => {
                "the envelope holds no payload to resend. To send the envelope itself, choose verbatim."
            }
            Self::NoDestination => {
                "no source queue is known, or it no longer exists. If none is known, set `source` in the config file."
            }
            Self::TooLarge => "larger than the destination accepts. Raise its MaximumMessageSize.",
            Self::NoGroup => "the destination is a FIFO queue, and the message has no group id.",
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn sizes(stages: Option<Vec<i64>>, total: i64) -> Vec<i64> {
        ReplayRequest {
            stages,
            ..Default::default()
        }
        .stage_sizes(total)
    }

    #[test]
    fn stages_shrink_to_fit_the_selection() {
        assert_eq!(sizes(None, 120), [1, 10, 109]);
        assert_eq!(sizes(None, 11), [1, 10]);
        assert_eq!(sizes(None, 3), [1, 2]);
        assert_eq!(sizes(Some(vec![]), 7), [7]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_message_is_in_one_stage(stages in prop::collection::vec(1..50_i64, 0..8), total in 0..200_i64) {
            let sizes = sizes(Some(stages), total);
            prop_assert_eq!(sizes.iter().sum::<i64>(), total);
            prop_assert!(sizes.iter().all(|&size| size > 0));
        }

        #[test]
        fn the_tolerance_is_exact_at_its_edge(percent in 0..100_i64) {
            let plan = Plan {
                send: SendMode::Original, destinations: vec![], stages: vec![], left_out: vec![],
                tolerance: percent as f64 / 100.0, observe_seconds: 0, rate_per_second: 1.0,
            };
            prop_assert!(plan.tolerates(percent, 100));
            prop_assert!(!plan.tolerates(percent + 1, 100));
        }
    }
}
