//! An event that an EventBridge rule could not deliver to its target.

use super::{
    Original, Report,
    addresses::{position, queue_name, service},
};
use crate::{Letter, Remark, json::Object};

pub const ATTRIBUTES: [&str; 6] = [
    "RULE_ARN",
    "TARGET_ARN",
    "ERROR_CODE",
    "ERROR_MESSAGE",
    "RETRY_ATTEMPTS",
    "EXHAUSTED_RETRY_CONDITION",
];

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    let (rule, target) = (letter.header("RULE_ARN")?, letter.header("TARGET_ARN"));
    let event = letter.without_attributes(|name| ATTRIBUTES.contains(&name));
    let mut report = Report {
        format: "eventbridge-rule",
        origin: position([("rule", Some(rule)), ("target", target.clone())]),
        aliases: Vec::from_iter(body.string("id").filter(|_| body.has("detail-type"))),
        original: Original::without_headers(Some(event), Remark::DropsEventBridgeAttributes),
        remarks: vec![Remark::OneTarget],
        ..failure(letter)
    };
    match target.as_deref().and_then(service) {
        Some("sqs") => report.claimed_destination = target.as_deref().and_then(queue_name),
        Some("lambda") => report.claimed_destination = target,
        Some("sns" | "kinesis" | "firehose") => {
            report.original =
                Original::Unavailable([Remark::ForTopicOrStream, Remark::KeepsFailureHeaders])
        }
        Some(_) => report.remarks.push(Remark::TargetNotAQueue),
        None => {}
    }
    Some(report)
}

/// Scheduler writes these attributes too.
pub fn failure(letter: &Letter) -> Report {
    Report {
        error_type: letter.header("ERROR_CODE"),
        error_text: letter.header("ERROR_MESSAGE"),
        attempts: letter
            .count("RETRY_ATTEMPTS")
            .map(|retries| retries.saturating_add(1)),
        ..Report::default()
    }
}
