//! The limits on decoding. A letter past one is kept and replayed like any other.

use crate::{
    class::Class,
    encodings::{MAX_INFLATED_BYTES, MAX_WRAPPERS},
    text::digest,
};

#[derive(Clone, Copy)]
pub enum Limit {
    Inflated,
    Wrappers,
    Depth,
}

impl Limit {
    pub fn name_in(self, class: Class) -> Class {
        let (label, words) = match self {
            Self::Depth => return class.too_deep(),
            Self::Inflated => (
                "too large",
                format!(
                    "Inflates past the limit of {} MiB",
                    MAX_INFLATED_BYTES >> 20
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
