//! The letter that a plan sends for a message, and how an edit differs from its original.

use std::time::Duration;

use nixie_domain::{Difference, MessageId, SendMode, indent_json};
use nixie_letters::{Letter, Pointers, mask_for, texts_to_compare};
use sqlx::PgConnection;

use crate::{
    Result,
    foundation::keys::Keyring,
    replays::store::edits::{self, SealedContent},
};

/// What a plan sends for a message, or None if there is nothing.
pub fn content(keys: &Keyring, stored: SealedContent, send: SendMode) -> Result<Option<Letter>> {
    let goes_whole = stored.goes_whole(send);
    let letter = keys.open(stored.sealed)?;
    Ok(if goes_whole {
        Some(letter)
    } else {
        nixie_letters::original(&letter)
    })
}

/// The messages as they first arrived, in the same order. An envelope that is not sent can still say what is secret.
pub async fn arrivals(
    db: &mut PgConnection,
    keys: &Keyring,
    messages: &[i64],
) -> Result<Vec<Letter>> {
    let wanted: Vec<_> = messages.iter().map(|&message| (message, None)).collect();
    let mut letters = vec![];
    for stored in edits::stored(db, &wanted).await? {
        letters.push(keys.open(stored.sealed)?);
    }
    Ok(letters)
}

/// Indents JSON for a diff, without the commas at line ends, which would make an untouched line look changed.
fn lay_out(text: String) -> String {
    indent_json(&text).map_or(text, |json| json.replace(",\n", "\n")) + "\n"
}

/// How the payloads differ, and then the wrappers. Each side is masked for its own secrets, the arrival's and the other
/// side's, since an edit can move one.
pub fn difference(
    message: i64,
    arrival: &Letter,
    letters: &[Letter],
    pointers: &Pointers,
) -> Difference {
    let (before, after) = (&letters[0], &letters[1]);
    let masks = [arrival, before, after].map(|letter| mask_for(letter, pointers));
    let shown = |text: String| {
        lay_out(
            masks
                .iter()
                .fold(text, |text, mask| mask.text(&text).into_owned()),
        )
    };
    let mut diff = String::new();
    for texts in texts_to_compare(before, after, pointers) {
        let [before, after] = texts.map(shown);
        let lines = similar::TextDiff::configure()
            .timeout(Duration::from_millis(200))
            .diff_lines(&before, &after);
        diff.push_str(&lines.unified_diff().to_string());
    }
    Difference {
        message: MessageId(message),
        diff,
    }
}
