//! A pipe's pointer to a batch that failed in Kinesis or DynamoDB. The records are not in it.

use super::{Original, Payload, Report, addresses::shard_position};
use crate::{Letter, Remark, json::Object};

pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    let context = body.object("context");
    let (pipe_arn, condition) = (
        context.string("partnerResourceArn")?,
        context.string("condition")?,
    );
    let pipe = pipe_arn.rsplit('/').next()?;
    Some(Report {
        format: "eventbridge-pipes",
        error_text: Some(condition),
        // A condition does not name a cause, so each pipe gets its own class.
        qualifier: Some(format!("pipe {pipe}")),
        failed_at_ms: body.time("timestamp"),
        origin: Some(match shard_position(body) {
            Some(position) => format!("{pipe_arn}, {position}"),
            None => pipe_arn,
        }),
        payload: Payload::Absent,
        original: Original::Unavailable([Remark::StreamPointer, Remark::KeepsEnvelope]),
        ..Report::default()
    })
}
