use leptos::prelude::*;
use nixie_domain::{Action, Actor, EarlierNote, FormReply, NoteId, NoteTarget};

use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "note")]
async fn add_note(topic: String, text: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .notes()
        .add(&actor, from_json(&topic)?, &text)
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "correct-note")]
async fn correct_note(id: NoteId, text: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.notes().correct(&actor, id, &text).await?;
    Ok(FormReply::Done)
}

pub fn form(actor: &Actor, topic: NoteTarget) -> AnyView {
    let allowed = actor.may(Action::Note);
    view! {
        <Form to=AddNote::PATH>
            {hidden_json("topic", &topic)}
            <TextBox
                label="Note"
                name="text"
                placeholder="What you found, or what the customer was told. Markdown works."
                required=true
                disabled=allowed.is_err()
            />
            {submit("Add note", "", &allowed)}
        </Form>
    }
    .into_any()
}

pub fn shown(
    actor: &Actor,
    id: NoteId,
    author: &str,
    text: String,
    earlier: Vec<EarlierNote>,
) -> AnyView {
    let version = |note: EarlierNote| {
        view! {
            <p class="fine">"Replaced " {when(note.corrected_at)}</p> {markdown(&note.text)}
        }
    };
    let history = (!earlier.is_empty()).then(|| {
        view! {
            <details class="minor">
                <summary>"Earlier versions"</summary>
                {earlier.into_iter().rev().map(version).collect_view()}
            </details>
        }
    });
    let body = markdown(&text);
    let correction = actor
        .may(Action::CorrectNote {
            own: author == actor.name,
        })
        .ok()
        .map(|()| {
            view! {
                <details class="minor">
                    <summary>"Correct…"</summary>
                    <Form to=CorrectNote::PATH>
                        {hidden("id", id)}
                        <TextBox label="Corrected text" name="text" text required=true />
                        {submit("Save the correction", "", &Ok(()))}
                    </Form>
                </details>
            }
        });
    (body, history, correction).into_any()
}
