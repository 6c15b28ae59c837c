use axum::{Json, http::StatusCode};
use nixie_domain::{Action, ClassId, MessageId, Note, NoteId, NoteTarget, OnSecret};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, required_action},
    problem::{ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(note_class))
        .routes(routes!(note_message))
        .routes(routes!(correct_note))
}

#[derive(Deserialize, ToSchema)]
struct NewNote {
    /// Markdown, of at most 64 KiB.
    #[serde(default)]
    text: String,
    /// `mask` unless given. The answer's `masked` says whether that changed the text.
    #[serde(default)]
    on_secret: OnSecret,
}

required_action!(NewNote => Action::Note);

/// Write a note on a class
#[utoipa::path(post, path = "/classes/{id}/notes", params(("id" = String, Path)), request_body = NewNote, responses((status = CREATED, body = Note)))]
async fn note_class(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Body(note): Body<NewNote>,
) -> Created<Note> {
    Ok((
        StatusCode::CREATED,
        Json(
            engine
                .notes()
                .add(&actor, NoteTarget::Class(id), &note.text, note.on_secret)
                .await?,
        ),
    ))
}

/// Write a note on a message
#[utoipa::path(post, path = "/messages/{id}/notes", params(("id" = String, Path)), request_body = NewNote, responses((status = CREATED, body = Note)))]
async fn note_message(
    Caller(engine, actor): Caller,
    Id(id): Id<MessageId>,
    Body(note): Body<NewNote>,
) -> Created<Note> {
    Ok((
        StatusCode::CREATED,
        Json(
            engine
                .notes()
                .add(&actor, NoteTarget::Message(id), &note.text, note.on_secret)
                .await?,
        ),
    ))
}

/// Correct your own note, whose earlier text is kept
#[utoipa::path(post, path = "/notes/{id}", params(("id" = String, Path)), request_body = NewNote, responses((status = OK, body = Note)))]
async fn correct_note(
    Caller(engine, actor): Caller,
    Id(id): Id<NoteId>,
    Body(note): Body<NewNote>,
) -> ApiResult<Note> {
    Ok(Json(
        engine
            .notes()
            .correct(&actor, id, &note.text, note.on_secret)
            .await?,
    ))
}
