//! The forms with which people decide about a replay.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Control, Replay, ReplayId, ReplayState, count};

use crate::{
    error::Answer,
    ui::{Mutation, Refusal, TextBox, once},
};

#[server(prefix = "/forms", endpoint = "approve-replay")]
async fn approve_replay(id: ReplayId, digest: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.approve_replay(&actor, id, &digest).await?;
    Ok(())
}

#[server(prefix = "/forms", endpoint = "control-replay")]
async fn control_replay(id: ReplayId, control: Control, reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.control_replay(&actor, id, control, &reason).await?;
    Ok(())
}

#[server(prefix = "/forms", endpoint = "settle")]
async fn settle(id: ReplayId, sent: bool, reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine
        .settle(
            &actor,
            id,
            &nixie_domain::Settlement {
                messages: None,
                sent,
                reason,
            },
        )
        .await?;
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Decisions {
    approve: Mutation<ApproveReplay>,
    control: Mutation<ControlReplay>,
    settle: Mutation<Settle>,
}

impl Decisions {
    pub fn new() -> Self {
        Self {
            approve: Mutation::new(),
            control: Mutation::new(),
            settle: Mutation::new(),
        }
    }

    pub fn approval(self, actor: &Actor, replay: &Replay) -> AnyView {
        let (approve, id, digest) = (self.approve, replay.id, replay.digest.clone());
        let allowed = actor.may(Action::Approve {
            own: actor.id == Some(replay.requester_id),
        });
        let words = format!("Approve and send {}", count(replay.counts.total, "message"));
        view! {
            <section class="card" aria-label="Decision">
                <h2>"Decision"</h2>
                <ActionForm action=approve.action attr:class="stack">
                    <input type="hidden" name="id" value=id.to_string() />
                    <input type="hidden" name="digest" value=digest />
                    {approve.outcome()}
                    {approve.button(words, "primary", allowed)}
                </ActionForm>
                {self.control_form(actor, replay)}
            </section>
        }
        .into_any()
    }

    pub fn controls(self, actor: &Actor, replay: &Replay) -> Option<AnyView> {
        let advice = (replay.state == ReplayState::Halted).then(|| view! {
            <p>"The unsent messages stay reserved. Cancel to park them again, fix the cause, then request a new replay."</p>
        });
        let form = replay
            .state
            .is_live()
            .then(|| self.control_form(actor, replay))?;
        Some(view! { <section class="card" aria-label="Controls"><h2>"Controls"</h2>{advice} {form}</section> }.into_any())
    }

    fn control_form(self, actor: &Actor, replay: &Replay) -> AnyView {
        let (form, id, own) = (
            self.control,
            replay.id,
            actor.id == Some(replay.requester_id),
        );
        let watching = replay
            .stages
            .iter()
            .any(|stage| stage.number == replay.stage && stage.watch_until.is_some());
        // Each control keeps its own element, so that one never turns into another under the pointer.
        let button = |&control: &Control| {
            let words = match control {
                Control::Reject => "Reject",
                Control::Pause => "Pause",
                Control::Resume => "Resume",
                Control::Promote => "Skip this watch",
                Control::Cancel => "Cancel replay",
            };
            let allowed = actor.may(control.action(own));
            let untimely = control == Control::Promote && !watching;
            let (disabled, pending) = (allowed.is_err() || untimely, form.action.pending());
            replay.state.after(control).is_ok().then(|| view! {
                <div class="actions">
                    <button name="control" value=control.to_string() disabled=disabled on:click=once(pending)>{words}</button>
                    <Refusal of=allowed />
                </div>
            })
        };
        let placeholder = match replay.state {
            ReplayState::Pending => "Needed to reject",
            ReplayState::Halted => "Optional",
            _ => "Needed to skip a watch",
        };
        let buttons = Control::ALL.iter().map(button).collect_view();
        view! {
            <ActionForm action=form.action node_ref=form.form attr:class="stack">
                <input type="hidden" name="id" value=id.to_string() />
                <TextBox label="Reason" name="reason" placeholder />
                {form.outcome()}
                <div class="controls">{buttons}</div>
            </ActionForm>
        }
        .into_any()
    }

    pub fn settlement(self, actor: &Actor, replay: &Replay) -> Option<AnyView> {
        let (settle, id, allowed) = (self.settle, replay.id, actor.may(Action::Settle));
        let in_doubt = count(replay.counts.in_doubt, "send");
        let form = move || {
            view! {
                <section class="card" aria-label="Sends in doubt">
                    <h2>{format!("{in_doubt} in doubt")}</h2>
                    <p>"SQS may or may not have taken these, so Nixie will not send them again by itself. Check with the consumer, then say which it was."</p>
                    <ActionForm action=settle.action node_ref=settle.form attr:class="stack">
                        <input type="hidden" name="id" value=id.to_string() />
                        <label class="tick"><input type="radio" name="sent" value="true" required /> "They arrived: count them as replayed"</label>
                        <label class="tick"><input type="radio" name="sent" value="false" /> "They did not arrive: park them again"</label>
                        <TextBox label="How you know" name="reason" required=true />
                        {settle.outcome()}
                        {settle.button("Settle", "", allowed)}
                    </ActionForm>
                </section>
            }
        };
        (replay.counts.in_doubt > 0).then(|| form().into_any())
    }
}
