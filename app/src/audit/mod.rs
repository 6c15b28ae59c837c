//! Who did what, in sentences.

use leptos::{prelude::*, server_fn::codec::Json};
use leptos_router::components::Form;
use nixie_domain::{AuditEvent, AuditFilter, Page, Paging, Verification, count};

use crate::{
    error::Answer,
    ui::{Empty, PageTitle, Pager, here_with, link, loaded, query, utc},
};

#[server(prefix = "/forms", endpoint = "audit", input = Json)]
async fn load_audit(
    filter: AuditFilter,
    paging: Paging,
    verify: bool,
) -> Answer<(Page<AuditEvent>, Option<Verification>)> {
    let (engine, actor) = crate::request::asker()?;
    let audit = engine.database().audit();
    let events = audit.events(&actor, &filter, &paging).await?;
    Ok((
        events,
        if verify {
            Some(audit.verify(&actor).await?)
        } else {
            None
        },
    ))
}

#[component]
pub fn AuditPage() -> impl IntoView {
    let [actor, action, subject, cursor, verify] =
        ["actor", "action", "subject", "cursor", "verify"].map(query);
    let filter = move || AuditFilter {
        actor: actor.get(),
        action: action.get(),
        subject: subject.get(),
        newest_first: Some(true),
    };
    let page = Resource::new(
        move || {
            (
                filter(),
                Paging::new(50, cursor.get()),
                verify.get().is_some(),
            )
        },
        |(filter, paging, verify)| load_audit(filter, paging, verify),
    );
    loaded(page, move |(events, verification)| {
        let field = |label: &'static str,
                     name: &'static str,
                     example: &'static str,
                     value: Memo<Option<String>>| {
            view! {
                <label>{label} <input name=name placeholder=example value=value prop:value=move || value.get().unwrap_or_default() /></label>
            }
        };
        let list = match events.items.is_empty() {
            true => view! { <Empty title="No event matches">"Each filter takes an exact value. " <a href="/audit">"Clear the filters"</a> "."</Empty> }.into_any(),
            false => view! {
                <table class="list">
                    <thead><tr><th class="seq">"No."</th><th>"Event"</th><th class="stamp">"Time"</th></tr></thead>
                    <tbody>{events.items.into_iter().map(row).collect_view()}</tbody>
                </table>
            }
            .into_any(),
        };
        view! {
            <PageTitle text="Audit trail" />
            <header class="heading"><h1>"Audit trail"</h1><p class="quiet">"Every decision, newest first. Each event is chained to the one before it by a hash."</p></header>
            {chain(verification)}
            <Form action="/audit" attr:class="filters">
                {field("Person", "actor", "Account name", actor)}
                {field("Action", "action", "replay.approve", action)}
                {field("Subject", "subject", "replay/1", subject)}
                <button>"Filter"</button>
            </Form>
            {list}
            <Pager next=events.next />
        }
    })
}

/// Verifying reads the whole trail, so it happens only when someone asks.
fn chain(verification: Option<Verification>) -> AnyView {
    let (tone, words) = match verification {
        None => ("plain", view! { "The chain has not been checked. " <a href=here_with("verify", Some("1".into()))>"Verify it now"</a> }.into_any()),
        Some(Verification { flaw: Some(flaw), .. }) => ("bad", format!("The trail was changed at event {}: it {}.", flaw.seq, flaw.why).into_any()),
        Some(Verification { events, head, .. }) => ("good", view! { {format!("The chain is whole: {}, ending in ", count(events, "event"))} <code>{head}</code> }.into_any()),
    };
    view! { <p class=format!("notice {tone}") role="status">{words}</p> }.into_any()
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
            <td class="stamp">{utc(event.at)}</td>
        </tr>
    }
}
