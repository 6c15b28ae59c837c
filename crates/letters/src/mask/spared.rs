//! The values of a letter's business keys, which support searches by.

use super::cards;

/// Less of a key than this is in it by chance.
const MIN_PART_BYTES: usize = 6;

/// No rule hides one of them for its looks, its place or its name, unless that is a credential's. A pointer still does.
#[derive(Clone, Default)]
pub struct SparedKeys(Vec<String>);

impl FromIterator<String> for SparedKeys {
    fn from_iter<T: IntoIterator<Item = String>>(keys: T) -> Self {
        // A key that is a link can be signed.
        let without_query = |mut key: String| {
            key.truncate(key.find('?').unwrap_or(key.len()));
            key
        };
        Self(keys.into_iter().map(without_query).collect())
    }
}

impl SparedKeys {
    /// Whether `text` is a key or part of one, however it is spaced.
    pub fn has(&self, text: &str) -> bool {
        let unspaced = |text: &str| text.replace(|char: char| !char.is_alphanumeric(), "");
        // Spacing at most doubles a key.
        let mut keys = self.0.iter().filter(|key| text.len() <= 2 * key.len());
        keys.any(|key| {
            let (key, text) = (unspaced(key), unspaced(text));
            key == text || text.len() >= MIN_PART_BYTES && key.contains(&text)
        })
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
