//! One native redrive, from its start to its end.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use aws_sdk_sqs::{
    Client,
    error::ProvideErrorMetadata,
    types::{Message, MessageSystemAttributeName as Attribute},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use time::OffsetDateTime;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};

use super::lock;
use crate::{
    ids::uuid,
    sqs::{depth, release, url_of},
};

pub const MAX_RATE: u32 = 500;
/// Long enough for a caller to see `CANCELLING`.
const CANCELLING_TIME: Duration = Duration::from_millis(500);
const HIDDEN_POLL: Duration = Duration::from_millis(100);
const VISIBILITY_SECONDS: i32 = 30;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct MoveRequest {
    pub source_arn: String,
    pub destination_arn: Option<String>,
    max_number_of_messages_per_second: Option<u32>,
}

impl MoveRequest {
    pub fn rate(&self) -> u32 {
        self.max_number_of_messages_per_second.unwrap_or(MAX_RATE)
    }
}

pub struct MoveTask {
    handle: String,
    request: MoveRequest,
    source_url: String,
    started: OffsetDateTime,
    to_move: u64,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    status: Status,
    moved: u64,
    failure: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
enum Status {
    #[default]
    Running,
    Completed,
    Cancelling,
    Cancelled,
    Failed,
}

impl MoveTask {
    pub fn new(request: MoveRequest, source_url: String, to_move: u64) -> MoveTask {
        MoveTask {
            handle: uuid(),
            request,
            source_url,
            started: OffsetDateTime::now_utc(),
            to_move,
            progress: Mutex::default(),
        }
    }

    pub fn handle(&self) -> &str {
        &self.handle
    }

    pub fn source_arn(&self) -> &str {
        &self.request.source_arn
    }

    pub fn is_active(&self) -> bool {
        matches!(
            lock(&self.progress).status,
            Status::Running | Status::Cancelling
        )
    }

    /// Returns how many messages have moved so far, or nothing if the task is not running.
    pub fn cancel(&self) -> Option<u64> {
        let mut progress = lock(&self.progress);
        (progress.status == Status::Running).then(|| {
            progress.status = Status::Cancelling;
            progress.moved
        })
    }

    /// An entry of `ListMessageMoveTasks`.
    pub fn describe(&self, uncounted: u64) -> Value {
        let progress = lock(&self.progress);
        json!({
            "TaskHandle": (progress.status == Status::Running).then_some(&self.handle),
            "Status": progress.status,
            "SourceArn": self.request.source_arn,
            "DestinationArn": self.request.destination_arn,
            "MaxNumberOfMessagesPerSecond": self.request.max_number_of_messages_per_second,
            "ApproximateNumberOfMessagesMoved": progress.moved.saturating_sub(uncounted),
            "ApproximateNumberOfMessagesToMove": self.to_move,
            "FailureReason": progress.failure,
            "StartedTimestamp": self.started.unix_timestamp_nanos() / 1_000_000,
        })
    }

    pub async fn run(self: Arc<Self>, client: Client) {
        let outcome = self.move_all(&client).await;
        {
            let mut progress = lock(&self.progress);
            if progress.status == Status::Running {
                (progress.status, progress.failure) = match outcome {
                    Ok(()) => (Status::Completed, None),
                    Err(error) => (Status::Failed, Some(error.to_string())),
                };
                return;
            }
        }
        sleep(CANCELLING_TIME).await;
        lock(&self.progress).status = Status::Cancelled;
    }

    async fn move_all(&self, client: &Client) -> Result<()> {
        let period = Duration::from_secs(1) / self.request.rate();
        let mut pace = interval_at(Instant::now() + period, period);
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        for _ in 0..self.to_move {
            pace.tick().await;
            let Some(message) = self.next_message(client).await? else {
                break;
            };
            if let Err(error) = self.send_anew(client, &message).await {
                release(client, &self.source_url, &message).await?;
                return Err(error);
            }
            let delete = client.delete_message().queue_url(&self.source_url);
            delete
                .set_receipt_handle(message.receipt_handle)
                .send()
                .await?;
            lock(&self.progress).moved += 1;
        }
        Ok(())
    }

    /// Waits for messages that another reader hides, until the queue is empty or the task cancelled.
    async fn next_message(&self, client: &Client) -> Result<Option<Message>> {
        while lock(&self.progress).status == Status::Running {
            let reply = client
                .receive_message()
                .queue_url(&self.source_url)
                .wait_time_seconds(0)
                .visibility_timeout(VISIBILITY_SECONDS)
                .message_attribute_names("All")
                .message_system_attribute_names(Attribute::All)
                .send()
                .await?;
            let message = reply.messages.unwrap_or_default().pop();
            if message.is_some() || depth(client, &self.source_url).await? == 0 {
                return Ok(message);
            }
            sleep(HIDDEN_POLL).await;
        }
        Ok(None)
    }

    /// The outermost context of an error is the task's `FailureReason`.
    async fn send_anew(&self, client: &Client, message: &Message) -> Result<()> {
        let system = |name| message.attributes()?.get(&name).cloned();
        let destination = self
            .request
            .destination_arn
            .clone()
            .or_else(|| system(Attribute::DeadLetterQueueSourceArn))
            .context("CouldNotDetermineMessageSource")?;
        let url = url_of(client, &destination)
            .await
            .context("AWS.SimpleQueueService.NonExistentQueue")?;
        let sent = client
            .send_message()
            .queue_url(url)
            .set_message_body(message.body.clone())
            .set_message_attributes(message.message_attributes.clone())
            .set_message_group_id(system(Attribute::MessageGroupId))
            .set_message_deduplication_id(system(Attribute::MessageDeduplicationId))
            .send()
            .await;
        sent.map(drop)
            .map_err(|error| anyhow!("{}", error.code().unwrap_or("InternalError")))
    }
}
