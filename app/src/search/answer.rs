//! What stands beside a search's messages: how it was read, and what it did not or could not find.

use leptos::prelude::*;
use nixie_domain::{
    Actor, IntakeState, NotSearched, ParsedSearch, Queue, SearchReading, UnmatchedFailure, count,
    number,
};
use nixie_engine::Engine;

use crate::{error::PageResult, failures, queues::all_queues, ui::*};

const ITEMS_SHOWN: usize = 20;
const LINKS_SHOWN: usize = 100;

/// The first few, and how many more there are.
fn some_of(items: &[String], separator: &str) -> String {
    let shown = items
        .iter()
        .take(ITEMS_SHOWN)
        .map(|item| truncate(item, 100));
    let shown = Vec::from_iter(shown).join(separator);
    match items.len().saturating_sub(ITEMS_SHOWN) {
        0 => shown,
        more => format!("{shown} and {} more", number(more as i64)),
    }
}

pub fn reading(reading: &SearchReading) -> Option<AnyView> {
    let part = |name: &str, items: &[String], separator: &str| {
        (!items.is_empty()).then(|| fact(name, some_of(items, separator)))
    };
    let keys_alone = reading.keys_alone.clone().map(|q| {
        let href = link(&path(), &[("q", Some(q))]);
        fact(
            "Instead",
            view! { <a href=href>"Search for the key alone"</a> },
        )
    });
    let parts = [
        part("Keys", &reading.keys, ", "),
        part("Words", &reading.words, " "),
        part("Filters", &reading.filters, " "),
        part("Without", &reading.without, ", "),
        part("Ignored", &reading.ignored, ", "),
        keys_alone,
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    (!parts.is_empty()).then(|| {
        view! { <section aria-label="How the search was read"><dl class="facts">{parts}</dl></section> }.into_any()
    })
}

/// All that is known of what has no message. `is_empty` is whether the search has no message at all.
pub async fn elsewhere(
    engine: &Engine,
    actor: &Actor,
    found: ParsedSearch,
    is_empty: bool,
) -> PageResult<AnyView> {
    let coverage = match is_empty || !found.not_found.is_empty() {
        true => Some(coverage(
            &found.not_searched,
            &all_queues(engine, actor).await?,
        )),
        false => None,
    };
    Ok((
        not_found(&found.not_found),
        mentioned(&found.mentioned),
        never_parked(&found.never_parked, found.failures),
        coverage,
    )
        .into_any())
}

fn not_found(keys: &[String]) -> Option<AnyView> {
    if keys.is_empty() {
        return None;
    }
    let (words, list) = (
        format!("{} not found. ", count(keys.len() as i64, "key")),
        verbatim(keys.join("\n")),
    );
    let notice = view! {
        <section class="notice warn stack" aria-label="Not found">
            <p>
                <strong>{words}</strong>
                "Nixie hears only of what fails, so such an order may have gone through, or may still be being tried."
            </p>
            {list}
        </section>
    };
    Some(notice.into_any())
}

fn mentioned(keys: &[String]) -> Option<AnyView> {
    if keys.is_empty() {
        return None;
    }
    let words = format!(
        "{} found only in the text of messages. ",
        count(keys.len() as i64, "key")
    );
    let to = |key: &String| {
        let (href, key) = (link(&path(), &[("q", Some(key.clone()))]), key.clone());
        view! { <a class="tag" href=href>{key}</a> }.into_any()
    };
    let links = Vec::from_iter(keys.iter().take(LINKS_SHOWN).map(to));
    let rest = (keys.len() > LINKS_SHOWN).then(|| verbatim(keys[LINKS_SHOWN..].join("\n")));
    let notice = view! {
        <section class="notice warn stack" aria-label="Only mentioned">
            <p>
                <strong>{words}</strong>
                "Those are not listed here. One may be the order's own, which Nixie could not read, or have the same number by chance."
            </p>
            <div class="keys">{links}</div>
            {rest}
        </section>
    };
    Some(notice.into_any())
}

fn never_parked(keys: &[String], found: Vec<UnmatchedFailure>) -> Option<AnyView> {
    if found.is_empty() {
        return None;
    }
    let only_here = (!keys.is_empty()).then(|| {
        let words = format!(
            "{} with such a failure, and no message:",
            count(keys.len() as i64, "key")
        );
        (view! { <p>{words}</p> }, verbatim(keys.join("\n"))).into_any()
    });
    let list = failures::list(found);
    let section = view! {
        <section class="stack" aria-label="Failed, but never parked">
            <h2>"Failed, but never parked"</h2>
            <p class="quiet">
                "Each of these succeeded on a retry, is still being retried, or was lost. Nixie has no message to replay."
            </p>
            {only_here}
            {list}
        </section>
    };
    Some(section.into_any())
}

/// An empty result is only as good as this.
fn coverage(gaps: &NotSearched, queues: &[Queue]) -> AnyView {
    let watched = queues
        .iter()
        .filter(|queue| queue.intake.state == IntakeState::Watching);
    let looked = watched
        .map(|queue| queue.intake.checked_at)
        .min()
        .map(|at| {
            view! { <p>"Nixie last looked at the queues that it watches " {when(at)} "."</p> }
                .into_any()
        });
    let names = Vec::from_iter(queues.iter().map(|queue| queue.name.clone()));
    let searched = format!(
        "Messages in every state, and failures that were never parked, of {}.",
        if names.is_empty() {
            "no queue".into()
        } else {
            some_of(&names, ", ")
        }
    );
    let behind = format!(
        "What Nixie has not yet taken in from {}.",
        some_of(&gaps.incomplete_queues, ", ")
    );
    let all = [
        (
            gaps.other_queues,
            "Queues that your roles do not let you see.",
        ),
        (!gaps.incomplete_queues.is_empty(), behind.as_str()),
        (
            gaps.without_key,
            "Any part of a body that Nixie cannot read. Some messages have no business key that it could read.",
        ),
        (
            gaps.expired,
            "The text of expired messages. Their keys were searched.",
        ),
        (
            gaps.erased,
            "Erased messages, which have only their ids left.",
        ),
        (
            gaps.older_failures,
            "Failures that were never parked, beyond the newest 20,000.",
        ),
        (true, "Masked values and notes."),
    ];
    let item = |(_, words): (bool, &str)| {
        let words = words.to_owned();
        view! { <p>{words}</p> }.into_any()
    };
    let not_searched = Vec::from_iter(all.into_iter().filter(|(applies, _)| *applies).map(item));
    let facts = (
        fact("Searched", (view! { <p>{searched}</p> }, looked)),
        fact("Not searched", not_searched),
    );
    view! { <section aria-label="What was searched"><dl class="facts">{facts}</dl></section> }
        .into_any()
}
