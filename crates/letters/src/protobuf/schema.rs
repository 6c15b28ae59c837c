//! The Protobuf type that a queue's payloads have.

use prost_reflect::{DescriptorPool, MessageDescriptor};

/// Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema(MessageDescriptor);

impl Schema {
    /// `descriptor_set` is what `protoc --include_imports --descriptor_set_out` writes.
    pub fn new(descriptor_set: &[u8], message: &str) -> Result<Self, String> {
        let pool = DescriptorPool::decode(descriptor_set)
            .map_err(|error| format!("This is no descriptor set: {error}."))?;
        let found = pool.get_message_by_name(message);
        Ok(Self(found.ok_or(format!(
            "The descriptor set has no message `{message}`."
        ))?))
    }
}
