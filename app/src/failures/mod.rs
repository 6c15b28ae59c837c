//! Giving Nixie a consumer's log, and seeing the failures whose message never arrived.

use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Action, Actor, LogGroup, Page, Reported, UnmatchedFailure};
use serde::{Deserialize, Serialize};

use crate::{
    error::Answer,
    ui::{
        Changes, Empty, PageTitle, Pager, Refusal, TextBox, Verbatim, When, link, loaded, query,
        query_as,
    },
};

#[derive(Clone, Serialize, Deserialize)]
pub struct FailuresView {
    actor: Actor,
    queues: Vec<String>,
    groups: Vec<LogGroup>,
    unmatched: Page<UnmatchedFailure>,
}

#[server(prefix = "/forms", endpoint = "failures", input = Json)]
async fn load_failures(queue: Option<String>, cursor: Option<String>) -> Answer<FailuresView> {
    use nixie_domain::{MAX_PAGE_SIZE, Paging};

    let (engine, actor) = crate::request::asker()?;
    let queues = engine
        .queues(&actor, &Paging::new(MAX_PAGE_SIZE, None))
        .await?
        .items;
    Ok(FailuresView {
        queues: queues.into_iter().map(|queue| queue.name).collect(),
        groups: engine.log_groups(&actor).await?,
        unmatched: engine
            .unmatched_failures(&actor, queue.as_deref(), &Paging::new(25, cursor))
            .await?,
        actor,
    })
}

#[component]
pub fn FailuresPage() -> impl IntoView {
    let (changes, queue, cursor) = (expect_context::<Changes>(), query("queue"), query("cursor"));
    let page = Resource::new(
        move || (queue.get(), cursor.get(), changes.get()),
        |(queue, cursor, _)| load_failures(queue, cursor),
    );
    let [read, moved, without_id, without_error] =
        ["read", "moved", "without_id", "without_error"].map(query_as::<i64>);
    let reported = move || {
        let reported = Reported {
            failures: read.get()?,
            moved: moved.get()?,
            without_id: without_id.get()?,
            without_error: without_error.get()?,
        };
        let tone = if reported.failures > 0 {
            "good"
        } else {
            "warn"
        };
        Some(view! { <p class=format!("notice {tone}") role="status">{reported.words()}</p> })
    };
    loaded(
        page,
        move |FailuresView {
                  actor,
                  queues,
                  groups,
                  unmatched,
              }| {
            let queue = queue.get_untracked();
            view! {
                <PageTitle text="Failure logs" />
                <header class="heading">
                    <h1>"Failure logs"</h1>
                    <p class="quiet">"SQS keeps no reason for a failure. A consumer's log does, and Nixie joins it to the messages by their ids."</p>
                </header>
                {reported}
                <div class="columns">
                    <div>
                        <header class="heading">
                            <h2>{queue.as_ref().map_or("Failed, but never parked".into(), |queue| format!("Failed, but never parked in {queue}"))}</h2>
                            <p class="quiet">
                                "Each of these succeeded on a retry, is still being retried, or was lost. "
                                <a href=link("/files/failures.jsonl", &[("queue", queue.clone())]) download>"Export as JSON Lines"</a>
                            </p>
                        </header>
                        {table(unmatched.items)}
                        <Pager next=unmatched.next />
                    </div>
                    <div class="side">{upload_form(&actor, queues, queue)} {log_groups(groups)}</div>
                </div>
            }
        },
    )
}

fn table(failures: Vec<UnmatchedFailure>) -> AnyView {
    if failures.is_empty() {
        return view! { <Empty title="None is known">"Every failure that was logged or reported here belongs to a stored message."</Empty> }.into_any();
    }
    let row = |failure: UnmatchedFailure| {
        let error = [failure.error_type, failure.error_text]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(": ");
        view! {
            <tr>
                <td>
                    <strong class="clipped">{error.chars().take(300).collect::<String>()}</strong>
                    <div class="meta">{failure.queue.map(|queue| view! { <span class="tag">{queue}</span> })}<code>{failure.message_id}</code></div>
                    {failure.context.map(|text| view! { <details><summary>"What was logged"</summary><Verbatim text /></details> })}
                </td>
                <td class="time"><When at=failure.failed_at /></td>
            </tr>
        }
    };
    view! {
        <table class="list">
            <thead><tr><th>"Error and message id"</th><th class="time">"Failed"</th></tr></thead>
            <tbody>{failures.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn upload_form(actor: &Actor, queues: Vec<String>, chosen: Option<String>) -> AnyView {
    let allowed = actor.may(Action::ReportFailures);
    let option = |name: String| view! { <option value=name.clone() selected=chosen.as_ref() == Some(&name)>{name.clone()}</option> };
    let options = queues.into_iter().map(option).collect_view();
    view! {
        <form class="card" aria-label="Actions" method="post" action="/files/logs" enctype="multipart/form-data">
            <h2>"Add a log"</h2>
            <label>"The consumer's dead letters go to" <select name="queue"><option value="">"Any queue"</option>{options}</select></label>
            <label>"A log file or a CloudWatch export" <input type="file" name="file" /></label>
            <TextBox label="Or paste its lines" name="pasted" code=true />
            <div class="actions"><button class="primary" disabled=allowed.is_err()>"Read the log"</button><Refusal of=allowed /></div>
        </form>
    }
    .into_any()
}

fn log_groups(groups: Vec<LogGroup>) -> AnyView {
    let none = groups.is_empty().then(|| view! {
        <p class="quiet">"List a queue's " <code>"log_groups"</code> " in the config file, and Nixie reads them as they grow."</p>
    });
    let one = |group: LogGroup| {
        view! {
            <div>
                <code>{group.name}</code>
                <div class="meta">
                    <span class="tag">{group.queue}</span>
                    <span>"Read up to " <When at=group.read_until /></span>
                    {group.reading_past.then(|| view! { <span class="badge busy">"Reading the last 14 days"</span> })}
                </div>
            </div>
            {group.problem.map(|problem| view! { <p class="notice bad" role="status">{problem} ". Nixie keeps trying."</p> })}
        }
    };
    view! { <section class="card" aria-label="CloudWatch Logs"><h2>"CloudWatch Logs"</h2>{none}{groups.into_iter().map(one).collect_view()}</section> }.into_any()
}
