//! A message beside its list.

use leptos::prelude::*;
use nixie_domain::{Actor, MessageId};
use nixie_engine::Engine;

use super::{contents::payload_of, failure, name_of, summary};
use crate::{error::PageResult, ui::*};

pub async fn drawer(engine: &Engine, actor: &Actor, id: MessageId) -> PageResult<AnyView> {
    let detail = engine.details().message(actor, id).await?;
    let summary = summary::of(engine, actor, &detail).await?;
    let (sentences, advice) = (summary.sentences, summary::advice_notice(summary.advice));
    let contents = match detail.why_empty() {
        Some(why) => notice("plain", why),
        None => (
            failure::error(&detail.failure),
            payload(payload_of(&detail.contents)),
        )
            .into_any(),
    };
    let drawer = view! {
        <section id=format!("preview-{id}") class="drawer" aria-label="Preview">
            <div class="split">
                <h2>{name_of(id, &detail.message.business_keys)} " " {detail.message.state.badge()}</h2>
                <div class="actions">
                    <a class="button small" href=format!("/messages/{id}")>"Open"</a>
                    <a id="close-preview" class="button small" href=here_keeping_cursor("preview", None) data-switch>"Close"</a>
                </div>
            </div>
            <p>{sentences}</p>
            {advice}
            {contents}
        </section>
    };
    Ok(drawer.into_any())
}
