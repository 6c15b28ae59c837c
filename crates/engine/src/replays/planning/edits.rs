//! Changing messages before they are sent. The original is never touched.

use std::{borrow::Cow, time::Duration};

use nixie_domain::{Difference, Edit, MessageId, Problem, ReplayRequest, SendMode, indent_json};
use nixie_letters::{Letter, Patch, Pointers, mask_for};

use crate::{
    Engine, Keyring, Result,
    replays::store::{
        candidates::Candidate,
        edits::{self, NewEdit, Stored},
    },
};

const DIFFERENCES_SHOWN: usize = 3;

/// What a plan sends for a message, or None if there is nothing.
pub fn content(keys: &Keyring, stored: Stored, send: SendMode) -> Result<Option<Letter>> {
    let letter = keys.open(stored.sealed)?;
    Ok(if stored.is_edit || send == SendMode::Verbatim {
        Some(letter)
    } else {
        nixie_letters::original(&letter)
    })
}

/// Without the commas that end JSON's lines, which would make an untouched neighbour look changed.
fn lay_out(text: Cow<str>) -> String {
    indent_json(&text).map_or_else(|| text.into(), |json| json.replace(",\n", "\n")) + "\n"
}

/// Each side is masked for its own secrets and the other's, since an edit can move one.
pub fn difference(message: i64, letters: &[Letter], pointers: &Pointers) -> Difference {
    let [one, other] = [0, 1].map(|side| mask_for(&letters[side], pointers));
    let [before, after] = [0, 1].map(|side| lay_out(other.text(&one.text(&letters[side].body))));
    let diff = similar::TextDiff::configure()
        .timeout(Duration::from_millis(200))
        .diff_lines(&before, &after);
    Difference {
        message: MessageId(message),
        diff: diff.unified_diff().to_string(),
    }
}

enum Change<'a> {
    Patch(Patch),
    Body(&'a str),
}

pub struct Editor<'a> {
    engine: &'a Engine,
    send: SendMode,
    change: Option<Change<'a>>,
    alone: bool,
    pointers: Pointers,
    new_edits: Option<&'a mut Vec<i64>>,
    /// Of the chunk in hand, until it is known which of its messages are sent.
    pending: Vec<(i64, [Letter; 2])>,
    edited: i64,
    editable: Option<String>,
    differences: Vec<Difference>,
}

impl<'a> Editor<'a> {
    pub fn new(
        engine: &'a Engine,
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
            engine,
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
        let (keys, mut db) = (&self.engine.keys, self.engine.db.pool().acquire().await?);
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
            let (made, places): (Vec<_>, Vec<_>) = made.into_iter().unzip();
            for (id, place) in edits::insert(&mut db, &made).await?.into_iter().zip(places) {
                *place = Some(id);
                new_edits.push(id);
            }
        }
        Ok(())
    }

    /// The letter that a message of the chunk in hand has just been edited into.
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
            .chain(steps.iter().map(|step| crate::text::storable(step)))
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
