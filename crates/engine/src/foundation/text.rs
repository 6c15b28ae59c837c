//! Text that a person typed, made fit to store in the clear.

use nixie_domain::{MAX_TEXT_BYTES, Problem, number};

use crate::Result;

/// An objection names this many parts, and this much of each.
const NAMED_SECRETS: usize = 3;
const NAMED_BYTES: usize = 40;

pub fn optional(what: &str, typed: &str) -> Result<Option<String>, Problem> {
    if typed.len() > MAX_TEXT_BYTES {
        return Err(Problem::Invalid(format!(
            "The {what} is {} bytes long, and the limit is 64 KiB (65,536 bytes). Shorten it.",
            number(typed.len() as i64)
        )));
    }
    let text = storable(&nixie_letters::mask_prose(typed.trim()));
    Ok(Some(text).filter(|text| !text.is_empty()))
}

pub fn required(what: &str, typed: &str) -> Result<String, Problem> {
    optional(what, typed)?.ok_or_else(|| Problem::Invalid(format!("The {what} cannot be empty.")))
}

/// Names what [`optional`] would mask, if anything. It quotes those parts, so it is only for whoever typed them.
pub fn secrets_objection(typed: &str) -> Option<String> {
    let secrets = nixie_letters::secrets_in_prose(typed.trim());
    let quoted = |part: &&str| match part.floor_char_boundary(NAMED_BYTES) {
        end if end < part.len() => format!("“{}…”", &part[..end]),
        _ => format!("“{part}”"),
    };
    let named = Vec::from_iter(secrets.iter().take(NAMED_SECRETS).map(quoted)).join(" and ");
    let what = match secrets.len() {
        0 => return None,
        1 => format!("{named} looks like a secret"),
        2..=NAMED_SECRETS => format!("{named} look like secrets"),
        all => format!("{named} and {} more look like secrets", all - NAMED_SECRETS),
    };
    Some(format!("Nothing was saved, because {what}."))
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
