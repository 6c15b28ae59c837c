//! The letter that a plan sends for a message, and how an edit differs from its original.

use std::{borrow::Cow, time::Duration};

use nixie_domain::{Difference, MessageId, SendMode, indent_json};
use nixie_letters::{Letter, Pointers, mask_for};

use crate::{Result, foundation::keys::Keyring, replays::store::edits::SealedContent};

/// What a plan sends for a message, or None if there is nothing.
pub fn content(keys: &Keyring, stored: SealedContent, send: SendMode) -> Result<Option<Letter>> {
    let letter = keys.open(stored.sealed)?;
    Ok(if stored.is_edit || send == SendMode::Verbatim {
        Some(letter)
    } else {
        nixie_letters::original(&letter)
    })
}

/// Indents JSON for a diff, without the commas at line ends, which would make an untouched line look changed.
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
