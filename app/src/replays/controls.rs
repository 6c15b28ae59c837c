//! The controls of a replay: reject, pause, resume, skip a watch, slow down and cancel.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Control, FormReply, Replay, ReplayId, ReplayState};

use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "control-replay")]
async fn control_replay(id: ReplayId, control: Control, reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .replays()
        .control(&actor, id, control, &reason)
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "set-rate")]
async fn set_rate(id: ReplayId, rate: f64) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.replays().set_rate(&actor, id, rate, "").await?;
    Ok(FormReply::Done)
}

/// For a replay that is no longer pending.
pub fn card(actor: &Actor, replay: &Replay) -> Option<AnyView> {
    let body = match replay.state {
        ReplayState::Halted => view! {
            <p>
                "The unsent messages are still part of this replay. Cancel to park them again, fix the cause, then request a new one."
            </p>
            {form(actor, replay)}
        }
        .into_any(),
        ReplayState::Preparing => form(actor, replay),
        state if state.is_live() => (form(actor, replay), rate_form(actor, replay)).into_any(),
        _ if replay.revised_as.is_some() || replay.digest.is_empty() => return None,
        _ if replay.counts.returned + replay.counts.not_sent > 0 => {
            let href = format!("/replays/new?again={}", replay.id);
            action_link(href, "Replay what is parked again…", &actor.may(Action::RequestReplay))
        }
        _ => return None,
    };
    Some(view! { <Card title="Controls">{body}</Card> }.into_any())
}

/// Each button keeps its place while the replay runs and pauses, and cancelling asks first.
pub fn form(actor: &Actor, replay: &Replay) -> AnyView {
    let (id, own) = (replay.id, replay.is_written_by(actor));
    let watching = replay
        .all_stages()
        .any(|stage| stage.number == replay.stage && stage.watch_until.is_some());
    let button = |control: Control, words: &'static str| {
        let allowed = actor.may(control.action(own));
        let applies = replay.state.after(control).is_ok()
            && (control == Control::Cancel || !replay.waits_for_lift)
            && (control != Control::Promote || watching);
        view! {
            <div id=control.to_string() class="actions">
                <button
                    class:danger=control == Control::Cancel
                    name="control"
                    value=control.to_string()
                    disabled=!applies || allowed.is_err()
                >
                    {words}
                </button>
                {applies.then(|| refusal(&allowed))}
            </div>
        }
    };
    let (placeholder, buttons) = match replay.state {
        ReplayState::Pending => ("Needed to reject", vec![button(Control::Reject, "Reject")]),
        ReplayState::Preparing | ReplayState::Halted => ("Optional", vec![]),
        _ => (
            "Needed to skip a watch",
            vec![
                button(Control::Pause, "Pause"),
                button(Control::Resume, "Resume"),
                button(Control::Promote, "Skip this watch"),
            ],
        ),
    };
    let cancel = button(Control::Cancel, "Cancel replay");
    view! {
        <Form to=ControlReplay::PATH>
            {hidden("id", id)}
            <TextBox label="Reason" name="reason" placeholder />
            <div class="controls">{buttons}</div>
            <details>
                <summary>"Cancel…"</summary>
                <div class="stack">
                    <p class="quiet">"This cannot be undone. Unsent messages are parked again, and need a new approval."</p>
                    {cancel}
                </div>
            </details>
        </Form>
    }
    .into_any()
}

fn rate_form(actor: &Actor, replay: &Replay) -> Option<AnyView> {
    let (id, allowed) = (replay.id, actor.may(Action::Slow));
    let (rate, approved) = (
        replay.rate_per_second.to_string(),
        replay.plan.rate_per_second.to_string(),
    );
    (!replay.plan.native).then(|| {
        view! {
            <details>
                <summary>"Slow down…"</summary>
                <Form to=SetRate::PATH>
                    {hidden("id", id)}
                    <label>
                        "Messages a second"
                        <input
                            type="number"
                            name="rate"
                            min="0.001"
                            step="any"
                            max=approved
                            placeholder=rate
                            required
                        />
                    </label>
                    {submit("Set the rate", "", &allowed)}
                </Form>
            </details>
        }
        .into_any()
    })
}
