//! Finds a kind that the error alone passes off as data, as in `carrier 'Bring' is down` and
//! `unsupported version 1.4`.

use super::{
    field::{ends_in, surely_names_a_kind},
    spelling::whole_words,
};

/// Further on, an error more often prints its input.
const MAX_TEXT_BYTES: usize = 256;

/// Whether `key` names a kind, and `text` has its value where `title` has a mark.
pub fn is_one(key: &str, value: &str, text: &str, title: &str) -> bool {
    let text = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    if !surely_names_a_kind(key) || value.is_empty() || !text.contains(value) {
        return false;
    }
    let word_before = verbose!(r#"[^\s"'`,=]+ \ ["'`“‘]? $"#);
    whole_words(text, value).any(|span| {
        word_before.find(&text[..span.start]).is_some_and(|lead| {
            title.contains(&[lead.as_str(), "<"].concat())
                && !title.contains(&[lead.as_str(), value].concat())
                && match ends_in(key, "version") {
                    true => is_version(value, lead.as_str(), text),
                    // Standards number their kinds, as in `EDI 850`.
                    false if ends_in(key, "type") && verbose!("^[0-9]{3,4}$").is_match(value) => {
                        true
                    }
                    // Otherwise it is one of a kind, such as a gateway's id or a doctor's name.
                    false => !value.contains(|c: char| c.is_ascii_digit() || c == ' '),
                }
        })
    })
}

/// A plain number can be there by chance, or count a row's changes.
fn is_version(value: &str, word_before: &str, text: &str) -> bool {
    if verbose!(r"^ [0-9]+ (\.[0-9]+)? $").is_match(value) {
        verbose!(r"(?i-u) versi").is_match(word_before)
            && verbose!(r"(?i-u) support | unknown | schema | deprecated").is_match(text)
    } else {
        verbose!(r"^ v? [0-9]+ ([.-][0-9]+)+ $").is_match(value)
    }
}
