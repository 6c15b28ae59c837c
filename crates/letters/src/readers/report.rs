//! What one layer of a letter says about itself.

use std::collections::BTreeMap;

use super::KafkaPosition;
use crate::{Attribute, Letter, Remark};

#[derive(Default)]
pub struct Report {
    /// Empty for an encoding, which takes the format of what is inside it.
    pub format: &'static str,
    /// A wrapper only carries its payload, so the layer inside it decides on the replay.
    pub is_wrapper: bool,
    /// The name for `Reading::wrappers`. Gzip has none here, because it is added wherever a payload
    /// is inflated.
    pub wrapper_name: Option<&'static str>,
    /// The layer could be an ordinary payload, so this does not count for one that a consumer is
    /// known to have received.
    pub is_tentative: bool,

    pub error_type: Option<String>,
    pub error_text: Option<String>,
    /// Tells failures apart where their type and text do not, and so is part of the class.
    pub qualifier: Option<String>,
    pub stack: Option<String>,
    pub attempts: Option<u32>,
    /// The time of the last failure, and never one at which something was made, sent or due.
    pub failed_at_ms: Option<i64>,
    pub consumer_version: Option<String>,
    pub origin: Option<String>,
    /// Where the record is, if the letter only points at it.
    pub kafka_position: Option<KafkaPosition>,

    pub payload: Payload,
    /// The attributes that a wrapper carries for its payload.
    pub attributes: BTreeMap<String, Attribute>,
    /// The task, job or event type, which makes the class where there is no error.
    pub kind: Option<String>,
    /// SNS's `Subject`, which gives the kind where the payload names none.
    pub subject: Option<String>,
    /// Text that only this reader can decode, other than the payload, for search.
    pub decoded: Vec<String>,
    pub aliases: Vec<String>,

    pub original: Original,
    /// The SQS id of the message inside.
    pub message_id: Option<String>,
    pub claimed_destination: Option<String>,
    pub remarks: Vec<Remark>,
}

#[derive(Default)]
pub enum Payload {
    /// The layer's own body.
    #[default]
    Body,
    Inner(Vec<u8>),
    Absent,
}

/// What a replay sends.
#[derive(Default)]
pub enum Original {
    #[default]
    Unchanged,
    /// The remarks describe the change, and what a verbatim send does instead.
    Changed(Letter, [Remark; 2]),
    /// The remarks say why there is no original, and what a verbatim send does.
    Unavailable([Remark; 2]),
}

impl Report {
    pub fn has_error(&self) -> bool {
        self.error_type.is_some() || self.error_text.is_some()
    }

    pub(super) fn has_changed_original(&self) -> bool {
        matches!(self.original, Original::Changed(..))
    }

    /// Takes what it does not say itself from another part of the same layer.
    pub(super) fn fill_from(&mut self, other: Self) {
        if !self.has_error() {
            (self.error_type, self.error_text) = (other.error_type, other.error_text);
            self.stack = other.stack;
        }
        self.attempts = self.attempts.or(other.attempts);
        self.failed_at_ms = self.failed_at_ms.or(other.failed_at_ms);
        self.consumer_version = self.consumer_version.take().or(other.consumer_version);
        self.origin = self.origin.take().or(other.origin);
        self.message_id = self.message_id.take().or(other.message_id);
        extend_distinct(&mut self.aliases, other.aliases);
    }

    /// Adds the next layer's report. The outermost layer names the format, the outermost error
    /// counts, and the first layer that is no wrapper decides on the replay.
    pub(super) fn merge_inner(&mut self, mut inner: Self, is_wrapped: bool) {
        if self.format.is_empty() {
            self.format = inner.format;
        }
        if !self.has_error() {
            if inner.has_error() || self.origin.is_none() {
                self.origin = inner.origin.or(self.origin.take());
            }
            self.attempts = inner.attempts.or(self.attempts);
            self.failed_at_ms = self.failed_at_ms.or(inner.failed_at_ms);
            self.consumer_version = inner.consumer_version.or(self.consumer_version.take());
            (self.error_type, self.error_text) = (inner.error_type, inner.error_text);
            (self.qualifier, self.stack) = (inner.qualifier, inner.stack);
        }
        if !self.is_wrapper {
            inner.remarks.retain(|remark| remark.is_about_content());
        } else if !inner.is_wrapper {
            // Remarks about sending the wrappers only apply if the wrappers are sent.
            match &inner.original {
                Original::Unchanged => {}
                Original::Changed(_, remarks) if is_wrapped => {
                    self.remarks = [&[Remark::Unwrapped], &remarks[..]].concat()
                }
                Original::Changed(_, remarks) | Original::Unavailable(remarks) => {
                    self.remarks = remarks.into()
                }
            }
            self.is_wrapper = false;
            self.original = inner.original;
            self.message_id = inner.message_id;
            self.claimed_destination = inner.claimed_destination;
        }
        self.kind = self.kind.take().or(inner.kind);
        self.subject = inner.subject.or(self.subject.take());
        self.kafka_position = self.kafka_position.take().or(inner.kafka_position);
        self.attributes.extend(inner.attributes);
        extend_distinct(&mut self.decoded, inner.decoded);
        extend_distinct(&mut self.aliases, inner.aliases);
        extend_distinct(&mut self.remarks, inner.remarks);
    }
}

impl Payload {
    pub fn of(inner: Option<impl Into<Vec<u8>>>) -> Self {
        let bytes = inner.map(Into::into).filter(|bytes| !bytes.is_empty());
        bytes.map_or(Self::Absent, Self::Inner)
    }
}

impl Original {
    /// `letter` is `None` where there were no failure headers to drop.
    pub fn without_headers(letter: Option<Letter>, change: Remark) -> Self {
        letter.map_or(Self::Unchanged, |letter| {
            Self::Changed(letter, [change, Remark::KeepsFailureHeaders])
        })
    }

    /// The body that a record of a failure holds, with the record's attributes.
    pub fn inside(record: &Letter, body: Option<&str>, change: Remark) -> Self {
        match body {
            Some(body) => Self::Changed(record.with_body(body), [change, Remark::KeepsEnvelope]),
            None => Self::Unavailable([Remark::NoPayload, Remark::KeepsEnvelope]),
        }
    }
}

fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
