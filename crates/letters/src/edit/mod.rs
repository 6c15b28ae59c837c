//! Changes a payload for a person who may not see its secrets.

mod arguments;
mod codings;
mod comparison;
mod descriptions;
mod equality;
mod layout;
mod nesting;
mod patch;
mod payload;
mod placeholders;
mod pointer;
mod splice;

pub use comparison::texts_to_compare;
pub use descriptions::SideEffect;
pub use patch::Patch;
pub use payload::{EditedLetter, PayloadEditor};
pub use placeholders::{editable, rewrite};

use crate::{Letter, Mask, readers::DecodedLetter};

const MAX_RESULT_BYTES: usize = 8 << 20;

fn check_size(bytes: usize) -> Result<(), String> {
    if bytes > MAX_RESULT_BYTES {
        return Err(too_large());
    }
    Ok(())
}

fn too_large() -> String {
    format!(
        "the result would be larger than {} MiB",
        MAX_RESULT_BYTES >> 20
    )
}

/// `masked_result` is the same edit made to the masked body, so an error that is derived from it
/// reveals no secret.
fn check_result(body: &str, real: &str, masked_result: &str, mask: &Mask) -> Result<(), String> {
    if real.is_empty() {
        return Err("The body cannot be empty.".into());
    }
    if let Some(char) = masked_result.chars().find(|&char| !sqs_accepts(char)) {
        return Err(format!(
            "SQS does not accept the character U+{:04X}.",
            u32::from(char)
        ));
    }
    if !real.chars().all(sqs_accepts) {
        return Err("A masked value holds a character that SQS does not accept.".into());
    }
    // A card number that was moved to a business key would be shown unmasked there.
    let edited = Letter::default().with_body(real);
    let spared = (mask.pointers())
        .map(|pointers| DecodedLetter::new(&edited, pointers).spared_keys(pointers));
    let mask = mask.after_edit(body, real, spared.unwrap_or_default());
    let shown = mask.text(real);
    if shown != masked_result && shown != mask.text(masked_result) {
        return Err("This would put a masked value where it is no longer masked.".into());
    }
    Ok(())
}

fn sqs_accepts(char: char) -> bool {
    matches!(char, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}
