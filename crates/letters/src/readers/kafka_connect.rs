//! A record from Kafka Connect's dead-letter topic, bridged with its headers as attributes.

use super::{Original, Report, addresses::position};
use crate::{Letter, Remark, json::Object};

const PREFIX: &str = "__connect.errors.";

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    if !letter.has_attribute_with_prefix(PREFIX) {
        return None;
    }
    let header = |name: &str| letter.header(&[PREFIX, name].concat());
    let parts = [
        ("topic", "topic"),
        ("partition", "partition"),
        ("offset", "offset"),
        ("connector", "connector.name"),
        ("task", "task.id"),
        ("stage", "stage"),
        ("in", "class.name"),
    ];
    Some(Report {
        format: "kafka-connect",
        error_type: header("exception.class.name"),
        error_text: header("exception.message"),
        stack: header("exception.stacktrace"),
        origin: position(parts.map(|(label, name)| (label, header(name)))),
        original: Original::Unavailable([Remark::FromTopic, Remark::LacksRecordKey]),
        ..Report::default()
    })
}
