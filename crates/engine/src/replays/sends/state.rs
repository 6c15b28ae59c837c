//! The states of a send, which is one message's part in one replay, and every way between them.
//!
//! ```text
//!              ┌────────── Deferred, or Unanswered on FIFO ──────────┐
//!              ▼                                                     │
//!           waiting ─────────────────── Tried ──────────────────▶ sending ── Accepted ──▶ sent
//!            │ │  ▲                                                │ │ │                   ▲
//!   Released │ │  │ RestoreLifted                          Refused │ │ │ FunctionFailed    │ Settled
//!            ▼ │  │                                                ▼ │ └─▶ returned        │
//!     released │  └─────────────────────┐                    refused │ Unanswered          │
//!              │                        │                          ▲ │ Abandoned           │
//!              └────── Restored ───▶ in_doubt ◀────────────────────┼─┘ Unaccounted         │
//!                                       └──────── Settled ─────────┴───────────────────────┘
//! ```
//!
//! Giving up on a send that an earlier try may have delivered leaves it `in_doubt`. Any send that the destination
//! may have becomes `returned` by `CameBack`. Its message follows, by the SQL function `message_state_of`.
//! `GivenBack` takes a `released` send back to `waiting`, when a revision of its plan is undone.

use nixie_domain::SendState;
use time::{Duration, OffsetDateTime};

use crate::foundation::keys::MaybeSealed::{self, Open};

/// SQS deduplicates for five minutes. One of them is left as a margin for the send itself.
const DEDUPLICATED_FOR: Duration = Duration::minutes(4);
const ABANDONED: &str = "Nixie stopped before it recorded the answer from AWS.";
const UNACCOUNTED: &str =
    "AWS does not say which messages it moved, and the queue does not show it.";
const RESTORED: &str =
    "It was waiting to be sent at the time of the backup that the database was restored from.";

/// A row of `sends`, where the schema explains each column.
#[derive(Clone, Debug, PartialEq, sqlx::Type)]
#[sqlx(type_name = "sends")]
pub struct SendRow {
    pub replay_id: i64,
    pub message_id: i64,
    pub stage: i32,
    pub destination: i32,
    pub group_digest: Option<Vec<u8>>,
    pub edit_id: Option<i64>,
    pub content_digest: Vec<u8>,
    pub size: i32,
    pub vanished: bool,
    pub state: SendState,
    pub detail: Option<MaybeSealed>,
    pub tried_at: Option<OffsetDateTime>,
    pub unsure_since: Option<OffsetDateTime>,
    pub sqs_message_id: Option<String>,
    pub marked: bool,
    pub payload_digest: Option<Vec<u8>>,
    pub restored_at: Option<OffsetDateTime>,
    /// Made from `sqs_message_id` as the row is written.
    pub id_digest: Option<i64>,
}

/// What can happen to a send. Any text is for a person, and becomes the send's `detail`.
#[derive(Clone, Debug)]
pub enum SendEvent {
    /// It is about to go out, with what it takes to know it if it comes back.
    Tried {
        at: OffsetDateTime,
        marked: bool,
        payload_digest: Option<Vec<u8>>,
    },
    /// The destination has it. A queue gives it an id.
    Accepted(Option<String>),
    /// This try left nothing at the destination, and another will follow.
    Deferred(Option<String>),
    /// The message itself is at fault, so no other try would do better.
    Refused(String),
    FunctionFailed(String),
    /// This try may or may not have got through.
    Unanswered(String),
    /// It has left the dead-letter queue during AWS's own redrive, and may not have been moved by that.
    Unaccounted,
    /// A new step finds it as a dead worker left it, or as a FIFO retry that SQS may no longer deduplicate.
    Abandoned {
        now: OffsetDateTime,
    },
    /// The replay will not send it.
    Released(Option<String>),
    /// It was released to a revision of its plan, which was never finished.
    GivenBack,
    /// A person has said whether it was sent.
    Settled {
        sent: bool,
    },
    CameBack,
    /// The database was restored, so it may have been sent since the backup.
    Restored {
        at: OffsetDateTime,
    },
    RestoreLifted {
        replay_is_live: bool,
    },
}

