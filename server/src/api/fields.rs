use axum::{Json, http::StatusCode};
use nixie_domain::{Action, FieldChange, FieldPreview, Page, Paging, PayloadField};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, OfQueue, Params, required_action},
    problem::{ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_fields, add_field))
        .routes(routes!(preview_field))
        .routes(routes!(remove_field))
}

required_action!(FieldChange => Action::TeachFields);

/// List the payload fields that the config names, and those that were taught
#[utoipa::path(get, path = "/fields", params(OfQueue, Paging), responses((status = OK, body = Page<PayloadField>)))]
async fn list_fields(
    Caller(engine, actor): Caller,
    Params(of): Params<OfQueue>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<PayloadField>> {
    let (teaching, queue) = (engine.teaching(), of.queue.as_deref());
    Ok(Json(teaching.list(&actor, queue, &paging).await?))
}

/// See what teaching a field would do to a queue's newest messages
#[utoipa::path(post, path = "/fields/preview", request_body = FieldChange, responses((status = OK, body = FieldPreview)))]
async fn preview_field(
    Caller(engine, actor): Caller,
    Body(field): Body<FieldChange>,
) -> ApiResult<FieldPreview> {
    Ok(Json(engine.teaching().preview(&actor, &field).await?))
}

/// Teach a queue a field, and regroup it
#[utoipa::path(post, path = "/fields", request_body = FieldChange, responses((status = CREATED, body = PayloadField)))]
async fn add_field(
    Caller(engine, actor): Caller,
    Body(field): Body<FieldChange>,
) -> Created<PayloadField> {
    let added = engine.teaching().add(&actor, &field).await?;
    Ok((StatusCode::CREATED, Json(added)))
}

/// Remove a taught field, and regroup its queue
#[utoipa::path(post, path = "/fields/remove", request_body = FieldChange, responses((status = OK, body = PayloadField)))]
async fn remove_field(
    Caller(engine, actor): Caller,
    Body(removal): Body<FieldChange>,
) -> ApiResult<PayloadField> {
    Ok(Json(engine.teaching().remove(&actor, &removal).await?))
}
