//! Erasing by business key. The key is only ever posted, so that it is in no URL.

use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::*;
use nixie_domain::{
    Actor, Erasure, ErasureRequest, FormReply, Mention, Message, Problem, count, number,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult, messages::list::subject, queues::all_queues, request::caller, ui::*,
};

#[server(prefix = "/forms", endpoint = "preview-erasure")]
async fn preview_erasure(
    key: String,
    #[server(default)] queue: String,
    #[server(default)] field: String,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let [queue, field] =
        [queue, field].map(|chosen| Some(chosen).filter(|chosen| !chosen.is_empty()));
    let request = ErasureRequest {
        key,
        queue,
        field,
        also: vec![],
        digest: String::new(),
        reason: String::new(),
    };
    let erasure = engine.erasures().preview(&actor, &request).await?;
    Ok(FormReply::Show(
        preview(
            ErasureRequest {
                digest: erasure.digest.clone(),
                ..request
            },
            erasure,
        )
        .to_html(),
    ))
}

#[server(prefix = "/forms", endpoint = "erase")]
async fn erase(
    request: String,
    reason: String,
    #[server(default)] also: BTreeMap<String, String>,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let erasure = engine
        .erasures()
        .erase(
            &actor,
            &ErasureRequest {
                reason,
                also: also.into_values().collect(),
                ..from_json(&request)?
            },
        )
        .await?;
    Ok(FormReply::GoTo(format!(
        "/settings?tab=erasure&erased={}",
        erasure.messages
    )))
}

pub async fn section(engine: &Engine, actor: &Actor) -> PageResult<AnyView> {
    let queues = all_queues(engine, actor).await?;
    let any_or = |any, names: BTreeSet<&str>| {
        options(
            [("", any)]
                .into_iter()
                .chain(names.into_iter().map(|name| (name, name))),
            None,
        )
    };
    let fields = any_or(
        "Any",
        queues
            .iter()
            .flat_map(|queue| &queue.business_keys)
            .map(String::as_str)
            .collect(),
    );
    let queues = any_or(
        "All",
        queues.iter().map(|queue| queue.name.as_str()).collect(),
    );
    let section = view! {
        {query_as("erased").map(|messages| notice(
            "good",
            format!(
                "Erased {}. The audit trail says so, without the key.",
                count(messages, "message")
            )
        ))}
        <section class="card narrow" aria-label="Erase by business key">
            <h2>"Erase by business key"</h2>
            <p class="quiet">
                "This removes every message with the key, and all that came from it. You first see what will go and what will stay."
            </p>
            <Form to=PreviewErasure::PATH class="stack asks">
                <div class="fields thirds">
                    <label>"Business key" <input name="key" autocomplete="off" required /></label>
                    <label>"Field" <select name="field">{fields}</select></label>
                    <label>"Queue" <select name="queue">{queues}</select></label>
                </div>
                {submit("Preview", "primary", &Ok(()))}
            </Form>
        </section>
        <div id="erasure" hidden></div>
    };
    Ok(section.into_any())
}

