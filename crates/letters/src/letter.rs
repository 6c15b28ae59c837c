//! A message as SQS delivered it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// One SQS message, exactly as it arrived.
///
/// These types are stored with postcard, so the order of fields and variants is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Letter {
    pub body: String,
    pub attributes: BTreeMap<String, Attribute>,
    /// The attributes that SQS itself sets, such as `SentTimestamp`.
    pub system: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attribute {
    /// `String`, `Number` or `Binary`, with any custom label after a dot.
    pub data_type: String,
    pub value: AttributeValue,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttributeValue {
    Text(String),
    Binary(Vec<u8>),
}

impl Letter {
    /// The bytes that SQS counts against its message and batch limits.
    pub fn size(&self) -> usize {
        let attributes = self.attributes.iter().map(|(name, attribute)| {
            let value = match &attribute.value {
                AttributeValue::Text(text) => text.len(),
                AttributeValue::Binary(bytes) => bytes.len(),
            };
            name.len() + attribute.data_type.len() + value
        });
        self.body.len() + attributes.sum::<usize>()
    }

    /// The queue that SQS moved this message from. Only SQS can set it.
    pub fn source_arn(&self) -> Option<&str> {
        self.system
            .get("DeadLetterQueueSourceArn")
            .map(String::as_str)
    }

    pub fn group_id(&self) -> Option<&str> {
        self.system.get("MessageGroupId").map(String::as_str)
    }

    pub(crate) fn text_attribute(&self, name: &str) -> Option<&str> {
        match &self.attributes.get(name)?.value {
            AttributeValue::Text(text) => Some(text),
            AttributeValue::Binary(_) => None,
        }
    }
}
