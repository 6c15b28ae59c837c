use axum::{Json, http::StatusCode};
use nixie_domain::{
    Action, Difference, Forms, Page, Paging, Preview, Replay, ReplayFilter, ReplayId,
    ReplayRequest, ReplayedMessage, SendFilter,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, Params, required_action},
    problem::{ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_replays, request_replay))
        .routes(routes!(preview_replay))
        .routes(routes!(get_replay))
        .routes(routes!(see_replay))
        .routes(routes!(list_replayed_messages))
        .routes(routes!(list_differences))
        .routes(routes!(get_forms))
        .routes(routes!(list_sends_in_doubt))
}

required_action!(ReplayRequest => Action::RequestSingleReplay);

/// List replays, newest first
#[utoipa::path(get, path = "/replays", params(ReplayFilter, Paging), responses((status = OK, body = Page<Replay>)))]
async fn list_replays(
    Caller(engine, actor): Caller,
    Params(filter): Params<ReplayFilter>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Replay>> {
    Ok(Json(engine.replays().list(&actor, filter, &paging).await?))
}

/// Freeze a plan, reserve its messages and wait for approval
///
/// It answers once the plan is whole. Until then a large one is listed as `preparing`, and can be cancelled.
#[utoipa::path(post, path = "/replays", request_body = ReplayRequest, responses((status = CREATED, body = Replay)))]
async fn request_replay(
    Caller(engine, actor): Caller,
    Body(request): Body<ReplayRequest>,
) -> Created<Replay> {
    Ok((
        StatusCode::CREATED,
        Json(engine.plans().request(&actor, &request).await?),
    ))
}

/// Show what a request would do, and change nothing
#[utoipa::path(post, path = "/replays/preview", request_body = ReplayRequest, responses((status = OK, body = Preview)))]
async fn preview_replay(
    Caller(engine, actor): Caller,
    Body(request): Body<ReplayRequest>,
) -> ApiResult<Preview> {
    Ok(Json(engine.plans().preview(&actor, &request).await?))
}

/// Read a replay
#[utoipa::path(get, path = "/replays/{id}", params(("id" = String, Path)), responses((status = OK, body = Replay)))]
async fn get_replay(Caller(engine, actor): Caller, Id(id): Id<ReplayId>) -> ApiResult<Replay> {
    Ok(Json(engine.replays().get(&actor, id).await?))
}

/// List a replay's messages with their outcomes
#[utoipa::path(get, path = "/replays/{id}/messages", params(("id" = String, Path), SendFilter, Paging), responses((status = OK, body = Page<ReplayedMessage>)))]
async fn list_replayed_messages(
    Caller(engine, actor): Caller,
    Id(id): Id<ReplayId>,
    Params(filter): Params<SendFilter>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<ReplayedMessage>> {
    Ok(Json(
        engine
            .replays()
            .messages(&actor, id, filter, &paging)
            .await?,
    ))
}

/// List how a replay's edit changes each message
#[utoipa::path(get, path = "/replays/{id}/differences", params(("id" = String, Path), Paging), responses((status = OK, body = Page<Difference>)))]
async fn list_differences(
    Caller(engine, actor): Caller,
    Id(id): Id<ReplayId>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Difference>> {
    Ok(Json(
        engine.replays().differences(&actor, id, &paging).await?,
    ))
}

/// Show the two forms that a replay's requester chose between
///
/// It is null unless the plan has `unsure` messages, and its example is still stored.
#[utoipa::path(get, path = "/replays/{id}/forms", params(("id" = String, Path)), responses((status = OK, body = Option<Forms>)))]
async fn get_forms(
    Caller(engine, actor): Caller,
    Id(id): Id<ReplayId>,
) -> ApiResult<Option<Forms>> {
    Ok(Json(engine.plans().forms(&actor, id).await?))
}

/// List the sends of every replay whose outcome is unknown
#[utoipa::path(get, path = "/in-doubt", params(Paging), responses((status = OK, body = Page<ReplayedMessage>)))]
async fn list_sends_in_doubt(
    Caller(engine, actor): Caller,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<ReplayedMessage>> {
    Ok(Json(
        engine.replays().sends_in_doubt(&actor, &paging).await?,
    ))
}

/// Read a replay and, if you requested it, mark its outcome as seen
#[utoipa::path(post, path = "/replays/{id}/seen", params(("id" = String, Path)), responses((status = OK, body = Replay)))]
async fn see_replay(Caller(engine, actor): Caller, Id(id): Id<ReplayId>) -> ApiResult<Replay> {
    Ok(Json(engine.replays().see(&actor, id).await?))
}
