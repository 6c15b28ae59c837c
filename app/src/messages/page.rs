use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{
    Action, Actor, Entry, Happening, MessageDetail, MessageId, MessageState, Page, Selection,
    Topic, count,
};
use serde::{Deserialize, Serialize};

use super::{FailureView, Timeline, Triage, contents::Revealing, name_of};
use crate::{
    error::Answer,
    replays::new_replay_link,
    ui::{ActionLink, Changes, Labelled, PageTitle, When, fact, link, loaded, path_id, query},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct MessageView {
    actor: Actor,
    detail: MessageDetail,
    timeline: Page<Entry>,
}

#[server(prefix = "/forms", endpoint = "message", input = Json)]
async fn load_message(id: String, before: Option<String>) -> Answer<MessageView> {
    let ((engine, actor), id) = (crate::request::asker()?, id.parse()?);
    Ok(MessageView {
        detail: engine.message(&actor, id).await?,
        timeline: engine
            .timeline(
                &actor,
                Topic::Message(id),
                &nixie_domain::Paging::new(50, before),
            )
            .await?,
        actor,
    })
}

#[component]
pub fn MessagePage() -> impl IntoView {
    let (changes, id, before) = (expect_context::<Changes>(), path_id(), query("before"));
    let page = Resource::new(
        move || (id.get(), before.get(), changes.get()),
        |(id, before, _)| load_message(id, before),
    );
    let (triage, revealing) = (Triage::new(), Revealing::new(id));
    loaded(
        page,
        move |MessageView {
                  actor,
                  detail,
                  timeline,
              }| {
            let story = story(&detail, &timeline.items);
            let MessageDetail {
                message,
                contents,
                has_original,
                remarks,
                failure,
            } = detail;
            let (name, selection) = (
                name_of(message.id, &message.business_keys),
                Selection::one(message.id),
            );
            let actions = match message.state {
            MessageState::Parked => view! {
                <ActionLink href=new_replay_link(&selection, &[]) words="Replay this message…" allowed=actor.may(Action::RequestReplay) />
                {(has_original && actor.may(Action::RequestReplay).is_ok()).then(|| view! {
                    <a href=new_replay_link(&selection, &[("edit", Some("1".into()))])>"Edit and replay…"</a>
                })}
                {triage.discard_form(&actor, &selection, "this message".into())}
            }
            .into_any(),
            MessageState::Discarded => triage.restore_form(&actor, &selection, "this message".into()),
            _ => ().into_any(),
        };
            view! {
                <PageTitle text=name.clone() />
                <header class="heading">
                    <p class="crumbs">
                        <a href=link("/", &[("queue", Some(message.queue.clone()))])>{message.queue.clone()}</a> " / "
                        <a href=format!("/classes/{}", message.class)>{message.class_title}</a>
                    </p>
                    <h1>{name} " " {message.state.badge()}</h1>
                    <p class="story">{story}</p>
                </header>
            {message.vanished.then(|| view! { <p class="notice warn">"Its SQS copy has gone, and Nixie did not delete it. It expired, or someone else moved it, perhaps back to its source."</p> })}
                <div class="columns">
                    <div>
                        <FailureView heading="Why it failed" failure />
                        <section class="card" aria-label="Payload">
                            <h2>"Payload"</h2>
                            {replay_notes(message.id, has_original, remarks)}
                            {revealing.contents(&actor, message.id, contents)}
                        </section>
                    </div>
                    <div class="side">
                        <section class="card" aria-label="Actions">
                            <dl class="facts">{fact("SQS id", view! { <code>{message.sqs_message_id}</code> })}</dl>
                            {actions}
                        </section>
                        <section class="card" aria-label="History">
                            <h2>"History"</h2>
                            {triage.note_form(&actor, Topic::Message(message.id))}
                            <Timeline entries=timeline />
                        </section>
                    </div>
                </div>
            }
        },
    )
}

/// The whole answer in a sentence or two.
fn story(detail: &MessageDetail, history: &[Entry]) -> AnyView {
    let message = &detail.message;
    let failed = match (message.returns, detail.failure.attempts) {
        (0, None) => "Failed and was parked ".into(),
        (0, Some(attempts)) => format!("Failed {} and was parked ", count(attempts.into(), "time")),
        (returns, _) => format!(
            "Was replayed and came back {}, most recently ",
            count(returns.into(), "time")
        ),
    };
    let tried = history
        .iter()
        .find(|entry| matches!(entry.what, Happening::Tried { .. }));
    let tried = tried.map(|entry| view! { " " <When at=entry.at /> });
    let now = match message.state {
        MessageState::Parked => "It waits for a replay.".into_any(),
        MessageState::Reserved => "It is part of a replay, and has not been sent yet.".into_any(),
        MessageState::Replayed => view! { "It was replayed" {tried} " and has not come back." }.into_any(),
        MessageState::InDoubt => "A replay tried to send it, and nobody knows yet whether it arrived. An approver has to decide.".into_any(),
        MessageState::Discarded => "It has been discarded, and will not be sent unless it is restored.".into_any(),
    };
    view! { {failed} <When at=message.arrived_at /> ". " {now} }.into_any()
}

fn replay_notes(id: MessageId, has_original: bool, remarks: Vec<String>) -> Option<AnyView> {
    let export = (!has_original).then(|| view! { " " <a href=format!("/files/messages.jsonl?message={id}") download>"Export it"</a> });
    let tone = if has_original { "plain" } else { "warn" };
    (!remarks.is_empty()).then(|| {
        view! { <p class=format!("notice {tone}")>{remarks.join(" ")} {export}</p> }.into_any()
    })
}
