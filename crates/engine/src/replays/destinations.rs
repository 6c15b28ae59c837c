//! Where each message goes back to. Nothing inside a message has a say.

use std::collections::HashMap;

use nixie_domain::Destination;

use crate::{
    Sqs,
    aws::{QueueFacts, SqsError},
};

/// What AWS recommends, for a source that has no redrive policy to say.
const USUAL_RECEIVE_COUNT: i64 = 5;

pub struct Router<'a> {
    sqs: &'a Sqs,
    dead_letter_url: &'a str,
    configured_source: Option<&'a str>,
    found: Vec<QueueFacts>,
    routes: HashMap<Option<String>, Option<usize>>,
}

impl<'a> Router<'a> {
    pub fn new(sqs: &'a Sqs, dead_letter_url: &'a str, configured_source: Option<&'a str>) -> Self {
        Self {
            sqs,
            dead_letter_url,
            configured_source,
            found: vec![],
            routes: HashMap::new(),
        }
    }

    /// The queue for messages that SQS moved from `source_arn`, or that came some other way.
    pub async fn route(
        &mut self,
        source_arn: &Option<String>,
    ) -> Result<Option<&QueueFacts>, SqsError> {
        if !self.routes.contains_key(source_arn) {
            let index = self.look_up(source_arn.as_deref()).await?.map(|queue| {
                self.found.push(queue);
                self.found.len() - 1
            });
            self.routes.insert(source_arn.clone(), index);
        }
        Ok(self.routes[source_arn].map(|index| &self.found[index]))
    }

    async fn look_up(&self, source_arn: Option<&str>) -> Result<Option<QueueFacts>, SqsError> {
        match (source_arn, self.configured_source) {
            (Some(arn), _) => self.sqs.facts_by_arn(arn).await,
            (None, Some(url)) => self.sqs.facts(url).await.map(Some),
            (None, None) => {
                let mut sources = self.sqs.sources_of(self.dead_letter_url).await?;
                Ok(sources.pop().filter(|_| sources.is_empty()))
            }
        }
    }
}

pub fn destination(queue: &QueueFacts) -> Destination {
    Destination {
        name: queue.url.rsplit('/').next().unwrap_or_default().into(),
        url: queue.url.clone(),
        arn: queue.arn.clone(),
        fifo: queue.fifo,
        max_message_size: queue.max_message_size,
        messages: 0,
    }
}

/// Long enough for a message to fail every receive and be moved, and a margin.
pub fn watch_seconds(queue: &QueueFacts) -> i64 {
    let to_fail = queue.visibility_seconds * queue.max_receive_count.unwrap_or(USUAL_RECEIVE_COUNT);
    queue.delay_seconds + to_fail + (to_fail / 2).clamp(5, 60)
}
