use std::time::Duration;

use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Actor, Page, Replay, ReplayState, ReplayedMessage, SendState, count};
use serde::{Deserialize, Serialize};

use super::{
    decisions::Decisions,
    ladder::{Ladder, Progress},
    plan::{PlanFacts, Warnings},
    sends::Sends,
};
use crate::{
    error::Answer,
    ui::{Changes, Labelled, PageTitle, When, fact, loaded, path_id, query, query_as},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct ReplayView {
    actor: Actor,
    replay: Replay,
    sends: Page<ReplayedMessage>,
}

#[server(prefix = "/forms", endpoint = "replay", input = Json)]
async fn load_replay(
    id: String,
    outcome: Option<SendState>,
    cursor: Option<String>,
) -> Answer<ReplayView> {
    let ((engine, actor), id) = (crate::request::asker()?, id.parse()?);
    Ok(ReplayView {
        replay: engine.replay(&actor, id).await?,
        sends: engine
            .replayed_messages(&actor, id, outcome, &nixie_domain::Paging::new(20, cursor))
            .await?,
        actor,
    })
}

#[component]
pub fn ReplayPage() -> impl IntoView {
    let (changes, id, outcome, cursor) = (
        expect_context::<Changes>(),
        path_id(),
        query_as("outcome"),
        query("cursor"),
    );
    let page = Resource::new(
        move || (id.get(), outcome.get(), cursor.get(), changes.get()),
        |(id, outcome, cursor, _)| load_replay(id, outcome, cursor),
    );
    let running = StoredValue::new(false);
    changes.poll(Duration::from_secs(1), move || running.get_value());
    let decisions = Decisions::new();
    loaded(
        page,
        move |ReplayView {
                  actor,
                  replay,
                  sends,
              }| {
            running.set_value(replay.state == ReplayState::Running);
            let (pending, tone) = (replay.state == ReplayState::Pending, replay.state.label().1);
            let title = format!(
                "Replay {}: {} from {}",
                replay.id,
                count(replay.counts.total, "message"),
                replay.queue
            );
            let plan = view! {
                <section class="card" aria-label="The plan">
                    <h2>"The plan"</h2>
                    <Warnings plan=replay.plan.clone() />
                    <PlanFacts plan=replay.plan.clone() classes=replay.classes.clone() />
                </section>
            };
            let progress = (!replay.approvals.is_empty()).then(|| view! {
            <section class="card" aria-label="Progress"><h2>"Progress"</h2><Progress replay=replay.clone() /><Ladder replay=replay.clone() /></section>
        });
            view! {
                <PageTitle text=title.clone() />
                <header class="heading">
                    <p class="crumbs"><a href="/replays">"Replays"</a> {format!(" / {}", replay.id)}</p>
                    <h1>{title} " " {replay.state.badge()}</h1>
                </header>
                {replay.status.clone().map(|status| view! { <p class=format!("notice {tone}") role="status">{status}</p> })}
                <div class="columns">
                    <div>{progress} {plan}</div>
                    <div class="side">
                        {(!pending).then(|| decisions.controls(&actor, &replay))}
                        {decisions.settlement(&actor, &replay)}
                        <Request replay=replay.clone() />
                        {pending.then(|| decisions.approval(&actor, &replay))}
                    </div>
                </div>
                <Sends sends outcome=outcome.get_untracked() counts=replay.counts />
            }
        },
    )
}

#[component]
fn Request(replay: Replay) -> impl IntoView {
    let approvals = replay.approvals.into_iter().map(|approval| {
        fact(
            "Approved by",
            view! { {approval.approver} ", " <When at=approval.at /> },
        )
    });
    view! {
        <section class="card" aria-label="The request">
            <h2>"The request"</h2>
            <p class="words">{replay.reason}</p>
            <p class="quiet">"The requester states that the cause is fixed and that the consumer is idempotent."</p>
            <dl class="facts">
                {fact("Requested by", view! { {replay.requester} ", " <When at=replay.requested_at /> })}
                {approvals.collect_view()}
                {(replay.state == ReplayState::Pending).then(|| fact("Expires", view! { <When at=replay.expires_at /> }))}
                {fact("Digest", view! { <code class="clipped" title=replay.digest.clone()>{replay.digest.clone()}</code> })}
            </dl>
        </section>
    }
}
