//! The list of audit events, with its filters.

use leptos::prelude::*;
use nixie_domain::{Actor, AuditEvent, AuditFilter};
use nixie_engine::Engine;

use super::{day_fields, queue_field, trace};
use crate::{error::PageResult, ui::*};

const TEXT_FILTERS: [(&str, &str, &str); 4] = [
    ("Business key", "key", "48113"),
    ("Person", "actor", "Account name"),
    ("Action", "action", "replay.approve"),
    ("Replay", "replay", "Its number"),
];
/// These filters have no field, and are set only by links.
const LINK_FILTERS: [&str; 2] = ["message", "subject"];

pub async fn section(engine: &Engine, actor: &Actor, queues: &[String]) -> AnyView {
    let field = |(label, name, example)| {
        view! {
            <label>{label} <input name=name placeholder=example value=query(name) /></label>
        }
    };
    let linked = LINK_FILTERS.map(|name| query(name).map(|value| view! {
        {hidden(name, &value)}
        <a class="tag" href=here_with(name, None) title="Remove this filter">{format!("{name}: {value} ×")}</a>
    }));
    let results = or_problem(results(engine, actor).await);
    view! {
        <form class="stack" action="/audit">
            <div class="fields thirds">
                {TEXT_FILTERS.map(field)} {queue_field(queues, true)} {day_fields(false)}
            </div>
            <div class="toolbar">
                <button class="primary">"Filter"</button>
                <button formaction="/files/audit.jsonl">"Export as JSON Lines"</button>
                {linked}
            </div>
        </form>
        {results}
    }
    .into_any()
}

async fn results(engine: &Engine, actor: &Actor) -> PageResult<AnyView> {
    let filter = AuditFilter {
        actor: query("actor"),
        action: query("action"),
        subject: query("subject"),
        queue: query("queue"),
        replay: query("replay").map(|id| id.parse()).transpose()?,
        message: query("message").map(|id| id.parse()).transpose()?,
        key: query("key"),
        from: query("from"),
        until: query("until"),
        newest_first: Some(true),
    };
    let events = engine.audit().events(actor, &filter, &paging(50)).await?;
    let traces = match filter.key.is_some() || filter.message.is_some() {
        true => Some(trace::cards(
            engine
                .evidence()
                .trace(actor, &filter, query("messages"))
                .await?,
        )),
        false => None,
    };
    let list = match events.items.is_empty() {
        true => view! {
            <Empty title="No event matches">
                "Each filter takes an exact value. " <a href="/audit">"Clear the filters"</a> "."
            </Empty>
        }
        .into_any(),
        false => list(events.items),
    };
    Ok(view! { {traces} {list} <Pager next=events.next /> }.into_any())
}

pub fn list(events: Vec<AuditEvent>) -> AnyView {
    table(
        &[("No.", "seq"), ("Event", ""), ("Time", "stamp")],
        events.into_iter().map(row),
    )
}

fn row(event: AuditEvent) -> impl IntoView {
    let filtered = |name: &'static str, value: &str| {
        view! {
            <a class="tag" href=link("/audit", &[(name, Some(value.into()))])>{value.to_owned()}</a>
        }
    };
    let page = event.subject.split_once('/').and_then(|(kind, id)| {
        let (_, section) = [
            ("replay", "replays"),
            ("class", "classes"),
            ("message", "messages"),
        ]
        .into_iter()
        .find(|(each, _)| *each == kind)?;
        Some(view! { <a href=format!("/{section}/{id}")>{format!("Open the {kind}")}</a> })
    });
    let queue = event
        .queue
        .as_deref()
        .filter(|_| !event.subject.starts_with("queue/"))
        .map(|queue| filtered("queue", queue));
    view! {
        <tr>
            <td class="seq">{event.seq}</td>
            <td>
                <div><strong>{event.actor}</strong> " " {event.summary}</div>
                {event.reason.map(|reason| view! { <p class="words">{reason}</p> })}
                {event.reason_erased.then(|| view! {
                    <p class="words quiet">"Its reason has been erased."</p>
                })}
                <div class="meta">
                    {filtered("action", &event.action)}
                    {filtered("subject", &event.subject)}
                    {queue}
                    <span>"Credential: " {event.credential}</span>
                    {page}
                </div>
            </td>
            <td class="stamp">{when(event.at)}<div class="fine">{event.at.utc()}</div></td>
        </tr>
    }
}