impl SendRow {
    /// None if the event does not apply to a send in this state.
    pub fn after(mut self, event: SendEvent) -> Option<Self> {
        use SendEvent as Event;
        use SendState::*;

        self.state = match (self.state, event) {
            (
                Waiting,
                Event::Tried {
                    at,
                    marked,
                    payload_digest,
                },
            ) => {
                (self.tried_at, self.marked, self.payload_digest) =
                    (Some(at), marked, payload_digest);
                Sending
            }
            (Sending, Event::Accepted(id)) => {
                (self.sqs_message_id, self.detail) = (id, None);
                Sent
            }
            (Sending, Event::Deferred(why)) => self.not_delivered(Waiting, why.map(Open)),
            (Waiting | Sending, Event::Refused(why)) => {
                self.not_delivered(Refused, Some(Open(why)))
            }
            (Sending, Event::FunctionFailed(why)) => self.not_delivered(Returned, Some(Open(why))),
            (Waiting, Event::Released(why)) => {
                self.not_delivered(Released, why.map(Open).or(self.detail.clone()))
            }
            (Released, Event::GivenBack) => Waiting,
            (Sending, Event::Unanswered(why)) => {
                (self.unsure_since, self.detail) =
                    (self.unsure_since.or(self.tried_at), Some(Open(why)));
                // Only FIFO may try again, because SQS drops the second copy.
                if self.group_digest.is_some() {
                    Waiting
                } else {
                    InDoubt
                }
            }
            (Sending, Event::Unaccounted) => {
                self.detail = Some(Open(UNACCOUNTED.into()));
                InDoubt
            }
            (Sending, Event::Abandoned { now }) => {
                (self.unsure_since, self.detail) = (
                    self.unsure_since.or(self.tried_at),
                    Some(Open(ABANDONED.into())),
                );
                if self.can_be_retried(now) {
                    Waiting
                } else {
                    InDoubt
                }
            }
            (Waiting, Event::Abandoned { now })
                if self.unsure_since.is_some() && !self.can_be_retried(now) =>
            {
                InDoubt
            }
            (InDoubt, Event::Settled { sent }) => {
                // One that was not sent counts as refused, so that its FIFO group stays stopped. It keeps its
                // payload's digest, and so is still recognised if it comes back after all.
                let (state, words) = if sent {
                    (Sent, " Settled as sent.")
                } else {
                    (Refused, " Settled as not sent.")
                };
                self.detail = self.detail.map(|detail| detail.followed_by(words));
                state
            }
            (_, Event::CameBack) if self.payload_digest.is_some() => {
                (self.payload_digest, self.detail) = (None, None);
                Returned
            }
            (Waiting, Event::Restored { at }) => {
                (self.restored_at, self.detail) = (Some(at), Some(Open(RESTORED.into())));
                InDoubt
            }
            (InDoubt, Event::RestoreLifted { replay_is_live }) if self.restored_at.is_some() => {
                (self.restored_at, self.tried_at) = (None, self.unsure_since.and(self.tried_at));
                self.not_delivered(if replay_is_live { Waiting } else { Released }, None)
            }
            _ => return None,
        };
        Some(self)
    }

    /// This try left nothing at the destination. If an earlier one may have, giving up leaves doubt.
    fn not_delivered(&mut self, state: SendState, detail: Option<MaybeSealed>) -> SendState {
        self.detail = detail;
        match (self.unsure_since, state) {
            (None, _) => {
                self.payload_digest = None;
                state
            }
            (Some(_), SendState::Waiting) => state,
            (Some(_), _) => SendState::InDoubt,
        }
    }

