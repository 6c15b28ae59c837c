//! Scores the classes against the labelled sets that docs/classes.md describes.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::{BufRead, BufReader, Read},
};

use flate2::read::GzDecoder;
use nixie_letters::{Failure, Mask, Reading, read_failure, suggest_merges};
use serde::Deserialize;
use serde_json::Value;

const ERRORS: &[u8] = include_bytes!("labelled-errors.jsonl.gz");
const WITH_PAYLOADS: &[u8] = include_bytes!("labelled-payloads.jsonl.gz");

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

/// A business, and a fingerprint in its queue.
type Class<'a> = (&'a str, String);

struct Message<'a> {
    cause: &'a str,
    class: Class<'a>,
    title: String,
}

fn messages(sites: &[Site]) -> Vec<Message<'_>> {
    let errors =
        (sites.iter()).flat_map(|site| site.errors.iter().map(move |error| (site, read(error))));
    Vec::from_iter(errors.map(|(site, reading)| Message {
        cause: &site.cause,
        class: (&site.business, reading.fingerprint),
        title: reading.title,
    }))
}

fn accept_every_suggestion(messages: &mut [Message]) {
    let mut queues: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for Message { class, title, .. } in &*messages {
        let classes = queues.entry(class.0).or_default();
        classes.entry(class).or_insert((title.as_str(), 0)).1 += 1;
    }
    let mut merged = HashMap::new();
    for queue in queues.into_values() {
        let (classes, titles): (Vec<_>, Vec<_>) = queue.into_iter().unzip();
        for suggestion in suggest_merges(&titles) {
            for (index, _) in suggestion.classes {
                merged.insert(classes[index].clone(), suggestion.pattern.clone());
            }
        }
    }
    for message in messages {
        if let Some(pattern) = merged.get(&message.class) {
            (message.class.1, message.title) = (pattern.clone(), pattern.clone());
        }
    }
}

/// The percentages of messages that are exact and mixed. Prints the titles of each cause that is not exact.
fn score(messages: &[Message]) -> (f64, f64) {
    // Two sites that throw the same error are one cause.
    let mut causes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut causes_in: HashMap<_, HashSet<_>> = HashMap::new();
    for message in messages {
        let Message { cause, class, .. } = message;
        causes_in.entry(class).or_default().insert(cause);
        causes.entry((class.0, cause)).or_default().push(message);
    }

    let (mut exact, mut mixed) = (0, 0);
    for ((_, cause), messages) in &causes {
        let classes = BTreeMap::from_iter(messages.iter().map(|it| (&it.class, &it.title)));
        let shared = (messages.iter())
            .filter(|it| causes_in[&it.class].len() > 1)
            .count();
        mixed += shared;
        if shared == 0 && classes.len() == 1 {
            exact += messages.len();
        } else {
            println!("{cause}: {} classes, {shared} mixed", classes.len());
            for title in classes.values().take(3) {
                println!("    {title}");
            }
        }
    }
    let all = messages.len();
    let [exact, mixed] = [exact, mixed].map(|count| 100.0 * count as f64 / all as f64);
    println!("{all} messages: {exact:.1}% exact, {mixed:.1}% mixed\n");
    (exact, mixed)
}

/// `least` is for the fingerprint alone, and then with its suggestions.
fn assert_exact(sites: &[Site], least: [f64; 2]) {
    let mut messages = messages(sites);
    println!("By fingerprint");
    let by_fingerprint = score(&messages);
    println!("With every suggested merge accepted");
    accept_every_suggestion(&mut messages);
    for ((exact, mixed), least) in [by_fingerprint, score(&messages)].into_iter().zip(least) {
        assert!(exact >= least && mixed <= 0.5);
    }
}

#[test]
fn errors_alone_land_in_the_class_of_their_cause() {
    assert_exact(&sites(GzDecoder::new(ERRORS)), [97.5, 98.5]);
}

#[test]
fn errors_with_their_payloads_land_in_the_class_of_their_cause() {
    let sites = match std::env::var_os("NIXIE_LABELLED") {
        Some(path) => sites(std::fs::File::open(path).unwrap()),
        None => sites(GzDecoder::new(WITH_PAYLOADS)),
    };
    assert_exact(&sites, [95.5, 98.5]);
}
