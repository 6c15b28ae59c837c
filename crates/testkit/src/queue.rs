//! A test's own view of SQS, as a producer and as a consumer.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex},
    time::Duration,
};

use aws_sdk_sqs::{
    Client,
    types::{
        Message, MessageAttributeValue, MessageSystemAttributeName, QueueAttributeName,
        SendMessageBatchRequestEntry,
    },
};
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use crate::until;

#[derive(Clone, Debug, PartialEq)]
pub struct Letter {
    pub body: String,
    pub attributes: HashMap<String, MessageAttributeValue>,
    pub group: Option<String>,
}

pub fn letter(body: impl ToString) -> Letter {
    Letter {
        body: body.to_string(),
        attributes: HashMap::new(),
        group: None,
    }
}

pub fn orders(ids: Range<u32>) -> Vec<Letter> {
    ids.map(|id| letter(json!({ "type": "order.placed", "orderId": id })))
        .collect()
}

impl Letter {
    pub fn with(mut self, name: &str, data_type: &str, value: impl AsRef<[u8]>) -> Self {
        let (typed, value) = (
            MessageAttributeValue::builder().data_type(data_type),
            value.as_ref().to_vec(),
        );
        let attribute = match data_type.starts_with("Binary") {
            true => typed.binary_value(value.into()),
            false => typed.string_value(String::from_utf8(value).unwrap()),
        };
        self.attributes
            .insert(name.into(), attribute.build().unwrap());
        self
    }

    pub fn in_group(self, group: &str) -> Self {
        Self {
            group: Some(group.into()),
            ..self
        }
    }

