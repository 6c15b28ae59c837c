use axum::{Json, http::StatusCode};
use nixie_domain::{
    Action, Control, Page, Paging, Preview, Replay, ReplayId, ReplayRequest, ReplayState,
    ReplayedMessage, SendState, Settlement,
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Asker, Body, Id, Params, asks},
    problem::{Answer, Created},
    triage::Reason,
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_replays, request_replay))
        .routes(routes!(preview_replay))
        .routes(routes!(get_replay))
        .routes(routes!(list_replayed_messages))
        .routes(routes!(approve_replay))
        .routes(routes!(reject_replay))
        .routes(routes!(pause_replay))
        .routes(routes!(resume_replay))
        .routes(routes!(promote_replay))
        .routes(routes!(cancel_replay))
        .routes(routes!(settle_replay))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReplayFilter {
    state: Option<ReplayState>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SendFilter {
    outcome: Option<SendState>,
}

#[derive(Deserialize, ToSchema)]
struct Consent {
    /// The `digest` of the replay as the approver read it.
    digest: String,
}

asks!(ReplayRequest => Action::RequestReplay, Consent => Action::Approve { own: false }, Settlement => Action::Settle);

/// List replays, newest first
#[utoipa::path(get, path = "/replays", params(ReplayFilter, Paging), responses((status = OK, body = Page<Replay>)))]
async fn list_replays(
    Asker(engine, actor): Asker,
    Params(filter): Params<ReplayFilter>,
    Params(paging): Params<Paging>,
) -> Answer<Page<Replay>> {
    Ok(Json(engine.replays(&actor, filter.state, &paging).await?))
}

/// Freeze a plan, reserve its messages and wait for approval
#[utoipa::path(post, path = "/replays", request_body = ReplayRequest, responses((status = CREATED, body = Replay)))]
async fn request_replay(
    Asker(engine, actor): Asker,
    Body(request): Body<ReplayRequest>,
) -> Created<Replay> {
    Ok((
        StatusCode::CREATED,
        Json(engine.request_replay(&actor, &request).await?),
    ))
}

/// Show what a request would do, and change nothing
#[utoipa::path(post, path = "/replays/preview", request_body = ReplayRequest, responses((status = OK, body = Preview)))]
async fn preview_replay(
    Asker(engine, actor): Asker,
    Body(request): Body<ReplayRequest>,
) -> Answer<Preview> {
    Ok(Json(engine.preview_replay(&actor, &request).await?))
}

/// Read a replay
#[utoipa::path(get, path = "/replays/{id}", params(("id" = String, Path)), responses((status = OK, body = Replay)))]
async fn get_replay(Asker(engine, actor): Asker, Id(id): Id<ReplayId>) -> Answer<Replay> {
    Ok(Json(engine.replay(&actor, id).await?))
}

/// List a replay's messages with their outcomes
#[utoipa::path(get, path = "/replays/{id}/messages", params(("id" = String, Path), SendFilter, Paging), responses((status = OK, body = Page<ReplayedMessage>)))]
async fn list_replayed_messages(
    Asker(engine, actor): Asker,
    Id(id): Id<ReplayId>,
    Params(filter): Params<SendFilter>,
    Params(paging): Params<Paging>,
) -> Answer<Page<ReplayedMessage>> {
    Ok(Json(
        engine
            .replayed_messages(&actor, id, filter.outcome, &paging)
            .await?,
    ))
}

/// Approve someone else's request, which starts it
#[utoipa::path(post, path = "/replays/{id}/approve", params(("id" = String, Path)), request_body = Consent, responses((status = OK, body = Replay)))]
async fn approve_replay(
    Asker(engine, actor): Asker,
    Id(id): Id<ReplayId>,
    Body(consent): Body<Consent>,
) -> Answer<Replay> {
    Ok(Json(
        engine.approve_replay(&actor, id, &consent.digest).await?,
    ))
}

macro_rules! controls {
    ($($handler:ident $control:ident $path:tt $summary:tt)*) => {$(
        #[utoipa::path(post, path = $path, summary = $summary, params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Replay)))]
        async fn $handler(Asker(engine, actor): Asker, Id(id): Id<ReplayId>, Body(body): Body<Reason>) -> Answer<Replay> {
            Ok(Json(engine.control_replay(&actor, id, Control::$control, &body.reason).await?))
        }
    )*};
}

controls! {
    reject_replay Reject "/replays/{id}/reject" "Turn a request down, and park its messages again"
    pause_replay Pause "/replays/{id}/pause" "Stop sending for now"
    resume_replay Resume "/replays/{id}/resume" "Go on with a paused replay"
    promote_replay Promote "/replays/{id}/promote" "Skip the watch of the stage in hand"
    cancel_replay Cancel "/replays/{id}/cancel" "End a replay, and park its unsent messages again"
}

/// Say whether sends in doubt reached their destination
#[utoipa::path(post, path = "/replays/{id}/settle", params(("id" = String, Path)), request_body = Settlement, responses((status = OK, body = Replay)))]
async fn settle_replay(
    Asker(engine, actor): Asker,
    Id(id): Id<ReplayId>,
    Body(settlement): Body<Settlement>,
) -> Answer<Replay> {
    Ok(Json(engine.settle(&actor, id, &settlement).await?))
}
