//! The business key that is being erased, and how to tell it in stored text.

use std::ops::Range;

use nixie_domain::{ERASED, ErasureRequest, Problem};

use crate::foundation::text;

const MAX_BYTES: usize = 1000;
/// How much of a text is quoted on each side of the key.
const QUOTED_BYTES: usize = 80;

pub struct Key {
    pub value: String,
    /// Under any other pointer, the same value is someone else's key.
    pub field: Option<String>,
    lower: String,
}

impl Key {
    pub fn of(request: &ErasureRequest) -> Result<Self, Problem> {
        let value = text::storable(request.key.trim());
        if !(1..=MAX_BYTES).contains(&value.len()) {
            return Err(Problem::invalid("A business key has 1 to 1,000 bytes."));
        }
        Ok(Self::new(
            value,
            request.field.as_deref().map(text::storable),
        ))
    }

    fn new(value: String, field: Option<String>) -> Self {
        let lower = value.chars().flat_map(char::to_lowercase).collect();
        Self {
            value,
            field,
            lower,
        }
    }

    pub fn is(&self, pointer: &str, value: &str) -> bool {
        self.field.as_ref().is_none_or(|field| field == pointer) && self.has_value(value)
    }

    pub fn has_value(&self, value: &str) -> bool {
        self.length_at_start(value) == Some(value.len())
    }

    /// Where the text first has the key, in any letter case, and not as part of a longer word or number.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        text.char_indices().find_map(|(start, _)| {
            let end = start + self.length_at_start(&text[start..])?;
            let before = &text[..start];
            let follows_escape = ["\\n", "\\r", "\\t"]
                .iter()
                .any(|escape| before.ends_with(escape));
            let starts = follows_escape || !before.ends_with(char::is_alphanumeric);
            (starts && !text[end..].starts_with(char::is_alphanumeric)).then_some(start..end)
        })
    }

    fn length_at_start(&self, text: &str) -> Option<usize> {
        let mut wanted = self.lower.chars();
        for (place, letter) in text.char_indices() {
            if !letter
                .to_lowercase()
                .all(|lower| wanted.next() == Some(lower))
            {
                return None;
            }
            if wanted.as_str().is_empty() {
                return Some(place + letter.len_utf8());
            }
        }
        None
    }

    /// The part of the text around the key.
    pub fn quote(&self, text: &str) -> String {
        let place = self.find(text).unwrap_or_default();
        let start = text.floor_char_boundary(place.start.saturating_sub(QUOTED_BYTES));
        let end = text.floor_char_boundary(place.end + QUOTED_BYTES);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        [dots(start > 0), &text[start..end], dots(end < text.len())].concat()
    }

    /// For the erasure's own reason, which would otherwise store the key anew.
    pub fn left_out_of(&self, mut text: &str) -> String {
        let mut kept = String::new();
        while let Some(place) = self.find(text) {
            kept.extend([&text[..place.start], ERASED]);
            text = &text[place.end..];
        }
        kept + text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_a_whole_word_in_any_letter_case() {
        let key = Key::new("Öl-7".into(), None);
        assert_eq!(
            key.left_out_of(r"öl-7, ÖL-71, xöl-7, fix-Öl-7\nöl-7"),
            r"[erased], ÖL-71, xöl-7, fix-[erased]\n[erased]"
        );
        assert!(key.is("/id", "ÖL-7") && !key.is("/id", "ÖL-7-1"));
    }
}
