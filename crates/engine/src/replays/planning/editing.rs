//! Changing messages before they are sent. The original is never touched.

use std::collections::BTreeSet;

use nixie_domain::{Difference, Edit, Problem, ReplayRequest, SendMode};
use nixie_letters::{EditedLetter, Letter, Patch, PayloadEditor, Pointers, SideEffect};

use super::{Plans, store::candidates::Candidate};
use crate::{
    Result,
    foundation::text,
    replays::{
        contents::{arrivals, difference},
        store::edits::{self, NewEdit},
    },
};

const DIFFERENCES_SHOWN: usize = 3;

enum Change<'a> {
    Patch(Patch),
    Body(&'a str),
}

/// An edit that is kept until it is known whether its message is sent.
struct Pending {
    message: i64,
    arrival: Letter,
    /// Before and after.
    letters: [Letter; 2],
    side_effects: BTreeSet<SideEffect>,
}

pub struct Editor<'a> {
    plans: &'a Plans,
    send: SendMode,
    change: Option<Change<'a>>,
    alone: bool,
    pointers: Pointers,
    new_edits: Option<&'a mut Vec<i64>>,
    /// Those of the current chunk.
    pending: Vec<Pending>,
    edited: i64,
    side_effects: BTreeSet<SideEffect>,
    editable: Option<String>,
    differences: Vec<Difference>,
}

impl<'a> Editor<'a> {
    pub fn new(
        plans: &'a Plans,
        request: &'a ReplayRequest,
        send: SendMode,
        selected: usize,
        pointers: Pointers,
        new_edits: Option<&'a mut Vec<i64>>,
    ) -> Result<Self> {
        let change = match (&request.patch, &request.body) {
            (Some(patch), _) => Some(Change::Patch(
                Patch::parse(patch.text()).map_err(Problem::Invalid)?,
            )),
            (_, Some(body)) if selected == 1 => Some(Change::Body(body)),
            (_, Some(_)) => {
                return Err(Problem::invalid(
                    "A new body is for one message. For several, give a patch.",
                )
                .into());
            }
            _ => None,
        };
        Ok(Self {
            plans,
            send,
            change,
            alone: selected == 1,
            pointers,
            new_edits,
            pending: vec![],
            edited: 0,
            side_effects: BTreeSet::new(),
            editable: None,
            differences: vec![],
        })
    }

    pub fn reads_bytes(&self) -> bool {
        self.change.is_some() || self.alone
    }

    /// Gives each candidate its edit and its new size, or the reason why it has none.
    pub async fn edit(&mut self, chunk: &mut [Candidate]) -> Result<()> {
        if !self.reads_bytes() {
            return Ok(());
        }
        let (keys, mut db) = (&self.plans.keys, self.plans.db.pool().acquire().await?);
        let edited_before = chunk.iter().filter(|one| one.edit_id.is_some());
        let wanted: Vec<_> = edited_before.map(|one| (one.id, one.edit_id)).collect();
        let messages: Vec<_> = chunk.iter().map(|one| one.id).collect();
        let arrived = arrivals(&mut db, keys, &messages).await?;
        let mut earlier = edits::stored(&mut db, &wanted).await?.into_iter();
        let mut made = vec![];
        self.pending.clear();
        for (candidate, arrival) in chunk.iter_mut().zip(arrived) {
            let letter = match candidate.edit_id.and_then(|_| earlier.next()) {
                Some(edit) => Some(keys.open(edit.sealed)?),
                None if self.send == SendMode::Verbatim => Some(arrival.clone()),
                None => nixie_letters::original(&arrival),
            };
            let Some(letter) = letter else {
                continue;
            };
            let edited =
                PayloadEditor::new(&letter, &arrival, &self.pointers).and_then(|payload| {
                    self.editable = self.alone.then(|| payload.editable());
                    match &self.change {
                        Some(Change::Patch(patch)) => payload.patch(patch),
                        Some(Change::Body(text)) => payload.rewrite(text),
                        None => Ok(None),
                    }
                });
            match edited {
                Ok(None) => {}
                Ok(Some(EditedLetter {
                    letter: edited,
                    side_effects,
                })) => {
                    (candidate.size, candidate.edited) = (Some(edited.size() as i32), true);
                    let message = candidate.id;
                    if self.new_edits.is_some() {
                        made.push((NewEdit::new(keys, message, &edited), &mut candidate.edit_id));
                    }
                    self.pending.push(Pending {
                        message,
                        arrival,
                        letters: [letter, edited],
                        side_effects,
                    });
                }
                Err(_) if self.change.is_none() => {}
                Err(why) => {
                    candidate.edit_failure = Some(format!("Message {}: {why}", candidate.id))
                }
            }
        }
        if let Some(new_edits) = &mut self.new_edits {
            let (made, slots): (Vec<_>, Vec<_>) = made.into_iter().unzip();
            for (id, slot) in edits::insert(&mut db, &made).await?.into_iter().zip(slots) {
                *slot = Some(id);
                new_edits.push(id);
            }
        }
        Ok(())
    }

    /// The edited letter of a message in the current chunk.
    pub fn edited(&self, candidate: &Candidate) -> Option<&Letter> {
        let pending = self.pending.iter().find(|it| it.message == candidate.id)?;
        Some(&pending.letters[1])
    }

    /// Takes note of a message that will be sent.
    pub fn count(&mut self, candidate: &Candidate) {
        self.edited += i64::from(candidate.edited);
        let Some(pending) = self.pending.iter().find(|it| it.message == candidate.id) else {
            return;
        };
        self.side_effects.extend(&pending.side_effects);
        if self.new_edits.is_none() && self.differences.len() < DIFFERENCES_SHOWN {
            self.differences.push(difference(
                pending.message,
                &pending.arrival,
                &pending.letters,
                &self.pointers,
            ));
        }
    }

    pub fn finish(self) -> (Option<Edit>, Option<String>, Vec<Difference>) {
        let earlier =
            (self.send == SendMode::Edited).then(|| "the edit that each came back from".into());
        let steps = match self.change {
            Some(Change::Patch(patch)) => patch.steps(),
            Some(Change::Body(_)) => vec!["a new body".into()],
            None => vec![],
        };
        let steps: Vec<_> = earlier
            .into_iter()
            .chain(steps.iter().map(|step| text::storable(step)))
            .chain(self.side_effects.iter().map(|it| it.words().to_owned()))
            .collect();
        (
            (self.edited > 0).then_some(Edit {
                steps,
                messages: self.edited,
            }),
            self.editable,
            self.differences,
        )
    }
}
