//! Edits the payload of a letter, and puts it back inside its wrappers.
//!
//! This knows no format. It writes each layer as the layer stood, and trusts the result only if the readers then find
//! exactly what it wrote.

use std::collections::BTreeSet;

use super::{
    Patch, SideEffect,
    arguments::Arguments,
    check_size,
    descriptions::Descriptions,
    editable,
    nesting::{Place, places},
    rewrite,
};
use crate::{Letter, Mask, Pointers, Remark, readers::DecodedLetter};

const IN_S3: &str = "The payload is in S3, and Nixie does not write there, so it cannot be edited.";
const NO_PAYLOAD: &str = "The message holds no payload to edit.";
const TRANSLATED: &str = "The payload is shown translated from a format that Nixie cannot write, such as PHP, \
                          Protobuf or a binary envelope, so it cannot be edited.";
const READS_DIFFERENTLY: &str =
    "Put back in its wrappers, the edited payload would be read as something else.";
const UNMASKS: &str = "This would leave a masked value in a wrapper, where it is no longer masked.";
const MASKS_DISAGREE: &str =
    "The earlier edit cannot be changed without showing a masked value. Edit the original.";

/// Has no `Debug`, because it holds the letter's secrets unmasked.
pub struct PayloadEditor<'a> {
    letter: &'a Letter,
    pointers: &'a Pointers,
    decoded: DecodedLetter<'a>,
    mask: Mask,
}

#[derive(Debug, PartialEq, Eq)]
pub struct EditedLetter {
    pub letter: Letter,
    pub side_effects: BTreeSet<SideEffect>,
}

impl<'a> PayloadEditor<'a> {
    /// `letter` is what would be sent for `arrival`, whose envelope can make more of the payload secret.
    pub fn new(
        letter: &'a Letter,
        arrival: &Letter,
        pointers: &'a Pointers,
    ) -> Result<Self, String> {
        let decoded = DecodedLetter::new(letter, pointers);
        let mut mask = decoded.mask(pointers);
        let mut business_keys = keys_in_payload(&decoded, pointers);
        if arrival != letter {
            let arrived = DecodedLetter::new(arrival, pointers);
            let on_arrival = arrived.mask(pointers);
            if hides_as_much(&on_arrival, &mask, decoded.layers.innermost()) {
                mask = on_arrival;
            } else if !hides_as_much(&mask, &on_arrival, decoded.layers.innermost()) {
                return Err(MASKS_DISAGREE.into());
            }
            business_keys.extend(keys_in_payload(&arrived, pointers));
        }
        let mask = mask.with_pointers(&Pointers {
            business_keys,
            ..pointers.clone()
        });
        Ok(Self {
            letter,
            pointers,
            decoded,
            mask,
        })
    }

    /// The payload, with numbered placeholders for its secrets.
    pub fn editable(&self) -> String {
        editable(self.decoded.layers.innermost(), &self.mask)
    }

    /// `None` if nothing changes.
    pub fn patch(&self, patch: &Patch) -> Result<Option<EditedLetter>, String> {
        let (payload, places) = (self.decoded.layers.innermost(), self.places()?);
        let edited = patch.apply_within(Some(&self.decoded.layers), payload, &self.mask)?;
        (edited != payload)
            .then(|| self.put_back(&edited, &places))
            .transpose()
    }

    /// `text` is a changed [`editable`](Self::editable). `None` if nothing changes.
    pub fn rewrite(&self, text: &str) -> Result<Option<EditedLetter>, String> {
        let payload = self.decoded.layers.innermost();
        let edited = rewrite(payload, text, &self.mask)?;
        (edited != payload)
            .then(|| self.put_back(&edited, &self.places()?))
            .transpose()
    }

    /// For each layer after the body, where it might stand in the one before it.
    fn places(&self) -> Result<Vec<Vec<Place>>, String> {
        if self
            .decoded
            .report
            .remarks
            .contains(&Remark::ObjectNotChecked)
        {
            return Err(IN_S3.into());
        }
        if !self.decoded.has_payload {
            return Err(NO_PAYLOAD.into());
        }
        let layers = Vec::from_iter(self.decoded.layers.texts());
        let all: Vec<_> = layers
            .windows(2)
            .map(|pair| places(pair[0], pair[1]))
            .collect();
        if all.iter().any(Vec::is_empty) {
            return Err(TRANSLATED.into());
        }
        Ok(all)
    }

