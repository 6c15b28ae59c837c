//! The step between choosing messages and acting on them, which states their exact count.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, FormReply, MessageState, NewTask, Problem, Selection, TaskKind, count, number,
};
use nixie_engine::Engine;

use super::{export, selection_facts, selection_so_far};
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

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let Ok(name) = path_id::<String>();
    let (task, verb) = match &*name {
        "export" => return export::page(engine, actor).await,
        "replay" => (None, "Replay"),
        "discard" => (Some(TaskKind::Discard), "Discard"),
        "restore" => (Some(TaskKind::Restore), "Restore"),
        "confirm-discard" => (Some(TaskKind::ConfirmDiscard), "Confirm the discard of"),
        _ => return Err(Problem::not_found("action", name).into()),
    };
    let state = task.map_or(MessageState::Parked, |kind| kind.states()[0]);
    let mut selection = selection_so_far(&engine, &actor).await?;
    let conditions = selection_facts(&engine, &actor, &selection).await?;
    let (mut queues, mut in_other_states) = (Vec::<(String, i64)>::new(), 0);
    for tally in engine.search().tally(&actor, &selection, None).await? {
        let messages = tally.counts.of(state);
        in_other_states += tally.counts.total() - messages;
        queues.extend((messages > 0).then_some((tally.queue, messages)));
    }
    selection.state = Some(state);
    let allowed: Allowed = task.map_or(Ok(()), |kind| {
        queues
            .iter()
            .try_for_each(|(queue, _)| actor.within(queue).may(kind.action()))
    });
    let (mut left_alone, mut digest) = (vec![], String::new());
    if let Some(kind) = task.filter(|_| !queues.is_empty()) {
        let preview = engine
            .discards()
            .preview_task(&actor, kind, &selection)
            .await?;
        (queues, left_alone, digest) = (preview.queues, preview.left_alone, preview.digest);
    }
    if in_other_states > 0 {
        left_alone.push(format!("{} not {state}", count(in_other_states, "message")));
    }

    let total: i64 = queues.iter().map(|(_, messages)| messages).sum();
    let title = match total {
        0 => "Nothing to do".to_owned(),
        _ => format!("{verb} {}", count(total, "message")),
    };
    let action = match (task, &queues[..]) {
        (_, []) if left_alone.is_empty() => {
            view! { <p>"No message matches. Someone may have acted on them just now."</p> }
                .into_any()
        }
        (_, []) => ().into_any(),
        (None, [(only, _)]) => return redirect(&replay_link(&selection, only)),
        (None, _) => replay_links(&actor, &selection, &queues),
        (Some(kind), _) => task_form(allowed, kind, selection, (total, digest), title.clone()),
    };
    let sizes = Vec::from_iter(
        queues
            .iter()
            .map(|(queue, messages)| format!("{} in {queue}", number(*messages))),
    );
    let sizes = (total > 0).then(|| fact("Messages", sizes.join(", ")));
    let left_alone = (!left_alone.is_empty()).then(|| fact("Left alone", left_alone.join("; ")));
    screen(
        title.clone(),
        view! {
            <Heading title about="Messages that arrive from now on are not included." />
            <section class="card narrow" aria-label="Confirmation">
                <dl class="facts">{conditions} {sizes} {left_alone}</dl>
                {action}
            </section>
        },
    )
}

fn replay_link(selection: &Selection, queue: &str) -> String {
    let in_queue = Selection {
        queue: Some(queue.into()),
        ..selection.clone()
    };
    new_replay_link(&in_queue, &[])
}

fn replay_links(actor: &Actor, selection: &Selection, queues: &[(String, i64)]) -> AnyView {
    let links = Vec::from_iter(queues.iter().map(|(queue, messages)| {
        action_link(
            replay_link(selection, queue),
            format!("Replay {} from {queue}…", number(*messages)),
            &actor.within(queue).may(Action::RequestReplay),
        )
    }));
    view! { <p>"A replay takes one queue, so request one for each."</p> {links} }.into_any()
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