    /// As a consumer parks it: a new message, with this one's body inside.
    pub fn failed_with(&self, error: &str) -> Self {
        let head = format!(
            r#""original":{{"topic":"orders","partition":1,"offset":7}},"error":{},"attempts":3"#,
            json!(error)
        );
        Self {
            group: self.group.clone(),
            ..letter(format!(r#"{{{head},"payload":{}}}"#, self.body))
        }
    }

    /// The same, by a consumer that says its version.
    pub fn failed_in(&self, version: &str, error: &str) -> Self {
        let failed = self.failed_with(error);
        Self {
            body: format!(r#"{{"consumerVersion":"{version}",{}"#, &failed.body[1..]),
            ..failed
        }
    }

    fn deduplication_id(&self) -> Option<String> {
        self.group.as_ref().map(|_| fastrand::u128(..).to_string())
    }

    pub fn unmarked(mut self) -> Self {
        self.attributes.remove("nixie.replay");
        self
    }
}

impl From<Message> for Letter {
    fn from(message: Message) -> Self {
        Self {
            body: message.body.unwrap(),
            attributes: message.message_attributes.unwrap_or_default(),
            group: message
                .attributes
                .unwrap_or_default()
                .remove(&MessageSystemAttributeName::MessageGroupId),
        }
    }
}

#[derive(Clone)]
pub struct Queue {
    pub url: String,
    pub client: Client,
}

/// Keeps the destination's own record of everything it was handed.
pub struct Consumer {
    received: Arc<Mutex<Vec<Letter>>>,
    _task: AbortOnDropHandle<()>,
}

impl Queue {
    pub fn new(client: &Client, url: String) -> Self {
        Self {
            url,
            client: client.clone(),
        }
    }

    /// Gives their SQS ids.
    pub async fn send(&self, letters: &[Letter]) -> Vec<String> {
        let mut ids = vec![];
        for letter in letters {
            let request = self
                .client
                .send_message()
                .queue_url(&self.url)
                .message_body(&letter.body);
            let request = request
                .set_message_attributes(Some(letter.attributes.clone()))
                .set_message_group_id(letter.group.clone());
            let sent = request
                .set_message_deduplication_id(letter.deduplication_id())
                .send()
                .await
                .unwrap();
            ids.extend(sent.message_id);
        }
        ids
    }

    /// In batches of ten, so only for small letters. Gives their SQS ids.
    pub async fn flood(&self, letters: &[Letter]) -> Vec<String> {
        let mut ids = vec![];
        for batch in letters.chunks(10) {
            let entry = |(id, letter): (usize, &Letter)| {
                SendMessageBatchRequestEntry::builder()
                    .id(id.to_string())
                    .message_body(&letter.body)
                    .set_message_attributes(Some(letter.attributes.clone()))
                    .set_message_group_id(letter.group.clone())
                    .set_message_deduplication_id(letter.deduplication_id())
                    .build()
                    .unwrap()
            };
            let entries = batch.iter().enumerate().map(entry).collect();
            let sent = self
                .client
                .send_message_batch()
                .queue_url(&self.url)
                .set_entries(Some(entries))
                .send()
                .await
                .unwrap();
            assert_eq!(sent.failed, []);
            ids.extend(sent.successful.into_iter().map(|entry| entry.message_id));
        }
        ids
    }

    /// Counts visible and in-flight messages.
    pub async fn depth(&self) -> u64 {
        let names = [
            QueueAttributeName::ApproximateNumberOfMessages,
            QueueAttributeName::ApproximateNumberOfMessagesNotVisible,
        ];
        let reply = self
            .client
            .get_queue_attributes()
            .queue_url(&self.url)
            .set_attribute_names(Some(names.into()))
            .send()
            .await;
        reply
            .unwrap()
            .attributes
            .unwrap()
            .values()
            .map(|count| count.parse::<u64>().unwrap())
            .sum()
    }

    pub async fn until_depth(&self, expected: u64) {
        until(async || self.depth().await, |&depth| depth == expected).await;
    }

    pub async fn set(&self, name: &str, value: &str) {
        self.client
            .set_queue_attributes()
            .queue_url(&self.url)
            .attributes(name.into(), value)
            .send()
            .await
            .unwrap();
    }

    /// A consumer that is fixed.
    pub fn accept_all(&self) -> Consumer {
        self.consume(|_| true)
    }

    /// Deletes what `handles` is true of, and leaves the rest for SQS to move.
    pub fn consume(&self, handles: impl Fn(&Letter) -> bool + Send + 'static) -> Consumer {
        let (queue, received) = (self.clone(), Arc::<Mutex<Vec<Letter>>>::default());
        let record = received.clone();
        let task = tokio::spawn(async move {
            loop {
                let request = queue
                    .client
                    .receive_message()
                    .queue_url(&queue.url)
                    .max_number_of_messages(10)
                    .visibility_timeout(60);
                let request = request
                    .message_attribute_names("All")
                    .message_system_attribute_names(MessageSystemAttributeName::All);
                let messages = request.send().await.unwrap().messages.unwrap_or_default();
                if messages.is_empty() {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
                for message in messages {
                    let (receipt, letter) = (message.receipt_handle.clone(), Letter::from(message));
                    let handled = handles(&letter);
                    record.lock().unwrap().push(letter);
                    if handled {
                        queue
                            .client
                            .delete_message()
                            .queue_url(&queue.url)
                            .set_receipt_handle(receipt)
                            .send()
                            .await
                            .unwrap();
                    } else {
                        let release = queue
                            .client
                            .change_message_visibility()
                            .queue_url(&queue.url)
                            .visibility_timeout(0);
                        release.set_receipt_handle(receipt).send().await.unwrap();
                    }
                }
            }
        });
        Consumer {
            received,
            _task: AbortOnDropHandle::new(task),
        }
    }
}

impl Consumer {
    pub fn received(&self) -> Vec<Letter> {
        self.received.lock().unwrap().clone()
    }

    pub async fn until_received(&self, count: usize) -> Vec<Letter> {
        until(async || self.received(), |received| received.len() >= count).await
    }

    /// Checks that it got each of these exactly once and nothing else, apart from Nixie's marker.
    pub async fn expect(&self, expected: &[Letter]) {
        let received = self
            .until_received(expected.len())
            .await
            .into_iter()
            .map(Letter::unmarked)
            .collect();
        let [received, expected] = [received, expected.to_vec()].map(|mut letters: Vec<_>| {
            letters.sort_by(|a, b| a.body.cmp(&b.body));
            letters
        });
        assert_eq!(received, expected);
    }
}
