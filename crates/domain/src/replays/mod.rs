mod capacity;
mod forms;
mod plan;
mod policy;
mod request;
mod single;
mod state;
mod typed;
mod warnings;
mod watch;
mod words;

pub use capacity::*;
pub use forms::*;
pub use plan::*;
pub use policy::*;
pub use request::*;
pub use state::*;
pub use typed::*;
pub use warnings::*;
pub use watch::*;

use crate::{AccountId, Actor, ClassId, MessageId, ReplayId, Timestamp, wire};

wire! {
    pub struct Replay {
        pub id: ReplayId,
        pub queue: String,
        /// Covers the plan and the bytes of every message in it. An approval names it. Empty until the plan is whole.
        pub digest: String,
        pub state: ReplayState,
        /// Why the replay is in its state.
        pub status: Option<String>,
        /// Whether it is paused only until an approver lifts a pause of every replay, and then starts by itself.
        pub waits_for_lift: bool,
        /// While it is preparing, how many of its messages are reserved so far.
        pub prepared: Option<i64>,
        pub counts: SendCounts,
        pub reason: String,
        pub requester: String,
        pub requester_id: AccountId,
        pub requested_at: Timestamp,
        /// Everyone who wrote a part of the plan, the first of them first. None of them may approve it.
        pub authors: Vec<String>,
        /// Those of them whose account is disabled now.
        pub disabled_authors: Vec<String>,
        /// The request that this one replaced, and the one that replaced this.
        pub revises: Option<ReplayId>,
        pub revised_as: Option<ReplayId>,
        /// Whether its requester has yet to see it in this state.
        pub new_outcome: bool,
        /// When the request lapses if nobody has approved it.
        pub expires_at: Timestamp,
        pub approvals: Vec<Approval>,
        /// Those whose approver lost the role before the replay started.
        pub void_approvals: Vec<Approval>,
        /// Set if the requester approved it themselves.
        pub break_glass: Option<BreakGlass>,
        pub plan: Plan,
        /// The plan's rate, unless someone has slowed it.
        pub rate_per_second: f64,
        pub classes: Vec<ClassShare>,
        /// The number of the stage in hand, from 1; 0 is the rehearsal.
        pub stage: i32,
        pub stages: Vec<Stage>,
        /// Its copies are not in `counts`.
        pub rehearsal: Option<Stage>,
    }

    pub struct BreakGlass {
        pub reason: String,
        /// The second person who has looked at it since.
        pub reviewer: Option<String>,
    }

    #[derive(Copy, Default)]
    #[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct ReplayFilter {
        pub state: Option<ReplayState>,
        /// Only replays that broke glass and still wait for a review.
        #[serde(default)]
        pub unreviewed: bool,
        /// Only replays that are over: completed, rejected, cancelled or expired.
        #[serde(default)]
        pub ended: bool,
        /// Only your own requests.
        #[serde(default)]
        pub mine: bool,
    }

    #[derive(Copy, Default)]
    #[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct SendFilter {
        pub outcome: Option<SendState>,
        /// Only those that were refused or released.
        #[serde(default)]
        pub not_sent: bool,
        /// The rehearsal's copies, in place of the real sends.
        #[serde(default)]
        pub rehearsal: bool,
    }

    #[derive(Copy, Default)]
    pub struct SendCounts {
        pub total: i64,
        /// Includes `returned` and excludes `in_doubt`.
        pub sent: i64,
        pub returned: i64,
        pub in_doubt: i64,
        /// Refused by SQS or released unsent, and parked again.
        pub not_sent: i64,
    }

    /// How many replays wait for something.
    #[derive(Copy)]
    pub struct WaitingCounts {
        pub approval: i64,
        pub review: i64,
        /// Your own requests with an outcome that you have not seen.
        pub new_outcomes: i64,
    }

    pub struct Approval {
        pub approver: String,
        pub at: Timestamp,
        /// Set if the requester had a hand in the approver's account.
        pub flag: Option<String>,
    }

    pub struct ClassShare {
        pub class: ClassId,
        pub title: String,
        pub messages: i64,
    }

    pub struct Stage {
        pub number: i32,
        pub counts: SendCounts,
        /// Set once the whole stage has been sent.
        pub watch_until: Option<Timestamp>,
        /// While it is watched, what evidence is still missing.
        pub waiting_for: Option<String>,
        /// How many of its messages a consumer has logged or reported a failure for. A retry may still work.
        pub failing: i64,
        pub verdict: Option<Verdict>,
        pub verdict_reason: Option<String>,
    }

    /// One message's part in a replay.
    pub struct ReplayedMessage {
        pub replay: ReplayId,
        pub message: MessageId,
        pub destination: String,
        pub business_keys: Vec<String>,
        pub preview: String,
        pub stage: i32,
        pub outcome: SendState,
        pub detail: Option<String>,
        pub tried_at: Option<Timestamp>,
        /// The id that the destination gave it.
        pub sqs_message_id: Option<String>,
    }

    /// A person's word on sends whose outcome Nixie cannot know.
    #[serde(deny_unknown_fields)]
    pub struct Settlement {
        /// Every send of the replay that is in doubt, unless given.
        pub messages: Option<Vec<MessageId>>,
        /// How many sends you mean. With any other count, nothing is settled.
        pub expected: Option<i64>,
        /// True counts them as replayed. False parks them again.
        pub sent: bool,
        pub reason: String,
    }
}

impl Replay {
    pub fn is_written_by(&self, actor: &Actor) -> bool {
        self.authors.contains(&actor.name)
    }

    /// What anyone who can still decide on this replay must know about who asked for it.
    pub fn author_warnings(&self) -> Vec<String> {
        let warning = |name: &String| {
            let part = match *name == self.requester {
                true => "requested this replay",
                false => "wrote a part of this plan",
            };
            format!(
                "The account of {name}, who {part}, is disabled. Check that the replay is still wanted."
            )
        };
        match self.state.is_live() {
            true => self.disabled_authors.iter().map(warning).collect(),
            false => vec![],
        }
    }

    /// The rehearsal first, if there is one.
    pub fn all_stages(&self) -> impl Iterator<Item = &Stage> {
        self.rehearsal.iter().chain(&self.stages)
    }
}

impl SendCounts {
    pub fn waiting(&self) -> i64 {
        self.total - self.sent - self.in_doubt - self.not_sent
    }
}

impl std::iter::Sum for SendCounts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            total: a.total + b.total,
            sent: a.sent + b.sent,
            returned: a.returned + b.returned,
            in_doubt: a.in_doubt + b.in_doubt,
            not_sent: a.not_sent + b.not_sent,
        })
    }
}
