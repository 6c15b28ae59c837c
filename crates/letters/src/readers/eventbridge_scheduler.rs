//! A call that EventBridge Scheduler could not make. The body is the request to the target's API.

use super::{
    Original, Payload, Report,
    addresses::{position, queue_name, service},
    eventbridge_rule,
};
use crate::{Attribute, AttributeValue, Letter, Remark, encodings::decode_base64, json::Object};

/// Scheduler adds these to the attributes that a rule adds.
const ATTRIBUTES: [&str; 4] = [
    "SCHEDULE_ARN",
    "EXECUTION_ID",
    "SCHEDULED_TIME",
    "IS_PAYLOAD_TRUNCATED",
];

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    let (schedule, target) = (letter.header("SCHEDULE_ARN")?, letter.header("TARGET_ARN"));
    let mut report = Report {
        format: "eventbridge-scheduler",
        origin: position([
            ("schedule", Some(schedule)),
            ("target", target.clone()),
            ("at", letter.header("SCHEDULED_TIME")),
        ]),
        aliases: Vec::from_iter(letter.header("EXECUTION_ID")),
        original: Original::Unavailable([Remark::ApiRequest, Remark::KeepsEnvelope]),
        ..eventbridge_rule::failure(letter)
    };
    let stripped = letter.without_attributes(|name| {
        ATTRIBUTES.contains(&name) || eventbridge_rule::ATTRIBUTES.contains(&name)
    });
    if letter
        .header("IS_PAYLOAD_TRUNCATED")
        .is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
    {
        report.original = Original::Unavailable([Remark::Truncated, Remark::KeepsCut]);
    } else if let Some(url) = body.text("QueueUrl")
        && let Some(message) = body
            .get("MessageBody")
            .and_then(|message| message.as_body())
    {
        report.original = Original::Changed(
            requested(stripped.with_body(&message), body),
            [Remark::MessageBodyOnly, Remark::KeepsEnvelope],
        );
        report.payload = Payload::Inner(message.into());
        report.claimed_destination = queue_name(&url);
    } else if let Some(queue) = target.filter(|arn| service(arn) == Some("sqs")) {
        report.original =
            Original::without_headers(Some(stripped), Remark::DropsEventBridgeAttributes);
        report.claimed_destination = queue_name(&queue);
    }
    Some(report)
}

/// With the attributes and the group that the `SendMessage` request gives it.
fn requested(mut message: Letter, request: &Object) -> Letter {
    let attributes = request
        .get("MessageAttributes")
        .into_iter()
        .flat_map(|all| all.entries());
    message.attributes.extend(
        attributes.filter_map(|(name, typed)| Some((name.into(), attribute(&typed.members())?))),
    );
    message.system.extend(
        request
            .string("MessageGroupId")
            .map(|group| ("MessageGroupId".into(), group)),
    );
    message
}

fn attribute(typed: &Object) -> Option<Attribute> {
    let value = match typed.string("StringValue") {
        Some(text) => AttributeValue::Text(text),
        None => AttributeValue::Binary(decode_base64(typed.string("BinaryValue")?)?),
    };
    Some(Attribute {
        data_type: typed.string("DataType")?,
        value,
    })
}
