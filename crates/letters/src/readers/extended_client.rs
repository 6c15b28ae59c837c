//! The pointer that an extended client sends in place of a payload that it put in S3.

use super::Report;
use crate::{
    Letter, Remark,
    json::{Json, Object},
};

const CLASSES: [&str; 2] = [
    "software.amazon.payloadoffloading.PayloadS3Pointer",
    "com.amazon.sqs.javamessaging.MessageS3Pointer",
];
const SIZE_ATTRIBUTES: [&str; 2] = ["ExtendedPayloadSize", "SQSLargePayloadSize"];

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    let has_size = SIZE_ATTRIBUTES
        .iter()
        .any(|&name| letter.attributes.contains_key(name));
    let is_pointer = if letter.body.trim_ascii_start().starts_with('[') {
        let mut items = Json::parse(&letter.body)?.items();
        let is_known = CLASSES.contains(&&*items.next()?.text());
        (is_known || has_size) && names_object(&items.next()?.members())
    } else {
        has_size && names_object(body)
    };
    is_pointer.then(|| Report {
        format: "extended-client",
        kind: Some("a pointer to a payload in S3".into()),
        remarks: vec![Remark::ObjectNotChecked],
        ..Report::default()
    })
}

fn names_object(pointer: &Object) -> bool {
    pointer.has("s3BucketName") && pointer.has("s3Key")
}
