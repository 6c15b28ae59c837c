//! The limits on decoding. A letter past one is kept and replayed like any other.

use crate::{
    class::Class,
    encodings::{MAX_INFLATED_BYTES, MAX_WRAPPERS},
    json::MAX_DEPTH,
    mask::MAX_SECRETS,
    text::digest,
};

/// Envelopes nest too, and are not wrappers. This leaves room for one in each wrapper.
pub const MAX_LAYERS: usize = 2 * MAX_WRAPPERS + 2;
/// The limit for all layers together, since each can be a copy of nearly all that was inflated.
pub const MAX_LAYER_BYTES: usize = 3 * MAX_INFLATED_BYTES;

#[derive(Clone, Copy)]
pub enum Limit {
    Inflated,
    Decoded,
    Wrappers,
    Depth,
    Secrets,
}

impl Limit {
    pub fn add_to_class(self, class: Class) -> Class {
        let (label, words) = match self {
            Self::Depth => (
                "too deep",
                format!("JSON nested deeper than the limit of {MAX_DEPTH} levels"),
            ),
            Self::Inflated => (
                "too large",
                format!(
                    "Inflates past the limit of {} MiB",
                    MAX_INFLATED_BYTES >> 20
                ),
            ),
            Self::Decoded => (
                "too much",
                format!(
                    "Decodes past the limit of {} MiB for all layers",
                    MAX_LAYER_BYTES >> 20
                ),
            ),
            Self::Secrets => (
                "too secret",
                format!(
                    "Masked whole, past the limit of {},000 secrets",
                    MAX_SECRETS / 1000
                ),
            ),
            Self::Wrappers => (
                "too wrapped",
                format!("Nested past the limit of {MAX_WRAPPERS} wrappers"),
            ),
        };
        Class {
            fingerprint: digest(&[label, &class.fingerprint]),
            title: format!("{words}. {}", class.title),
        }
    }
}
