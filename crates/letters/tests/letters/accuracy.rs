//! Scores the classes against the labelled set that docs/classes.md describes.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::{BufRead, BufReader, Read},
};

use flate2::read::GzDecoder;
use nixie_letters::{Failure, Mask, Reading, read_failure};
use serde::Deserialize;
use serde_json::Value;

const LABELLED: &[u8] = include_bytes!("labelled-errors.jsonl.gz");

#[derive(Deserialize)]
struct Site {
    /// The sites of one business share a queue.
    #[serde(default)]
    business: String,
    cause: String,
    errors: Vec<Error>,
}

/// A type, a text and the payload that failed.
#[derive(Deserialize)]
struct Error(Option<String>, String, #[serde(default)] Option<Value>);

fn read(Error(error_type, text, payload): &Error) -> Reading {
    let failure = Failure {
        error_type: error_type.clone(),
        error_text: Some(text.clone()),
        stack: None,
    };
    let payload = payload.as_ref().map(Value::to_string);
    read_failure(&failure, payload.as_deref(), &Mask::default())
}

fn sites(file: impl Read) -> Vec<Site> {
    let lines = BufReader::new(file).lines();
    Vec::from_iter(lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()))
}

/// The percentages of messages that are exact and mixed. Prints the titles of each cause that is not exact.
fn score(sites: &[Site]) -> (f64, f64) {
    // Two sites that throw the same error are one cause.
    let mut causes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut causes_in: HashMap<_, HashSet<_>> = HashMap::new();
    for Site {
        business,
        cause,
        errors,
    } in sites
    {
        for reading in errors.iter().map(read) {
            causes_in
                .entry((business, reading.fingerprint.clone()))
                .or_default()
                .insert(cause);
            causes.entry((business, cause)).or_default().push(reading);
        }
    }

    let (mut all, mut exact, mut mixed) = (0, 0, 0);
    for (&(business, cause), readings) in &causes {
        let classes: BTreeMap<_, _> = readings
            .iter()
            .map(|reading| (&reading.fingerprint, &reading.title))
            .collect();
        let shared = readings
            .iter()
            .filter(|reading| causes_in[&(business, reading.fingerprint.clone())].len() > 1)
            .count();
        all += readings.len();
        mixed += shared;
        if shared == 0 && classes.len() == 1 {
            exact += readings.len();
        } else {
            println!("{cause}: {} classes, {shared} mixed", classes.len());
            for title in classes.values().take(3) {
                println!("    {title}");
            }
        }
    }
    let [exact, mixed] = [exact, mixed].map(|count| 100.0 * count as f64 / all as f64);
    println!("{all} messages: {exact:.1}% exact, {mixed:.1}% mixed\n");
    (exact, mixed)
}

#[test]
fn labelled_errors_land_in_the_class_of_their_cause() {
    let sites = match std::env::var_os("NIXIE_LABELLED") {
        Some(path) => sites(std::fs::File::open(path).unwrap()),
        None => sites(GzDecoder::new(LABELLED)),
    };
    let (exact, mixed) = score(&sites);
    assert!(exact >= 97.5 && mixed <= 0.5);
}
