use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::{KeyListId, Problem, ReplayId, Selection, WarningKind, keyword, wire};

pub const MAX_REPLAY_SIZE: usize = 1_000_000;
/// By default no stage is more than this many times the one before.
pub const STAGE_GROWTH: i64 = 10;
pub const DEFAULT_RATE: f64 = 50.0;
pub const DEFAULT_REHEARSAL: i64 = 10;
pub const MAX_WATCH_SECONDS: i64 = 14 * 24 * 3600;
/// Several times the largest message, for escapes and masks.
const MAX_EDIT_BYTES: usize = 4 << 20;
const MAX_STAGES: usize = 100;
const MAX_REHEARSAL: i64 = 1000;

keyword! {
    #[derive(Default)]
    pub enum SendMode {
        /// The message inside an envelope, and any other message as it is.
        #[default]
        Original,
        /// The dead letter as it arrived.
        Verbatim,
        /// The edit that a message last came back from, else the original.
        Edited,
    }
}

wire! {
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ReplayRequest {
        /// Picks parked messages only, from one queue.
        pub selection: Selection,
        /// Refuses a plan with more messages, as when others were restored since a preview.
        pub at_most: Option<i64>,
        #[serde(default)]
        pub reason: String,
        #[serde(default)]
        pub cause_fixed: bool,
        #[serde(default)]
        pub consumer_idempotent: bool,
        /// `original` unless given. Where the preview has `forms`, it has to be `original` or `verbatim`.
        pub send: Option<SendMode>,
        /// The share of sent messages that may come back, from 0 (the default) to 1.
        pub tolerance: Option<f64>,
        /// The sizes of the stages before the rest; 1, 10, 100 and so on unless given.
        pub stages: Option<Vec<i64>>,
        /// The least time to watch each stage. Unless given, a stage passes as soon as there is evidence.
        pub observe_seconds: Option<i64>,
        /// Unless given, what the queue's `capacity` has to spare, or else 50, within the queue's ceiling.
        pub rate_per_second: Option<f64>,
        /// A configured queue or function, by name. Unless given, each message goes to its own source.
        pub destination: Option<String>,
        /// How many copies go to the staging queue first; none unless given or required.
        pub rehearsal: Option<i64>,
        /// Sending waits while a destination holds this many visible and delayed messages.
        pub max_backlog: Option<i64>,
        /// Whether a person has to start each stage after the first.
        #[serde(default)]
        pub pause_between_stages: bool,
        /// The warnings whose messages stay parked.
        #[serde(default)]
        pub leave_out: Vec<WarningKind>,
        /// The warnings whose messages are sent, although by default they stay parked.
        #[serde(default)]
        pub include: Vec<WarningKind>,
        /// A key list, or an array of them. Messages with a key in one stay parked.
        #[serde(default, deserialize_with = "one_or_many")]
        pub already_applied: Vec<KeyListId>,
        /// An earlier replay of the same queue. Its key lists hold too, and so does its edit unless this has its own.
        pub based_on: Option<ReplayId>,
        /// Leaves the edit of `based_on` behind.
        #[serde(default)]
        pub drop_edit: bool,
        /// An RFC 6902 JSON Patch for every message.
        #[cfg_attr(feature = "server", schema(value_type = Option<Vec<Object>>))]
        pub patch: Option<JsonText>,
        /// A new body for one message: the preview's `editable`, changed.
        pub body: Option<String>,
        /// Has AWS redrive the whole dead-letter queue, which needs `copy` intake.
        #[serde(default)]
        pub native: bool,
    }

    /// An approver's yes.
    #[derive(Default)]
    #[cfg_attr(feature = "server", schema(as = Consent))]
    pub struct NewApproval {
        /// The `digest` of the replay as the approver read it.
        pub digest: String,
        /// Approves one's own request, where the queue allows that.
        #[serde(default)]
        pub break_glass: bool,
        /// Needed to break glass.
        #[serde(default)]
        pub reason: String,
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<KeyListId>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a key list's id, or an array of them")]
    enum Lists {
        One(Option<KeyListId>),
        Many(Vec<KeyListId>),
    }
    Ok(match Lists::deserialize(deserializer)? {
        Lists::One(list) => Vec::from_iter(list),
        Lists::Many(lists) => lists,
    })
}

/// JSON that keeps its exact text, and so its numbers' digits.
#[derive(Clone, Debug, Serialize)]
pub struct JsonText(Box<RawValue>);

impl JsonText {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }
}

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(Self)
    }
}