    fn put_back(&self, edited: &str, places: &[Vec<Place>]) -> Result<EditedLetter, String> {
        let arguments = Arguments::new(self.decoded.layers.innermost(), edited, &self.mask);
        let is_bare = self.decoded.layers.innermost() == self.letter.body;
        let mut choices = vec![0; places.len()];
        loop {
            let chosen = places
                .iter()
                .zip(&choices)
                .map(|(all, &choice)| all.get(choice));
            let chosen: Vec<_> = chosen.collect::<Option<_>>().ok_or(READS_DIFFERENTLY)?;
            let mut descriptions = Descriptions::new(&arguments);
            let written = self.write(edited, &chosen, &mut descriptions)?;
            let mut letter = self.letter.with_body(&written[0]);
            descriptions.refresh_attributes(&mut letter);

            // A payload with nothing around it may become anything, also a wrapper.
            if !is_bare {
                let again = DecodedLetter::new(&letter, self.pointers);
                let read = Vec::from_iter(again.layers.texts());
                // The first layer that is not as written was put in the wrong place.
                if let Some(wrong) =
                    (1..written.len()).find(|&at| read.get(at) != Some(&written[at].as_str()))
                {
                    choices[wrong - 1] += 1;
                    continue;
                }
                self.check_alike(&again, &descriptions.frames)?;
            }
            return Ok(EditedLetter {
                letter,
                side_effects: descriptions.side_effects,
            });
        }
    }

    /// The new layers, outermost first.
    fn write(
        &self,
        edited: &str,
        chosen: &[&Place],
        descriptions: &mut Descriptions,
    ) -> Result<Vec<String>, String> {
        let (mut layers, mut bytes) = (vec![edited.to_owned()], edited.as_bytes().to_vec());
        descriptions.learn(self.decoded.layers.innermost().as_bytes(), &bytes);
        for &place in chosen.iter().rev() {
            for step in place {
                bytes = step.write(&bytes, descriptions).ok_or(READS_DIFFERENTLY)?;
                check_size(bytes.len())
                    .map_err(|problem| format!("The edit failed: {problem}."))?;
                descriptions.learn(&step.outer, &bytes);
            }
            layers.push(String::from_utf8(bytes.clone()).map_err(|_| READS_DIFFERENTLY)?);
        }
        layers.reverse();
        Ok(layers)
    }

    fn check_alike(&self, again: &DecodedLetter, frames: &[String]) -> Result<(), String> {
        let formats = [self.decoded.report.format, again.report.format];
        // Mending broken JSON turns plain text into plain JSON.
        let is_alike = (formats[0] == formats[1]
            || formats.iter().all(|it| it.starts_with("plain-")))
            && again.has_payload
            && again.wrappers == self.decoded.wrappers
            && again.layers.texts().len() == self.decoded.layers.texts().len();
        if !is_alike {
            return Err(READS_DIFFERENTLY.into());
        }
        // A wrapper can repeat a value that only the old payload gave away as a secret.
        let (old, new) = (self.decoded.mask(self.pointers), again.mask(self.pointers));
        if !frames.iter().all(|frame| hides_as_much(&new, &old, frame)) {
            return Err(UNMASKS.into());
        }
        Ok(())
    }
}

/// A key's pointer can start at a wrapper, which the payload alone does not show.
fn keys_in_payload(decoded: &DecodedLetter, pointers: &Pointers) -> Vec<String> {
    let keys = pointers.business_keys.iter();
    keys.flat_map(|key| decoded.layers.per_layer(key))
        .map(String::from)
        .collect()
}

fn hides_as_much(mask: &Mask, other: &Mask, text: &str) -> bool {
    let shown = mask.text(text);
    shown == other.text(text) || shown == other.text(&shown)
}
