//! The messages that the shop sends.

use anyhow::{Result, bail};
use aws_sdk_sqs::{
    Client,
    types::{
        MessageAttributeValue, SendMessageBatchRequestEntry, builders::MessageAttributeValueBuilder,
    },
};
use time::{OffsetDateTime, macros::format_description};

use crate::ids::uuid;

pub const BATCH_SIZE: usize = 10;

pub struct Message {
    body: String,
    attributes: Vec<(&'static str, MessageAttributeValueBuilder)>,
    group: Option<String>,
}

impl Message {
    pub fn new(body: impl ToString) -> Message {
        Message {
            body: body.to_string(),
            attributes: Vec::new(),
            group: None,
        }
    }

    pub fn attribute(
        mut self,
        name: &'static str,
        data_type: &str,
        value: impl ToString,
    ) -> Message {
        let attribute = MessageAttributeValue::builder().data_type(data_type);
        self.attributes
            .push((name, attribute.string_value(value.to_string())));
        self
    }

    pub fn binary_attribute(mut self, name: &'static str, value: &[u8]) -> Message {
        let attribute = MessageAttributeValue::builder().data_type("Binary");
        self.attributes
            .push((name, attribute.binary_value(value.into())));
        self
    }

    pub fn fifo_group(mut self, group: String) -> Message {
        self.group = Some(group);
        self
    }

    fn to_entry(&self) -> Result<SendMessageBatchRequestEntry> {
        let mut entry = SendMessageBatchRequestEntry::builder()
            .id(uuid())
            .message_body(&self.body);
        for (name, attribute) in &self.attributes {
            entry = entry.message_attributes(*name, attribute.clone().build()?);
        }
        if let Some(group) = &self.group {
            entry = entry
                .message_group_id(group)
                .message_deduplication_id(uuid());
        }
        Ok(entry.build()?)
    }
}

pub async fn send(client: &Client, url: &str, messages: &[Message]) -> Result<()> {
    for batch in messages.chunks(BATCH_SIZE) {
        let entries = batch.iter().map(Message::to_entry).collect::<Result<_>>()?;
        let reply = client
            .send_message_batch()
            .queue_url(url)
            .set_entries(Some(entries))
            .send()
            .await?;
        if let Some(failure) = reply.failed().first() {
            bail!("{url} refused a message with {}", failure.code());
        }
    }
    Ok(())
}

pub fn timestamp() -> String {
    let format =
        format_description!("[year]-[month]-[day]T[hour]:[minute]:[second].[subsecond digits:3]Z");
    OffsetDateTime::now_utc()
        .format(format)
        .expect("the time has every part of the format")
}
