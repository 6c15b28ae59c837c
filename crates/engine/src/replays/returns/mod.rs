//! Knowing a replayed message when it comes back, and halting the replay that sent it.

mod store;

use std::collections::BTreeSet;

use nixie_domain::{ReplayId, SendState};
use nixie_letters::ParsedLetter;
use time::{Duration, OffsetDateTime};

use self::store::Outstanding;
pub use self::store::explain_rehearsal_returns;
use crate::{
    Result,
    foundation::{
        keys::{Keyring, Purpose},
        queues::{LockedQueue, QueueId},
        text,
    },
    replays::{
        marker,
        sends::{self, SendEvent},
        store::{runs, views},
    },
};

/// How far the clocks of SQS and Postgres may differ.
const CLOCK_SKEW: Duration = Duration::minutes(1);
const OWN_RECEIVE: Duration = Duration::seconds(5);

/// What an arrival offers for matching it to a send.
pub struct ArrivalIdentity {
    pub(super) sqs_message_id: String,
    /// The id that an envelope says its original had.
    pub(super) claimed_id: Option<String>,
    pub(super) marker: Option<(i64, i64)>,
    /// The payload digests of the original inside the body, if there is one, and of the body itself.
    pub(super) payloads: Vec<Vec<u8>>,
    source_arn: Option<String>,
    pub sent_at: Option<OffsetDateTime>,
    /// For a message that SQS moved: when its consumer first had it, or else when it was sent there.
    pub failing_since: Option<OffsetDateTime>,
    /// How long it waited for its first receive, by SQS's clock alone.
    least_age: Duration,
}

/// The stored message that an arrival is a return of.
#[derive(Clone, Copy)]
pub struct Return {
    pub replay: i64,
    pub message: i64,
    pub queue: QueueId,
    /// As it would be without merges.
    pub class: i64,
    pub sent_at: OffsetDateTime,
}

/// Equal for a payload and for what a consumer makes of it by parsing and writing it again.
pub fn payload_digest(keys: &Keyring, body: &str) -> Vec<u8> {
    keys.digest_key()
        .digest(Purpose::Payload, nixie_letters::canonical(body).as_bytes())
}

impl ArrivalIdentity {
    /// Whether this is the message that was sent with this id or payload, or an envelope around it.
    pub fn matches_send(&self, sqs_message_id: Option<&str>, payload_digest: &[u8]) -> bool {
        let ids = [
            Some(self.sqs_message_id.as_str()),
            self.claimed_id.as_deref(),
        ];
        sqs_message_id.is_some() && ids.contains(&sqs_message_id)
            || self
                .payloads
                .iter()
                .any(|payload| payload == payload_digest)
    }

    pub fn new(keys: &Keyring, sqs_message_id: &str, parsed: &ParsedLetter) -> Self {
        let (letter, original) = (parsed.letter(), parsed.original());
        let inside = original.filter(|original| original.body != letter.body);
        let millis = |name| {
            letter
                .system
                .get(name)
                .and_then(|millis| millis.parse::<i64>().ok())
        };
        let (sent, first_received) = (
            millis("SentTimestamp"),
            millis("ApproximateFirstReceiveTimestamp"),
        );
        let at = |millis: i64| OffsetDateTime::from_unix_timestamp(millis / 1000).ok();
        // Where SQS starts the count again in a dead-letter queue, the first receive is Nixie's own.
        let consumed = first_received.and_then(at).filter(|&at| {
            millis("ApproximateReceiveCount") > Some(1)
                && at + OWN_RECEIVE < OffsetDateTime::now_utc()
        });
        Self {
            failing_since: letter.source_arn().and(consumed.or(sent.and_then(at))),
            sqs_message_id: sqs_message_id.into(),
            claimed_id: parsed.claimed_message_id().map(text::storable),
            marker: marker::read(keys, letter),
            payloads: inside
                .into_iter()
                .chain([letter])
                .map(|letter| payload_digest(keys, &letter.body))
                .collect(),
            source_arn: letter.source_arn().map(String::from),
            least_age: first_received
                .zip(sent)
                .map_or(Duration::ZERO, |(received, sent)| {
                    Duration::milliseconds(received.saturating_sub(sent))
                }),
            sent_at: sent.and_then(at),
        }
    }

    pub fn body_digest(&self) -> &[u8] {
        self.payloads.last().expect("the body's comes last")
    }

