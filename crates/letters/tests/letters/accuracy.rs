//! Scores the classes against the labelled set that docs/classes.md describes.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::{BufRead, BufReader},
};

use flate2::read::GzDecoder;
use nixie_letters::{Failure, Mask, Reading, read_failure};
use serde::Deserialize;

const LABELLED: &[u8] = include_bytes!("labelled-errors.jsonl.gz");

#[derive(Deserialize)]
struct Labelled {
    /// The causes were written and first scored in rounds.
    round: u8,
    cause: String,
    /// Each error's type and text.
    errors: Vec<(Option<String>, String)>,
}

fn read((error_type, text): &(Option<String>, String)) -> Reading {
    let failure = Failure {
        error_type: error_type.clone(),
        error_text: Some(text.clone()),
        stack: None,
    };
    read_failure(&failure, &Mask::default())
}

/// The percentages of messages that are exact and mixed. Prints the titles of each cause that is not exact.
fn score(sites: &[Labelled]) -> (f64, f64) {
    // Two sites that throw the same error are one cause.
    let mut causes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut causes_in: HashMap<_, HashSet<_>> = HashMap::new();
    for Labelled { cause, errors, .. } in sites {
        for reading in errors.iter().map(read) {
            causes_in
                .entry(reading.fingerprint.clone())
                .or_default()
                .insert(cause);
            causes.entry(cause).or_default().push(reading);
        }
    }

    let (mut all, mut exact, mut mixed) = (0, 0, 0);
    for (cause, readings) in &causes {
        let classes: BTreeMap<_, _> = readings
            .iter()
            .map(|reading| (&reading.fingerprint, &reading.title))
            .collect();
        let shared = readings
            .iter()
            .filter(|reading| causes_in[&reading.fingerprint].len() > 1)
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
    let lines = BufReader::new(GzDecoder::new(LABELLED)).lines();
    let sites: Vec<Labelled> = lines
        .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
        .collect();
    let newest = sites.chunk_by(|a, b| a.round == b.round).last().unwrap();

    println!("The newest round alone");
    score(newest);
    println!("The whole set");
    let (exact, mixed) = score(&sites);
    assert!(exact >= 97.5 && mixed <= 0.5);
}
