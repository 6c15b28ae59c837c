//! Following a drill to its report.

use std::time::Duration;

use nixie_aws::{Aws, queue_name};
use nixie_domain::{Actor, AuditAction, DrillState, Observation, Subject, TaskKind, count};
use nixie_letters::{AttributeValue, Letter};
use tokio_util::sync::CancellationToken;

use super::{
    ATTRIBUTE, Drills, ParkedMessage, SendResults,
    judging::{self, Sightings},
    store::{self, RunningDrill},
};
use crate::{
    Result,
    desk::discards,
    foundation::{audit, periodic, queues},
    messages::stored,
    observers::alerts,
    replays::{
        returns::{ArrivalIdentity, payload_digest},
        verdicts::intake_blind_spot,
    },
};

/// How long after the watch an alert may still be on its way.
const ALERT_PATIENCE: time::Duration = time::Duration::seconds(15);

impl Drills {
    pub(crate) async fn run(self, stop: CancellationToken) {
        periodic::repeat_every(Duration::from_secs(1), "follow drills", &stop, || {
            self.follow_next_drill()
        })
        .await;
    }

    async fn follow_next_drill(&self) -> Result<bool> {
        let mut db = self.db.pool().acquire().await?;
        let Some(mut drill) = store::claim(&mut db).await? else {
            return Ok(false);
        };
        let queue = self.queues.handle(&mut db, drill.queue).await?;
        drop(db);
        if drill.now >= drill.watch_until {
            // The source is read first, so that a message which has left it is either seen or in a blind spot.
            let undrained = why_not_drained(&queue.aws, &drill).await;
            let blind_spot = intake_blind_spot(
                &self.db,
                &queue,
                self.count_lag,
                drill.watch_until,
                drill.now,
            )
            .await?;
            self.look_at_arrivals(&mut drill).await?;
            let alert = match &drill.seen.poison {
                Some(poison) => {
                    let mut tx = self.db.read().await?;
                    let class = stored::load(&mut tx, &[poison.message])
                        .await?
                        .remove(0)
                        .class;
                    alerts::of_class(&mut tx, class.0).await?
                }
                None => None,
            };
            let is_delivered = alert
                .as_ref()
                .is_some_and(|alert| alert.deliveries.iter().all(|delivery| delivery.told_firing));
            let waits = [
                blind_spot.as_ref().map(|blind_spot| blind_spot.patience),
                undrained.as_ref().map(|_| {
                    ((drill.watch_until - drill.started_at) / 3_i32).min(time::Duration::MINUTE)
                }),
                (drill.seen.poison.is_some() && !is_delivered).then_some(ALERT_PATIENCE),
            ];
            if waits
                .into_iter()
                .flatten()
                .all(|patience| drill.now - drill.watch_until >= patience)
            {
                let sightings = Sightings {
                    plan: &drill.plan,
                    sent: &drill.sent.clone().unwrap_or_default(),
                    seen: &drill.seen,
                    undrained,
                    blind_spot: blind_spot.map(|blind_spot| blind_spot.why),
                    alert: alert
                        .as_ref()
                        .map(|alert| (alert, alert.alert.fired_at.0 >= drill.started_at)),
                };
                self.finish(&drill, &judging::observations(&sightings))
                    .await?;
                return Ok(true);
            }
        }
        store::rest(&mut *self.db.pool().acquire().await?, &drill).await?;
        Ok(true)
    }

    async fn look_at_arrivals(&self, drill: &mut RunningDrill) -> Result<()> {
        let (plan, seen, SendResults { poison, valid }) = (
            &drill.plan,
            &mut drill.seen,
            drill.sent.clone().unwrap_or_default(),
        );
        let poison_digest = payload_digest(&self.keys, &plan.poison());
        loop {
            let arrivals =
                store::arrivals(&mut *self.db.read().await?, drill.queue, seen.through).await?;
            if arrivals.is_empty() {
                return Ok(());
            }
            for arrival in arrivals {
                let id = arrival.sealed.name.clone();
                let letter = self.keys.open(arrival.sealed)?;
                let parsed =
                    nixie_letters::ParsedLetter::new(&letter, nixie_letters::Pointers::NONE);
                let identity = ArrivalIdentity::new(&self.keys, &id, &parsed);
                let parked = ParkedMessage {
                    message: arrival.message,
                    after_seconds: (arrival.at - drill.started_at).whole_seconds(),
                    source_arn: letter.source_arn().map(String::from),
                    claimed_destination: arrival.claimed_destination,
                    has_original: parsed.original().is_some(),
                    attempts: parsed.read().attempts,
                    receive_count: letter
                        .system
                        .get("ApproximateReceiveCount")
                        .and_then(|count| count.parse().ok()),
                };
                let is_marked = |part| has_mark(&letter, &format!("{}-{part}", plan.mark));
                // SQS moves a message with its attributes, so a moved one without the mark is not the drill's.
                let could_be_ours = letter.source_arn().is_none();
                if is_marked("valid")
                    || letter.body.contains(&format!("{}-valid", plan.mark))
                    || could_be_ours && identity.matches_send(valid.id(), &plan.valid_digest)
                {
                    seen.valid.get_or_insert(parked);
                } else if is_marked("poison")
                    || identity.matches_send(poison.id(), &poison_digest)
                    || letter.body.contains(&plan.mark)
                {
                    seen.poison.get_or_insert(parked);
                } else if parsed.original().is_none() {
                    seen.nameless += 1;
                }
                seen.through = arrival.id;
            }
        }
    }

    /// The poison is discarded, which resolves its alert. The valid message is the user's, and stays.
    async fn finish(&self, drill: &RunningDrill, observations: &[Observation]) -> Result<()> {
        let (worker, mut tx) = (Actor::worker(), queues::lock(&self.db, drill.queue).await?);
        if !store::finish(&mut tx, drill.id, observations).await? {
            return Ok(());
        }
        let poison = Vec::from_iter(drill.seen.poison.iter().map(|poison| poison.message));
        let why = format!("It was the malformed message of drill {}.", drill.id);
        discards::change_state(
            &mut tx,
            &worker,
            TaskKind::Discard,
            (drill.queue, None),
            &poison,
            Some(&why),
        )
        .await?;
        let action = AuditAction::FinishDrill {
            state: DrillState::after(observations),
        };
        audit::record(&mut tx, &worker, action, &Subject::Drill(drill.id), None).await?;
        tx.commit().await
    }
}

/// Why the source cannot be said to have handed on both messages.
async fn why_not_drained(aws: &Aws, drill: &RunningDrill) -> Option<String> {
    let name = queue_name(&drill.plan.source_url);
    let depth = match aws.facts(&drill.plan.source_url).await {
        Ok(source) => source.depth,
        Err(error) => return Some(format!("Its depth could not be read. {error}.")),
    };
    let held = depth.held();
    // A busy queue is never empty, but its oldest message can be younger than ours. That age passes over a poison.
    let sent_by = drill.started_at + time::Duration::SECOND * 3;
    let is_drained = held == 0
        || drill.seen.poison.is_some()
            && aws
                .oldest_message(name, sent_by)
                .await
                .is_ok_and(|points| points.iter().any(|&(minute, age)| minute - age > sent_by));
    (!is_drained).then(|| {
        format!(
            "{name} still holds {}. They may be live traffic, or its consumer may not be running.",
            count(held, "message")
        )
    })
}

fn has_mark(letter: &Letter, mark: &str) -> bool {
    letter
        .attributes
        .get(ATTRIBUTE)
        .is_some_and(|attribute| attribute.value == AttributeValue::Text(mark.into()))
}
