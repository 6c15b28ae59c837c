use axum::Json;
use nixie_domain::{
    Action, Changed, Contents, Entry, MessageDetail, MessageId, NoteTarget, Page, Paging,
    Selection, TaskKind,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, Params, Reason, required_action},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(reveal_message))
        .routes(routes!(get_message))
        .routes(routes!(get_message_timeline))
        .routes(routes!(discard_messages))
        .routes(routes!(restore_messages))
        .routes(routes!(discard_message))
        .routes(routes!(restore_message))
        .routes(routes!(confirm_discard))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SelectionWithReason {
    selection: Selection,
    /// Needed to discard.
    #[serde(default)]
    reason: String,
}

required_action!(SelectionWithReason => Action::Discard);

/// Read a message, with its secrets masked
#[utoipa::path(get, path = "/messages/{id}", params(("id" = String, Path)), responses((status = OK, body = MessageDetail)))]
async fn get_message(
    Caller(engine, actor): Caller,
    Id(id): Id<MessageId>,
) -> ApiResult<MessageDetail> {
    Ok(Json(engine.details().message(&actor, id).await?))
}

/// List a message's history, newest first
#[utoipa::path(get, path = "/messages/{id}/timeline", params(("id" = String, Path), Paging), responses((status = OK, body = Page<Entry>)))]
async fn get_message_timeline(
    Caller(engine, actor): Caller,
    Id(id): Id<MessageId>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Entry>> {
    Ok(Json(
        engine
            .notes()
            .timeline(&actor, NoteTarget::Message(id), &paging)
            .await?,
    ))
}

/// Discard the parked messages of a selection
#[utoipa::path(post, path = "/messages/discard", request_body = SelectionWithReason, responses((status = OK, body = Changed)))]
async fn discard_messages(
    Caller(engine, actor): Caller,
    Body(body): Body<SelectionWithReason>,
) -> ApiResult<Changed> {
    Ok(Json(
        engine
            .discards()
            .change(&actor, TaskKind::Discard, &body.selection, &body.reason)
            .await?,
    ))
}

/// Park the discarded messages of a selection again
#[utoipa::path(post, path = "/messages/restore", request_body = SelectionWithReason, responses((status = OK, body = Changed)))]
async fn restore_messages(
    Caller(engine, actor): Caller,
    Body(body): Body<SelectionWithReason>,
) -> ApiResult<Changed> {
    Ok(Json(
        engine
            .discards()
            .change(&actor, TaskKind::Restore, &body.selection, &body.reason)
            .await?,
    ))
}

/// Discard one parked message
#[utoipa::path(post, path = "/messages/{id}/discard", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Changed)))]
async fn discard_message(
    Caller(engine, actor): Caller,
    Id(id): Id<MessageId>,
    Body(body): Body<Reason>,
) -> ApiResult<Changed> {
    Ok(Json(
        engine
            .discards()
            .change(&actor, TaskKind::Discard, &Selection::one(id), &body.reason)
            .await?,
    ))
}

/// Park one discarded message again
#[utoipa::path(post, path = "/messages/{id}/restore", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Changed)))]
async fn restore_message(
    Caller(engine, actor): Caller,
    Id(id): Id<MessageId>,
    Body(body): Body<Reason>,
) -> ApiResult<Changed> {
    Ok(Json(
        engine
            .discards()
            .change(&actor, TaskKind::Restore, &Selection::one(id), &body.reason)
            .await?,
    ))
}

/// Confirm someone else's discard of one message, which lets its payload expire. A task does it for many
#[utoipa::path(post, path = "/messages/{id}/confirm-discard", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Changed)))]
async fn confirm_discard(
    Caller(engine, actor): Caller,
    Id(id): Id<MessageId>,
    Body(body): Body<Reason>,
) -> ApiResult<Changed> {
    Ok(Json(
        engine
            .discards()
            .change(
                &actor,
                TaskKind::ConfirmDiscard,
                &Selection::one(id),
                &body.reason,
            )
            .await?,
    ))
}

/// Read one message with its secrets, which is audited
#[utoipa::path(post, path = "/messages/{id}/reveal", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Contents)))]
async fn reveal_message(
    Caller(engine, actor): Caller,
    Id(id): Id<MessageId>,
    Body(body): Body<Reason>,
) -> ApiResult<Contents> {
    Ok(Json(
        engine.details().reveal(&actor, id, &body.reason).await?,
    ))
}
