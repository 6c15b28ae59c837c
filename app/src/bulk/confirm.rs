//! The step between choosing messages and acting on them, which states their exact count.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, FormReply, MessageState, NewTask, Problem, Selection, Tally, TaskKind, count,
    number,
};
use nixie_engine::Engine;

use super::{download, key_downloads, selection_facts};
use crate::{
    error::PageResult,
    frame::{Screen, redirect, screen},
    messages::{CONFIRM_DISCARD_EFFECT, DISCARD_EFFECT},
    replays::new_replay_link,
    request::caller,
    ui::*,
};

#[server(prefix = "/forms", endpoint = "start-task")]
async fn start_task(
    kind: TaskKind,
    selection: String,
    expected: i64,
    digest: String,
    reason: String,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let new = NewTask {
        kind,
        selection: from_json(&selection)?,
        expected: Some(expected),
        reason,
    };
    Ok(FormReply::GoTo(format!(
        "/tasks/{}",
        engine
            .discards()
            .start_task(&actor, &new, Some(&digest))
            .await?
            .id
    )))
}

#[derive(Clone, Copy)]
enum Operation {
    Replay,
    Export,
    Task(TaskKind),
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let Ok(name) = path_id::<String>();
    let (operation, verb, state) = match &*name {
        "replay" => (Operation::Replay, "Replay", Some(MessageState::Parked)),
        "discard" => (
            Operation::Task(TaskKind::Discard),
            "Discard",
            Some(MessageState::Parked),
        ),
        "restore" => (
            Operation::Task(TaskKind::Restore),
            "Restore",
            Some(MessageState::Discarded),
        ),
        "confirm-discard" => (
            Operation::Task(TaskKind::ConfirmDiscard),
            "Confirm the discard of",
            Some(MessageState::Discarded),
        ),
        "export" => (Operation::Export, "Export", None),
        _ => return Err(Problem::not_found("action", name).into()),
    };
    let mut selection = selection()?;
    selection.through = selection
        .through
        .or(Some(engine.search().newest_message(&actor).await?));
    let mut tallies = engine.search().tally(&actor, &selection, None).await?;
    let size =
        move |tally: &Tally| state.map_or(tally.counts.total(), |state| tally.counts.of(state));
    let (total, chosen): (i64, i64) = (
        tallies.iter().map(size).sum(),
        tallies.iter().map(|tally| tally.counts.total()).sum(),
    );
    tallies.retain(|tally| size(tally) > 0);
    let conditions = selection_facts(&engine, &actor, &selection).await?;
    selection.state = state.or(selection.state);

    let of_queue = |tally: &Tally| {
        new_replay_link(
            &Selection {
                queue: Some(tally.queue.clone()),
                ..selection.clone()
            },
            &[],
        )
    };
    let action = match (operation, &tallies[..]) {
        (_, []) => view! {
            <p>"There is nothing to do. Someone may have acted on these messages just now."</p>
        }
        .into_any(),
        (Operation::Replay, [only]) => return redirect(&of_queue(only)),
        (Operation::Replay, _) => {
            let allowed = |tally: &Tally| actor.within(&tally.queue).may(Action::RequestReplay);
            let one = |tally: &Tally| {
                action_link(
                    of_queue(tally),
                    format!("Replay {} from {}…", number(size(tally)), tally.queue),
                    &allowed(tally),
                )
            };
            view! {
                <p>"A replay takes one queue, so request one for each."</p>
                {tallies.iter().map(one).collect_view()}
            }
            .into_any()
        }
        (Operation::Export, _) => view! {
            <p>"Secrets stay masked, and the export goes into the audit trail."</p>
            <div class="toolbar">
                {download("messages.jsonl", "Messages as JSON Lines", &selection)}
                {key_downloads(&selection)}
            </div>
        }
        .into_any(),
        (Operation::Task(kind), _) => {
            let digest = engine
                .discards()
                .task_digest(&actor, kind, &selection)
                .await?;
            let allowed = tallies
                .iter()
                .try_for_each(|tally| actor.within(&tally.queue).may(kind.action()));
            task_form(
                allowed,
                kind,
                selection.clone(),
                (total, digest),
                format!("{verb} {}", count(total, "message")),
            )
        }
    };
    let queues = Vec::from_iter(
        tallies
            .iter()
            .map(|tally| format!("{} in {}", number(size(tally)), tally.queue)),
    )
    .join(", ");
    let skipped = state.filter(|_| chosen > total).map(|state| {
        fact(
            "Left alone",
            format!("{} not {state}", number(chosen - total)),
        )
    });
    let title = format!("{verb} {}", count(total, "message"));
    screen(
        title.clone(),
        view! {
            <Heading title about="Messages that arrive from now on are not included." />
            <section class="card narrow" aria-label="Confirmation">
                <dl class="facts">{conditions} {(total > 0).then(|| fact("Messages", queues))} {skipped}</dl>
                {action}
            </section>
        },
    )
}

fn task_form(
    allowed: Allowed,
    kind: TaskKind,
    selection: Selection,
    (total, digest): (i64, String),
    words: String,
) -> AnyView {
    let (effect, tone) = match kind {
        TaskKind::Discard => (DISCARD_EFFECT, "danger"),
        TaskKind::Restore => (
            "They are parked again, and can then be replayed.",
            "primary",
        ),
        TaskKind::ConfirmDiscard => (CONFIRM_DISCARD_EFFECT, "danger"),
    };
    let needs_reason = kind == TaskKind::Discard;
    view! {
        <Form to=StartTask::PATH>
            {hidden("kind", kind)}
            {hidden_json("selection", &selection)}
            {hidden("expected", total)}
            {hidden("digest", digest)}
            <p>{effect}</p>
            <TextBox label="Reason" name="reason" required=needs_reason disabled=allowed.is_err() />
            {submit(words, tone, &allowed)}
        </Form>
    }
    .into_any()
}
