//! Approving a replay, leaving messages out of it first, and reviewing a break glass.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, Approval, FormReply, Replay, ReplayId, ReplayState, Warning, WarningKind, count,
};

use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "approve-replay")]
async fn approve_replay(
    id: ReplayId,
    digest: String,
    break_glass_reason: Option<String>,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let consent = nixie_domain::NewApproval {
        digest,
        break_glass: break_glass_reason.is_some(),
        reason: break_glass_reason.unwrap_or_default(),
    };
    engine.replays().approve(&actor, id, &consent).await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "revise-replay")]
async fn revise_replay(id: ReplayId, leave_out: WarningKind) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    Ok(FormReply::GoTo(format!(
        "/replays/{}",
        engine.plans().revise(&actor, id, leave_out).await?.id
    )))
}

#[server(prefix = "/forms", endpoint = "review-replay")]
async fn review_replay(id: ReplayId, reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.replays().review(&actor, id, &reason).await?;
    Ok(FormReply::Done)
}

pub fn form(actor: &Actor, replay: &Replay, glass_allowed: bool) -> AnyView {
    let (id, digest, own) = (
        replay.id,
        replay.digest.clone(),
        replay.is_written_by(actor),
    );
    let breaks_glass = own
        && actor
            .may(Action::BreakGlass {
                allowed: glass_allowed,
            })
            .is_ok();
    let (given, needed) = (replay.approvals.len() as u32, replay.plan.approvers);
    let so_far = (given > 0).then(|| format!("{given} of {needed} approvals given."));
    if replay
        .approvals
        .iter()
        .any(|approval| approval.approver == actor.name)
    {
        return view! { <p>{so_far} " Yours is one, so it waits for someone else."</p> }.into_any();
    }
    let allowed = actor.may(Action::Approve { own });
    let button = match count(replay.counts.total, "message") {
        all if breaks_glass => submit(format!("Break glass and send {all}"), "danger", &Ok(())),
        _ if given + 1 < needed => submit(
            format!("Approve, as {} of {needed}", given + 1),
            "primary",
            &allowed,
        ),
        _ if replay.plan.rehearsal.is_some() => submit("Approve and rehearse", "primary", &allowed),
        all => submit(format!("Approve and send {all}"), "primary", &allowed),
    };
    view! {
        <Form to=ApproveReplay::PATH>
            {hidden("id", id)} {hidden("digest", digest)}
            {so_far.map(|words| view! { <p>{words}</p> })}
            {breaks_glass.then(|| view! {
                <p>
                    "Someone else should approve your request. In an emergency you may do it yourself: that is marked everywhere, and a second person reviews it afterwards."
                </p>
                <TextBox label="Why it cannot wait" name="break_glass_reason" required=true />
            })}
            {button}
        </Form>
    }
    .into_any()
}

pub fn approval_fact(
    name: &str,
    time: impl IntoView + 'static,
    Approval { approver, flag, .. }: Approval,
) -> AnyView {
    fact(
        name,
        (
            approver,
            ", ",
            time,
            flag.map(
                |flag| view! { " " {badge("Flagged", "warn")} <div class="meta">{flag}</div> },
            ),
        ),
    )
}

pub fn leave_out(actor: &Actor, replay: &Replay, warning: Warning) -> AnyView {
    if replay.state != ReplayState::Pending
        || replay.plan.native
        || warning.left_out
        || warning.messages == replay.counts.total
    {
        return ().into_any();
    }
    let (id, own) = (replay.id, replay.is_written_by(actor));
    let allowed = actor
        .may(Action::RequestReplay)
        .and(actor.may(Action::Cancel { own }));
    let hint = allowed.as_ref().map_or_else(
        |why| why.to_string(),
        |()| "Replaces this request with one without them, which you then cannot approve".into(),
    );
    view! {
        <Form to=ReviseReplay::PATH>
            {hidden("id", id)}
            <button
                class="small"
                name="leave_out"
                value=warning.kind.to_string()
                title=hint
                disabled=allowed.is_err()
            >
                "Leave out"
            </button>
        </Form>
    }
    .into_any()
}

pub fn review(actor: &Actor, replay: &Replay) -> Option<AnyView> {
    let (id, glass) = (replay.id, replay.break_glass.clone()?);
    let allowed = actor.may(Action::Review {
        own: replay.is_written_by(actor),
    });
    let state = match glass.reviewer {
        Some(reviewer) => view! { <p>"Reviewed by " <strong>{reviewer}</strong> "."</p> }.into_any(),
        None => view! {
            <Form to=ReviewReplay::PATH>
                {hidden("id", id)}
                <TextBox label="Your review" name="reason" required=true disabled=allowed.is_err() />
                {submit("Record the review", "", &allowed)}
            </Form>
        }
        .into_any(),
    };
    let who = format!("{} approved their own request.", replay.requester);
    Some(view! { <Card title="Break glass"><p>{who}</p><p class="words">{glass.reason}</p>{state}</Card> }.into_any())
}
