//! Changes a body for a person who may not see its secrets.

mod equality;
mod patch;
mod placeholders;
mod splice;

pub use patch::Patch;
pub use placeholders::{editable, rewrite};

use crate::Mask;

const MAX_RESULT_BYTES: usize = 8 << 20;

fn check_size(bytes: usize) -> Result<(), String> {
    if bytes > MAX_RESULT_BYTES {
        return Err(format!(
            "the result would be larger than {} MiB",
            MAX_RESULT_BYTES >> 20
        ));
    }
    Ok(())
}

/// `public` is the same edit made without the secrets, so whatever follows from it may be shown.
fn check_result(body: &str, real: &str, public: &str, mask: &Mask) -> Result<(), String> {
    if real.is_empty() {
        return Err("The body cannot be empty.".into());
    }
    if let Some(char) = public.chars().find(|&char| !sqs_accepts(char)) {
        return Err(format!(
            "SQS does not accept the character U+{:04X}.",
            u32::from(char)
        ));
    }
    if !real.chars().all(sqs_accepts) {
        return Err("A masked value holds a character that SQS does not accept.".into());
    }
    let mask = mask.after_edit(body, real);
    let shown = mask.text(real);
    if shown != public && shown != mask.text(public) {
        return Err("This would put a masked value where it is no longer masked.".into());
    }
    Ok(())
}

fn sqs_accepts(char: char) -> bool {
    matches!(char, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}
