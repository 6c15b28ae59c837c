//! Takes a letter and its edit apart, so that a person can read how they differ.

use super::nesting::{Step, places};
use crate::{Letter, Pointers, readers::DecodedLetter};

/// Pairs of **unmasked** texts, before and after: the payloads, and then each wrapper that differs in more than what it
/// holds. Letters that are not wrapped alike give their bodies.
pub fn texts_to_compare(before: &Letter, after: &Letter, pointers: &Pointers) -> Vec<[String; 2]> {
    let [old, new] = [before, after].map(|letter| DecodedLetter::new(letter, pointers));
    let [old, new] = [&old, &new].map(|it| Vec::from_iter(it.layers.texts()));
    by_layer(&old, &new).unwrap_or_else(|| vec![[before.body.clone(), after.body.clone()]])
}

fn by_layer(old: &[&str], new: &[&str]) -> Option<Vec<[String; 2]>> {
    if old.len() != new.len() {
        return None;
    }
    let mut pairs = vec![[old.last()?.to_string(), new.last()?.to_string()]];
    for (old, new) in old.windows(2).zip(new.windows(2)) {
        let [old, new] = [old, new].map(|pair| frames(pair[0], pair[1]));
        let (first_old, first_new) = (old.first()?, new.first()?);
        if old.iter().any(|frames| new.contains(frames)) {
            continue;
        }
        if first_old.len() != first_new.len() {
            return None;
        }
        let frames = first_old.iter().zip(first_new);
        pairs.extend(frames.map(|(old, new)| [old.clone(), new.clone()]));
    }
    Some(pairs)
}

/// For each place of `inner`, the JSON around it.
fn frames(outer: &str, inner: &str) -> Vec<Vec<String>> {
    let places = places(outer, inner);
    (places
        .iter()
        .map(|place| place.iter().filter_map(Step::frame).collect()))
    .collect()
}
