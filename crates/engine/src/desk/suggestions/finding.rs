//! Works out the suggested merges among stored classes.

use std::{cmp::Reverse, collections::HashMap};

use nixie_domain::{ClassId, SuggestedClass, SuggestedMerge};
use nixie_letters::{Suggestion, TitlePattern, suggest_merges};

use super::store::{Decided, SealedClass};
use crate::{
    classes::grouping::keyed_fingerprint,
    foundation::keys::{Keyring, SealedText},
};

/// Those that people have yet to decide, with the most classes first.
pub fn among(
    keys: &Keyring,
    mut classes: Vec<SealedClass>,
    decided: &Decided,
) -> Vec<SuggestedMerge> {
    classes.sort_by_key(|class| (class.queue_id, class.id));
    let mut merges = vec![];
    for classes in classes.chunk_by(|one, other| one.queue_id == other.queue_id) {
        let opened = Vec::from_iter(classes.iter().filter_map(|class| open(class, decided)));
        let titles = (opened.iter()).map(|(class, title)| (title.as_str(), class.messages as u64));
        for suggestion in suggest_merges(&Vec::from_iter(titles)) {
            if let Some(merge) = offer(keys, &opened, suggestion)
                && !decided.dismissed.contains(&merge.id)
            {
                merges.push(merge);
            }
        }
    }
    merges.sort_by_key(|merge: &SuggestedMerge| Reverse(merge.classes.len()));
    merges
}

/// Keyed, because anyone could make a plain digest from a guess at the error.
pub fn id_of(keys: &Keyring, queue: i32, pattern: &TitlePattern) -> String {
    keyed_fingerprint(keys, &format!("suggestion/{queue}/{}", pattern.key()))
}

/// None if a rule is taking its messages already. A damaged title is left for its own page to report.
fn open<'a>(class: &'a SealedClass, decided: &Decided) -> Option<(&'a SealedClass, String)> {
    let title = SealedText::open(&class.title).ok()?;
    let mut accepted = decided.accepted.iter();
    let is_taken =
        accepted.any(|(queue, pattern)| *queue == class.queue_id && pattern.matches(&title));
    (!is_taken).then_some((class, title))
}

/// None if its rule would take a class out of a merge that somebody made with another.
fn offer(
    keys: &Keyring,
    opened: &[(&SealedClass, String)],
    suggestion: Suggestion,
) -> Option<SuggestedMerge> {
    let members = Vec::from_iter(
        (suggestion.classes.into_iter()).map(|(index, value)| (opened[index].0, value)),
    );
    let mut taken: HashMap<i64, i64> = members.iter().map(|(class, _)| (class.id, 0)).collect();
    for (class, _) in &members {
        *taken.get_mut(&class.root.unwrap_or(class.id))? += class.messages;
    }
    let first = members.first()?.0;
    let unmerged = members
        .into_iter()
        .filter(|(class, _)| class.root.is_none());
    let classes = Vec::from_iter(unmerged.map(|(class, value)| SuggestedClass {
        class: ClassId(class.id),
        value,
        messages: taken[&class.id],
    }));
    let pattern = TitlePattern::new(&suggestion.pattern)?;
    (classes.len() > 1).then(|| SuggestedMerge {
        id: id_of(keys, first.queue_id, &pattern),
        queue: first.queue.clone(),
        pattern: suggestion.pattern,
        messages: classes.iter().map(|class| class.messages).sum(),
        classes,
    })
}
