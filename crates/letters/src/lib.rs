//! Reads dead letters, fingerprints their errors, masks their secrets and makes their search terms.
//! Also edits their bodies, reads lists of their business keys and applies Lambda's filters.
//!
//! Everything here is a pure function, and a broken letter is ordinary data. Only what a person
//! supplies can be refused, and the error is then one sentence for that person.

#[macro_use]
mod pattern;

mod business_keys;
mod canonical;
mod class;
mod dump;
mod edit;
mod encodings;
mod facets;
mod failure;
mod fields;
mod inflating;
mod json;
mod key_list;
mod key_sample;
mod lambda_filter;
mod lambda_function;
mod layers;
mod letter;
mod letter_mask;
mod logs;
mod lookup;
mod mask;
mod masked_letter;
mod memo;
mod nature;
mod opaque;
mod original;
mod parsed;
mod php;
mod pointers;
mod protobuf;
mod readers;
mod reading;
mod remark;
mod segments;
mod shape;
mod suggestions;
mod taught;
mod terms;
mod text;

pub use business_keys::bounded_key;
pub use canonical::canonical;
pub use class::{FINGERPRINT_VERSION, PastedTitle};
pub use dump::{Unreadable, read_dump};
pub use edit::{
    EditedLetter, Patch, PayloadEditor, SideEffect, editable, rewrite, texts_to_compare,
};
pub use facets::MORE_FIELDS;
pub use failure::{Failure, read_failure};
pub use fields::{FieldSample, masked_values_at};
pub use json::{same_in_any_case, value_at, values_at, values_in_any_case, values_in_entry};
pub use key_list::{Columns, read_keys};
pub use key_sample::KeySample;
pub use lambda_filter::passes_filters;
pub use lambda_function::same_function;
pub use letter::{Attribute, AttributeValue, Fetched, Letter};
pub use logs::{Layout, LogSummary, Logged, read_log, read_log_events};
pub use mask::{MASKED, MASKING_VERSION, Mask, mask, mask_prose, secrets_in_prose};
pub use nature::{Nature, nature};
pub use opaque::DecodedText;
pub use original::{original, payload};
pub use parsed::ParsedLetter;
pub use pointers::Pointers;
pub use protobuf::Schema;
pub use readers::{S3Object, s3_object};
pub use reading::{Reading, Summary, mask_for, read, summarize};
pub use remark::Remark;
pub use shape::Shape;
pub use suggestions::{Suggestion, TitlePattern, suggest_merges};
pub use terms::{Terms, is_unspaced, query_terms, text_terms};
