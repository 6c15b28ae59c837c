//! What a message holds: masked, until an approver reveals it.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Contents, MessageId, ShownAttribute};

use crate::{
    error::Answer,
    ui::{Changes, Outcome, Payload, Refusal, TextBox, Verbatim, once},
};

#[server(prefix = "/forms", endpoint = "reveal")]
async fn reveal(id: MessageId, reason: String) -> Answer<Contents> {
    let (engine, actor) = crate::request::asker()?;
    Ok(engine.reveal(&actor, id, &reason).await?)
}

/// What was revealed lives only here, so that leaving or reloading the page hides it again.
#[derive(Clone, Copy)]
pub struct Revealing(ServerAction<Reveal>);

impl Revealing {
    pub fn new(message: Memo<String>) -> Self {
        let (action, changes) = (ServerAction::new(), expect_context::<Changes>());
        Effect::watch(move || message.get(), move |_, _, _| action.clear(), false);
        Effect::watch(
            move || action.version().get(),
            move |_, _, _| changes.announce(),
            false,
        );
        Self(action)
    }

    pub fn contents(self, actor: &Actor, id: MessageId, masked: Contents) -> AnyView {
        let (action, allowed) = (self.0, actor.may(Action::Reveal));
        let clear = Memo::new(move |_| action.value().get()?.ok());
        let outcome = Signal::derive(move || action.value().get().map(|answer| answer.map(drop)));
        view! {
            {move || clear.read().is_some().then(|| view! {
                <div class="notice split warn" role="status">
                    <span>"Its secrets are showing, and the audit trail says so."</span>
                    <button class="small" on:click=move |_| action.clear()>"Hide them"</button>
                </div>
            })}
            {move || shown(clear.get().unwrap_or_else(|| masked.clone()))}
            <details hidden=move || clear.read().is_some()>
                <summary>"Reveal its secrets…"</summary>
                <ActionForm action attr:class="stack">
                    <input type="hidden" name="id" value=id.to_string() />
                    <p class="quiet">"Secrets are masked here, and a replay sends the real bytes. Revealing them is audited."</p>
                    <TextBox label="Reason for revealing" name="reason" required=true disabled=allowed.is_err() />
                    <Outcome of=outcome />
                    <div class="actions"><button disabled=allowed.is_err() on:click=once(action.pending())>"Reveal"</button><Refusal of=allowed /></div>
                </ActionForm>
            </details>
        }
        .into_any()
    }
}

fn shown(
    Contents {
        body,
        attributes,
        system_attributes,
        payload,
    }: Contents,
) -> AnyView {
    view! {
        <Payload text=payload.unwrap_or_else(|| body.clone()) />
        <details><summary>"The body as it arrived"</summary><Verbatim text=body /></details>
        {attribute_table("Message attributes", attributes)}
        {attribute_table("SQS attributes", system_attributes)}
    }
    .into_any()
}

fn attribute_table(title: &'static str, attributes: Vec<ShownAttribute>) -> Option<impl IntoView> {
    let row = |attribute: ShownAttribute| {
        view! {
            <tr><th scope="row">{attribute.name}</th><td class="quiet">{attribute.data_type}</td><td><code>{attribute.value}</code></td></tr>
        }
    };
    (!attributes.is_empty()).then(|| view! {
        <details>
            <summary>{format!("{title} ({})", attributes.len())}</summary>
            <table class="attributes"><tbody>{attributes.into_iter().map(row).collect_view()}</tbody></table>
        </details>
    })
}
