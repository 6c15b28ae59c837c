//! Reads dead letters, fingerprints their errors, masks their secrets and makes their search terms.
//!
//! Everything here is a pure function, and broken input is ordinary data: nothing fails.

mod canonical;
mod class;
mod json;
mod letter;
mod mask;
mod original;
mod readers;
mod reading;
mod terms;
mod text;

pub use canonical::canonical;
pub use class::FINGERPRINT_VERSION;
pub use letter::{Attribute, AttributeValue, Letter};
pub use mask::{mask, mask_attribute};
pub use original::{claimed_message_id, original};
pub use reading::{Reading, read};
pub use terms::query_terms;
