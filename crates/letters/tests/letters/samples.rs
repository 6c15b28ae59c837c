//! `dead-letters.jsonl` is model-written and model-labelled. None of it was captured from AWS.

use base64::{Engine, prelude::BASE64_STANDARD};
use nixie_letters::{Attribute, AttributeValue, Letter, mask};
use serde_json::Value;

use crate::{letter, reading};

pub fn samples() -> impl Iterator<Item = (Value, Letter)> {
    include_str!("dead-letters.jsonl").lines().map(|line| {
        let sample: Value = serde_json::from_str(line).unwrap();
        let mut letter = letter(sample["Body"].as_str().unwrap());
        for (name, attribute) in sample["MessageAttributes"]
            .as_object()
            .into_iter()
            .flatten()
        {
            let value = match attribute["BinaryValue"].as_str() {
                Some(base64) => AttributeValue::Binary(BASE64_STANDARD.decode(base64).unwrap()),
                None => AttributeValue::Text(attribute["StringValue"].as_str().unwrap().into()),
            };
            let data_type = attribute["DataType"].as_str().unwrap().into();
            letter
                .attributes
                .insert(name.clone(), Attribute { data_type, value });
        }
        (sample, letter)
    })
}

pub fn sample(name: &str) -> Letter {
    let found = samples().find(|(sample, _)| sample["name"] == name);
    found.expect("a sample of that name").1
}

#[test]
fn each_sample_reads_as_labelled() {
    for (sample, letter) in samples() {
        let (reading, expect, name) = (reading(&letter), &sample["expect"], &sample["name"]);
        assert_eq!(sample["format"], reading.format, "{name}");
        assert_eq!(
            reading.error_type.as_deref(),
            expect["error_type"].as_str(),
            "{name}"
        );
        assert_eq!(
            reading.attempts.map(u64::from),
            expect["attempts"].as_u64(),
            "{name}"
        );
        match expect["error_text_contains"].as_str() {
            Some(part) => assert!(
                reading.has_error && reading.error_text.unwrap().contains(part),
                "{name}"
            ),
            None => assert!(!reading.has_error && reading.error_text.is_none(), "{name}"),
        }
    }
}

#[test]
fn samples_share_a_class_only_within_a_group() {
    let class = |(sample, letter): (Value, Letter)| {
        (
            sample["expect"]["group"].clone(),
            reading(&letter).fingerprint,
        )
    };
    let classes: Vec<_> = samples().map(class).collect();
    for (group, fingerprint) in &classes {
        for (other_group, other) in &classes {
            assert_eq!(
                group == other_group,
                fingerprint == other,
                "{group} and {other_group}"
            );
        }
    }
}

#[test]
fn no_sample_is_taken_to_hold_a_secret() {
    for (_, letter) in samples() {
        assert_eq!(mask(&letter.body), letter.body);
    }
}
