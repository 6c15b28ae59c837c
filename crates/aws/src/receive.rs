//! Receiving, releasing and deleting SQS messages.

use std::time::Duration;

use aws_sdk_sqs::types::{
    ChangeMessageVisibilityBatchRequestEntry, DeleteMessageBatchRequestEntry, Message,
    MessageSystemAttributeName,
};
use nixie_letters::{Attribute, AttributeValue, Letter};
use tokio::time::timeout;

use crate::{Aws, AwsError, Reservation, is_md5_of, reply_gate::ReplyGate};

pub const LONGEST_POLL: Duration = Duration::from_secs(20);
/// How long a dead process keeps the messages it had received from the others.
pub const VISIBILITY: Duration = Duration::from_secs(20);

pub struct Received {
    pub sqs_message_id: String,
    pub receipt: String,
    pub letter: Letter,
    /// Its share of what was reserved for the reply. Keep it with whatever the message becomes.
    pub memory: Reservation,
}

impl Aws {
    /// Polls once `expected_bytes` of memory are free, which should be what the last reply of a backlog took.
    ///
    /// Gives None if memory stayed short. What SQS had sent by then shows again when its visibility ends.
    pub async fn receive(
        &self,
        url: &str,
        wait: Duration,
        visibility: Duration,
        expected_bytes: usize,
    ) -> Result<Option<Vec<Received>>, AwsError> {
        // A reply that needs more than this loses its place in the line.
        let in_advance = Reservation::of(expected_bytes + expected_bytes / 4);
        let Ok(in_advance) = timeout(LONGEST_POLL, in_advance).await else {
            return Ok(None);
        };
        let gate = ReplyGate::new(in_advance);
        let reply = self
            .receiver
            .receive_message()
            .queue_url(url)
            .max_number_of_messages(10)
            .wait_time_seconds(wait.as_secs() as i32)
            .visibility_timeout(visibility.as_secs() as i32)
            .message_attribute_names("All")
            .message_system_attribute_names(MessageSystemAttributeName::All)
            .customize()
            .interceptor(gate.clone())
            .send()
            .await;
        let Some(mut memory) = gate.take() else {
            return Ok(None);
        };
        // None of the batch is taken, so that a FIFO group keeps its order. SQS delivers it again.
        let damaged = || {
            AwsError::new(
                crate::Fault::Transient,
                "A message from SQS did not match its checksum",
            )
        };
        let messages = reply?.messages.unwrap_or_default().into_iter();
        let messages: Option<Vec<_>> = messages.map(received).collect();
        let mut messages = messages.ok_or_else(damaged)?;
        share_out(&mut memory, &mut messages);
        Ok(Some(messages))
    }

    /// Lets up to ten received messages show again at once.
    pub async fn release(&self, url: &str, receipts: &[String]) -> Result<(), AwsError> {
        let entries = receipts.iter().enumerate().map(|(index, receipt)| {
            let entry = ChangeMessageVisibilityBatchRequestEntry::builder()
                .id(index.to_string())
                .receipt_handle(receipt);
            entry
                .visibility_timeout(0)
                .build()
                .expect("both fields are set")
        });
        self.client
            .change_message_visibility_batch()
            .queue_url(url)
            .set_entries(Some(entries.collect()))
            .send()
            .await?;
        Ok(())
    }

    /// Deletes up to ten messages. Fails if any of them is still there.
    pub async fn delete(&self, url: &str, receipts: Vec<String>) -> Result<(), AwsError> {
        let entries = receipts.into_iter().enumerate().map(|(index, receipt)| {
            let entry = DeleteMessageBatchRequestEntry::builder()
                .id(index.to_string())
                .receipt_handle(receipt);
            entry.build().expect("both fields are set")
        });
        let reply = self
            .client
            .delete_message_batch()
            .queue_url(url)
            .set_entries(Some(entries.collect()))
            .send()
            .await?;
        reply
            .failed
            .first()
            .map_or(Ok(()), |entry| Err(entry.into()))
    }
}

fn share_out(memory: &mut Reservation, messages: &mut [Received]) {
    let size = |one: &Received| one.letter.size() + 1024;
    let (reserved, total) = (memory.bytes(), messages.iter().map(size).sum::<usize>());
    for one in messages {
        one.memory = memory.split(reserved * size(one) / total);
    }
}

fn received(message: Message) -> Option<Received> {
    let body = message.body?;
    if message
        .md5_of_body
        .is_some_and(|digest| !is_md5_of(&digest, &body))
    {
        return None;
    }
    let attributes = message
        .message_attributes
        .unwrap_or_default()
        .into_iter()
        .map(|(name, attribute)| {
            let value = match attribute.binary_value {
                Some(bytes) => AttributeValue::Binary(bytes.into_inner()),
                None => AttributeValue::Text(attribute.string_value.unwrap_or_default()),
            };
            (
                name,
                Attribute {
                    data_type: attribute.data_type,
                    value,
                },
            )
        });
    let system = message
        .attributes
        .unwrap_or_default()
        .into_iter()
        .map(|(name, value)| (name.as_str().into(), value));
    Some(Received {
        sqs_message_id: message.message_id?,
        receipt: message.receipt_handle?,
        memory: Reservation::default(),
        letter: Letter {
            body,
            attributes: attributes.collect(),
            system: system.collect(),
            fetched: None,
        },
    })
}
