//! Scores the classes against the labelled set that docs/classes.md describes.

use std::{
    collections::{HashMap, HashSet},
    io::{BufRead, BufReader},
};

use flate2::read::GzDecoder;
use nixie_letters::{Failure, Mask, read_failure};
use serde::Deserialize;

const LABELLED: &[u8] = include_bytes!("labelled-errors.jsonl.gz");

#[derive(Deserialize)]
struct Labelled {
    cause: String,
    /// Each error's type and text.
    errors: Vec<(Option<String>, String)>,
}

fn fingerprint((error_type, text): &(Option<String>, String)) -> String {
    let failure = Failure {
        error_type: error_type.clone(),
        error_text: Some(text.clone()),
        stack: None,
    };
    read_failure(&failure, &Mask::default()).fingerprint
}

#[test]
fn labelled_errors_land_in_the_class_of_their_cause() {
    let mut messages = Vec::new();
    for line in BufReader::new(GzDecoder::new(LABELLED)).lines() {
        let Labelled { cause, errors } = serde_json::from_str(&line.unwrap()).unwrap();
        messages.extend(
            errors
                .iter()
                .map(|error| (cause.clone(), fingerprint(error))),
        );
    }
    let mut classes_of: HashMap<_, HashSet<_>> = HashMap::new();
    let mut causes_in: HashMap<_, HashSet<_>> = HashMap::new();
    for (cause, class) in &messages {
        classes_of.entry(cause).or_default().insert(class);
        causes_in.entry(class).or_default().insert(cause);
    }

    let (mut exact, mut mixed, mut wrong) = (0, 0, Vec::new());
    for (cause, class) in &messages {
        let is_mixed = causes_in[class].len() > 1;
        mixed += usize::from(is_mixed);
        if is_mixed || classes_of[cause].len() > 1 {
            wrong.push(cause);
        } else {
            exact += 1;
        }
    }
    wrong.dedup();
    let [exact, mixed] = [exact, mixed].map(|count| 100.0 * count as f64 / messages.len() as f64);
    println!(
        "{} messages: {exact:.1}% exact, {mixed:.1}% mixed. Wrong: {wrong:?}",
        messages.len()
    );
    assert!(exact >= 97.5 && mixed <= 0.5);
}
