//! Scores masking against the labelled set that docs/privacy.md describes.

use std::io::Read;

use flate2::read::GzDecoder;
use nixie_letters::{Pointers, mask_for};
use serde::Deserialize;

use crate::letter;

const LABELLED: &[u8] = include_bytes!("labelled-secrets.jsonl.gz");

#[derive(Deserialize)]
struct Labelled {
    text: String,
    secrets: Vec<String>,
    kept: Vec<String>,
}

#[test]
fn secrets_are_masked_and_the_rest_stays_readable() {
    let mut lines = String::new();
    match std::env::var_os("NIXIE_LABELLED") {
        Some(path) => lines = std::fs::read_to_string(path).unwrap(),
        None => _ = GzDecoder::new(LABELLED).read_to_string(&mut lines).unwrap(),
    }
    let (mut secrets, mut missed, mut kept, mut false_alarms) = (0, 0, 0, 0);
    for line in lines.lines() {
        let labelled: Labelled = serde_json::from_str(line).unwrap();
        let mask = mask_for(&letter(&labelled.text), Pointers::NONE);
        let shown = mask.text(&labelled.text);
        (secrets, kept) = (secrets + labelled.secrets.len(), kept + labelled.kept.len());
        for secret in labelled.secrets.iter().filter(|it| shown.contains(*it)) {
            missed += 1;
            println!("Missed {secret} in {shown}");
        }
        for value in labelled.kept.iter().filter(|it| !shown.contains(*it)) {
            false_alarms += 1;
            println!("Hid {value} in {shown}");
        }
    }
    println!("{missed} of {secrets} secrets missed, {false_alarms} of {kept} other values hidden");
    assert!(missed == 0 && false_alarms * 100 <= kept);
}
