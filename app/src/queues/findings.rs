//! What the latest check of AWS found, grouped by severity.

use leptos::prelude::*;
use nixie_domain::{
    Actor, Checkup, Finding, FormReply, MAX_PAGE_SIZE, Page, Paging, Pair, Severity, count,
};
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

/// What has not been checked, so that "No findings" is never a silent pass.
pub async fn coverage(engine: &Engine, actor: &Actor, checkup: &Checkup) -> PageResult<AnyView> {
    if checkup.checked_at.is_none() {
        return Ok(notice(
            "plain",
            view! {
                "Nixie is reading every queue's settings. "
                <a href=here_with("cursor", None)>"Look again"</a>
                " in a moment."
            },
        ));
    }
    if checkup.findings == 0 {
        return Ok(notice(
            "good",
            "Every check ran, and none found a setting that would lose a message or hide one.",
        ));
    }
    let all = Paging::new(MAX_PAGE_SIZE, None);
    let gaps = engine.doctor().findings_of(actor, None, &all).await?.items;
    let is_partial = gaps.iter().any(|gap| gap.severity == Severity::NotChecked);
    let fold = is_partial.then(|| {
        view! {
            <details class="notice warn">
                <summary>"Some checks could not run, so there may be more to find"</summary>
                <div class="stack">{groups(&gaps)}</div>
            </details>
        }
    });
    Ok(fold.into_any())
}

pub async fn of_pair(engine: &Engine, actor: &Actor, pair: &Pair) -> PageResult<AnyView> {
    let Page { items, next } = engine
        .doctor()
        .findings_of(actor, Some(pair), &paging(50))
        .await?;
    Ok(view! { {groups(&items)} <Pager next /> }.into_any())
}

fn groups(findings: &[Finding]) -> Vec<AnyView> {
    findings
        .chunk_by(|a, b| a.severity == b.severity)
        .map(group)
        .collect()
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
    let fixes = (!fix.is_empty()).then(|| {
        let ways = match terraform.is_empty() {
            true => verbatim(fix),
            false => view! {
                <h3>"AWS CLI"</h3>{verbatim(fix)}<h3>"Terraform"</h3>{verbatim(terraform)}
            }
            .into_any(),
        };
        view! { <details><summary>"How to fix it"</summary><div class="stack">{ways}</div></details> }
    });
    let queue = (queue != "*").then(|| view! { <strong>{queue}</strong> " " });
    view! { <li><div>{queue}<span class="tag">{check}</span></div><p>{message}</p>{fixes}</li> }
        .into_any()
}
