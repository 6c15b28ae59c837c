//! The shop's AWS account: its own queues set as they should be, and one pair that is not.

use anyhow::Result;
use aws_sdk_sqs::types::QueueAttributeName::MessageRetentionPeriod;

use super::Shop;
use crate::{Cloud, Sqs};

impl Shop {
    pub async fn set_up_account(&self, sqs: &Sqs, cloud: &Cloud) -> Result<()> {
        let keep = |url: &str, days: u32| {
            let request = sqs.client().set_queue_attributes().queue_url(url);
            request
                .attributes(MessageRetentionPeriod, (days * 86_400).to_string())
                .send()
        };
        for queue in self.queues.iter() {
            for pair in queue.staging.iter().chain([&queue.pair]) {
                keep(&pair.dlq, 14).await?;
                sqs.client()
                    .tag_queue()
                    .queue_url(&pair.dlq)
                    .tags("owner", &queue.owner)
                    .send()
                    .await?;
                for (url, metric) in [
                    (&pair.source, "ApproximateAgeOfOldestMessage"),
                    (&pair.dlq, "ApproximateNumberOfMessagesVisible"),
                ] {
                    cloud.add_queue_alarm(url.rsplit('/').next().unwrap_or_default(), metric);
                }
            }
        }
        let enrolments = sqs.create_pair("enrolments", 30, 1).await?;
        keep(&enrolments.source, 14).await?;
        keep(&enrolments.dlq, 4).await?;
        Ok(())
    }
}
