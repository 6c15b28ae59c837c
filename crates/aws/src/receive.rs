//! Receiving, releasing and deleting SQS messages.

use std::time::Duration;

use aws_sdk_sqs::types::{
    ChangeMessageVisibilityBatchRequestEntry, DeleteMessageBatchRequestEntry, Message,
    MessageSystemAttributeName,
};
use nixie_letters::{Attribute, AttributeValue, Letter};

use crate::{Aws, AwsError, is_md5_of};

pub const LONGEST_POLL: Duration = Duration::from_secs(20);
/// How long a dead process keeps the messages it had received from the others.
pub const VISIBILITY: Duration = Duration::from_secs(20);

pub struct Received {
    pub sqs_message_id: String,
    pub receipt: String,
    pub letter: Letter,
}

impl Aws {
    pub async fn receive(
        &self,
        url: &str,
        wait: Duration,
        visibility: Duration,
    ) -> Result<Vec<Received>, AwsError> {
        let reply = self
            .receiver
            .receive_message()
            .queue_url(url)
            .max_number_of_messages(10)
            .wait_time_seconds(wait.as_secs() as i32)
            .visibility_timeout(visibility.as_secs() as i32)
            .message_attribute_names("All")
            .message_system_attribute_names(MessageSystemAttributeName::All)
            .send()
            .await?;
        // None of the batch is taken, so that a FIFO group keeps its order. SQS delivers it again.
        let damaged = || {
            AwsError::new(
                crate::Fault::Transient,
                "A message from SQS did not match its checksum",
            )
        };
        reply
            .messages
            .unwrap_or_default()
            .into_iter()
            .map(|message| received(message).ok_or_else(damaged))
            .collect()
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
        letter: Letter {
            body,
            attributes: attributes.collect(),
            system: system.collect(),
        },
    })
}
