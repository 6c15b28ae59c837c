//! Judges a run by what the producer parked and what the destination received. Nixie's word is only ever checked.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde_json::Value;

use crate::Letter;

/// Each replay can have one wave on its way, which is this much sending.
const WAVE_SECONDS: f64 = 0.2;
/// SQS rounds its times down.
const ROUNDING: Duration = Duration::from_millis(1);

#[derive(Clone, Default)]
pub struct Record {
    pub rate: f64,
    /// How many may have been sending at once.
    pub replays: u32,
    /// By `orderId`.
    pub produced: Vec<Produced>,
    /// In the order of receipt.
    pub delivered: Vec<Delivered>,
    /// How many had been delivered when Nixie's states were noted.
    pub delivered_by_then: usize,
    /// The SQS ids of those that a revision left out of their round's replay.
    pub left_out: HashSet<String>,
    /// Of those, the ones that a person discarded.
    pub discarded: HashSet<String>,
    /// How many the consumer put off, and then received again.
    pub retried: usize,
}

#[derive(Clone)]
pub struct Produced {
    /// What its consumer first received.
    pub letter: Letter,
    pub error: String,
    pub sqs_id: String,
    pub approved_at: Option<SystemTime>,
    /// Its state in Nixie before any doubt was settled.
    pub shown: Option<String>,
}

#[derive(Clone)]
pub struct Delivered {
    pub letter: Letter,
    pub sent_at: SystemTime,
}

impl Delivered {
    fn id(&self) -> Option<usize> {
        let payload: Value = serde_json::from_str(&self.letter.body).ok()?;
        Some(payload["orderId"].as_u64()? as usize)
    }
}

impl Record {
    /// Of the round with this error, or with none, of whatever is parked.
    pub fn note_approval(&mut self, error: Option<&str>, now: SystemTime) {
        for message in &mut self.produced {
            let is_in_plan = match error {
                Some(error) => message.error == error && !self.left_out.contains(&message.sqs_id),
                None => !self.discarded.contains(&message.sqs_id),
            };
            if is_in_plan {
                message.approved_at.get_or_insert(now);
            }
        }
    }

    pub fn note_shown(&mut self, states: &HashMap<&str, &str>) {
        self.delivered_by_then = self.delivered.len();
        for message in &mut self.produced {
            message.shown = states.get(&*message.sqs_id).map(|&state| state.into());
        }
    }

    pub fn arrived(&self) -> HashSet<usize> {
        self.delivered.iter().filter_map(Delivered::id).collect()
    }

    /// Each promise that was broken.
    pub fn findings(&self) -> Vec<&'static str> {
        let mut found = BTreeSet::new();
        let mut check = |holds: bool, finding| found.extend((!holds).then_some(finding));
        let (mut first_places, mut last_of_group) = (HashMap::new(), HashMap::new());
        for (place, delivery) in self.delivered.iter().enumerate() {
            let Some((id, message)) = delivery
                .id()
                .and_then(|id| Some((id, self.produced.get(id)?)))
            else {
                check(false, "changed");
                continue;
            };
            check(delivery.letter == message.letter, "changed");
            check(
                message
                    .approved_at
                    .is_some_and(|at| at <= delivery.sent_at + ROUNDING),
                "unapproved",
            );
            check(*first_places.entry(id).or_insert(place) == place, "doubled");
            if let Some(group) = &message.letter.group {
                check(last_of_group.insert(group, id) <= Some(id), "out of order");
            }
        }
        for (id, message) in self.produced.iter().enumerate() {
            let place = first_places.get(&id);
            let is_discarded = self.discarded.contains(&message.sqs_id);
            check(
                message.shown.is_some() && (place.is_some() || is_discarded),
                "lost",
            );
            let had_arrived = place.is_some_and(|&place| place < self.delivered_by_then);
            let shown = message.shown.as_deref();
            check(
                is_discarded == (shown == Some("discarded")),
                "wrongly discarded",
            );
            check(
                shown == Some("in_doubt") || had_arrived == (shown == Some("replayed")),
                "doubt hidden",
            );
        }
        check(
            self.greatest_burst() <= self.rate * WAVE_SECONDS * f64::from(self.replays + 1),
            "too fast",
        );
        found.into_iter().collect()
    }

    /// The most by which the sends of any period exceed what the rate allows in it.
    fn greatest_burst(&self) -> f64 {
        let mut times = Vec::from_iter(self.delivered.iter().map(|delivery| delivery.sent_at));
        times.sort();
        let (mut excess, mut greatest) = (0.0_f64, 0.0_f64);
        for pair in times.windows(2) {
            let allowed = self.rate * pair[1].duration_since(pair[0]).unwrap().as_secs_f64();
            excess = (excess + 1.0 - allowed).max(0.0);
            greatest = greatest.max(excess);
        }
        greatest
    }

    /// Breaks each promise in a copy of a clean record.
    pub fn show_that_it_can_fail(&self) {
        let finds = |finding: &str, spoil: &dyn Fn(&mut Self)| {
            let mut spoilt = self.clone();
            spoil(&mut spoilt);
            assert!(
                spoilt.findings().contains(&finding),
                "the checker missed: {finding}"
            );
        };
        let first = self.delivered[0].id().unwrap();
        finds("lost", &|record| drop(record.delivered.pop()));
        finds("lost", &|record| record.produced[0].shown = None);
        finds("wrongly discarded", &|record| {
            record.produced[0].shown = Some("discarded".into())
        });
        finds("changed", &|record| {
            record.delivered[0].letter.body.push(' ')
        });
        finds("changed", &|record| {
            record.delivered[0].letter.attributes.clear()
        });
        finds("unapproved", &|record| {
            record.produced[first].approved_at = None
        });
        finds("unapproved", &|record| {
            record.delivered[0].sent_at = UNIX_EPOCH
        });
        finds("doubled", &|record| {
            record.delivered.push(record.delivered[0].clone())
        });
        finds("doubt hidden", &|record| {
            record.produced[first].shown = Some("parked".into())
        });
        finds("doubt hidden", &|record| {
            record.produced[0].shown = Some("replayed".into())
        });
        finds("too fast", &|record| {
            let gap = Duration::from_secs_f64(0.5 / record.rate);
            for (place, delivery) in (0..).zip(&mut record.delivered) {
                delivery.sent_at = self.delivered[0].sent_at + gap * place;
            }
        });
        if self.produced[0].letter.group.is_some() {
            finds("out of order", &|record| record.delivered.reverse());
        }
    }
}
