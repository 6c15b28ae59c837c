//! Suggests merges of classes whose titles differ in one slot, where that slot holds data.

mod evidence;
mod looks;
mod places;
mod title;
mod title_pattern;

use std::cmp::Reverse;

use evidence::{Evidence, Value};
use places::Place;
use title::{Title, count_words};
use title_pattern::Slot;
pub use title_pattern::TitlePattern;

/// Classes that are probably one cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    /// Their title with the slot marked. As a [`TitlePattern`] it matches them and no other class.
    pub pattern: String,
    /// The index of each class and what it has in the slot, largest class first.
    pub classes: Vec<(usize, String)>,
}

/// Takes each class's title and number of messages. A class is in at most one suggestion, and the
/// one with the most classes comes first. The order of the classes changes only their indexes.
pub fn suggest_merges(classes: &[(&str, u64)]) -> Vec<Suggestion> {
    let titles = Vec::from_iter(classes.iter().map(|(title, _)| Title::new(title)));
    let mut found: Vec<(usize, Suggestion)> = vec![];
    places::for_each(&titles, |place| {
        let suggestion = Slot::ALL
            .into_iter()
            .find_map(|slot| suggest(classes, &titles, &place, slot));
        found.extend(suggestion.map(|suggestion| (place.before + place.after, suggestion)));
    });
    // Of two that take as many classes, the one with more fixed text takes less that is unseen.
    found.sort_by_cached_key(|(fixed, Suggestion { pattern, classes })| {
        (Reverse(classes.len()), Reverse(*fixed), pattern.clone())
    });

    let (mut is_taken, mut chosen) = (vec![false; classes.len()], vec![]);
    for (_, suggestion) in found {
        let members = || suggestion.classes.iter().map(|(class, _)| *class);
        // A title can spell a slot itself, and its pattern then means something else.
        let is_sound =
            |pattern: TitlePattern| members().all(|class| pattern.matches(classes[class].0));
        if !members().any(|class| is_taken[class])
            && TitlePattern::new(&suggestion.pattern).is_some_and(is_sound)
        {
            members().for_each(|class| is_taken[class] = true);
            chosen.push(suggestion);
        }
    }
    chosen
}

fn suggest(
    classes: &[(&str, u64)],
    titles: &[Title],
    place: &Place,
    slot: Slot,
) -> Option<Suggestion> {
    let keys = &titles[*place.titles.first()?].keys;
    let fixed = [&keys[..place.before], &keys[keys.len() - place.after..]];
    if fixed.into_iter().all(|side| count_words(side) == 0) {
        return None;
    }
    let mut values = Vec::from_iter(place.titles.iter().filter_map(|&class| {
        Some(Value {
            class,
            text: slot.value_in(&titles[class], place.before, place.after)?,
            messages: classes[class].1,
        })
    }));
    if values.len() < 2 {
        return None;
    }
    values.sort_by_key(|value| (Reverse(value.messages), classes[value.class].0));
    let [before, _, after] = titles[values[0].class].split(place.before, place.after)?;
    let evidence = Evidence {
        before,
        after,
        values: &values,
    };
    evidence.is_enough_for(slot).then(|| Suggestion {
        pattern: [before, slot.mark(), after].concat(),
        classes: (values.iter())
            .map(|value| (value.class, value.text.to_owned()))
            .collect(),
    })
}
