//! Writing and correcting notes. One that masking would change is saved only once its writer has said how.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, EarlierNote, FormReply, Note, NoteId, NoteTarget, OnSecret, Problem,
};

use crate::{
    error::PageResult,
    request::{caller, local_path, of_request, referrer},
    ui::*,
};

#[server(prefix = "/forms", endpoint = "note")]
async fn add_note(
    topic: String,
    text: String,
    on_secret: Option<OnSecret>,
    back: Option<String>,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let topic: NoteTarget = from_json(&topic)?;
    let on_secret = on_secret.unwrap_or(OnSecret::Refuse);
    let saved = engine.notes().add(&actor, topic, &text, on_secret).await;
    reply(saved, back, |question| {
        writing_form(topic, text, Ok(()), Some(question))
    })
}

#[server(prefix = "/forms", endpoint = "correct-note")]
async fn correct_note(
    id: NoteId,
    text: String,
    on_secret: Option<OnSecret>,
    back: Option<String>,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let on_secret = on_secret.unwrap_or(OnSecret::Refuse);
    let saved = engine.notes().correct(&actor, id, &text, on_secret).await;
    reply(saved, back, |question| {
        correcting_form(id, text, Some(question))
    })
}

/// Answers a note that looks secret with its form again, and a question in it.
fn reply(
    saved: nixie_engine::Result<Note>,
    back: Option<String>,
    form_with: impl FnOnce(AnyView) -> AnyView,
) -> PageResult<FormReply> {
    // With no script, the question is a page of its own at the form's address, and `back` is the page before it.
    let from = of_request(|request| referrer(&request.headers));
    let back = back.filter(|_| from.starts_with("/forms/"));
    let back = back.map(|path| local_path(&path).to_owned());
    match saved.map_err(Problem::from) {
        Ok(_) => Ok(back.map_or(FormReply::Done, FormReply::GoTo)),
        Err(Problem::LooksSecret(why)) => {
            let form = form_with(question(why, back.unwrap_or(from)));
            Ok(FormReply::Show(form.to_html()))
        }
        Err(problem) => Err(problem.into()),
    }
}

/// `data-added` keeps it through the page's refreshes, until the form is sent again.
fn question(why: String, back: String) -> AnyView {
    view! {
        <div class="notice warn stack" role="alert" data-added>
            <p>
                {why}
                " Everyone who can read this queue sees a note, and it cannot be deleted. Saving it as typed goes on the record."
            </p>
            <div class="actions">
                {hidden("back", back)}
                <button name="on_secret" value=OnSecret::Mask.to_string()>"Save it masked"</button>
                <button name="on_secret" value=OnSecret::Keep.to_string()>"Save it as typed"</button>
            </div>
        </div>
    }
    .into_any()
}

pub fn form(actor: &Actor, topic: NoteTarget) -> AnyView {
    writing_form(topic, String::new(), actor.may(Action::Note), None)
}

fn writing_form(
    topic: NoteTarget,
    text: String,
    allowed: Allowed,
    question: Option<AnyView>,
) -> AnyView {
    let id = match topic {
        NoteTarget::Class(id) => format!("new-note-on-class-{id}"),
        NoteTarget::Message(id) => format!("new-note-on-message-{id}"),
    };
    view! {
        <div id=id>
            <Form to=AddNote::PATH>
                {hidden_json("topic", &topic)}
                <TextBox
                    label="Note"
                    name="text"
                    text
                    placeholder="What you found, or what the customer was told. Markdown works."
                    required=true
                    disabled=allowed.is_err()
                />
                {question}
                {submit("Add note", "", &allowed)}
            </Form>
        </div>
    }
    .into_any()
}

fn correcting_form(id: NoteId, text: String, question: Option<AnyView>) -> AnyView {
    let element = format!("correction-{id}");
    view! {
        <div id=element>
            <Form to=CorrectNote::PATH>
                {hidden("id", id)}
                <TextBox label="Corrected text" name="text" text required=true />
                {question}
                {submit("Save the correction", "", &Ok(()))}
            </Form>
        </div>
    }
    .into_any()
}

pub fn shown(text: &str, earlier: Vec<EarlierNote>) -> AnyView {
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
    (markdown(text), history).into_any()
}

pub fn correction(actor: &Actor, id: NoteId, author: &str, text: String) -> Option<AnyView> {
    let own = author == actor.name;
    actor.may(Action::CorrectNote { own }).ok()?;
    let fold = view! {
        <details class="minor"><summary>"Correct…"</summary>{correcting_form(id, text, None)}</details>
    };
    Some(fold.into_any())
}
