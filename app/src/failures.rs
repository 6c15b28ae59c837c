//! Giving Nixie a consumer's log, and seeing the failures whose message never arrived.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, LogGroup, Reported, UnmatchedFailure};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    queues::queue_names,
    ui::*,
};

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let queue = query("queue");
    let queues = queue_names(&engine, &actor).await?;
    let groups = engine.failures().log_groups(&actor).await?;
    let unmatched = engine
        .failures()
        .unmatched(&actor, queue.as_deref(), &paging(25))
        .await?;
    screen(
        "Failure logs",
        view! {
            <Heading
                title="Failure logs"
                about="SQS keeps no reason for a failure. A consumer's log does, and Nixie joins it to the messages by their ids."
            />
            {reported()}
            <div class="columns">
                <div>
                    <header class="heading">
                        <h2>
                            {queue.as_ref().map_or(
                                "Failed, but never parked".into(),
                                |queue| format!("Failed, but never parked in {queue}")
                            )}
                        </h2>
                        <p class="quiet">
                            "Each of these succeeded on a retry, is still being retried, or was lost. "
                            <a
                                href=link("/files/failures.jsonl", &[("queue", queue.clone())])
                                download
                            >
                                "Export as JSON Lines"
                            </a>
                        </p>
                    </header>
                    {list(unmatched.items)}
                    <Pager next=unmatched.next />
                </div>
                <div class="side">{upload_form(&actor, queues, queue)} {log_groups(groups)}</div>
            </div>
        },
    )
}

/// The result of the upload that redirected here, read from the URL.
fn reported() -> Option<AnyView> {
    let reported = Reported::from_query(query)?;
    let has_joined = reported.moved > 0
        || reported.failures.saturating_sub(reported.unmatched) > reported.only_request;
    Some(notice(
        if has_joined { "good" } else { "warn" },
        reported.summary,
    ))
}

pub fn list(failures: Vec<UnmatchedFailure>) -> AnyView {
    if failures.is_empty() {
        return view! {
            <Empty title="None is known">
                "Every failure that was logged or reported here belongs to a stored message."
            </Empty>
        }
        .into_any();
    }
    let row = |failure: UnmatchedFailure| {
        let error = [failure.error_type, failure.error_text]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(": ");
        view! {
            <tr id=format!("failure-{}", failure.message_id)>
                <td>
                    <strong class="clipped">{error.chars().take(300).collect::<String>()}</strong>
                    <div class="meta">
                        {failure.queue.map(|queue| view! { <span class="tag">{queue}</span> })}
                        <code>{failure.message_id.clone()}</code>
                    </div>
                    {failure.context.map(|text| view! {
                        <details><summary>"What was logged"</summary>{verbatim(text)}</details>
                    })}
                </td>
                <td class="time">{when(failure.failed_at)}</td>
            </tr>
        }
    };
    table(
        &[("Error and message id", ""), ("Failed", "time")],
        failures.into_iter().map(row),
    )
}

fn upload_form(actor: &Actor, queues: Vec<String>, chosen: Option<String>) -> AnyView {
    let allowed = actor.may(Action::ReportFailures);
    let options = options(queues.iter().map(|name| (name, name)), chosen.as_deref());
    view! {
        <form
            class="card"
            aria-label="Actions"
            method="post"
            action="/files/logs"
            enctype="multipart/form-data"
        >
            {stamp_fields()}
            <h2>"Add a log"</h2>
            <label>
                "The consumer's dead letters go to"
                <select name="queue"><option value="">"Any queue"</option>{options}</select>
            </label>
            <label>"A log file or a CloudWatch export" <input type="file" name="file" /></label>
            <TextBox label="Or paste its lines" name="pasted" code=true />
            {submit("Read the log", "primary", &allowed)}
        </form>
    }
    .into_any()
}

fn log_groups(groups: Vec<LogGroup>) -> AnyView {
    let none = groups.is_empty().then(|| {
        view! {
            <p class="quiet">
                "List a queue's "
                <code>"log_groups"</code>
                " in the config file, and Nixie reads them as they grow."
            </p>
        }
    });
    let one = |group: LogGroup| {
        view! {
            <div>
                <code>{group.name}</code>
                <div class="meta">
                    <span class="tag">{group.queue}</span>
                    <span>"Read up to " {when(group.read_until)}</span>
                    {group.reading_past.then(|| view! {
                        <span class="badge busy">"Reading the last 14 days"</span>
                    })}
                </div>
            </div>
            {group.problem.map(|problem| view! {
                <p class="notice bad" role="status">{problem} ". Nixie keeps trying."</p>
            })}
        }
    };
    view! {
        <section class="card" aria-label="CloudWatch Logs">
            <h2>"CloudWatch Logs"</h2>{none}{groups.into_iter().map(one).collect_view()}
        </section>
    }
    .into_any()
}
