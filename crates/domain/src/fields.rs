//! What the fields of a queue's payloads are, as its config says or as an admin has taught it.

use crate::{Timestamp, keyword, wire};

pub const MAX_POINTER_CHARS: usize = 200;

keyword! {
    in "field_role":
    pub enum FieldRole { BusinessKey, Mask, Error, Kind }
}

wire! {
    /// A field to try, teach or remove.
    #[serde(deny_unknown_fields)]
    pub struct FieldChange {
        pub queue: String,
        pub role: FieldRole,
        /// A JSON Pointer into the payload. `*` is any key or index, except for a business key.
        pub pointer: String,
        /// Needed where masked values would show: to remove a mask, or to teach a key whose preview has a `warning`.
        #[serde(default)]
        pub unmask: bool,
    }

    pub struct PayloadField {
        pub queue: String,
        pub role: FieldRole,
        pub pointer: String,
        /// Null for a field of the config file.
        pub taught_by: Option<String>,
        pub taught_at: Option<Timestamp>,
    }

    /// What teaching a field would do.
    pub struct FieldPreview {
        /// How many of the queue's `total` messages were tried, newest first.
        pub tried: i64,
        pub total: i64,
        /// How many of those have the field, and in how many of these it is masked and stays so.
        pub found: i64,
        pub masked: i64,
        /// How many values that are masked today would show. None of them is among the examples.
        pub unmasked: i64,
        /// Some values, as pages show them today.
        pub examples: Vec<String>,
        /// How many would change class, and into how many classes.
        pub moved: i64,
        pub class_count: i64,
        /// The largest of those.
        pub classes: Vec<ResultingClass>,
        /// Why teaching it needs `unmask`.
        pub warning: Option<String>,
    }

    pub struct ResultingClass {
        pub title: String,
        pub messages: i64,
    }
}

impl FieldRole {
    /// What a person chooses.
    pub fn choice(self) -> &'static str {
        match self {
            Self::BusinessKey => "Use as business key",
            Self::Mask => "Mask",
            Self::Error => "This is the error",
            Self::Kind => "This is the kind",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::BusinessKey => "a business key",
            Self::Mask => "a field to mask",
            Self::Error => "an error's field",
            Self::Kind => "a kind's field",
        }
    }

    /// The key of a queue's table in the config file that says the same.
    pub fn config_key(self) -> &'static str {
        match self {
            Self::BusinessKey => "business_keys",
            Self::Mask => "mask",
            Self::Error => "error",
            Self::Kind => "kind",
        }
    }
}

impl PayloadField {
    pub fn is(&self, role: FieldRole, pointer: &str) -> bool {
        self.role == role && self.pointer == pointer
    }
}
