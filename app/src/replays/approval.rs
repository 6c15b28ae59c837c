//! Saying yes, leaving messages out first, and reviewing a break glass.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Caution, Replay, ReplayId, ReplayState, Warning, count};

use crate::{
    error::Answer,
    ui::{Mutation, TextBox},
};

#[server(prefix = "/forms", endpoint = "approve-replay")]
async fn approve_replay(
    id: ReplayId,
    digest: String,
    break_glass_reason: Option<String>,
) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    let consent = nixie_domain::Consent {
        digest,
        break_glass: break_glass_reason.is_some(),
        reason: break_glass_reason.unwrap_or_default(),
    };
    engine.approve_replay(&actor, id, &consent).await?;
    Ok(())
}

#[server(prefix = "/forms", endpoint = "revise-replay")]
pub async fn revise_replay(id: ReplayId, leave_out: Caution) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    leptos_axum::redirect(&format!(
        "/replays/{}",
        engine.revise_replay(&actor, id, leave_out).await?.id
    ));
    Ok(())
}

#[server(prefix = "/forms", endpoint = "review-replay")]
async fn review_replay(id: ReplayId, reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.review_replay(&actor, id, &reason).await?;
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Approvals {
    approve: Mutation<ApproveReplay>,
    pub revise: Mutation<ReviseReplay>,
    review: Mutation<ReviewReplay>,
}

impl Approvals {
    pub fn new() -> Self {
        Self {
            approve: Mutation::new(),
            revise: Mutation::new(),
            review: Mutation::new(),
        }
    }

    pub fn form(self, actor: &Actor, replay: &Replay, glass_allowed: bool) -> AnyView {
        let (approve, id, digest) = (self.approve, replay.id, replay.digest.clone());
        let own = actor.id == Some(replay.requester_id);
        let breaks_glass = own
            && actor
                .may(Action::BreakGlass {
                    allowed: glass_allowed,
                })
                .is_ok();
        let (given, needed) = (replay.approvals.len() as u32, replay.plan.approvers);
        let button = match count(replay.counts.total, "message") {
            all if breaks_glass => {
                approve.button(format!("Break glass and send {all}"), "danger", Ok(()))
            }
            _ if given + 1 < needed => approve.button(
                format!("Approve, as {} of {needed}", given + 1),
                "primary",
                actor.may(Action::Approve { own }),
            ),
            _ if replay.plan.rehearsal.is_some() => approve.button(
                "Approve and rehearse",
                "primary",
                actor.may(Action::Approve { own }),
            ),
            all => approve.button(
                format!("Approve and send {all}"),
                "primary",
                actor.may(Action::Approve { own }),
            ),
        };
        view! {
            <ActionForm action=approve.action attr:class="stack">
                <input type="hidden" name="id" value=id.to_string() />
                <input type="hidden" name="digest" value=digest />
                {breaks_glass.then(|| view! {
                    <p>"Someone else should approve your request. In an emergency you may do it yourself: that is marked everywhere, and a second person reviews it afterwards."</p>
                    <TextBox label="Why it cannot wait" name="break_glass_reason" required=true />
                })}
                {approve.outcome()}
                {button}
            </ActionForm>
        }
        .into_any()
    }

    pub fn leave_out(self, actor: &Actor, replay: &Replay, warning: Warning) -> AnyView {
        if replay.state != ReplayState::Pending
            || replay.plan.native
            || warning.left_out
            || warning.messages == replay.counts.total
        {
            return ().into_any();
        }
        let (revise, id) = (self.revise, replay.id);
        let allowed = actor
            .may(Action::RequestReplay)
            .and(actor.may(Action::Cancel {
                own: actor.id == Some(replay.requester_id),
            }));
        let hint = allowed.as_ref().map_or_else(
            |why| why.to_string(),
            |()| "Cancels this request, and makes a new one without them".into(),
        );
        view! {
            <ActionForm action=revise.action>
                <input type="hidden" name="id" value=id.to_string() />
                <button class="small" name="leave_out" value=warning.caution.to_string() title=hint disabled=allowed.is_err()>"Leave out"</button>
            </ActionForm>
        }
        .into_any()
    }

    pub fn review(self, actor: &Actor, replay: &Replay) -> Option<AnyView> {
        let (review, id, glass) = (self.review, replay.id, replay.break_glass.clone()?);
        let allowed = actor.may(Action::Review {
            own: actor.id == Some(replay.requester_id),
        });
        let state = match glass.reviewer {
            Some(reviewer) => view! { <p>"Reviewed by " <strong>{reviewer}</strong> "."</p> }.into_any(),
            None => view! {
                <ActionForm action=review.action attr:class="stack">
                    <input type="hidden" name="id" value=id.to_string() />
                    <TextBox label="Your review" name="reason" required=true disabled=allowed.is_err() />
                    {review.outcome()}
                    {review.button("Record the review", "", allowed)}
                </ActionForm>
            }
            .into_any(),
        };
        let who = format!("{} approved their own request.", replay.requester);
        Some(view! { <section class="card" aria-label="Break glass"><h2>"Break glass"</h2><p>{who}</p><p class="words">{glass.reason}</p>{state}</section> }.into_any())
    }
}
