//! S3's notice of a change to an object, or its test event.

use super::Report;
use crate::{Letter, Remark, json::Object};

const TEST_EVENT: &str = "s3:TestEvent";

pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    let report = Report {
        format: "s3-notification",
        ..Report::default()
    };
    if body.text("Event").is_some_and(|event| event == TEST_EVENT) {
        return Some(Report {
            kind: Some(TEST_EVENT.into()),
            remarks: vec![Remark::TestEvent],
            ..report
        });
    }
    let records = body.get("Records")?;
    let first = records.items().next()?.members();
    first
        .text("eventSource")
        .filter(|source| source == "aws:s3")?;
    let keys = records
        .items()
        .filter_map(|record| object_key(&record.members()));
    Some(Report {
        decoded: vec![keys.collect::<Vec<_>>().join("\n")],
        ..report
    })
}

/// S3 form-encodes it, so that `price list.csv` arrives as `price+list.csv`.
fn object_key(record: &Object) -> Option<String> {
    let field = format!("key={}", record.object("s3").object("object").text("key")?);
    form_urlencoded::parse(field.as_bytes())
        .next()
        .map(|(_, key)| key.into())
}
