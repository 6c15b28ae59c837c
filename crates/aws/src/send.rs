//! Sending batches to SQS, with an outcome for each message.

use aws_sdk_sqs::{
    primitives::Blob,
    types::{MessageAttributeValue, SendMessageBatchRequestEntry},
};
use futures::future::join_all;
use nixie_letters::{AttributeValue, Letter};

use crate::{Aws, AwsError, Fault, is_md5_of};

pub const MAX_ATTRIBUTES: usize = 10;
const MAX_BATCH_ENTRIES: usize = 10;
const MAX_BATCH_BYTES: usize = 1 << 20;

pub struct Outgoing {
    pub letter: Letter,
    /// Only for a FIFO queue.
    pub deduplication_id: Option<String>,
}

/// What a destination did with a message that reached it.
#[derive(Clone)]
pub enum Accepted {
    /// A queue gave it this id.
    Queued(String),
    /// A function handled it.
    Handled,
    /// A function failed on it, with this masked error.
    Failed(String),
}

pub type SendOutcome = Result<Accepted, AwsError>;

/// Cuts `items` into runs that SQS accepts as one batch.
pub fn batches<T>(mut items: &[T], size: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fitting = items.iter().take(MAX_BATCH_ENTRIES).take_while(|item| {
            bytes += size(item);
            bytes <= MAX_BATCH_BYTES
        });
        items.split_off(..fitting.count().max(1))
    })
}

impl Aws {
    /// Sends one batch, and gives each entry's own outcome in order.
    pub async fn send(&self, url: &str, batch: &[&Outgoing]) -> Vec<SendOutcome> {
        let outcomes = match self.send_once(url, batch).await {
            // One bad message can have a whole batch refused. Sent alone, the others go through.
            Err(refusal) if refusal.fault == Fault::BadMessage && batch.len() > 1 => {
                join_all(batch.chunks(1).map(|alone| self.send_once(url, alone))).await
            }
            Err(error) => return vec![Err(error); batch.len()],
            outcomes => vec![outcomes],
        };
        outcomes
            .into_iter()
            .flat_map(|outcome| outcome.unwrap_or_else(|error| vec![Err(error)]))
            .collect()
    }

    async fn send_once(
        &self,
        url: &str,
        batch: &[&Outgoing],
    ) -> Result<Vec<SendOutcome>, AwsError> {
        let entries = batch
            .iter()
            .enumerate()
            .map(|(index, outgoing)| entry(index, outgoing))
            .collect();
        let reply = self
            .sender
            .send_message_batch()
            .queue_url(url)
            .set_entries(Some(entries))
            .send()
            .await?;
        let outcome = |(index, outgoing): (usize, &&Outgoing)| {
            let id = index.to_string();
            match reply.successful.iter().find(|entry| entry.id == id) {
                Some(sent) if is_md5_of(&sent.md5_of_message_body, &outgoing.letter.body) => {
                    Ok(Accepted::Queued(sent.message_id.clone()))
                }
                Some(_) => Err(AwsError::new(
                    Fault::Unknown,
                    "SQS took a body with another checksum",
                )),
                None => Err(match reply.failed.iter().find(|entry| entry.id == id) {
                    Some(failed) => failed.into(),
                    None => {
                        AwsError::new(Fault::Unknown, "SQS's answer did not mention the message")
                    }
                }),
            }
        };
        Ok(batch.iter().enumerate().map(outcome).collect())
    }
}

/// The trace header stays behind: Lambda counts loops in it, and would drop a much-replayed message.
fn entry(
    index: usize,
    Outgoing {
        letter,
        deduplication_id,
    }: &Outgoing,
) -> SendMessageBatchRequestEntry {
    let mut entry = SendMessageBatchRequestEntry::builder()
        .id(index.to_string())
        .message_body(&letter.body)
        .set_message_group_id(letter.group_id().map(String::from))
        .set_message_deduplication_id(deduplication_id.clone());
    for (name, attribute) in &letter.attributes {
        let typed = MessageAttributeValue::builder().data_type(&attribute.data_type);
        let value = match &attribute.value {
            AttributeValue::Text(text) => typed.string_value(text),
            AttributeValue::Binary(bytes) => typed.binary_value(Blob::new(bytes.clone())),
        };
        entry = entry.message_attributes(name, value.build().expect("the type is set"));
    }
    entry.build().expect("the id and body are set")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn batches_keep_order_and_both_limits(
            sizes in prop::collection::vec(prop_oneof![9 => 1..2000_usize, 1 => 1..=MAX_BATCH_BYTES], 0..60)
        ) {
            let cut: Vec<_> = batches(&sizes, |&size| size).collect();
            prop_assert_eq!(&cut.concat(), &sizes);
            for batch in cut {
                prop_assert!((1..=10).contains(&batch.len()));
                prop_assert!(batch.iter().sum::<usize>() <= 1_048_576);
            }
        }
    }
}
