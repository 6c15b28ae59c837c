//! The three operations of SQS's native redrive.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering::SeqCst},
};

use anyhow::{Result, ensure};
use aws_sdk_sqs::{Client, types::QueueAttributeName::RedrivePolicy};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::{
    lock,
    move_task::{MAX_RATE, MoveRequest, MoveTask},
};
use crate::{
    exchange::Call,
    protocol::{Refusal, Reply, Service},
    sqs::{depth, url_of},
};

const MAX_RESULTS: usize = 10;

pub struct Moves {
    client: Client,
    /// Oldest first.
    tasks: Mutex<Vec<(Arc<MoveTask>, AbortOnDropHandle<()>)>>,
    uncounted: AtomicU64,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ListRequest {
    source_arn: String,
    max_results: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct CancelRequest {
    task_handle: String,
}

impl Moves {
    pub fn new(client: Client) -> Moves {
        Moves {
            client,
            tasks: Mutex::default(),
            uncounted: AtomicU64::default(),
        }
    }

    pub fn undercount(&self, messages: u64) {
        self.uncounted.store(messages, SeqCst);
    }

    pub async fn start(&self, call: &Call) -> Result<Reply> {
        let request: MoveRequest = read(call)?;
        ensure!(
            (1..=MAX_RATE).contains(&request.rate()),
            Refusal::invalid(format!(
                "MaxNumberOfMessagesPerSecond must be between 1 and {MAX_RATE}."
            ))
        );
        let url = self.resolve("SourceArn", &request.source_arn).await?;
        ensure!(
            self.is_dlq(&request.source_arn).await?,
            Refusal::invalid("Source queue must be configured as a Dead Letter Queue.")
        );
        if let Some(destination) = &request.destination_arn {
            self.resolve("DestinationArn", destination).await?;
            ensure!(
                destination.ends_with(".fifo") == request.source_arn.ends_with(".fifo"),
                Refusal::invalid("The source and destination queues must be of the same type.")
            );
        }
        let to_move = depth(&self.client, &url).await?;

        let mut tasks = lock(&self.tasks);
        ensure!(
            !tasks
                .iter()
                .any(|(task, _)| task.source_arn() == request.source_arn && task.is_active()),
            Refusal::invalid(
                "There is already a task running. Only one active task is allowed for a source queue arn at a given time."
            )
        );
        let task = Arc::new(MoveTask::new(request, url, to_move));
        let worker = tokio::spawn(task.clone().run(self.client.clone()));
        tasks.push((task.clone(), AbortOnDropHandle::new(worker)));
        Service::Sqs.reply(&json!({ "TaskHandle": task.handle() }))
    }

    pub async fn list(&self, call: &Call) -> Result<Reply> {
        let request: ListRequest = read(call)?;
        let limit = request.max_results.unwrap_or(1);
        ensure!(
            (1..=MAX_RESULTS).contains(&limit),
            Refusal::invalid(format!("MaxResults must be between 1 and {MAX_RESULTS}."))
        );
        self.resolve("SourceArn", &request.source_arn).await?;
        let results: Vec<_> = lock(&self.tasks)
            .iter()
            .rev()
            .filter(|(task, _)| task.source_arn() == request.source_arn)
            .take(limit)
            .map(|(task, _)| task.describe(self.uncounted.load(SeqCst)))
            .collect();
        Service::Sqs.reply(&json!({ "Results": results }))
    }

    pub fn cancel(&self, call: &Call) -> Result<Reply> {
        let request: CancelRequest = read(call)?;
        let moved = lock(&self.tasks)
            .iter()
            .find(|(task, _)| task.handle() == request.task_handle)
            .and_then(|(task, _)| task.cancel())
            .ok_or_else(|| Refusal::not_found("No running task has this handle."))?;
        Service::Sqs.reply(&json!({ "ApproximateNumberOfMessagesMoved": moved }))
    }

    /// The emulator misspells its reply to `ListDeadLetterSourceQueues`, which the SDK reads as empty.
    async fn is_dlq(&self, arn: &str) -> Result<bool> {
        for url in self.client.list_queues().send().await?.queue_urls() {
            let request = self.client.get_queue_attributes().queue_url(url);
            let reply = request.attribute_names(RedrivePolicy).send().await?;
            if let Some(policy) = reply.attributes().and_then(|all| all.get(&RedrivePolicy))
                && serde_json::from_str::<Value>(policy)?["deadLetterTargetArn"] == arn
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn resolve(&self, parameter: &str, arn: &str) -> Result<String, Refusal> {
        url_of(&self.client, arn).await.map_err(|_| {
            Refusal::not_found(format!(
                "The resource that you specified for the {parameter} parameter doesn't exist."
            ))
        })
    }
}

fn read<T: DeserializeOwned>(call: &Call) -> Result<T, Refusal> {
    serde_json::from_slice(&call.body).map_err(|error| Refusal::invalid(error.to_string()))
}
