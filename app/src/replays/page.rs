use std::time::Duration;

use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Actor, Difference, Page, Replay, ReplayState, ReplayedMessage, SendFilter};
use serde::{Deserialize, Serialize};

use super::{
    approval::Approvals,
    controls::Controls,
    doubts::settle_all,
    ladder::{Ladder, Progress},
    plan::{Differences, PlanFacts, warnings},
    sends::{Sends, filter_named},
};
use crate::{
    error::Answer,
    ui::{
        Changes, Labelled, Mutation, PageTitle, Pager, When, break_glass_badge, fact, loaded,
        path_id, query,
    },
};

#[derive(Clone, Serialize, Deserialize)]
pub struct ReplayView {
    actor: Actor,
    replay: Replay,
    glass_allowed: bool,
    sends: Page<ReplayedMessage>,
    differences: Option<Page<Difference>>,
}

#[server(prefix = "/forms", endpoint = "replay", input = Json)]
async fn load_replay(
    id: String,
    filter: SendFilter,
    cursor: Option<String>,
    edits: Option<String>,
) -> Answer<ReplayView> {
    use nixie_domain::Paging;

    let ((engine, actor), id) = (crate::request::asker()?, id.parse()?);
    let replay = engine.replay(&actor, id).await?;
    Ok(ReplayView {
        glass_allowed: engine
            .queue(&actor, &replay.queue)
            .await?
            .policy
            .break_glass,
        sends: engine
            .replayed_messages(&actor, id, filter, &Paging::new(20, cursor))
            .await?,
        differences: match replay.plan.edit {
            Some(_) => Some(
                engine
                    .differences(&actor, id, &Paging::new(3, edits))
                    .await?,
            ),
            None => None,
        },
        replay,
        actor,
    })
}

#[component]
pub fn ReplayPage() -> impl IntoView {
    let (changes, id, [show, cursor, edits]) = (
        expect_context::<Changes>(),
        path_id(),
        ["show", "cursor", "edits"].map(query),
    );
    let page = Resource::new(
        move || {
            (
                id.get(),
                filter_named(show.get()),
                cursor.get(),
                edits.get(),
                changes.get(),
            )
        },
        |(id, filter, cursor, edits, _)| load_replay(id, filter, cursor, edits),
    );
    let running = StoredValue::new(false);
    changes.poll(Duration::from_secs(1), move || running.get_value());
    let (approvals, controls, settle) = (Approvals::new(), Controls::new(), Mutation::new());
    loaded(
        page,
        move |ReplayView {
                  actor,
                  replay,
                  glass_allowed,
                  sends,
                  differences,
              }| {
            running.set_value(replay.state == ReplayState::Running);
            let (pending, tone) = (replay.state == ReplayState::Pending, replay.state.label().1);
            let edit = replay
                .plan
                .edit
                .clone()
                .zip(differences)
                .map(|(edit, page)| {
                    view! {
                        <section class="card" aria-label="The edit">
                            <h2>"The edit"</h2>
                            <Differences edit differences=page.items />
                            <Pager next=page.next parameter="edits" />
                        </section>
                    }
                });
            let started = !pending && !replay.approvals.is_empty();
            let progress = started.then(|| view! {
            <section class="card" aria-label="Progress"><h2>"Progress"</h2><Progress replay=replay.clone() /><Ladder replay=replay.clone() /></section>
        });
            let decision = pending.then(|| {
                view! {
                    <section class="card" aria-label="Decision">
                        <h2>"Decision"</h2>
                        {approvals.form(&actor, &replay, glass_allowed)}
                        {controls.form(&actor, &replay)}
                    </section>
                }
            });
            view! {
                <PageTitle text=replay.title() />
                <header class="heading">
                    <p class="crumbs"><a href="/replays">"Replays"</a> {format!(" / {}", replay.id)}</p>
                    <h1>{replay.title()} " " {replay.state.badge()} {break_glass_badge(replay.break_glass.is_some())}</h1>
                </header>
                {replay.status.clone().map(|status| view! { <p class=format!("notice {tone}") role="status">{status}</p> })}
                <div class="columns">
                    <div>
                        {progress}
                            <section class="card" aria-label="The plan">
                            <h2>"The plan"</h2>
                            {warnings(&replay.plan, |warning| approvals.leave_out(&actor, &replay, warning))}
                            {approvals.revise.outcome()}
                            <PlanFacts plan=replay.plan.clone() classes=replay.classes.clone() rate=replay.rate_per_second />
                        </section>
                        {edit}
                    </div>
                    <div class="side">
                        {(!pending).then(|| controls.card(&actor, &replay))}
                        {settle_all(settle, &actor, &replay)}
                        {approvals.review(&actor, &replay)}
                        <Request replay=replay.clone() />
                        {decision}
                    </div>
                </div>
                <Sends sends filter=filter_named(show.get_untracked()) replay=replay.clone() />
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