fn preview(request: ErasureRequest, erasure: Erasure) -> AnyView {
    let messages = count(erasure.messages, "message");
    let line = |message: Message| view! { <div class="split">{subject(&message, true)} {message.state.badge()}</div> };
    let more = Some(erasure.messages - erasure.examples.len() as i64)
        .filter(|&more| more > 0)
        .map(|more| view! { <p class="quiet">{format!("And {} more.", number(more))}</p> });
    let parked = (erasure.parked > 0).then(|| {
        notice(
            "warn",
            format!(
                "Still parked: {}. Erasing discards them, and they can never be replayed.",
                count(erasure.parked, "message")
            ),
        )
    });
    let others = (erasure.mentions > 0).then(|| {
        notice(
            "plain",
            format!(
                "Not erased: {} with the key in their text, but not as a business key.",
                count(erasure.mentions, "other message")
            ),
        )
    });
    let damaged = (erasure.damaged_keys > 0).then(|| {
        let keys = count(erasure.damaged_keys, "listed key");
        notice(
            "warn",
            format!("Damaged, so neither checked nor erased: {keys}."),
        )
    });
    let (title, allowed) = (
        format!("Erase {messages}"),
        erasure
            .obstacle
            .map_or(Ok(()), |why| Err(Problem::Conflict(why))),
    );
    view! {
        <section id="erasure" class="card narrow result" aria-label="Preview" data-kept>
            <h2>{format!("{messages} with the key {}", request.key)}</h2>
            {erasure.examples.into_iter().map(line).collect_view()} {more}
            <dl class="facts inline">
                {fact("Notes", number(erasure.notes))}
                {fact("Reported failures", number(erasure.failures))}
                {fact("Reasons in the audit trail", number(erasure.reasons))}
                {fact("Titles of classes", number(erasure.titles))}
                {fact("Saved searches", number(erasure.saved_searches))}
                {fact("Entries of key lists", number(erasure.listed_keys))}
            </dl>
            {parked} {others} {damaged}
            <p class="quiet">
                "Everyone's unsent request forms go too. Each message's ids, times and audit events stay, as do backups and whatever has left Nixie."
            </p>
            <Form to=Erase::PATH>
                {hidden_json("request", &request)}
                {texts(erasure.texts, erasure.more_texts)}
                <TextBox
                    label="Reason for erasing"
                    name="reason"
                    required=true
                    disabled=allowed.is_err()
                />
                {submit(title + " for good", "danger", &allowed)}
            </Form>
        </section>
    }
    .into_any()
}

/// The other texts with the key. Those that can go have a box to tick.
fn texts(mentions: Vec<Mention>, more: i64) -> Option<AnyView> {
    if mentions.is_empty() {
        return None;
    }
    let line = |(place, mention): (usize, Mention)| {
        let what = format!("{} ", kind_in_words(&mention.name));
        let (about, href) = place_of(&mention.about);
        let quote = format!(": {}", mention.quote);
        let is_fixed = mention.goes || !mention.removable;
        view! {
            <label class="tick">
                <input
                    type="checkbox"
                    name=format!("also[t{place}]")
                    value=mention.name
                    checked=mention.goes
                    disabled=is_fixed
                />
                <span>{what} <a href=href>{about}</a> {quote}</span>
            </label>
        }
    };
    let more = (more > 0).then(
        || view! { <p class="quiet">{format!("And {} more, which stay.", number(more))}</p> },
    );
    let texts = view! {
        <div class="stack" role="group" aria-label="Other texts with the key">
            <p>"These have the key too. Each stays unless it is ticked."</p>
            {mentions.into_iter().enumerate().map(line).collect_view()} {more}
        </div>
    };
    Some(texts.into_any())
}

/// What a text with this name is, up to the words for its place.
fn kind_in_words(name: &str) -> &'static str {
    match name.split('/').next().unwrap_or_default() {
        "note" => "A note on",
        "title" | "rule_title" => "The title of",
        "ruling" => "The reason for the ruling on",
        "fixed_in" => "The version that fixed",
        "hold" => "The reason for a hold on",
        "rule_conditions" => "The conditions of",
        "replay_reason" | "task" => "The reason for",
        "replay_status" => "The status of",
        "break_glass" => "The reason for breaking glass on",
        "plan" => "The plan of",
        "verdict" => "The reason for a verdict on",
        "alert" => "The detail of",
        "reason" => "A reason in the audit trail, about",
        "event" => "A version in the audit trail, about",
        "failure" => "One of the unmatched",
        _ => "A text about",
    }
}

/// A subject such as `class/3` in words, and the page that shows it.
fn place_of(subject: &str) -> (String, String) {
    let (kind, id) = subject.split_once('/').unwrap_or((subject, ""));
    let href = match kind {
        "failures" => "/failures".into(),
        "class" => format!("/classes/{id}"),
        "message" | "replay" | "task" => format!("/{kind}s/{id}"),
        "rule" | "alert" | "queue" => format!("/{kind}s"),
        _ => "/audit".into(),
    };
    let words = format!("{} {id}", kind.replace('_', " "));
    (words.trim_end().into(), href)
}
