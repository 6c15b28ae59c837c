//! A message as SQS delivered it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::encodings::MAX_INFLATED_BYTES;

/// One SQS message, exactly as it arrived.
///
/// These types are stored with postcard, so the order of fields and variants is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Letter {
    pub body: String,
    pub attributes: BTreeMap<String, Attribute>,
    /// The attributes that SQS itself sets, such as `SentTimestamp`.
    pub system: BTreeMap<String, String>,
    /// What its pointer to S3 led to. It is only read: it is sealed apart, and never sent.
    #[serde(skip)]
    pub fetched: Option<Fetched>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fetched {
    Body(Vec<u8>),
    /// The object has more than [`Fetched::MAX_BYTES`].
    TooLarge,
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

impl Fetched {
    pub const MAX_BYTES: usize = MAX_INFLATED_BYTES;

    pub fn size(&self) -> usize {
        match self {
            Self::Body(bytes) => bytes.len(),
            Self::TooLarge => 0,
        }
    }
}

impl Attribute {
    pub(crate) fn text(text: String) -> Self {
        Self {
            data_type: "String".into(),
            value: AttributeValue::Text(text),
        }
    }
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

    /// An attribute's text, unless it is blank. A bridge may have sent it as bytes.
    pub(crate) fn header(&self, name: &str) -> Option<String> {
        let text = match &self.attributes.get(name)?.value {
            AttributeValue::Text(text) => text.into(),
            AttributeValue::Binary(bytes) => String::from_utf8_lossy(bytes),
        };
        (!text.trim().is_empty()).then(|| text.into())
    }

    pub(crate) fn count(&self, name: &str) -> Option<u32> {
        self.header(name)?.parse().ok()
    }

    pub(crate) fn has_attribute_with_prefix(&self, prefix: &str) -> bool {
        self.attributes.keys().any(|name| name.starts_with(prefix))
    }

    pub(crate) fn with_body(&self, body: impl Into<String>) -> Self {
        Self {
            body: body.into(),
            attributes: self.attributes.clone(),
            system: self.system.clone(),
            fetched: None,
        }
    }

    /// With another value for a text attribute, which keeps its data type.
    pub(crate) fn with_attribute(&self, name: &str, text: String) -> Self {
        let mut letter = self.with_body(&self.body);
        if let Some(attribute) = letter.attributes.get_mut(name) {
            attribute.value = AttributeValue::Text(text);
        }
        letter
    }

    pub(crate) fn without_attributes(&self, is_dropped: impl Fn(&str) -> bool) -> Self {
        let mut letter = self.with_body(&self.body);
        letter.attributes.retain(|name, _| !is_dropped(name));
        letter
    }
}
