//! The page of one message.

mod actions;
pub mod compare;
mod contents;
pub mod failure;
pub mod list;
mod notes;
mod preview;
mod summary;
pub mod timeline;

use leptos::prelude::*;
use nixie_domain::{Actor, MessageDetail, MessageId, NoteTarget};
use nixie_engine::Engine;

pub use self::actions::{CONFIRM_DISCARD_EFFECT, DISCARD_EFFECT};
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
    let toolbar = actions::toolbar(&engine, &actor, &detail).await?;
    let payload = contents::card(&actor, &detail);
    let MessageDetail {
        message, failure, ..
    } = detail;
    let contents = match message.removed {
        Some(removal) => view! { <Empty title="No payload">{removal.words()}</Empty> }.into_any(),
        None => (failure::card("Why it failed", failure), payload).into_any(),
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
                <p class="lead">{summary}</p>
            </header>
            {toolbar}
            {message.vanished.then(|| notice("warn", VANISHED))}
            <div class="columns">
                <div>{contents}</div>
                <div class="side">
                    {history}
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
