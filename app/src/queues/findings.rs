//! What the latest check of AWS found, grouped by severity.

use leptos::prelude::*;
use nixie_domain::{Actor, Checkup, Finding, FormReply, Page, count};
use nixie_engine::Engine;

use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "check-queues")]
async fn check_queues() -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.doctor().check_again(&actor).await?;
    Ok(FormReply::Done)
}

pub fn control(checkup: &Checkup) -> AnyView {
    let state = match (checkup.under_way, checkup.checked_at) {
        (false, Some(at)) => (
            format!("Checked {} ", count(checkup.queues, "SQS queue")),
            when(at),
        )
            .into_any(),
        _ => "Checking…".into_any(),
    };
    view! {
        <span class="quiet" role="status">{state}</span>
        <Form to=CheckQueues::PATH><button>"Check again"</button></Form>
    }
    .into_any()
}

pub async fn section(engine: &Engine, actor: &Actor, checkup: &Checkup) -> PageResult<AnyView> {
    match (checkup.checked_at, checkup.findings) {
        (None, _) => {
            return Ok(notice(
                "plain",
                view! {
                    "Nixie is reading every queue's settings. "
                    <a href="/queues">"Look again"</a>
                    " in a moment."
                },
            ));
        }
        (_, 0) => {
            return Ok(notice(
                "good",
                "Every check ran, and none found a setting that would lose a message or hide one.",
            ));
        }
        _ => {}
    }
    let Page { items, next } = engine.doctor().findings(actor, &paging(50)).await?;
    let groups = items
        .chunk_by(|a, b| a.severity == b.severity)
        .map(group)
        .collect_view();
    Ok(view! { {groups} <Pager next /> }.into_any())
}

fn group(findings: &[Finding]) -> AnyView {
    let (heading, tone) = findings[0].severity.label();
    let findings = findings.iter().cloned().map(finding).collect_view();
    view! {
        <section class=format!("card findings {tone}") aria-label=heading>
            <h2>{heading}</h2><ul>{findings}</ul>
        </section>
    }
    .into_any()
}

fn finding(
    Finding {
        check,
        queue,
        message,
        fix,
        terraform,
        ..
    }: Finding,
) -> AnyView {
    let fixes = (!fix.is_empty()).then(|| view! {
        <details>
            <summary>"How to fix it"</summary>
            <div class="stack"><h3>"AWS CLI"</h3>{verbatim(fix)}<h3>"Terraform"</h3>{verbatim(terraform)}</div>
        </details>
    });
    let queue = (queue != "*").then(|| view! { <strong>{queue}</strong> " " });
    view! { <li><div>{queue}<span class="tag">{check}</span></div><p>{message}</p>{fixes}</li> }
        .into_any()
}
