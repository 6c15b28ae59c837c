mod accuracy;
mod business_keys;
mod canonical;
mod causes;
mod classes;
mod dumps;
mod envelope_pointers;
mod envelopes;
mod facets;
mod failure_times;
mod filters;
mod key_lists;
mod key_sample;
mod kinds;
mod limits;
mod logs;
mod masking;
mod masking_accuracy;
mod masking_causes;
mod masking_encoded;
mod masking_ids;
mod masking_places;
mod masking_pointers;
mod masking_prose;
mod masking_repeats;
mod mutations;
mod natures;
mod opaque;
mod originals;
mod own_data;
mod pasted_titles;
mod patches;
mod planted;
mod pointers;
mod producers;
mod properties;
mod protobuf;
mod readers;
mod replays;
mod rewrites;
mod s3_objects;
mod samples;
mod search;
mod shapes;
mod suggestions;
mod taught;
mod variables;
mod wrapped_edits;
mod wrappers;

use nixie_letters::{Attribute, AttributeValue, Letter, Pointers, Reading, query_terms, read};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

const POSITION: &str = r#""original":{"topic":"orders","partition":2,"offset":7}"#;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(48113),
        failure_persistence: None,
        ..Config::default()
    }
}

fn letter(body: impl ToString) -> Letter {
    Letter {
        body: body.to_string(),
        ..Letter::default()
    }
}

fn text(value: &str) -> Attribute {
    Attribute {
        data_type: "String".into(),
        value: AttributeValue::Text(value.into()),
    }
}

fn with_attributes(mut letter: Letter, attributes: &[(&str, &str)]) -> Letter {
    letter.attributes.extend(
        attributes
            .iter()
            .map(|&(name, value)| (name.into(), text(value))),
    );
    letter
}

fn moved_from(queue: &str, mut letter: Letter) -> Letter {
    letter.system.insert(
        "DeadLetterQueueSourceArn".into(),
        format!("arn:aws:sqs:eu-west-1:123456789012:{queue}"),
    );
    letter
}

/// A context envelope around the JSON text `payload`.
fn envelope(payload: &str) -> Letter {
    letter(format!(
        r#"{{{POSITION},"error":"boom","payload":{payload}}}"#
    ))
}

fn reading(letter: &Letter) -> Reading {
    read(letter, &Pointers::default())
}

/// The reading without its one field that is not masked.
fn shown(letter: &Letter, pointers: &Pointers) -> Reading {
    Reading {
        hidden_keys: Vec::new(),
        ..read(letter, pointers)
    }
}

fn payload(letter: &Letter) -> Option<String> {
    nixie_letters::payload(letter, Pointers::NONE)
}

fn keyed(business_keys: &[&str]) -> Pointers {
    Pointers {
        business_keys: business_keys.iter().map(|&key| key.into()).collect(),
        masked: Vec::new(),
        ..Default::default()
    }
}

fn failure(error: &str) -> Reading {
    reading(&letter(format!(
        r#"{{{POSITION},"error":{}}}"#,
        json!(error)
    )))
}

fn finds(reading: &Reading, query: &str) -> bool {
    let (terms, held) = (query_terms(query), reading.terms.to_vec());
    !terms.is_empty() && terms.iter().all(|term| held.contains(term))
}
