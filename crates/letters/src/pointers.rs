//! What a queue says of its payloads.

use crate::{Schema, mask::names_a_secret};

/// The lists hold JSON Pointers into a payload.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pointers {
    pub business_keys: Vec<String>,
    pub masked: Vec<String>,
    /// The first that finds a value gives the error.
    pub errors: Vec<String>,
    /// The first that finds a value gives the kind.
    pub kinds: Vec<String>,
    pub schema: Option<Schema>,
}

impl Pointers {
    pub const NONE: &Self = &Self {
        business_keys: Vec::new(),
        masked: Vec::new(),
        errors: Vec::new(),
        kinds: Vec::new(),
        schema: None,
    };

    /// Whether a value under this name is masked, or may be where a pointer leads.
    pub(crate) fn masks_name(&self, name: &str) -> bool {
        let has_step = |pointer: &String| pointer.split('/').any(|step| step == name);
        !name.is_empty() && (names_a_secret(name) || self.masked.iter().any(has_step))
    }

    /// Whether Protobuf that cannot be read, as when it is cut short, may hold a field to be masked.
    pub(crate) fn masks_unnamed_fields(&self) -> bool {
        let is_number = |step: &str| step.parse::<u32>().is_ok();
        match &self.schema {
            Some(schema) => schema.has_secret_field() || !self.masked.is_empty(),
            None => (self.masked.iter()).any(|it| it.rsplit('/').next().is_some_and(is_number)),
        }
    }
}
