//! What a field holds in some messages, as their pages show it.

use nixie_domain::{FieldChange, FieldRole, count};
use nixie_letters::{Letter, MASKED, ParsedLetter, Pointers, masked_values_at};

use crate::foundation::queues::add_pointer;

const EXAMPLES: usize = 5;
const MAX_EXAMPLE_CHARS: usize = 200;

pub struct Values<'a> {
    field: &'a FieldChange,
    today: Pointers,
    /// Today's, and the field.
    taught: Pointers,
    pub found: i64,
    pub masked: i64,
    pub unmasked: i64,
    pub examples: Vec<String>,
}

impl<'a> Values<'a> {
    pub fn new(field: &'a FieldChange, today: &Pointers) -> Self {
        let mut taught = today.clone();
        add_pointer(&mut taught, field.role, &field.pointer);
        Self {
            field,
            today: today.clone(),
            taught,
            found: 0,
            masked: 0,
            unmasked: 0,
            examples: vec![],
        }
    }

    pub fn add(&mut self, letter: &Letter) {
        let (role, pointer) = (self.field.role, self.field.pointer.as_str());
        let today = shown(letter, &self.today);
        let is_changed = matches!(role, FieldRole::BusinessKey | FieldRole::Mask)
            && today != shown(letter, &self.taught);
        let values = match role {
            // A business key is spared some masking, as for a card number. A preview only counts what that shows.
            FieldRole::BusinessKey if is_changed => {
                self.unmasked += 1;
                vec![]
            }
            FieldRole::BusinessKey => Vec::from_iter(key_at(letter, &self.taught, pointer)),
            _ => values_in(&today[0], pointer),
        };
        // A mask also reaches into strings, and takes `*` for a key.
        self.found += i64::from(!values.is_empty() || is_changed);
        self.masked += i64::from(!values.is_empty() && values.iter().all(|it| it == MASKED));
        for value in values.iter().filter(|it| *it != MASKED).take(EXAMPLES) {
            let example = shortened(value);
            if self.examples.len() < EXAMPLES && !self.examples.contains(&example) {
                self.examples.push(example);
            }
        }
    }

    /// What an admin must agree to, if the field would or may show something that is masked.
    pub fn warning(&self, has_tried_all: bool) -> Option<String> {
        let is_untried =
            self.field.role == FieldRole::BusinessKey && self.found == 0 && !has_tried_all;
        let seen = match self.unmasked {
            0 if is_untried => {
                "None of the messages tried has this field, but older ones may.".into()
            }
            0 => return None,
            unmasked => format!(
                "In the messages tried, {} would show.",
                count(unmasked, "masked value")
            ),
        };
        Some(format!(
            "{seen} Everyone who reads this queue sees a business key, even if it looks like a card number or a token."
        ))
    }
}

/// The masked payload, and then each other text that a pointer can lead into.
fn shown(letter: &Letter, pointers: &Pointers) -> Vec<String> {
    let parsed = ParsedLetter::new(letter, pointers);
    let (mask, payload) = (parsed.mask(), parsed.payload().unwrap_or(&letter.body));
    let layers = [payload].into_iter().chain(parsed.envelopes());
    let mut texts = Vec::from_iter(layers.map(|text| mask.text(text).into_owned()));
    texts.extend(parsed.decoded_texts(&mask).into_iter().map(|it| it.text));
    texts
}

/// As a list would show it.
fn key_at(letter: &Letter, pointers: &Pointers, pointer: &str) -> Option<String> {
    let reading = nixie_letters::read(letter, pointers);
    let is_hidden = reading.hidden_keys.iter().any(|(at, _)| at == pointer);
    let mut keys = reading.business_keys.into_iter();
    let key = keys.find(|(at, _)| at == pointer).map(|(_, key)| key);
    key.or_else(|| is_hidden.then(|| MASKED.to_owned()))
}

fn values_in(masked_payload: &str, pointer: &str) -> Vec<String> {
    let mut values = masked_values_at(masked_payload, pointer);
    values.retain(|value| !matches!(value.as_str(), "" | "null"));
    values
}

fn shortened(value: &str) -> String {
    match value.char_indices().nth(MAX_EXAMPLE_CHARS) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value.into(),
    }
}
