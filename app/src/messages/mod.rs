//! The page of one message.

mod actions;
pub mod compare;
mod contents;
mod context;
pub mod failure;
pub mod list;
mod notes;
mod order_card;
mod preview;
mod summary;
mod ticks;
pub mod timeline;

use leptos::prelude::*;
use nixie_domain::{Actor, MessageDetail, MessageId, NoteTarget};
use nixie_engine::Engine;

pub use self::{
    actions::{CONFIRM_DISCARD_EFFECT, DISCARD_EFFECT},
    context::hold_notice,
    order_card::order_card,
};
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

const VANISHED: &str = "Its SQS copy has gone, and Nixie did not delete it. It expired, or someone else moved it, perhaps back to its source.";

/// What people call a message: its business keys, if it has any.
pub fn name_of(id: MessageId, business_keys: &[String]) -> String {
    if business_keys.is_empty() {
        format!("Message {id}")
    } else {
        business_keys.join(" · ")
    }
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let detail = engine.details().message(&actor, path_id()?).await?;
    let actor = actor.within(&detail.message.queue);
    let summary = summary::of(&engine, &actor, &detail).await?;
    let history = timeline::card(
        &engine,
        &actor,
        NoteTarget::Message(detail.message.id),
        "History",
    )
    .await?;
    let toolbar = actions::toolbar(&engine, &actor, &detail, summary.advice).await?;
    let (holds, assignee) = (
        context::holds(&summary.context),
        context::assignee(&summary.context.class),
    );
    let (sentences, advice) = (summary.sentences, summary::advice_notice(summary.advice));
    // Its own notes are in its history.
    let of_classes = summary
        .context
        .notes
        .into_iter()
        .filter(timeline::is_from_a_class);
    let class_notes = timeline::notes_of_message(&actor, of_classes.collect());
    let payload = contents::card(&actor, &detail);
    let why_empty = detail.why_empty();
    let MessageDetail {
        message, failure, ..
    } = detail;
    let contents = match why_empty {
        Some(why) => view! { <Empty title="No payload">{why}</Empty> }.into_any(),
        None => (failure::card("Why it failed", failure), payload).into_any(),
    };
    let times = view! {
        <dl class="facts">
            {fact("First sent", when_sent(message.sent_at, message.age_is_at_least))}
            {fact("Last failed", when_failed(message.failed_at))}
            {fact("Taken in", when(message.arrived_at))}
        </dl>
    };
    let name = name_of(message.id, &message.business_keys);
    let (queue, class) = (
        link_to_queue("/", &message.queue),
        format!("/classes/{}", message.class),
    );
    screen(
        name.clone(),
        view! {
            <header class="heading">
                {crumbs([(&message.queue, queue), (&message.class_title, class)])}
                <h1>{name} " " {message.state.badge()}</h1>
                <p class="lead">{sentences}</p>
            </header>
            {holds}
            {message.vanished.then(|| notice("warn", VANISHED))}
            {advice}
            {toolbar}
            <div class="columns">
                <div>{contents}</div>
                <div class="side">
                    <Card title="Who is on it">{assignee} {class_notes}</Card>
                    {history}
                    <Card title="Times">{times}</Card>
                    <Card title="Ids">
                        <dl class="facts">
                            {fact("In SQS", view! { <code>{message.sqs_message_id}</code> })}
                            {fact("In Nixie", message.id.to_string())}
                        </dl>
                    </Card>
                </div>
            </div>
        },
    )
}
