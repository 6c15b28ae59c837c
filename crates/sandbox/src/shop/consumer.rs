//! The receive loop that the shop's services share.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use aws_sdk_sqs::{
    Client,
    types::{
        self, DeleteMessageBatchRequestEntry, MessageSystemAttributeName::ApproximateReceiveCount,
    },
};
use tokio::time::{Instant, sleep, sleep_until};

use super::{
    MAX_RECEIVE_COUNT,
    causes::Fixes,
    message::{self, BATCH_SIZE, Message},
};
use crate::{QueuePair, sqs::release};

/// Keeps a slow machine from parking a message twice because it reappeared before its delete.
const PARKING_VISIBILITY_SECONDS: i32 = 30;
/// How long a message is hidden after each failure. It adds up to more than the queue's settings suggest.
const BACKOFF_SECONDS: [u16; MAX_RECEIVE_COUNT as usize] = [0, 0, 1, 2, 3];
const LONGEST_BACKOFF: u16 = BACKOFF_SECONDS[BACKOFF_SECONDS.len() - 1];
const RETRY_WINDOW: Duration = Duration::from_secs(LONGEST_BACKOFF as u64 + 1);
const RETRY_POLL: Duration = Duration::from_millis(100);
const SLOW_HANDLING_TIME: Duration = Duration::from_millis(125);

/// Whether a body fails depends on nothing but the body and the fixes.
#[derive(Clone, Copy)]
pub enum Handler {
    /// Turns a failure into a dead letter, and deletes the original.
    Parks(fn(&str, &Fixes) -> Result<(), Message>),
    /// Says whether it succeeded, and hides a failure for longer each time, until SQS moves it.
    BacksOff(fn(&str, &Fixes) -> bool),
}

pub struct Consumer {
    pub client: Client,
    pub pair: QueuePair,
    pub fixes: Arc<Fixes>,
    pub handler: Handler,
    /// Whether the `consumer` and `speed` causes act on it.
    pub switched: bool,
}

impl Consumer {
    pub async fn run(self) {
        let mut retries_due_until = Instant::now();
        loop {
            if self.is_stopped() {
                sleep(RETRY_POLL).await;
                continue;
            }
            // A long poll notices an expired message up to a second late, which would drag
            // every retry out. It would also stay open after a stop.
            let long_poll = !self.switched && Instant::now() >= retries_due_until;
            match self.consume_batch(long_poll).await {
                Ok(0) => {}
                Ok(_failed) => retries_due_until = Instant::now() + RETRY_WINDOW,
                Err(error) => {
                    tracing::warn!(
                        queue = self.pair.source,
                        "a shop consumer failed: {error:#}"
                    );
                    sleep(Duration::from_secs(1)).await;
                }
            }
        }
    }

    fn is_stopped(&self) -> bool {
        self.switched && !self.fixes.consumer.is_fixed()
    }

    fn is_slow(&self) -> bool {
        self.switched && !self.fixes.speed.is_fixed()
    }

    /// Returns how many messages it will be handed again.
    async fn consume_batch(&self, long_poll: bool) -> Result<usize> {
        let parks = matches!(self.handler, Handler::Parks(_));
        let (slow, started) = (self.is_slow(), Instant::now());
        let reply = self
            .client
            .receive_message()
            .queue_url(&self.pair.source)
            .max_number_of_messages(if slow { 1 } else { BATCH_SIZE as i32 })
            .message_system_attribute_names(ApproximateReceiveCount)
            .wait_time_seconds(if long_poll { 20 } else { 0 })
            .set_visibility_timeout(parks.then_some(PARKING_VISIBILITY_SECONDS))
            .send()
            .await?;
        if reply.messages().is_empty() {
            sleep(RETRY_POLL).await;
        } else if slow {
            sleep_until(started + SLOW_HANDLING_TIME).await;
        }
        // A stop may have overtaken the receive.
        if self.is_stopped() {
            for received in reply.messages() {
                release(&self.client, &self.pair.source, received).await?;
            }
            return Ok(0);
        }

        let (mut dead_letters, mut finished, mut failed) = (Vec::new(), Vec::new(), Vec::new());
        for received in reply.messages() {
            let body = received.body().unwrap_or_default();
            match self.handler {
                Handler::Parks(handle) => dead_letters.extend(handle(body, &self.fixes).err()),
                Handler::BacksOff(handle) if handle(body, &self.fixes) => {}
                Handler::BacksOff(_) => {
                    failed.push(received);
                    continue;
                }
            }
            let entry = DeleteMessageBatchRequestEntry::builder().id(finished.len().to_string());
            finished.push(
                entry
                    .set_receipt_handle(received.receipt_handle.clone())
                    .build()?,
            );
        }

        message::send(&self.client, &self.pair.dlq, &dead_letters).await?;
        if !finished.is_empty() {
            let delete = self
                .client
                .delete_message_batch()
                .queue_url(&self.pair.source);
            delete.set_entries(Some(finished)).send().await?;
        }
        for received in &failed {
            self.back_off(received).await?;
        }
        Ok(failed.len())
    }

    async fn back_off(&self, received: &types::Message) -> Result<()> {
        let seconds = received
            .attributes()
            .and_then(|all| all.get(&ApproximateReceiveCount)?.parse::<usize>().ok())
            .and_then(|receives| BACKOFF_SECONDS.get(receives.checked_sub(1)?).copied());
        self.client
            .change_message_visibility()
            .queue_url(&self.pair.source)
            .set_receipt_handle(received.receipt_handle.clone())
            .visibility_timeout(seconds.unwrap_or(LONGEST_BACKOFF).into())
            .send()
            .await?;
        Ok(())
    }
}
