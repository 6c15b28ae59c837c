//! The forms that classes and messages share.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Selection, Topic};

use crate::{
    error::Answer,
    ui::{Hidden, Mutation, TextBox},
};

#[server(prefix = "/forms", endpoint = "note")]
async fn add_note(topic: String, text: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine
        .add_note(&actor, crate::ui::hidden(&topic)?, &text)
        .await?;
    Ok(())
}

#[server(prefix = "/forms", endpoint = "discard")]
async fn discard(selection: String, reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine
        .discard(&actor, &crate::ui::hidden(&selection)?, &reason)
        .await?;
    Ok(())
}

#[server(prefix = "/forms", endpoint = "restore")]
async fn restore(selection: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine
        .restore(&actor, &crate::ui::hidden(&selection)?, "")
        .await?;
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Triage {
    note: Mutation<AddNote>,
    discard: Mutation<Discard>,
    restore: Mutation<Restore>,
}

impl Triage {
    pub fn new() -> Self {
        Self {
            note: Mutation::new(),
            discard: Mutation::new(),
            restore: Mutation::new(),
        }
    }

    pub fn note_form(self, actor: &Actor, topic: Topic) -> AnyView {
        let (note, allowed) = (self.note, actor.may(Action::Note));
        view! {
            <ActionForm action=note.action node_ref=note.form attr:class="stack">
                <Hidden name="topic" value=topic />
                <TextBox label="Note" name="text" placeholder="What you found, or what the customer was told" required=true disabled=allowed.is_err() />
                {note.outcome()}
                {note.button("Add note", "", allowed)}
            </ActionForm>
        }
        .into_any()
    }

    pub fn discard_form(self, actor: &Actor, selection: &Selection, what: String) -> AnyView {
        let (discard, allowed, selection) =
            (self.discard, actor.may(Action::Discard), selection.clone());
        view! {
            <details>
                <summary>"Discard…"</summary>
                <ActionForm action=discard.action node_ref=discard.form attr:class="stack">
                    <Hidden name="selection" value=selection />
                    <p class="quiet">"A discarded message is kept, and can be restored."</p>
                    <TextBox label="Reason for discarding" name="reason" required=true disabled=allowed.is_err() />
                    {discard.outcome()}
                    {discard.button(format!("Discard {what}"), "danger", allowed)}
                </ActionForm>
            </details>
        }
        .into_any()
    }

    pub fn restore_form(self, actor: &Actor, selection: &Selection, what: String) -> AnyView {
        let (restore, allowed, selection) =
            (self.restore, actor.may(Action::Restore), selection.clone());
        view! {
            <ActionForm action=restore.action attr:class="stack">
                <Hidden name="selection" value=selection />
                {restore.outcome()}
                {restore.button(format!("Restore {what}"), "", allowed)}
            </ActionForm>
        }
        .into_any()
    }
}
