//! Changing messages before they are sent. The original is never touched.

use nixie_domain::{Difference, Edit, Problem, ReplayRequest, SendMode};
use nixie_letters::{Letter, Patch, Pointers, mask_for};

use super::{Plans, store::candidates::Candidate};
use crate::{
    Result,
    foundation::text,
    replays::{
        contents::{content, difference},
        store::edits::{self, NewEdit},
    },
};

const DIFFERENCES_SHOWN: usize = 3;

enum Change<'a> {
    Patch(Patch),
    Body(&'a str),
}

pub struct Editor<'a> {
    plans: &'a Plans,
    send: SendMode,
    change: Option<Change<'a>>,
    alone: bool,
    pointers: Pointers,
    new_edits: Option<&'a mut Vec<i64>>,
    /// The current chunk's letters before and after the edit, kept until it is known which of them are sent.
    pending: Vec<(i64, [Letter; 2])>,
    edited: i64,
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
        let wanted: Vec<_> = chunk.iter().map(|one| (one.id, one.edit_id)).collect();
        let mut made = vec![];
        self.pending.clear();
        for (candidate, stored) in chunk.iter_mut().zip(edits::stored(&mut db, &wanted).await?) {
            let Some(letter) = content(keys, stored, self.send)? else {
                continue;
            };
            let mask = mask_for(&letter, &self.pointers);
            self.editable = self
                .alone
                .then(|| nixie_letters::editable(&letter.body, &mask));
            let body = match &self.change {
                Some(Change::Patch(patch)) => patch.apply(&letter.body, &mask),
                Some(Change::Body(edited)) => nixie_letters::rewrite(&letter.body, edited, &mask),
                None => continue,
            };
            match body {
                Ok(body) if body == letter.body => {}
                Ok(body) => {
                    let edited = Letter {
                        body,
                        attributes: letter.attributes.clone(),
                        system: letter.system.clone(),
                    };
                    (candidate.size, candidate.edited) = (Some(edited.size() as i32), true);
                    if self.new_edits.is_some() {
                        made.push((
                            NewEdit::new(keys, candidate.id, &edited),
                            &mut candidate.edit_id,
                        ));
                    }
                    self.pending.push((candidate.id, [letter, edited]));
                }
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
        let (_, [_, edited]) = self.pending.iter().find(|(id, _)| *id == candidate.id)?;
        Some(edited)
    }

    /// Takes note of a message that will be sent.
    pub fn count(&mut self, candidate: &Candidate) {
        self.edited += i64::from(candidate.edited);
        let change = self
            .pending
            .iter()
            .find(|(id, _)| *id == candidate.id)
            .filter(|_| self.new_edits.is_none() && self.differences.len() < DIFFERENCES_SHOWN);
        self.differences
            .extend(change.map(|(id, letters)| difference(*id, letters, &self.pointers)));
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
