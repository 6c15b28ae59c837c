//! Lambda's pointer to a batch that failed in Kinesis, DynamoDB or Kafka. The records are not in it.

use super::{
    Original, Payload, Report,
    addresses::{function_name, position, shard_position},
};
use crate::{Letter, Remark, json::Object};

/// More would not fit in an origin.
const MAX_PARTITIONS: usize = 16;

pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    let (format, origin) = if body.has("KafkaBatchInfo") {
        (
            "lambda-kafka-destination",
            kafka_position(&body.object("KafkaBatchInfo")),
        )
    } else if body.has("KinesisBatchInfo") || body.has("DDBStreamBatchInfo") {
        ("lambda-stream-destination", shard_position(body))
    } else {
        return None;
    };
    let request = body.object("requestContext");
    let (condition, function_arn) = (request.string("condition")?, request.string("functionArn")?);
    Some(Report {
        format,
        error_text: Some(condition),
        // A condition does not name a cause, so each function gets its own class.
        qualifier: Some(format!(
            "function {}",
            function_name(&function_arn).unwrap_or(&function_arn)
        )),
        attempts: request.count("approximateInvokeCount"),
        failed_at_ms: body.time("timestamp"),
        consumer_version: body.object("responseContext").string("executedVersion"),
        origin: origin.or(Some(function_arn)),
        payload: Payload::Absent,
        aliases: Vec::from_iter(request.string("requestId")),
        original: Original::Unavailable([Remark::StreamPointer, Remark::KeepsEnvelope]),
        ..Report::default()
    })
}

fn kafka_position(batch: &Object) -> Option<String> {
    let cluster = (
        "cluster",
        batch.first_string(&["eventSourceArn", "bootstrapServers"]),
    );
    let partitions = batch
        .get("recordsInfo")
        .into_iter()
        .flat_map(|all| all.entries());
    let ranges = partitions
        .take(MAX_PARTITIONS)
        .flat_map(|(partition, records)| {
            let records = records.members();
            [
                ("partition", Some(partition.into())),
                ("from", records.string("firstRecordOffset")),
                ("to", records.string("lastRecordOffset")),
            ]
        });
    position([cluster].into_iter().chain(ranges))
}
