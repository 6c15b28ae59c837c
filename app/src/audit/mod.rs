//! The audit trail page and its tabs.

mod events;
mod proof;
mod reports;
mod summary;
mod trace;

use leptos::prelude::*;
use nixie_domain::{Action, Actor, ChainStatus, Verification, count};
use nixie_engine::{AuditorInput, Engine};

pub use self::summary::evidence_summary;
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    queues::queue_names,
    ui::*,
};

const TABS: [(&str, &str); 4] = [
    ("events", "Events"),
    ("approvers", "Who could approve"),
    ("reconciliation", "Reconciliation"),
    ("proof", "Proof"),
];

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let standing = engine.audit().standing(&actor).await?;
    let verification = match query("verify") {
        Some(_) => Some(
            engine
                .audit()
                .verify(&actor, &AuditorInput::default())
                .await?,
        ),
        None => None,
    };
    let queues = queue_names(&engine, &actor.doing(Action::ReadAudit)).await?;
    let (shown, _) = TABS
        .into_iter()
        .find(|(name, _)| query("tab").as_deref() == Some(name))
        .unwrap_or(TABS[0]);
    let state = chain_status(&standing, verification);
    let body = match shown {
        "events" => events::section(&engine, &actor, &queues).await,
        "approvers" => reports::approvers(&engine, &actor, &queues).await,
        "reconciliation" => reports::reconciliation(&engine, &actor, &queues).await,
        _ => proof::section(standing, &queues),
    };
    let tabs =
        TABS.map(|(name, words)| tab(format!("/audit?tab={name}"), words, None, name == shown));
    screen(
        "Audit trail",
        view! {
            <Heading title="Audit trail" about="Every decision, chained to the one before it by a hash." />
            {state}
            <nav class="tabs" aria-label="Audit">{tabs}</nav>
            {body}
        },
    )
}

/// Verifying reads the whole trail, so a visit checks only its end, and says so.
fn chain_status(standing: &ChainStatus, verification: Option<Verification>) -> AnyView {
    let flaw = match &verification {
        Some(all) => all.flaw.as_ref(),
        None => standing.newest.flaw.as_ref().or(standing.flaw.as_ref()),
    };
    let verify = view! { " " <a href=here_with("verify", Some("1".into()))>"Verify it now"</a> };
    match (flaw, &verification) {
        (Some(flaw), _) => notice("bad", (flaw.to_string(), verify)),
        (None, Some(all)) => notice(
            "good",
            (
                format!(
                    "The chain is whole: {}, ending in ",
                    count(all.events, "event")
                ),
                view! { <code>{all.head.clone()}</code> },
            ),
        ),
        (None, None) => {
            let whole = standing.verified_at.map_or(
                "The whole trail has not been verified yet.".into_any(),
                |at| ("The whole trail was verified and signed ", when(at), ".").into_any(),
            );
            notice(
                if standing.verified_at.is_some() {
                    "good"
                } else {
                    "plain"
                },
                ("The newest events link up. ", whole, verify),
            )
        }
    }
}

/// With `any`, the choices include all queues.
fn queue_field(queues: &[String], any: bool) -> AnyView {
    let choices = any
        .then_some(("", "All"))
        .into_iter()
        .chain(queues.iter().map(|name| (&**name, &**name)));
    view! {
        <label>
            "Queue" <select name="queue">{options(choices, query("queue").as_deref())}</select>
        </label>
    }
    .into_any()
}

fn day_fields(required: bool) -> AnyView {
    let field = |(label, name): (&'static str, &'static str)| {
        // A link can carry a time, which a date field would drop.
        let kind = if query(name).is_some_and(|given| given.len() != 10) {
            "text"
        } else {
            "date"
        };
        view! { <label>{label} <input type=kind name=name value=query(name) required=required /></label> }
    };
    [("From (UTC)", "from"), ("Through", "until")]
        .map(field)
        .into_any()
}
