//! Text that a person typed, made fit to store in the clear.

use nixie_domain::{MAX_TEXT_BYTES, Problem, number};

use crate::Result;

pub fn optional(what: &str, typed: &str) -> Result<Option<String>, Problem> {
    if typed.len() > MAX_TEXT_BYTES {
        return Err(Problem::Invalid(format!(
            "The {what} is {} bytes long, and the limit is 64 KiB (65,536 bytes). Shorten it.",
            number(typed.len() as i64)
        )));
    }
    let text = storable(&nixie_letters::mask(typed.trim()));
    Ok(Some(text).filter(|text| !text.is_empty()))
}

pub fn required(what: &str, typed: &str) -> Result<String, Problem> {
    optional(what, typed)?.ok_or_else(|| Problem::Invalid(format!("The {what} cannot be empty.")))
}

/// Postgres text holds every character but NUL.
pub fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// The masked start of text from elsewhere.
pub fn excerpt(text: &str) -> String {
    masked_start(text, 600)
}

/// Masks before it cuts, because half a secret is not recognised.
pub fn masked_start(text: &str, bytes: usize) -> String {
    let masked = nixie_letters::mask(text);
    storable(&masked[..masked.floor_char_boundary(bytes)])
}