impl PartialEq for JsonText {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

pub fn check_rate(rate: f64) -> Result<(), Problem> {
    let fine = rate.is_finite() && rate >= 0.001;
    fine.then_some(())
        .ok_or_else(|| Problem::invalid("The rate is at least 0.001 messages a second."))
}

impl ReplayRequest {
    pub fn check_settings(&self) -> Result<(), Problem> {
        self.rate_per_second.map(check_rate).transpose()?;
        let stages = self.stages.as_deref().unwrap_or_default();
        let edit = self
            .patch
            .as_ref()
            .map(JsonText::text)
            .or(self.body.as_deref());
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
            .rehearsal
            .is_none_or(|copies| (0..=MAX_REHEARSAL).contains(&copies))
        {
            "A rehearsal sends 0 to 1,000 copies."
        } else if self.max_backlog.is_some_and(|bound| bound < 1) {
            "The backlog bound is at least 1 message."
        } else if self.patch.is_some() && self.body.is_some() {
            "Give a patch or a new body, not both."
        } else if edit.is_some_and(|edit| edit.len() > MAX_EDIT_BYTES) {
            "A patch or a new body holds at most 4 MiB."
        } else if self
            .include
            .iter()
            .any(|kind| self.leave_out.contains(kind))
        {
            "A warning's messages are either left out or included, not both."
        } else if self.native && !self.suits_native() {
            "AWS's redrive moves the whole queue as it is. It takes a queue, a destination, a watch time and a whole \
             rate of 1 to 500 a second, and no filter, stage, edit, rehearsal or backlog bound."
        } else {
            return Ok(());
        };
        Err(Problem::invalid(why))
    }

    fn suits_native(&self) -> bool {
        let plain = Self {
            selection: Selection {
                queue: self.selection.queue.clone(),
                ..Selection::default()
            },
            send: self.send.filter(|&send| send == SendMode::Verbatim),
            stages: self.stages.clone().filter(Vec::is_empty),
            rate_per_second: self
                .rate_per_second
                .filter(|rate| rate.fract() == 0.0 && *rate <= 500.0),
            rehearsal: self.rehearsal.filter(|&copies| copies == 0),
            max_backlog: None,
            leave_out: vec![],
            already_applied: vec![],
            based_on: None,
            patch: None,
            body: None,
            ..self.clone()
        };
        *self == plain
    }

    pub fn leaves_out(&self, kind: WarningKind) -> bool {
        self.leave_out.contains(&kind)
            || kind.is_left_out_by_default() && !self.include.contains(&kind)
    }

    /// Cuts `total` messages into the requested stages and the rest.
    pub fn stage_sizes(&self, total: i64) -> Vec<i64> {
        let usual = if self.native { vec![] } else { ramp(1, total) };
        let mut left = total;
        let wanted = self.stages.as_ref().unwrap_or(&usual);
        let sizes = wanted.iter().chain(&[i64::MAX]).map(|&size| {
            let size = size.min(left);
            left -= size;
            size
        });
        sizes.filter(|&size| size > 0).collect()
    }
}

/// The default stages before the rest: the canary, then 10, 100 and so on, until the rest is no larger than the next.
pub fn ramp(canary: i64, total: i64) -> Vec<i64> {
    let (mut sizes, mut next) = (vec![canary, STAGE_GROWTH], STAGE_GROWTH * STAGE_GROWTH);
    while total - sizes.iter().sum::<i64>() > next {
        sizes.push(next);
        next *= STAGE_GROWTH;
    }
    sizes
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
        assert_eq!(sizes(None, 111), [1, 10, 100]);
        assert_eq!(sizes(None, 3000), [1, 10, 100, 1000, 1889]);
        assert_eq!(sizes(None, 11), [1, 10]);
        assert_eq!(sizes(None, 3), [1, 2]);
        assert_eq!(sizes(Some(vec![]), 7), [7]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn default_stages_grow_at_most_tenfold(total in 1..=MAX_REPLAY_SIZE as i64) {
            let sizes = sizes(None, total);
            prop_assert_eq!((sizes[0], sizes.iter().sum::<i64>()), (1, total));
            prop_assert!(sizes.windows(2).all(|pair| pair[1] <= 10 * pair[0]));
        }

        #[test]
        fn every_message_is_in_one_stage(stages in prop::collection::vec(1..50_i64, 0..8), total in 0..200_i64) {
            let sizes = sizes(Some(stages), total);
            prop_assert_eq!(sizes.iter().sum::<i64>(), total);
            prop_assert!(sizes.iter().all(|&size| size > 0));
        }
    }
}
