//! A Symfony Messenger envelope from the default serializer: PHP's format with slashes added, and
//! in base64 if it is not UTF-8.

use super::{Original, Payload, Report, symfony_stamps};
use crate::{
    Letter, Remark,
    encodings::decode_base64,
    json::{Json, Object},
    php,
};

const START: &[u8] = br#"O:36:\"Symfony\\Component\\Messenger\\Envelope\""#;

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    let decoded = decode_base64(&letter.body);
    let slashed = decoded.as_deref().unwrap_or(letter.body.as_bytes());
    if !slashed.starts_with(START) {
        return None;
    }
    let unsendable = Original::Unavailable([Remark::PhpEnvelope, Remark::KeepsFailureStamp]);
    let Some(json) = php::to_json(&php::strip_slashes(slashed)) else {
        let kind = Some("a PHP envelope that is broken or nested past 128 levels".into());
        return Some(Report {
            format: "symfony-php",
            kind,
            original: unsendable,
            ..Report::default()
        });
    };
    let envelope = Json::parse(&json)?.members();
    let (stamps, message) = (envelope.object("stamps"), envelope.get("message"));
    let (report, is_parked) = symfony_stamps::report(|class| Some(stamps.get(class)?.raw().into()));
    Some(Report {
        format: "symfony-php",
        payload: Payload::of(message.map(Json::raw)),
        kind: envelope.object("message").string(php::CLASS),
        decoded: Vec::from_iter(envelope.get("stamps").map(|stamps| stamps.raw().into())),
        original: if is_parked {
            unsendable
        } else {
            Original::Unchanged
        },
        ..report
    })
}
