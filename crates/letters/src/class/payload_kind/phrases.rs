//! What stays the same in a subject that was written for a person.

use super::MAX_NAME_BYTES;

const VALUE: &str = "<value>";
/// A name or another value follows these.
#[rustfmt::skip]
const CUES: [&str; 17] = [
    "for", "from", "to", "by", "of", "with", "at", "in", "about", "welcome", "hi", "hello", "hey", "dear", "thanks",
    "congratulations", "birthday",
];

/// With `<value>` for each run of numbers, addresses and names. `None` if nothing else is left.
pub fn without_values(phrase: &str, payload: &str) -> Option<String> {
    if phrase.len() > MAX_NAME_BYTES {
        return None;
    }
    let pieces = Vec::from_iter(phrase.split_whitespace());
    let words = Vec::from_iter(pieces.iter().map(|piece| bare(piece)));
    let is_cue = |word: &str| CUES.iter().any(|cue| cue.eq_ignore_ascii_case(word));
    // Capitals only tell of a name where other words have none.
    let is_sentence = (words.iter()).any(|it| it.starts_with(char::is_lowercase) && !is_cue(it));
    let is_to_reader = words.iter().any(|it| matches!(*it, "you" | "your"));

    let (mut kept, mut is_in_name) = (Vec::new(), false);
    for (at, &word) in words.iter().enumerate() {
        let is_capital = word.starts_with(char::is_uppercase);
        let is_state = word.ends_with("ed");
        let is_announced = at.checked_sub(1).is_some_and(|before| {
            let is_after_label = pieces[before].ends_with([':', '-', '–', '|']);
            is_cue(words[before]) || pieces[before].ends_with(',') || is_after_label && !is_state
        });
        let is_out_of_place = match at {
            0 => is_to_reader || words.get(1).is_some_and(|next| is_name(next)),
            _ => true,
        };
        is_in_name = !is_cue(word)
            && (is_announced
                || is_capital && is_in_name
                || is_capital && is_sentence && is_out_of_place
                || word.ends_with("'s")
                || word.ends_with("’s")
                || is_name(word) && !is_state && is_in_values(word, payload));
        let is_word = word.starts_with(|it: char| it.is_lowercase() || it.is_uppercase())
            && !word.contains(|it: char| it.is_numeric() || matches!(it, '@' | '/'));
        if is_word && !is_in_name {
            kept.push(word);
        } else if !word.is_empty() && kept.last() != Some(&VALUE) {
            kept.push(VALUE);
        }
    }
    let has_words = kept.iter().any(|&word| word != VALUE);
    has_words.then(|| kept.join(" "))
}

/// Whether it is spelt as a person's or a place's name is.
pub fn is_name(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase)
}

fn bare(piece: &str) -> &str {
    piece.trim_matches(|it: char| !it.is_alphanumeric())
}

/// As a whole word, and not as a key.
fn is_in_values(word: &str, payload: &str) -> bool {
    payload.match_indices(word).any(|(at, _)| {
        let after = &payload[at + word.len()..];
        !payload[..at].ends_with(char::is_alphanumeric)
            && !after.starts_with(char::is_alphanumeric)
            && !after.starts_with("\":")
    })
}
