//! Who did what, in sentences.

use leptos::prelude::*;
use nixie_domain::{Actor, AuditEvent, AuditFilter, Verification, count};
use nixie_engine::Engine;

use crate::{
    error::Answer,
    frame::{Screen, screen},
    ui::*,
};

const FILTERS: [(&str, &str, &str); 3] = [
    ("Person", "actor", "Account name"),
    ("Action", "action", "replay.approve"),
    ("Subject", "subject", "replay/1"),
];

pub async fn page(engine: Engine, actor: Actor) -> Answer<Screen> {
    let filter = AuditFilter {
        actor: query("actor"),
        action: query("action"),
        subject: query("subject"),
        newest_first: Some(true),
    };
    let audit = engine.database().audit();
    let events = audit.events(&actor, &filter, &paging(50)).await?;
    let verification = match query("verify") {
        Some(_) => Some(audit.verify(&actor).await?),
        None => None,
    };
    let fields = FILTERS.map(|(label, name, example)| view! { <label>{label} <input name=name placeholder=example value=query(name) /></label> });
    let export = link(
        "/files/audit.jsonl",
        &FILTERS.map(|(_, name, _)| (name, query(name))),
    );
    let list = match events.items.is_empty() {
        true => view! { <Empty title="No event matches">"Each filter takes an exact value. " <a href="/audit">"Clear the filters"</a> "."</Empty> }.into_any(),
        false => table(&[("No.", "seq"), ("Event", ""), ("Time", "stamp")], events.items.into_iter().map(row)),
    };
    screen(
        "Audit trail",
        view! {
            <Heading title="Audit trail" about="Every decision, newest first. Each event is chained to the one before it by a hash.">
                <a class="button" href=export download>"Export as JSON Lines"</a>
            </Heading>
            {chain(verification)}
            <form class="filters" action="/audit">{fields} <button>"Filter"</button></form>
            {list}
            <Pager next=events.next />
        },
    )
}

/// Verifying reads the whole trail, so it happens only when someone asks.
fn chain(verification: Option<Verification>) -> AnyView {
    let (tone, words) = match verification {
        None => ("plain", view! { "The chain has not been checked. " <a href=here_with("verify", Some("1".into()))>"Verify it now"</a> }.into_any()),
        Some(Verification { flaw: Some(flaw), .. }) => ("bad", format!("The trail was changed at event {}: it {}.", flaw.seq, flaw.why).into_any()),
        Some(Verification { events, head, .. }) => ("good", view! { {format!("The chain is whole: {}, ending in ", count(events, "event"))} <code>{head}</code> }.into_any()),
    };
    notice(tone, words)
}

fn row(event: AuditEvent) -> impl IntoView {
    let filtered = |name: &'static str, value: &str| view! { <a class="tag" href=link("/audit", &[(name, Some(value.into()))])>{value.to_owned()}</a> };
    let page = event.subject.split_once('/').and_then(|(kind, id)| {
        let section = [
            ("replay", "replays"),
            ("class", "classes"),
            ("message", "messages"),
        ]
        .into_iter()
        .find(|(each, _)| *each == kind)?
        .1;
        Some(view! { <a href=format!("/{section}/{id}")>{format!("Open the {kind}")}</a> })
    });
    view! {
        <tr>
            <td class="seq">{event.seq}</td>
            <td>
                <div><strong>{event.actor}</strong> " " {event.summary}</div>
                {event.reason.map(|reason| view! { <p class="words">{reason}</p> })}
                <div class="meta">{filtered("action", &event.action)} {filtered("subject", &event.subject)} <span>"Credential: " {event.credential}</span> {page}</div>
            </td>
            <td class="stamp">{when(event.at)}<div class="fine">{event.at.utc()}</div></td>
        </tr>
    }
}
