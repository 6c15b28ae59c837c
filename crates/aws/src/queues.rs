//! What SQS says about queues. Nothing here receives or sends.

use std::collections::HashMap;

use aws_sdk_sqs::types::QueueAttributeName::{self, *};
use futures::{StreamExt, stream};
use serde_json::Value;

use crate::{Aws, AwsError, Fault};

#[derive(Clone, Default)]
pub struct QueueFacts {
    pub url: String,
    pub arn: String,
    pub fifo: bool,
    pub max_message_size: i32,
    pub visibility_seconds: i64,
    pub delay_seconds: i64,
    pub retention_seconds: i64,
    /// An id, an alias or an ARN.
    pub kms_key: Option<String>,
    pub dead_letter_arn: Option<String>,
    pub max_receive_count: Option<i64>,
    pub depth: Depth,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Depth {
    pub visible: i64,
    pub in_flight: i64,
    pub delayed: i64,
}

impl Depth {
    pub fn held(self) -> i64 {
        self.visible + self.in_flight + self.delayed
    }
}

/// The parts of a queue's ARN.
#[derive(Default)]
pub struct Arn<'a> {
    pub partition: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    pub name: &'a str,
}

impl<'a> Arn<'a> {
    pub fn of_queue(arn: &'a str) -> Option<Self> {
        let ["arn", partition, "sqs", region, account, name] = Vec::from_iter(arn.split(':'))[..]
        else {
            return None;
        };
        Some(Self {
            partition,
            region,
            account,
            name,
        })
    }

    /// The ARN of something else in the same account and region.
    pub fn beside(&self, service: &str, resource: &str) -> String {
        let Self {
            partition,
            region,
            account,
            ..
        } = self;
        format!("arn:{partition}:{service}:{region}:{account}:{resource}")
    }
}

impl QueueFacts {
    pub fn name(&self) -> &str {
        queue_name(&self.url)
    }

    pub fn address(&self) -> Arn<'_> {
        Arn::of_queue(&self.arn).unwrap_or_default()
    }
}

impl Aws {
    pub async fn queue_urls(&self) -> Result<Vec<String>, AwsError> {
        // Without a page size, SQS cuts the list short and does not say so.
        let listing = self.client.list_queues().max_results(1000);
        Ok(listing
            .into_paginator()
            .items()
            .send()
            .try_collect()
            .await?)
    }

    /// The value of the `owner` tag, in any letter case.
    pub async fn tagged_owner(&self, url: &str) -> Result<Option<String>, AwsError> {
        let reply = self.client.list_queue_tags().queue_url(url).send().await?;
        let mut tags = reply.tags.into_iter().flatten();
        let owner =
            tags.find(|(key, value)| key.eq_ignore_ascii_case("owner") && !value.trim().is_empty());
        Ok(owner.map(|(_, value)| value))
    }

    pub async fn facts(&self, url: &str) -> Result<QueueFacts, AwsError> {
        let reply = self
            .client
            .get_queue_attributes()
            .queue_url(url)
            .attribute_names(All)
            .send()
            .await;
        let attributes = reply
            .map_err(|error| AwsError::from(error).about(url))?
            .attributes;
        Ok(facts(url, &attributes.unwrap_or_default()))
    }

    /// None if the ARN names no queue that exists.
    pub async fn facts_by_arn(&self, arn: &str) -> Result<Option<QueueFacts>, AwsError> {
        let Some(Arn { account, name, .. }) = Arn::of_queue(arn) else {
            return Ok(None);
        };
        match self
            .client
            .get_queue_url()
            .queue_name(name)
            .queue_owner_aws_account_id(account)
            .send()
            .await
        {
            Ok(reply) => Ok(Some(
                self.facts(reply.queue_url().unwrap_or_default()).await?,
            )),
            Err(error)
                if error
                    .as_service_error()
                    .is_some_and(|error| error.is_queue_does_not_exist()) =>
            {
                Ok(None)
            }
            Err(error) => Err(AwsError::from(error).about(arn)),
        }
    }

    /// Whether a queue has a dead-letter queue and is not one itself.
    pub async fn is_a_source(&self, url: &str) -> Result<bool, AwsError> {
        Ok(self.facts(url).await?.dead_letter_arn.is_some()
            && self.sources_of(url).await?.is_empty())
    }

    /// The queues, among those that Nixie may see, whose redrive policy points at this one.
    pub async fn sources_of(&self, dead_letter_url: &str) -> Result<Vec<QueueFacts>, AwsError> {
        let target = self.facts(dead_letter_url).await?.arn;
        let urls = unless_denied(self.queue_urls().await)?.unwrap_or_default();
        let mut queues = stream::iter(urls)
            .map(async |url| self.facts(&url).await)
            .buffered(16);
        let mut sources = vec![];
        while let Some(queue) = queues.next().await {
            sources.extend(
                unless_denied(queue)?
                    .filter(|queue| queue.dead_letter_arn.as_ref() == Some(&target)),
            );
        }
        Ok(sources)
    }
}

fn unless_denied<T>(result: Result<T, AwsError>) -> Result<Option<T>, AwsError> {
    match result {
        Err(error) if error.fault == Fault::Denied => Ok(None),
        result => result.map(Some),
    }
}

fn facts(url: &str, attributes: &HashMap<QueueAttributeName, String>) -> QueueFacts {
    let text = |name| attributes.get(&name).map_or("", String::as_str);
    let number = |name| text(name).parse::<i64>().unwrap_or(0);
    let redrive: Value = serde_json::from_str(text(RedrivePolicy)).unwrap_or_default();
    // The count is a number or a string, as its author wrote it.
    let count = &redrive["maxReceiveCount"];
    QueueFacts {
        url: url.into(),
        arn: text(QueueArn).into(),
        fifo: text(FifoQueue) == "true",
        max_message_size: text(MaximumMessageSize).parse().unwrap_or(1 << 20),
        visibility_seconds: number(VisibilityTimeout),
        delay_seconds: number(DelaySeconds),
        retention_seconds: number(MessageRetentionPeriod),
        kms_key: Some(text(KmsMasterKeyId).to_owned()).filter(|key| !key.is_empty()),
        dead_letter_arn: redrive["deadLetterTargetArn"].as_str().map(String::from),
        max_receive_count: count.as_i64().or_else(|| count.as_str()?.parse().ok()),
        depth: Depth {
            visible: number(ApproximateNumberOfMessages),
            in_flight: number(ApproximateNumberOfMessagesNotVisible),
            delayed: number(ApproximateNumberOfMessagesDelayed),
        },
    }
}

pub fn queue_name(url: &str) -> &str {
    url.rsplit('/').next().unwrap_or_default()
}