    fn has_payload(&self, send: &Outstanding) -> bool {
        send.row
            .payload_digest
            .as_ref()
            .is_some_and(|digest| self.payloads.contains(digest))
    }

    fn has_id_of(&self, send: &Outstanding, queue: QueueId) -> bool {
        let Some(id) = &send.row.sqs_message_id else {
            return false;
        };
        *id == self.sqs_message_id || send.queue_id == queue && Some(id) == self.claimed_id.as_ref()
    }

    /// A consumer may copy the marker onto a message of its own, which must not be taken for ours.
    fn has_marker_of(&self, send: &Outstanding, queue: QueueId) -> bool {
        let (same_queue, same_payload) = (send.queue_id == queue, self.has_payload(send));
        self.marker == Some((send.row.replay_id, send.row.message_id))
            && match &self.source_arn {
                Some(source) => *source == send.destination_arn || same_queue && same_payload,
                None => same_queue || same_payload,
            }
    }

    /// Only within one queue and source, because a topic gives every subscriber the same payload.
    fn has_payload_of(&self, send: &Outstanding, queue: QueueId) -> bool {
        // What SQS moves keeps its id and attributes, so had it been this send, one of them would show it.
        let would_have_shown = send.row.sqs_message_id.is_some() || send.row.marked;
        let is_another = |source: &String| *source != send.destination_arn || would_have_shown;
        let is_older = self.least_age > send.now - send.first_tried_at
            || self
                .sent_at
                .is_some_and(|at| at + CLOCK_SKEW < send.first_tried_at);
        // A send that got no marker of its own, as in AWS's redrive, keeps the one from an earlier replay.
        let fits_marker = |(_, message)| message == send.row.message_id && !send.row.marked;
        self.marker.is_none_or(fits_marker)
            && send.queue_id == queue
            && self.has_payload(send)
            && !self.source_arn.as_ref().is_some_and(is_another)
            && !is_older
            // A person has said that it was not sent.
&& send.row.state != SendState::Refused
    }
}

/// Marks as returned the sends that these arrivals in `queue` are returns of, one arrival to a send.
///
/// Those may be another queue's, and queues are locked in the order of their ids. So if `locked` lacks one, this adds
/// it and gives None, and the caller starts its transaction again.
pub async fn recognise(
    db: &mut LockedQueue,
    queue: QueueId,
    locked: &mut BTreeSet<QueueId>,
    arrivals: &[&ArrivalIdentity],
    rehearsal: bool,
) -> Result<Option<Vec<Option<Return>>>> {
    let mut candidates = store::find(db, queue, arrivals, rehearsal).await?;
    if !candidates.iter().all(|send| db.holds(send.queue_id)) {
        locked.extend(candidates.iter().map(|send| send.queue_id));
        return Ok(None);
    }

    // The surer rules go first for the whole batch, so that a guess never takes a send from them.
    let (mut returns, mut events) = (vec![None; arrivals.len()], vec![]);
    for rule in [
        ArrivalIdentity::has_id_of,
        ArrivalIdentity::has_marker_of,
        ArrivalIdentity::has_payload_of,
    ] {
        for (identity, found) in arrivals
            .iter()
            .zip(&mut returns)
            .filter(|(_, found)| found.is_none())
        {
            let Some(index) = candidates
                .iter()
                .position(|send| rule(identity, send, queue))
            else {
                continue;
            };
            let send = candidates.remove(index);
            *found = Some(Return {
                replay: send.row.replay_id,
                message: send.row.message_id,
                queue: send.queue_id,
                class: send.class_id,
                sent_at: send.first_tried_at,
            });
            events.push((send.row, SendEvent::CameBack));
        }
    }
    sends::transition(db, events).await?;
    Ok(Some(returns))
}

pub async fn halt_past_tolerance(db: &mut LockedQueue, returns: &[Option<Return>]) -> Result<()> {
    let replays: BTreeSet<_> = returns.iter().flatten().map(|back| back.replay).collect();
    // A halt takes the audit trail's lock, which comes after all others.
    let mut locked = vec![];
    for id in replays {
        locked.push(runs::lock_in(db, ReplayId(id)).await?);
        views::forget_seen(db, ReplayId(id)).await?;
    }
    for mut run in locked {
        run.halt_past_tolerance(db).await?;
    }
    Ok(())
}
