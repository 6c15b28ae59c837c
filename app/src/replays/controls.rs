//! Steering a replay that exists.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Control, Problem, Replay, ReplayId, ReplayState, Selection};

use super::new_replay_link;
use crate::{
    error::Answer,
    ui::{ActionLink, Mutation, Refusal, TextBox, once},
};

#[server(prefix = "/forms", endpoint = "control-replay")]
async fn control_replay(id: ReplayId, control: Control, reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.control_replay(&actor, id, control, &reason).await?;
    Ok(())
}

#[server(prefix = "/forms", endpoint = "set-rate")]
async fn set_rate(id: ReplayId, rate: f64) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.set_replay_rate(&actor, id, rate, "").await?;
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Controls {
    control: Mutation<ControlReplay>,
    rate: Mutation<SetRate>,
}

impl Controls {
    pub fn new() -> Self {
        Self {
            control: Mutation::new(),
            rate: Mutation::new(),
        }
    }

    /// For a replay that is no longer pending.
    pub fn card(self, actor: &Actor, replay: &Replay) -> Option<AnyView> {
        let counts = replay.counts;
        let body = match replay.state {
            ReplayState::Halted => view! {
                <p>"The unsent messages are still part of this replay. Cancel to park them again, fix the cause, then request a new one."</p>
                {self.form(actor, replay)}
            }
            .into_any(),
            state if state.is_live() => (self.form(actor, replay), self.rate_form(actor, replay)).into_any(),
            _ if counts.returned + counts.not_sent > 0 => {
                let href = new_replay_link(&Selection { replay: Some(replay.id), ..Selection::default() }, &[]);
                view! { <ActionLink href words="Replay what is parked again…" allowed=actor.may(Action::RequestReplay) /> }.into_any()
            }
            _ => return None,
        };
        Some(view! { <section class="card" aria-label="Controls"><h2>"Controls"</h2>{body}</section> }.into_any())
    }

    pub fn form(self, actor: &Actor, replay: &Replay) -> AnyView {
        let (form, id, own) = (
            self.control,
            replay.id,
            actor.id == Some(replay.requester_id),
        );
        let watching = replay
            .all_stages()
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
            let early = (control == Control::Promote && !watching)
                .then(|| Problem::Conflict("No watch has begun.".into()));
            let allowed = actor
                .may(control.action(own))
                .and(early.map_or(Ok(()), Err));
            let disabled = allowed.is_err();
            replay.state.after(control).is_ok().then(|| view! {
                <div class="actions">
                    <button name="control" value=control.to_string() disabled=disabled on:click=once(form.action.pending())>{words}</button>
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

    fn rate_form(self, actor: &Actor, replay: &Replay) -> Option<AnyView> {
        let (form, id, allowed) = (self.rate, replay.id, actor.may(Action::Slow));
        let (rate, approved) = (
            replay.rate_per_second.to_string(),
            replay.plan.rate_per_second.to_string(),
        );
        (!replay.plan.native).then(|| view! {
            <details>
                <summary>"Slow down…"</summary>
                <ActionForm action=form.action node_ref=form.form attr:class="stack">
                    <input type="hidden" name="id" value=id.to_string() />
                    <label>"Messages a second" <input type="number" name="rate" min="0.001" step="any" max=approved placeholder=rate required /></label>
                    {form.outcome()}
                    {form.button("Set the rate", "", allowed)}
                </ActionForm>
            </details>
        }.into_any())
    }
}
