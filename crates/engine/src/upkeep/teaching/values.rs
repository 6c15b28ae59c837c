//! What a field holds in some messages, as their pages show it.

use nixie_domain::{FieldRole, NewField, count};
use nixie_letters::{Letter, MASKED, ParsedLetter, Pointers, masked_values_at};

use crate::foundation::queues::add_pointer;

const EXAMPLES: usize = 5;
const MAX_EXAMPLE_CHARS: usize = 200;

pub struct Values<'a> {
    field: &'a NewField,
    today: Pointers,
    /// Without the field and with it, if it can change what a page shows.
    trial: Option<[Pointers; 2]>,
    /// In how many messages the trial had the field in sight, and in how many it changed what shows.
    seen: i64,
    changed: i64,
    pub found: i64,
    pub masked: i64,
    pub examples: Vec<String>,
}

impl<'a> Values<'a> {
    pub fn new(field: &'a NewField, today: &Pointers) -> Self {
        let without = match field.role {
            FieldRole::Mask => Some(today.clone()),
            // A mask can be removed later, so it does not count.
            FieldRole::BusinessKey => Some(Pointers {
                masked: vec![],
                ..today.clone()
            }),
            FieldRole::Error | FieldRole::Kind => None,
        };
        let trial = without.map(|without| {
            let mut with = without.clone();
            add_pointer(&mut with, field.role, &field.pointer);
            [without, with]
        });
        Self {
            field,
            today: today.clone(),
            trial,
            seen: 0,
            changed: 0,
            found: 0,
            masked: 0,
            examples: vec![],
        }
    }

    pub fn add(&mut self, letter: &Letter) {
        let mut is_changed = false;
        if let Some([without, with]) = &self.trial {
            let before = shown(letter, without);
            is_changed = before != shown(letter, with);
            self.seen += i64::from(!values_in(&before, &self.field.pointer).is_empty());
            self.changed += i64::from(is_changed);
        }
        let values = values_in(&shown(letter, &self.today), &self.field.pointer);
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

    /// A business key is spared some masking, as for a card number. An admin may reveal nothing, so only the config
    /// can name a key that this would show.
    pub fn refusal(&self, has_tried_all: bool) -> Option<String> {
        let why = match self.field.role {
            FieldRole::BusinessKey if self.changed > 0 => format!(
                "As a business key, this field would show in {} where it looks like a secret, such as a card number.",
                count(self.changed, "message")
            ),
            FieldRole::BusinessKey if self.seen == 0 && !has_tried_all => {
                "None of the newest messages has this field, so Nixie cannot tell whether it would show a secret.".into()
            }
            _ => return None,
        };
        Some(format!(
            "{why} If it holds none, add it to the queue's `business_keys` in the config file."
        ))
    }
}

fn shown(letter: &Letter, pointers: &Pointers) -> String {
    let parsed = ParsedLetter::new(letter, pointers);
    let (mask, payload) = (parsed.mask(), parsed.payload().unwrap_or(&letter.body));
    mask.text(payload).into_owned()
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
