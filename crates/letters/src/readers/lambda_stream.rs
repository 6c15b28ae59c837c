//! Lambda's pointer to a batch that failed in Kinesis, DynamoDB or Kafka. The records are not in it.

use super::{Report, function_name};
use crate::{Letter, json::Object};

/// The key of the batch, the key of the stream's ARN within it, and the format.
const STREAMS: [(&str, &str, &str); 3] = [
    ("KinesisBatchInfo", "streamArn", "lambda-stream-destination"),
    (
        "DDBStreamBatchInfo",
        "streamArn",
        "lambda-stream-destination",
    ),
    (
        "KafkaBatchInfo",
        "eventSourceArn",
        "lambda-kafka-destination",
    ),
];

pub fn read<'a>(_: &'a Letter, body: &Object<'a>) -> Option<Report<'a>> {
    let (batch, stream_arn, format) = STREAMS.into_iter().find(|(batch, ..)| body.has(batch))?;
    let request = body.object("requestContext");
    let (condition, function_arn) = (request.text("condition")?, request.text("functionArn")?);
    Some(Report {
        format,
        error_text: Some(condition),
        // A condition names no cause, so two functions must not share it.
        qualifier: Some(format!(
            "function {}",
            function_name(&function_arn).unwrap_or(&function_arn)
        )),
        attempts: request.count("approximateInvokeCount"),
        consumer_version: body.object("responseContext").text("executedVersion"),
        origin: body.object(batch).text(stream_arn).or(Some(function_arn)),
        ..Report::default()
    })
}
