//! AWS's own redrive of a whole dead-letter queue.

use crate::{Aws, AwsError};

pub struct MoveTask {
    /// Only while it can be cancelled.
    pub handle: Option<String>,
    pub active: bool,
    pub moved: i64,
    pub failure: Option<String>,
}

impl Aws {
    /// With no `destination`, each message goes to the queue that SQS moved it from.
    pub async fn start_move(
        &self,
        source: &str,
        destination: Option<&str>,
        rate: i32,
    ) -> Result<(), AwsError> {
        let request = self
            .sender
            .start_message_move_task()
            .source_arn(source)
            .max_number_of_messages_per_second(rate);
        request
            .set_destination_arn(destination.map(String::from))
            .send()
            .await?;
        Ok(())
    }

    pub async fn latest_move(&self, source: &str) -> Result<Option<MoveTask>, AwsError> {
        let reply = self
            .client
            .list_message_move_tasks()
            .source_arn(source)
            .max_results(1)
            .send()
            .await?;
        Ok(reply
            .results
            .unwrap_or_default()
            .into_iter()
            .next()
            .map(|task| MoveTask {
                active: matches!(task.status(), Some("RUNNING" | "CANCELLING")),
                moved: task.approximate_number_of_messages_moved,
                failure: task.failure_reason,
                handle: task.task_handle,
            }))
    }

    pub async fn cancel_move(&self, handle: &str) -> Result<(), AwsError> {
        self.client
            .cancel_message_move_task()
            .task_handle(handle)
            .send()
            .await?;
        Ok(())
    }
}
