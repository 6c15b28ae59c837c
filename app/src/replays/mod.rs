//! Asking for a replay, approving it, and watching it run.

mod approval;
pub mod blockers;
mod controls;
mod forms;
pub mod in_doubt;
pub mod key_lists;
pub mod list;
pub mod new;
mod plan;
mod progress;
mod sends;

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Paging, Replay, ReplayId, ReplayState};
use nixie_engine::Engine;

pub use self::{approval::approval_fact, new::new_replay_link};
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let replay = engine.replays().see(&actor, path_id()?).await?;
    let actor = actor.within(&replay.queue);
    let (pending, edit) = (
        replay.state == ReplayState::Pending,
        edit(&engine, &actor, &replay).await?,
    );
    let choice = match replay.plan.unsure {
        Some(_) => engine.plans().forms(&actor, replay.id).await?,
        None => None,
    };
    let choice = choice.map(|example| forms::card(&example, replay.plan.send));
    let sends = sends::list(&engine, &actor, &replay).await?;
    let glass_allowed = engine
        .queues()
        .get(&actor, &replay.queue)
        .await?
        .policy
        .break_glass;
    let decision = pending.then(|| {
        let forms = (
            approval::form(&actor, &replay, glass_allowed),
            controls::form(&actor, &replay),
        );
        view! { <Card title="Decision">{forms}</Card> }
    });
    let warnings = plan::warnings(&replay.plan, |warning| {
        approval::leave_out(&actor, &replay, warning)
    });
    let audit = actor.may(Action::ReadAudit).is_ok().then(|| view! {
        <div class="toolbar">
            <a class="button" href=format!("/audit?replay={}", replay.id)>"Audit trail"</a>
            <a class="button" href=format!("/files/evidence.zip?replay={}", replay.id)>"Download evidence"</a>
        </div>
    });
    let author_warnings = replay
        .author_warnings()
        .into_iter()
        .map(|words| notice("warn", words))
        .collect_view();
    let facts = plan::facts(&replay.plan, &replay.classes, replay.rate_per_second);
    screen(
        replay.title(),
        view! {
            <header class="heading">
                {crumbs([("Replays", "/replays".into())])}
                <h1>{replay.title()} " " {replay.state.badge()} {break_glass_badge(replay.break_glass.is_some())}</h1>
            </header>
            {replay.status.clone().map(|status| {
                let revision = replay.revised_as.map(|id| (" It is now ", replay_link(id), "."));
                notice(replay.state.label().1, (status, revision))
            })}
            {author_warnings}
            <div class="columns">
                <div>
                    {progress::of_reservations(&replay)}
                    {(!pending && !replay.approvals.is_empty()).then(|| progress::card(&replay))}
                    <Card title="The plan">{warnings} {facts}</Card>
                    {choice}
                    {edit}
                </div>
                <div class="side sticky">
                    {(!pending).then(|| controls::card(&actor, &replay))}
                    {in_doubt::settle_all(&actor, &replay)}
                    {approval::review(&actor, &replay)}
                    {request(replay.clone())}
                    {audit}
                    {decision}
                </div>
            </div>
            {sends}
        },
    )
}

async fn edit(engine: &Engine, actor: &Actor, replay: &Replay) -> PageResult<Option<AnyView>> {
    let Some(edit) = &replay.plan.edit else {
        return Ok(None);
    };
    let page = engine
        .replays()
        .differences(actor, replay.id, &Paging::new(3, query("edits")))
        .await?;
    let differences = plan::differences(edit, page.items);
    Ok(Some(
        view! {
            <Card title="The edit">{differences} <Pager next=page.next parameter="edits" /></Card>
        }
        .into_any(),
    ))
}

pub fn replay_link(id: ReplayId) -> AnyView {
    view! { <a href=format!("/replays/{id}")>{format!("replay {id}")}</a> }.into_any()
}

fn request(replay: Replay) -> AnyView {
    let asked = (replay.requester.clone(), ", ", when(replay.requested_at));
    let others = replay
        .authors
        .iter()
        .filter(|name| **name != replay.requester);
    let others = Vec::from_iter(others.cloned()).join(", ");
    let authors = match replay.revises {
        Some(old) => (
            fact("Requested by", replay.authors[0].clone()),
            fact("Revised by", (asked, ", from ", replay_link(old))),
            (replay.authors.len() > 2).then(|| fact("Authors", replay.authors.join(", "))),
        )
            .into_any(),
        None => (
            fact("Requested by", asked),
            (!others.is_empty()).then(|| fact("Edit by", others)),
        )
            .into_any(),
    };
    let approvals = replay
        .approvals
        .into_iter()
        .map(|approval| approval_fact("Approved by", when(approval.at), approval));
    let void = replay.void_approvals.into_iter().map(|approval| {
        fact(
            "Void",
            format!("{} approved, and then lost the role.", approval.approver),
        )
    });
    view! {
        <section class="card" aria-label="The request">
            <h2>"The request"</h2>
            <p class="words">{replay.reason}</p>
            <p class="quiet">
                "The requester states that the cause is fixed and that the consumer is idempotent."
            </p>
            <dl class="facts">
                {authors}
                {void.collect_view()} {approvals.collect_view()}
                {(replay.state == ReplayState::Pending).then(
                    || fact("Expires", when(replay.expires_at))
                )}
                {(!replay.digest.is_empty()).then(|| fact(
                    "Digest",
                    view! {
                        <code class="clipped" title=replay.digest.clone()>
                            {replay.digest.clone()}
                        </code>
                    }
                ))}
            </dl>
        </section>
    }
    .into_any()
}
