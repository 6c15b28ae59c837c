//! One message as support needs it, with no payload. Many share a page.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Message, NoteTarget};
use nixie_engine::Engine;

use super::{
    actions, context, name_of, notes,
    summary::{self, advice_notice},
    timeline,
};
use crate::{error::PageResult, ui::*};

const NEWEST_NOTES: usize = 5;

pub async fn order_card(engine: &Engine, actor: &Actor, message: &Message) -> PageResult<AnyView> {
    let actor = actor.within(&message.queue);
    let detail = engine.details().message(&actor, message.id).await?;
    let summary = summary::of(engine, &actor, &detail).await?;
    let (id, state) = (message.id, detail.message.state.badge());
    let (name, queue) = (name_of(id, &message.business_keys), message.queue.clone());
    let (holds, assignee) = (
        context::holds(&summary.context),
        context::assignee(&summary.context.class),
    );
    let (sentences, advice, mut written) =
        (summary.sentences, summary.advice, summary.context.notes);
    let more = match written.len() > NEWEST_NOTES {
        true => "See its details and older notes",
        false => "See its details",
    };
    written.truncate(NEWEST_NOTES);
    let written = timeline::notes_of_message(&actor, written);
    let may = |action: Action| actor.may(action).is_ok();
    let form = may(Action::Note).then(|| notes::form(&actor, NoteTarget::Message(id)));
    let replay = (advice.suggests_replay() && may(Action::RequestSingleReplay))
        .then(|| actions::suggested_replay(&actor, id));
    let (element, page) = (format!("order-{id}"), format!("/messages/{id}"));
    let card = view! {
        <article id=element class="card">
            <h2 class="large">{name} " " {state} " " <span class="tag">{queue}</span></h2>
            <p class="lead">{sentences}</p>
            {holds}
            {advice_notice(advice)}
            {assignee}
            {written}
            {form}
            <div class="toolbar">{replay} <a class="button" href=page>{more}</a></div>
        </article>
    };
    Ok(card.into_any())
}
