//! One story in each layout: a message succeeds, two fail, and one error belongs to none of them.

use std::{collections::BTreeSet, fs, path::Path};

use nixie_letters::{Logged, Mask, read_failure};

use super::failures;

const FAILED: [(&str, &str); 2] = [
    ("0b0b0b0b-2222-4222-8222-bbbbbbbbbbbb", "shelf is empty"),
    ("0c0c0c0c-3333-4333-8333-cccccccccccc", "card was declined"),
];

/// The message, and its class's title without the error's type or the words in which Go's errors are wrapped.
fn join(logged: &Logged) -> (String, String) {
    let title = read_failure(&logged.failure, None, &Mask::default()).title;
    let typed = title
        .split_once(": ")
        .filter(|(name, _)| !name.contains(' ') || *name == "fulfil order");
    (
        logged.id.clone(),
        typed.map_or(&*title, |(_, text)| text).into(),
    )
}

#[test]
fn every_layout_joins_each_error_to_its_message_and_nothing_else() {
    let stories = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/letters/logs/stories");
    let folders = ["recorded", "documented"].map(|name| fs::read_dir(stories.join(name)).unwrap());
    let files = BTreeSet::from_iter(
        folders
            .into_iter()
            .flatten()
            .map(|file| file.unwrap().path()),
    );
    let expected = BTreeSet::from(FAILED.map(|(id, error)| (id.into(), error.into())));
    let misread = files.iter().filter_map(|file| {
        let mut found = failures(fs::read(file).unwrap());
        // A request's id is no message's, unless a dead letter names it as its own.
        found.retain(|logged| {
            !logged.is_invocation || FAILED.iter().any(|(id, _)| *id == logged.id)
        });
        let joins = BTreeSet::from_iter(found.iter().map(join));
        (joins != expected).then(|| format!("{:?}: {joins:?}", file.file_name().unwrap()))
    });
    let misread = Vec::from_iter(misread);
    assert!(
        files.len() >= 60 && misread.is_empty(),
        "{}",
        misread.join("\n")
    );
}
