//! The alerts page: each alert with what it has said, its deliveries and the configured routes.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, Alert, AlertDelivery, AlertFilter, AlertKind, AlertReport, AlertRoute,
    FormReply, Medium, count,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    request::caller,
    ui::*,
};

const EXAMPLE: &str = r#"[[alert_routes]]
name = "on-call"
slack = { env = "SLACK_URL" }"#;

#[server(prefix = "/forms", endpoint = "test-route")]
async fn test_route(name: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.alerts().test_route(&actor, &name).await?;
    Ok(FormReply::Done)
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let chosen = query("tab");
    let checkpoints = chosen.as_deref() == Some("checkpoints");
    let resolved = chosen.as_deref() == Some("resolved");
    let firing = !checkpoints && !resolved;
    let filter = AlertFilter {
        firing: Some(firing),
        checkpoints: Some(checkpoints),
    };
    let alerts = engine.alerts().list(&actor, &filter, &paging(50)).await?;
    let list = match alerts.items.is_empty() {
        true if firing => view! {
            <Empty title="Nothing is firing">
                "An alert fires when dead letters arrive or surge, intake stalls, or a replay needs a person."
            </Empty>
        }.into_any(),
        true if resolved => view! {
            <Empty title="No alert has resolved yet">
                "An alert resolves by itself once its cause has gone."
            </Empty>
        }.into_any(),
        true => view! {
            <Empty title="No checkpoint to show">
                "A checkpoint is a signed record of how far the audit trail goes. It takes a role in every queue to see one."
            </Empty>
        }.into_any(),
        false => table(
            &[("Alert", ""), (if resolved { "Resolved" } else { "Fired" }, "stamp")],
            alerts.items.into_iter().map(row),
        ),
    };
    let allowed = actor.may(Action::TestAlerts);
    let routes = match &engine.alerts().routes(&actor).await?[..] {
        [] => (
            notice(
                "warn",
                "No route is configured, so alerts reach only this page. Add one to the config file:",
            ),
            verbatim(EXAMPLE.into()),
        )
            .into_any(),
        routes => (
            routes.iter().cloned().map(|each| route(each, &allowed)).collect_view(),
            refusal(&allowed),
        )
            .into_any(),
    };
    screen(
        "Alerts",
        view! {
            <Heading
                title="Alerts"
                about="What each queue's owner was told, and whether it reached them."
            />
            <nav class="tabs" aria-label="Alerts">
                {tab("/alerts".into(), "Firing", None, firing)}
                {tab("/alerts?tab=resolved".into(), "Resolved", None, resolved)}
                {tab("/alerts?tab=checkpoints".into(), "Checkpoints", None, checkpoints)}
            </nav>
            <div class="columns">
                <div>{list} <Pager next=alerts.next /></div><Card title="Routes">{routes}</Card>
            </div>
        },
    )
}

fn row(AlertReport { alert, deliveries }: AlertReport) -> AnyView {
    let nobody = deliveries
        .is_empty()
        .then(|| badge("No route hears of it", "warn"));
    let deliveries = deliveries
        .into_iter()
        .map(|each| delivery(each, alert.resolved_at.is_some()))
        .collect_view();
    let history = history(&alert);
    let detail = alert.detail.map(|detail| match alert.kind {
        AlertKind::Checkpoint => {
            view! { <details><summary>"The signed checkpoint"</summary>{verbatim(detail)}</details> }.into_any()
        }
        _ => view! { <p class="words">{detail}</p> }.into_any(),
    });
    view! {
        <tr id=format!("alert-{}", alert.id)>
            <td>
                <a class="subject" href=alert.path>{alert.summary}</a>
                {detail}
                <div class="meta"><span class="tag">{alert.kind.to_string()}</span>{nobody}{deliveries}</div>
                {history}
            </td>
            <td class="stamp">{when(alert.resolved_at.unwrap_or(alert.fired_at))}</td>
        </tr>
    }
    .into_any()
}

/// What an incident said, and when. A long one starts folded.
fn history(alert: &Alert) -> Option<AnyView> {
    let updates = alert
        .updates
        .iter()
        .map(|update| (update.at, update.summary.clone()));
    let ending = alert.resolved_at.zip(alert.ending.clone());
    let said = Vec::from_iter(updates.chain(ending));
    if said.len() < 2 {
        return None;
    }
    let (is_open, label) = (
        said.len() <= 6,
        format!("What it said, in {}", count(said.len() as i64, "notice")),
    );
    let items = said
        .into_iter()
        .map(|(at, words)| view! { <li><span>{words}</span><span class="meta">{when(at)}</span></li> })
        .collect_view();
    let folded = view! {
        <details open=is_open><summary>{label}</summary><ol class="timeline">{items}</ol></details>
    };
    Some(folded.into_any())
}

fn delivery(delivery: AlertDelivery, is_resolved: bool) -> AnyView {
    let (route, is_delivered) = (
        delivery.route,
        if is_resolved {
            delivery.told_resolved
        } else {
            delivery.told_firing
        },
    );
    let (words, tone) = match delivery.failures {
        _ if is_delivered => (format!("Reached {route}"), "good"),
        _ if delivery.given_up => (format!("Gave up on {route}"), "bad"),
        0 => (format!("Sending to {route}"), "busy"),
        failures => (
            format!("{route} failed {}", count(failures.into(), "time")),
            "bad",
        ),
    };
    view! { {badge(words, tone)} {delivery.problem.map(|problem| view! { <span>{problem}</span> })} }.into_any()
}

fn route(route: AlertRoute, allowed: &Allowed) -> AnyView {
    let medium = match route.medium {
        Medium::Slack => "Chat webhook",
        Medium::Webhook => "Signed webhook",
        Medium::Email => "E-mail",
        Medium::Pagerduty => "PagerDuty",
    };
    let list_or = |items: Vec<String>, all: &str| {
        if items.is_empty() {
            all.into()
        } else {
            items.join(", ")
        }
    };
    let kinds = list_or(
        route.on.iter().map(ToString::to_string).collect(),
        "every alert",
    );
    let coverage = format!(
        "{medium}: {kinds} for {}",
        list_or(route.owners, "every owner")
    );
    let failing = route.problem.map(|problem| {
        notice(
            "bad",
            format!(
                "{} not delivered. {problem}. Nixie keeps trying.",
                count(route.failing, "alert")
            ),
        )
    });
    let (name, button) = (route.name.clone(), small_submit("Send a test", allowed));
    view! {
        <div class="split">
            <div><strong>{route.name}</strong><div class="meta">{coverage}</div></div>
            <Form to=TestRoute::PATH>{hidden("name", name)} {button}</Form>
        </div>
        {failing}
    }
    .into_any()
}
