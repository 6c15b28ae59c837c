//! The forms that classes and messages share.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Class, ClassId, KeyList, Selection, Topic};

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

#[server(prefix = "/forms", endpoint = "hold")]
async fn hold(class: ClassId, held: bool, #[server(default)] reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    if held {
        engine.hold(&actor, class, &reason).await?
    } else {
        engine.release_hold(&actor, class, &reason).await?
    };
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Triage {
    note: Mutation<AddNote>,
    discard: Mutation<Discard>,
    restore: Mutation<Restore>,
    hold: Mutation<Hold>,
}

impl Triage {
    pub fn new() -> Self {
        Self {
            note: Mutation::new(),
            discard: Mutation::new(),
            restore: Mutation::new(),
            hold: Mutation::new(),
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

    pub fn discard_applied_form(self, actor: &Actor, list: &KeyList) -> AnyView {
        let (discard, allowed) = (self.discard, actor.may(Action::Discard));
        let (selection, reason) = (
            Selection {
                key_list: Some(list.id),
                ..Selection::default()
            },
            format!("Already applied, by key list {}", list.id),
        );
        let done = move || {
            matches!(discard.action.value().get(), Some(Ok(()))).then(|| view! { <p class="notice good" role="status">"They are discarded, and can be restored."</p> })
        };
        view! {
            <ActionForm action=discard.action attr:class="stack">
                <Hidden name="selection" value=selection />
                <input type="hidden" name="reason" value=reason />
                {discard.outcome()}
                {done}
                {discard.button("Discard those that match, as already applied", "danger", allowed)}
            </ActionForm>
        }
        .into_any()
    }

    pub fn hold_form(self, actor: &Actor, class: &Class) -> AnyView {
        let (hold, allowed, id, held) = (
            self.hold,
            actor.may(Action::Hold),
            class.id,
            class.hold.is_some(),
        );
        view! {
            <details>
                <summary>{if held { "Release the hold…" } else { "Hold…" }}</summary>
                <ActionForm action=hold.action node_ref=hold.form attr:class="stack">
                    <input type="hidden" name="class" value=id.to_string() />
                    <input type="hidden" name="held" value=(!held).to_string() />
                    <p class="quiet">"Nothing of a class on hold is replayed."</p>
                    <TextBox label="Why" name="reason" required=!held disabled=allowed.is_err() />
                    {hold.outcome()}
                    {hold.button(if held { "Release this class" } else { "Hold this class" }, "", allowed)}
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
