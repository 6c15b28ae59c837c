//! The pointer that an extended client sends in place of a payload that it put in S3.

use super::{DecodedLetter, Original, Payload, Report};
use crate::{
    Fetched, Letter, Remark,
    json::{Json, Object},
};

const FORMAT: &str = "extended-client";
const KIND: &str = "a pointer to a payload in S3";
const CLASSES: [&str; 2] = [
    "software.amazon.payloadoffloading.PayloadS3Pointer",
    "com.amazon.sqs.javamessaging.MessageS3Pointer",
];
const SIZE_ATTRIBUTES: [&str; 2] = ["ExtendedPayloadSize", "SQSLargePayloadSize"];

/// Where a letter says that its payload is. Any sender can forge it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct S3Object {
    pub bucket: String,
    pub key: String,
}

/// The object that a letter points to, from within any wrappers and envelopes.
pub fn s3_object(letter: &Letter) -> Option<S3Object> {
    DecodedLetter::read_layers(letter, |_| true)
        .offloaded
        .object
}

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    pointed_at(letter, body).map(|_| Report {
        format: FORMAT,
        kind: Some(KIND.into()),
        remarks: vec![Remark::ObjectNotChecked],
        ..Report::default()
    })
}

fn pointed_at(letter: &Letter, body: &Object) -> Option<S3Object> {
    let has_size = SIZE_ATTRIBUTES
        .iter()
        .any(|&name| letter.attributes.contains_key(name));
    if letter.body.trim_ascii_start().starts_with('[') {
        let mut items = Json::parse(&letter.body)?.items();
        let is_known = CLASSES.contains(&&*items.next()?.text());
        let pointer = items.next().filter(|_| is_known || has_size)?;
        named_by(&pointer.members())
    } else if has_size {
        named_by(body)
    } else {
        None
    }
}

fn named_by(pointer: &Object) -> Option<S3Object> {
    Some(S3Object {
        bucket: pointer.get("s3BucketName")?.text().into(),
        key: pointer.get("s3Key")?.text().into(),
    })
}

/// Leads from a letter's pointer into what was fetched for it.
pub struct Offloaded<'a> {
    fetched: Option<&'a Fetched>,
    object: Option<S3Object>,
    is_inside: bool,
}

impl<'a> Offloaded<'a> {
    pub fn of(letter: &'a Letter) -> Self {
        Self {
            fetched: letter.fetched.as_ref(),
            object: None,
            is_inside: false,
        }
    }

    /// What counts of each layer's report, outermost first. None makes the layer the payload.
    pub fn follow(&mut self, report: Report, layer: &Letter, body: &Object) -> Option<Report> {
        if self.is_inside {
            return as_content(report);
        }
        if report.format != FORMAT {
            return Some(report);
        }
        self.object = pointed_at(layer, body);
        Some(match self.fetched {
            None => report,
            Some(Fetched::TooLarge) => Report {
                kind: Some(format!(
                    "{KIND} past the limit of {} MiB",
                    Fetched::MAX_BYTES >> 20
                )),
                ..report
            },
            Some(Fetched::Body(bytes)) => {
                self.is_inside = true;
                Report {
                    kind: None,
                    wrapper_name: Some("s3"),
                    payload: Payload::Inner(bytes.clone()),
                    ..report
                }
            }
        })
    }
}

/// The consumer gets the whole object, so a record of a failure in it is only data. No layer of it has a say in the
/// error or in a replay.
fn as_content(report: Report) -> Option<Report> {
    let is_record = report.has_error()
        || !matches!(report.original, Original::Unchanged)
        || matches!(report.payload, Payload::Absent);
    (!is_record).then(|| Report {
        is_wrapper: report.is_wrapper,
        wrapper_name: report.wrapper_name,
        payload: report.payload,
        attributes: report.attributes,
        kind: report.kind,
        subject: report.subject,
        decoded: report.decoded,
        aliases: report.aliases,
        remarks: report.remarks,
        ..Report::default()
    })
}
