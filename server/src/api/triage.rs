use axum::{Json, http::StatusCode, response::Response};
use nixie_domain::{
    Action, Changed, Class, ClassFilter, ClassId, Contents, Entry, KeyListId, Message,
    MessageDetail, MessageId, MessageState, Note, Page, Paging, Queue, ReplayId, Selection, Topic,
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Asker, Body, Id, Params, asks},
    problem::{Answer, ApiError, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_queues))
        .routes(routes!(list_classes))
        .routes(routes!(get_class))
        .routes(routes!(get_class_timeline))
        .routes(routes!(reveal_message))
        .routes(routes!(note_class))
        .routes(routes!(hold_class))
        .routes(routes!(release_class))
        .routes(routes!(export_messages))
        .routes(routes!(list_messages))
        .routes(routes!(get_message))
        .routes(routes!(get_message_timeline))
        .routes(routes!(note_message))
        .routes(routes!(discard_messages))
        .routes(routes!(restore_messages))
        .routes(routes!(discard_message))
        .routes(routes!(restore_message))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MessageFilter {
    queue: Option<String>,
    class: Option<ClassId>,
    state: Option<MessageState>,
    /// Whole words and values of the masked text in any letter case, business keys and SQS ids.
    q: Option<String>,
    /// The messages that were in this replay.
    replay: Option<ReplayId>,
    /// The messages whose business key is in this list.
    key_list: Option<KeyListId>,
}

impl From<MessageFilter> for Selection {
    fn from(
        MessageFilter {
            queue,
            class,
            state,
            q,
            replay,
            key_list,
        }: MessageFilter,
    ) -> Self {
        Self {
            queue,
            class,
            state,
            q,
            replay,
            key_list,
            ..Self::default()
        }
    }
}

#[derive(Deserialize, ToSchema)]
struct NewNote {
    /// At most 64 KiB. Secrets in it are masked.
    #[serde(default)]
    text: String,
}

