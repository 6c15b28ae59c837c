//! The values of a letter's business keys, which support searches by.

use super::cards;

/// Less of a key than this is in it by chance.
const MIN_PART_BYTES: usize = 6;

/// No rule hides one of them for its looks, its place or an official number's name. A credential's name and a
/// pointer still do.
#[derive(Clone, Default)]
pub struct SparedKeys(Vec<String>);

impl FromIterator<String> for SparedKeys {
    fn from_iter<T: IntoIterator<Item = String>>(keys: T) -> Self {
        Self(keys.into_iter().collect())
    }
}

impl SparedKeys {
    /// Whether `text` is a key or part of one, however it is spaced.
    pub fn has(&self, text: &str) -> bool {
        let unspaced = |text: &str| text.replace(|char: char| !char.is_alphanumeric(), "");
        let text = unspaced(text);
        let mut keys = self.0.iter().map(|key| unspaced(key));
        keys.any(|key| key == text || text.len() >= MIN_PART_BYTES && key.contains(&text))
    }

    /// Whether one passes for a card number or an IBAN, and so would be hidden wherever it stands.
    pub fn has_checksum(&self) -> bool {
        let mut found = false;
        for key in &self.0 {
            cards::each(key, |_| found = true);
        }
        found
    }
}
