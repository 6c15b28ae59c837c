//! What an envelope or a record says of the delivery.

use super::{role::Role, survey::Survey};
use crate::{
    logs::timestamp,
    readers::{
        KafkaPosition, Report,
        addresses::{position, queue_name},
    },
};

impl Survey<'_> {
    pub fn kafka_position(&self) -> Option<KafkaPosition> {
        Some(KafkaPosition {
            offset: self.text(&[Role::Offset])?.parse().ok()?,
            partition: self.text(&[Role::Partition])?.parse().ok()?,
            topic: self.string(&[Role::Topic])?,
        })
    }

    pub fn facts(&self) -> Report {
        let count = |role: Role| self.text(&[role])?.parse::<u32>().ok();
        let times = self.all(Role::FailedAt);
        let queue = self.text(&[Role::Queue]);
        let place = position([
            ("topic", self.string(&[Role::Topic])),
            ("partition", self.string(&[Role::Partition])),
            ("offset", self.string(&[Role::Offset])),
            ("queue", queue.as_deref().and_then(queue_name)),
        ]);
        let message_id = self.string(&[Role::OriginalId, Role::MessageId]);
        Report {
            attempts: count(Role::Attempts)
                .or_else(|| count(Role::Receives))
                .or_else(|| Some(count(Role::Retries)?.saturating_add(1))),
            // The latest, because beside `lastFailedAt`, `failedAt` is the first failure.
            failed_at_ms: times
                .filter_map(|time| timestamp::of_value(&time.value.text()))
                .max(),
            consumer_version: self.string(&[Role::Version]),
            origin: place.or_else(|| self.string(&[Role::Source])),
            aliases: Vec::from_iter(message_id.clone()),
            message_id,
            ..Report::default()
        }
    }
}