#[derive(Deserialize, ToSchema)]
pub struct Reason {
    /// Needed to discard, hold, reveal, reject, promote and review.
    #[serde(default)]
    pub reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SelectionWithReason {
    selection: Selection,
    /// Needed to discard.
    #[serde(default)]
    reason: String,
}

asks!(NewNote => Action::Note, Reason => Action::Read, SelectionWithReason => Action::Discard);

/// List the dead-letter queues
#[utoipa::path(get, path = "/queues", params(Paging), responses((status = OK, body = Page<Queue>)))]
async fn list_queues(
    Asker(engine, actor): Asker,
    Params(paging): Params<Paging>,
) -> Answer<Page<Queue>> {
    Ok(Json(engine.queues(&actor, &paging).await?))
}

/// List error classes
#[utoipa::path(get, path = "/classes", params(ClassFilter, Paging), responses((status = OK, body = Page<Class>)))]
async fn list_classes(
    Asker(engine, actor): Asker,
    Params(filter): Params<ClassFilter>,
    Params(paging): Params<Paging>,
) -> Answer<Page<Class>> {
    Ok(Json(engine.classes(&actor, &filter, &paging).await?))
}

/// Read an error class
#[utoipa::path(get, path = "/classes/{id}", params(("id" = String, Path)), responses((status = OK, body = Class)))]
async fn get_class(Asker(engine, actor): Asker, Id(id): Id<ClassId>) -> Answer<Class> {
    Ok(Json(engine.class(&actor, id).await?))
}

/// List a class's notes and replays, newest first
#[utoipa::path(get, path = "/classes/{id}/timeline", params(("id" = String, Path), Paging), responses((status = OK, body = Page<Entry>)))]
async fn get_class_timeline(
    Asker(engine, actor): Asker,
    Id(id): Id<ClassId>,
    Params(paging): Params<Paging>,
) -> Answer<Page<Entry>> {
    Ok(Json(
        engine.timeline(&actor, Topic::Class(id), &paging).await?,
    ))
}

/// Write a note on a class
#[utoipa::path(post, path = "/classes/{id}/notes", params(("id" = String, Path)), request_body = NewNote, responses((status = CREATED, body = Note)))]
async fn note_class(
    Asker(engine, actor): Asker,
    Id(id): Id<ClassId>,
    Body(note): Body<NewNote>,
) -> Created<Note> {
    Ok((
        StatusCode::CREATED,
        Json(
            engine
                .add_note(&actor, Topic::Class(id), &note.text)
                .await?,
        ),
    ))
}

/// List or search messages, oldest first
#[utoipa::path(get, path = "/messages", params(MessageFilter, Paging), responses((status = OK, body = Page<Message>)))]
async fn list_messages(
    Asker(engine, actor): Asker,
    Params(filter): Params<MessageFilter>,
    Params(paging): Params<Paging>,
) -> Answer<Page<Message>> {
    Ok(Json(
        engine.messages(&actor, &filter.into(), &paging).await?,
    ))
}

/// Read a message, with its secrets masked
#[utoipa::path(get, path = "/messages/{id}", params(("id" = String, Path)), responses((status = OK, body = MessageDetail)))]
async fn get_message(Asker(engine, actor): Asker, Id(id): Id<MessageId>) -> Answer<MessageDetail> {
    Ok(Json(engine.message(&actor, id).await?))
}

/// List a message's history, newest first
#[utoipa::path(get, path = "/messages/{id}/timeline", params(("id" = String, Path), Paging), responses((status = OK, body = Page<Entry>)))]
async fn get_message_timeline(
    Asker(engine, actor): Asker,
    Id(id): Id<MessageId>,
    Params(paging): Params<Paging>,
) -> Answer<Page<Entry>> {
    Ok(Json(
        engine.timeline(&actor, Topic::Message(id), &paging).await?,
    ))
}

/// Write a note on a message
#[utoipa::path(post, path = "/messages/{id}/notes", params(("id" = String, Path)), request_body = NewNote, responses((status = CREATED, body = Note)))]
async fn note_message(
    Asker(engine, actor): Asker,
    Id(id): Id<MessageId>,
    Body(note): Body<NewNote>,
) -> Created<Note> {
    Ok((
        StatusCode::CREATED,
        Json(
            engine
                .add_note(&actor, Topic::Message(id), &note.text)
                .await?,
        ),
    ))
}

/// Discard the parked messages of a selection
#[utoipa::path(post, path = "/messages/discard", request_body = SelectionWithReason, responses((status = OK, body = Changed)))]
async fn discard_messages(
    Asker(engine, actor): Asker,
    Body(body): Body<SelectionWithReason>,
) -> Answer<Changed> {
    Ok(Json(
        engine
            .discard(&actor, &body.selection, &body.reason)
            .await?,
    ))
}

/// Park the discarded messages of a selection again
#[utoipa::path(post, path = "/messages/restore", request_body = SelectionWithReason, responses((status = OK, body = Changed)))]
async fn restore_messages(
    Asker(engine, actor): Asker,
    Body(body): Body<SelectionWithReason>,
) -> Answer<Changed> {
    Ok(Json(
        engine
            .restore(&actor, &body.selection, &body.reason)
            .await?,
    ))
}

/// Discard one parked message
#[utoipa::path(post, path = "/messages/{id}/discard", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Changed)))]
async fn discard_message(
    Asker(engine, actor): Asker,
    Id(id): Id<MessageId>,
    Body(body): Body<Reason>,
) -> Answer<Changed> {
    Ok(Json(
        engine
            .discard(&actor, &Selection::one(id), &body.reason)
            .await?,
    ))
}

/// Park one discarded message again
#[utoipa::path(post, path = "/messages/{id}/restore", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Changed)))]
async fn restore_message(
    Asker(engine, actor): Asker,
    Id(id): Id<MessageId>,
    Body(body): Body<Reason>,
) -> Answer<Changed> {
    Ok(Json(
        engine
            .restore(&actor, &Selection::one(id), &body.reason)
            .await?,
    ))
}

/// Keep a class from being replayed, and pause the replays that are sending it
#[utoipa::path(post, path = "/classes/{id}/hold", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Class)))]
async fn hold_class(
    Asker(engine, actor): Asker,
    Id(id): Id<ClassId>,
    Body(body): Body<Reason>,
) -> Answer<Class> {
    Ok(Json(engine.hold(&actor, id, &body.reason).await?))
}

/// Release the hold on a class
#[utoipa::path(post, path = "/classes/{id}/release", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Class)))]
async fn release_class(
    Asker(engine, actor): Asker,
    Id(id): Id<ClassId>,
    Body(body): Body<Reason>,
) -> Answer<Class> {
    Ok(Json(engine.release_hold(&actor, id, &body.reason).await?))
}

/// Download masked messages as JSON Lines
#[utoipa::path(get, path = "/messages/export", params(MessageFilter), responses((status = OK, body = MessageDetail, content_type = "application/jsonl")))]
async fn export_messages(
    Asker(engine, actor): Asker,
    Params(filter): Params<MessageFilter>,
) -> Result<Response, ApiError> {
    Ok(crate::transfer::download(
        "messages",
        engine.export(&actor, &filter.into()).await?,
    ))
}

/// Read one message with its secrets, which is audited
#[utoipa::path(post, path = "/messages/{id}/reveal", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Contents)))]
async fn reveal_message(
    Asker(engine, actor): Asker,
    Id(id): Id<MessageId>,
    Body(body): Body<Reason>,
) -> Answer<Contents> {
    Ok(Json(engine.reveal(&actor, id, &body.reason).await?))
}
