//! The Protobuf type that a queue's payloads have.

use std::{fmt, sync::Arc};

use prost_reflect::{DescriptorPool, MessageDescriptor};

use crate::mask::names_a_secret;

const MAX_LISTED_TYPES: usize = 20;
const HOW_TO_MAKE: &str = "Make one with `protoc --include_imports --descriptor_set_out=FILE`.";

/// Cheap to clone. Two that were made from the same bytes and name are equal.
#[derive(Clone)]
pub struct Schema {
    message: MessageDescriptor,
    descriptor_set: Arc<[u8]>,
    has_secret_field: bool,
}

impl Schema {
    /// `descriptor_set` is what `protoc --include_imports --descriptor_set_out` writes.
    pub fn new(descriptor_set: &[u8], message: &str) -> Result<Self, String> {
        let pool = DescriptorPool::decode(descriptor_set)
            .map_err(|error| format!("This is no whole descriptor set: {error}. {HOW_TO_MAKE}"))?;
        let own_types = Vec::from_iter(pool.all_messages().filter(is_own));
        let Some(found) = pool.get_message_by_name(message) else {
            return Err(no_such_message(message, own_types));
        };
        let has_secret = |it: &MessageDescriptor| it.fields().any(|it| names_a_secret(it.name()));
        Ok(Self {
            message: found,
            descriptor_set: descriptor_set.into(),
            has_secret_field: own_types.iter().any(has_secret),
        })
    }

    pub(super) fn message(&self) -> &MessageDescriptor {
        &self.message
    }

    pub(crate) fn has_secret_field(&self) -> bool {
        self.has_secret_field
    }
}

fn is_own(message: &MessageDescriptor) -> bool {
    !message.is_map_entry() && message.package_name() != "google.protobuf"
}

fn no_such_message(wanted: &str, mut types: Vec<MessageDescriptor>) -> String {
    if types.is_empty() {
        return format!("The descriptor set has no messages. {HOW_TO_MAKE}");
    }
    // The likely mistake is in the package or the letter case, so such a type is listed first.
    let name = wanted.rsplit('.').next().unwrap_or_default();
    types.sort_by_key(|it| !it.name().eq_ignore_ascii_case(name));
    let listed = types.iter().take(MAX_LISTED_TYPES);
    let listed = Vec::from_iter(listed.map(|it| format!("`{}`", it.full_name()))).join(", ");
    let more = match types.len().saturating_sub(MAX_LISTED_TYPES) {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    format!("The descriptor set has no message `{wanted}`. It has {listed}{more}.")
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.message.full_name() == other.message.full_name()
            && self.descriptor_set == other.descriptor_set
    }
}

impl Eq for Schema {}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Schema({})", self.message.full_name())
    }
}
