//! Finding what a plan would send in a shape that is new to its queue. It opens a bounded number of messages.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use nixie_domain::{ReplayRequest, SendMode};
use nixie_letters::{Shape, mask_for};

use super::{
    Plans,
    editing::Editor,
    forms,
    known_shapes::{KnownShapes, Wanted, shapes_of},
    store::candidates::Candidate,
};
use crate::{
    Result,
    foundation::queues::{self, QueueId},
    replays::store::edits,
};

/// What a small message counts as, so that the limits in bytes also bound how many are opened.
const LEAST_BYTES: usize = 16 << 10;
/// Up to here every message is opened, and then only `PER_GROUP` of each group.
const EVERY_MESSAGE_BYTES: usize = 4 << 20;
const MAX_BYTES: usize = 16 << 20;
const PER_GROUP: usize = 3;
const SHAPES_NAMED: usize = 3;

/// A class, and whether the message is wrapped and whether it is edited.
type Group = (i64, bool, bool);

fn group_of(candidate: &Candidate) -> Group {
    (candidate.class_id, candidate.is_wrapped, candidate.edited)
}

#[derive(Default)]
struct Tally {
    opened: usize,
    unfamiliar: usize,
}

pub struct ShapeCheck<'a> {
    plans: &'a Plans,
    request: &'a ReplayRequest,
    send: SendMode,
    queue: QueueId,
    known: KnownShapes<'a>,
    bytes: usize,
    groups: HashMap<Group, Tally>,
    /// Whether each opened message is unfamiliar.
    opened: HashMap<i64, bool>,
    /// The first few unfamiliar shapes, each with a message that has it.
    examples: Vec<(i64, Shape)>,
}

impl<'a> ShapeCheck<'a> {
    pub fn new(
        plans: &'a Plans,
        request: &'a ReplayRequest,
        send: SendMode,
        queue: QueueId,
        selected: &'a [i64],
    ) -> Self {
        Self {
            plans,
            request,
            send,
            queue,
            known: KnownShapes::new(queue, selected),
            bytes: 0,
            groups: HashMap::new(),
            opened: HashMap::new(),
            examples: vec![],
        }
    }

    /// What SQS moved is what its consumer receives, and a form that is not chosen has no shape yet.
    fn is_in_question(&self, one: &Candidate) -> bool {
        let is_sent = one.size.is_some() && !one.held && !one.applied && one.edit_failure.is_none();
        is_sent
            && (one.edited || one.source_arn.is_none())
            && (forms::has_chosen(self.request) || !forms::needs_choice(one, self.request))
    }

    /// Opens this chunk's part of the sample, once it has been edited.
    pub async fn learn(&mut self, chunk: &[Candidate], editor: &Editor<'_>) -> Result<()> {
        let (mut found, mut stored) = (vec![], vec![]);
        let (mut wanted, mut classes) = (Vec::<Wanted>::new(), BTreeSet::new());
        for one in chunk {
            if self.bytes >= MAX_BYTES || !self.is_in_question(one) {
                continue;
            }
            let tally = self.groups.entry(group_of(one)).or_default();
            if self.bytes >= EVERY_MESSAGE_BYTES && tally.opened >= PER_GROUP {
                continue;
            }
            tally.opened += 1;
            self.bytes += LEAST_BYTES.max(one.size.unwrap_or(0) as usize);
            classes.insert(one.class_id);
            if let Some(edited) = editor.edited(one) {
                found.push((one, Some(Shape::of(&edited.body))));
            } else {
                // A message that is its own original need not be taken apart.
                let send = match one.is_wrapped {
                    true => self.send,
                    false => SendMode::Verbatim,
                };
                wanted.push((one.id, one.edit_id, send));
                stored.push(one);
            }
        }
        if classes.is_empty() {
            return Ok(());
        }

        let plans = self.plans;
        let mut tx = plans.db.read().await?;
        self.known.learn(&mut tx, &plans.keys, classes).await?;
        let shapes = shapes_of(&mut tx, &plans.keys, &wanted).await?;
        found.extend(stored.into_iter().zip(shapes));
        for (one, shape) in found {
            let unfamiliar = shape.filter(|shape| self.known.is_unfamiliar(one.id, shape));
            self.opened.insert(one.id, unfamiliar.is_some());
            let Some(shape) = unfamiliar else { continue };
            self.groups.entry(group_of(one)).or_default().unfamiliar += 1;
            let is_named = self.examples.iter().any(|(_, it)| shape.is_like(it));
            if !is_named && self.examples.len() < SHAPES_NAMED {
                self.examples.push((one.id, shape));
            }
        }
        Ok(())
    }

    /// One that was not opened is unfamiliar if all that were opened of its group are.
    pub fn is_unfamiliar(&self, one: &Candidate) -> bool {
        if self.examples.is_empty() || !self.is_in_question(one) {
            return false;
        }
        self.opened.get(&one.id).copied().unwrap_or_else(|| {
            let tally = self.groups.get(&group_of(one));
            tally.is_some_and(|tally| tally.unfamiliar == tally.opened)
        })
    }

    /// Names the fields of each side, if anything is unfamiliar.
    pub async fn detail(&self) -> Result<Option<String>> {
        let Some((first, _)) = self.examples.first() else {
            return Ok(None);
        };
        let sent = self.words(&self.examples).await?;
        let usual = commonest(self.known.others(*first));
        let usual = self.words(&usual).await?;
        Ok(Some(format!(
            "They go as {sent}, and the others are {usual}."
        )))
    }

    /// Each shape is masked for the secrets of its message.
    async fn words(&self, shapes: &[(i64, Shape)]) -> Result<String> {
        let mut tx = self.plans.db.read().await?;
        let pointers = queues::pointers_of(&mut tx, self.queue).await?;
        let wanted = Vec::from_iter(shapes.iter().map(|(id, _)| (*id, None)));
        let stored = edits::stored(&mut tx, &wanted).await?;
        let words = stored.into_iter().zip(shapes).map(|(stored, (_, shape))| {
            let arrival = self.plans.keys.open(stored.sealed).unwrap_or_default();
            shape.words(&mask_for(&arrival, &pointers))
        });
        Ok(Vec::from_iter(words).join(" or "))
    }
}

/// The few shapes that most messages are like, each with the first that has it.
fn commonest(messages: Vec<(i64, &Shape)>) -> Vec<(i64, Shape)> {
    let mut counted: Vec<(usize, i64, &Shape)> = vec![];
    for (id, shape) in messages {
        match counted.iter_mut().find(|(_, _, it)| shape.is_like(it)) {
            Some((count, ..)) => *count += 1,
            None => counted.push((1, id, shape)),
        }
    }
    counted.sort_by_key(|&(count, ..)| Reverse(count));
    let first = counted.into_iter().take(SHAPES_NAMED);
    first.map(|(_, id, shape)| (id, shape.clone())).collect()
}
