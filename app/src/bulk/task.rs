//! The progress of a long discard or restore.

use leptos::prelude::*;
use nixie_domain::{Actor, Task, TaskKind, count, number};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let task = engine.discards().task(&actor, path_id()?).await?;
    let (title, state) = (title(&task), task.kind.states()[1]);
    let about = if task.finished {
        "It has finished."
    } else {
        "It goes on if you close this page."
    };
    let skipped = (task.skipped > 0).then(|| {
        notice(
            "warn",
            format!(
                "{} left alone, because {}.",
                count(task.skipped, "message"),
                task.kind.why_skipped()
            ),
        )
    });
    screen(
        title.clone(),
        view! {
            <Heading title about />
            <section class="card narrow" aria-label="Progress">
                <progress
                    max=task.total
                    value=task.done + task.skipped
                    aria-label="Messages done"
                ></progress>
                <p>{format!("{} of {} done", number(task.done), number(task.total))}</p>
                {skipped}
                <dl class="facts">
                    {fact("Started by", (task.by, ", ", when(task.started_at)))}
                    {task.reason.map(|reason| fact("Reason", reason))}
                </dl>
                <div class="toolbar">
                    <a class="button" href="/">"Go to the inbox"</a>
                    <a class="button" href=format!("/search?state={state}")>
                        {format!("See {state} messages")}
                    </a>
                </div>
            </section>
        },
    )
}

fn title(task: &Task) -> String {
    match (task.kind, task.finished) {
        (TaskKind::Discard, false) => format!("Discarding {}", count(task.total, "message")),
        (TaskKind::Restore, false) => format!("Restoring {}", count(task.total, "message")),
        (TaskKind::ConfirmDiscard, false) => format!("Confirming {}", count(task.total, "discard")),
        (TaskKind::ConfirmDiscard, true) => format!("Confirmed {}", count(task.done, "discard")),
        (TaskKind::Discard, true) => format!("Discarded {}", count(task.done, "message")),
        (TaskKind::Restore, true) => format!("Restored {}", count(task.done, "message")),
    }
}

/// Shows unfinished tasks on every other page. The panel floats, so that it does not shift the content.
pub fn under_way(tasks: Vec<Task>) -> Option<AnyView> {
    let one = |task: &Task| {
        view! {
            <a href=format!("/tasks/{}", task.id)>{title(task)}</a>
            <progress max=task.total value=task.done + task.skipped aria-label="Messages done"></progress>
        }
    };
    let shown = !tasks.is_empty() && !path().starts_with("/tasks/");
    shown.then(|| {
        view! {
            <section class="panel tasks" aria-label="Under way">
                {tasks.iter().map(one).collect_view()}
            </section>
        }
        .into_any()
    })
}
