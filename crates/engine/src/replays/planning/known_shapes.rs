//! The shapes that a queue's consumer has received, as far as a sample of the queue shows.

use std::collections::{BTreeMap, BTreeSet};

use futures::TryStreamExt;
use nixie_domain::SendMode;
use nixie_letters::Shape;
use sqlx::PgConnection;

use super::store::samples;
use crate::{
    Result,
    foundation::{keys::Keyring, queues::QueueId},
    replays::{contents::content, store::edits},
};

/// One sample has this many messages, from at most `CLASSES` classes.
const MESSAGES: i64 = 128;
const CLASSES: usize = 64;
const SAMPLE_BYTES: usize = 4 << 20;
/// One of the queue's largest classes, and the rest of the plan's own.
const SAMPLES: usize = 4;

/// A message to open: its id, its stored edit if that is wanted, and its form.
pub type Wanted = (i64, Option<i64>, SendMode);

/// Opens one message at a time. One that cannot be opened has no shape, and is for sending to report.
pub async fn shapes_of(
    db: &mut PgConnection,
    keys: &Keyring,
    wanted: &[Wanted],
) -> Result<Vec<Option<Shape>>> {
    let ids = Vec::from_iter(wanted.iter().map(|&(id, edit, _)| (id, edit)));
    let (mut rows, mut shapes) = (edits::each_stored(db, &ids), vec![]);
    while let Some(stored) = rows.try_next().await? {
        let (_, _, send) = wanted[shapes.len()];
        let letter = content(keys, stored, send).ok().flatten();
        shapes.push(letter.map(|letter| Shape::of(&letter.body)));
    }
    Ok(shapes)
}

struct Received {
    shape: Shape,
    was_moved: bool,
    /// A plan's own message was only parked in this shape, unless SQS moved it or an envelope held it. A wrapper that
    /// Nixie does not know would otherwise vouch for the others that are sent with it.
    is_evidence: bool,
}

pub struct KnownShapes<'a> {
    queue: QueueId,
    /// Ascending.
    selected: &'a [i64],
    samples: usize,
    classes: BTreeSet<i64>,
    received: BTreeMap<i64, Received>,
}

impl<'a> KnownShapes<'a> {
    pub fn new(queue: QueueId, selected: &'a [i64]) -> Self {
        Self {
            queue,
            selected,
            samples: 0,
            classes: BTreeSet::new(),
            received: BTreeMap::new(),
        }
    }

    /// Samples the queue, and more closely these classes, where a message's like is most likely to be.
    pub async fn learn(
        &mut self,
        db: &mut PgConnection,
        keys: &Keyring,
        classes: BTreeSet<i64>,
    ) -> Result<()> {
        if self.samples == 0 {
            let largest = samples::largest_classes(db, self.queue, CLASSES as i64).await?;
            self.sample(db, keys, &largest).await?;
        }
        let new = Vec::from_iter(classes.difference(&self.classes).copied().take(CLASSES));
        if !new.is_empty() && self.samples < SAMPLES {
            self.sample(db, keys, &new).await?;
            self.classes.extend(new);
        }
        Ok(())
    }

    async fn sample(
        &mut self,
        db: &mut PgConnection,
        keys: &Keyring,
        classes: &[i64],
    ) -> Result<()> {
        self.samples += 1;
        let mut sampled = samples::of_classes(db, classes, MESSAGES).await?;
        let mut bytes = 0;
        sampled.retain(|one| {
            let is_wanted = bytes < SAMPLE_BYTES && !self.received.contains_key(&one.id);
            bytes += if is_wanted { one.size as usize } else { 0 };
            is_wanted
        });
        let wanted = Vec::from_iter(sampled.iter().map(|one| match one.is_wrapped {
            true => (one.id, None, SendMode::Original),
            false => (one.id, None, SendMode::Verbatim),
        }));
        let shapes = shapes_of(db, keys, &wanted).await?;
        for (one, shape) in sampled.into_iter().zip(shapes) {
            let Some(shape) = shape else { continue };
            let is_selected = self.selected.binary_search(&one.id).is_ok();
            let received = Received {
                shape,
                was_moved: one.was_moved,
                is_evidence: one.was_moved || one.is_wrapped || !is_selected,
            };
            self.received.insert(one.id, received);
        }
        Ok(())
    }

    /// The other messages that this one is compared with. Without evidence, those are the rest of its plan.
    pub fn others(&self, message: i64) -> Vec<(i64, &Shape)> {
        let others = || self.received.iter().filter(|(id, _)| **id != message);
        let has_evidence = others().any(|(_, other)| other.is_evidence);
        others()
            .filter(|(_, other)| other.is_evidence || !has_evidence)
            .map(|(&id, other)| (id, &other.shape))
            .collect()
    }

    /// False where there is nothing to compare with.
    pub fn is_unfamiliar(&self, message: i64, sent: &Shape) -> bool {
        let others = self.others(message);
        let own = self.received.get(&message).filter(|own| own.was_moved);
        !others.is_empty()
            && !own.is_some_and(|own| sent.is_like(&own.shape))
            && !others.iter().any(|(_, other)| sent.is_like(other))
    }
}