    fn can_be_retried(&self, now: OffsetDateTime) -> bool {
        self.group_digest.is_some()
            && self
                .unsure_since
                .is_some_and(|since| now - since < DEDUPLICATED_FOR)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const EVENTS: &str = "tried|accepted|deferred|refused|unanswered|abandoned|overdue|released|back|restored|lifted";
    const START: OffsetDateTime = OffsetDateTime::UNIX_EPOCH;

    fn waiting(fifo: bool) -> SendRow {
        SendRow {
            replay_id: 1,
            message_id: 1,
            stage: 1,
            destination: 0,
            group_digest: fifo.then(Vec::new),
            edit_id: None,
            content_digest: vec![],
            size: 1,
            vanished: false,
            state: SendState::Waiting,
            detail: None,
            tried_at: None,
            unsure_since: None,
            sqs_message_id: None,
            marked: false,
            payload_digest: None,
            restored_at: None,
            id_digest: None,
        }
    }

    fn event(name: &str) -> SendEvent {
        match name {
            "tried" => SendEvent::Tried {
                at: START,
                marked: true,
                payload_digest: Some(vec![1]),
            },
            "accepted" => SendEvent::Accepted(Some("id".into())),
            "deferred" => SendEvent::Deferred(None),
            "refused" => SendEvent::Refused("why".into()),
            "unanswered" => SendEvent::Unanswered("why".into()),
            "unaccounted" => SendEvent::Unaccounted,
            "abandoned" => SendEvent::Abandoned { now: START },
            "overdue" => SendEvent::Abandoned {
                now: START + DEDUPLICATED_FOR,
            },
            "released" => SendEvent::Released(None),
            "confirmed" => SendEvent::Settled { sent: true },
            "denied" => SendEvent::Settled { sent: false },
            "back" => SendEvent::CameBack,
            "restored" => SendEvent::Restored { at: START },
            "lifted" => SendEvent::RestoreLifted {
                replay_is_live: true,
            },
            other => panic!("{other} is no event"),
        }
    }

    #[test]
    fn a_send_ends_where_its_events_lead() {
        use SendState::*;
        for (events, standard, fifo) in [
            ("tried accepted", Some(Sent), Some(Sent)),
            ("tried accepted back", Some(Returned), Some(Returned)),
            ("tried back accepted", None, None),
            ("tried deferred released", Some(Released), Some(Released)),
            ("tried deferred back", None, None),
            ("tried unanswered", Some(InDoubt), Some(Waiting)),
            ("tried unanswered released", None, Some(InDoubt)),
            ("tried unanswered tried refused", None, Some(InDoubt)),
            ("tried unanswered abandoned", None, None),
            ("tried unanswered overdue", None, Some(InDoubt)),
            ("tried abandoned", Some(InDoubt), Some(Waiting)),
            ("tried overdue denied back", Some(Returned), Some(Returned)),
            ("tried unaccounted confirmed", Some(Sent), Some(Sent)),
            ("tried overdue lifted", None, None),
            ("restored lifted", Some(Waiting), Some(Waiting)),
        ] {
            let end = |fifo| {
                events
                    .split(' ')
                    .map(event)
                    .try_fold(waiting(fifo), SendRow::after)
                    .map(|send| send.state)
            };
            assert_eq!((end(false), end(true)), (standard, fifo), "{events}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_may_have_been_delivered_is_never_sent_again_or_taken_for_unsent(
            fifo: bool,
            events in prop::collection::vec(EVENTS, 0..40),
        ) {
            let (mut send, mut may_be_delivered) = (waiting(fifo), false);
            for name in &events {
                let Some(next) = send.clone().after(event(name)) else { continue };
                prop_assert!(name != "tried" || fifo || !may_be_delivered);
                may_be_delivered |= ["accepted", "unanswered", "abandoned", "overdue"].contains(&name.as_str());
                if may_be_delivered {
                    prop_assert!(!matches!(next.state, SendState::Refused | SendState::Released));
                    prop_assert!(next.state == SendState::Returned || next.payload_digest.is_some());
                }
                send = next;
            }
        }
    }
}
