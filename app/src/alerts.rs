//! The alerts page: each alert, its deliveries and the configured routes.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, AlertDelivery, AlertReport, AlertRoute, FormReply, Medium, count,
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
    let firing = query("tab").as_deref() != Some("resolved");
    let alerts = engine
        .alerts()
        .list(&actor, Some(firing), &paging(50))
        .await?;
    let list = match (alerts.items.is_empty(), firing) {
        (true, true) => view! {
            <Empty title="Nothing is firing">
                "An alert fires when dead letters arrive or grow old, intake stalls, or a replay needs a person."
            </Empty>
        }.into_any(),
        (true, false) => view! {
            <Empty title="No alert has resolved yet">
                "An alert resolves by itself once its cause has gone."
            </Empty>
        }.into_any(),
        _ => table(
            &[("Alert", ""), (if firing { "Fired" } else { "Resolved" }, "stamp")],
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
                {tab("/alerts?tab=resolved".into(), "Resolved", None, !firing)}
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
    view! {
        <tr id=format!("alert-{}", alert.id)>
            <td>
                <a class="subject" href=alert.path>{alert.summary}</a>
                {alert.detail.map(|detail| view! { <p class="words">{detail}</p> })}
                <div class="meta"><span class="tag">{alert.kind.to_string()}</span>{nobody}{deliveries}</div>
            </td>
            <td class="stamp">{when(alert.resolved_at.unwrap_or(alert.fired_at))}</td>
        </tr>
    }
    .into_any()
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
