//! What people decide about a replay.

use axum::{Json, http::StatusCode};
use nixie_domain::{
    Action, Changed, Control, NewApproval, Replay, ReplayId, Settlement, WarningKind,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, Reason, required_action},
    problem::{ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(approve_replay))
        .routes(routes!(reject_replay))
        .routes(routes!(pause_replay))
        .routes(routes!(resume_replay))
        .routes(routes!(promote_replay))
        .routes(routes!(cancel_replay))
        .routes(routes!(set_replay_rate))
        .routes(routes!(revise_replay))
        .routes(routes!(review_replay))
        .routes(routes!(settle_replay))
        .routes(routes!(pause_all_replays))
        .routes(routes!(lift_pause))
        .routes(routes!(lift_restore))
}

#[derive(Deserialize, ToSchema)]
struct NewRate {
    /// At most the approved rate.
    rate_per_second: f64,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize, ToSchema)]
struct Revision {
    leave_out: WarningKind,
}

required_action!(NewApproval => Action::Approve { own: false }, Settlement => Action::Settle, NewRate => Action::Slow, Revision => Action::RequestReplay);

/// Approve a request. The last approval that it needs starts it
#[utoipa::path(post, path = "/replays/{id}/approve", params(("id" = String, Path)), request_body = NewApproval, responses((status = OK, body = Replay)))]
async fn approve_replay(
    Caller(engine, actor): Caller,
    Id(id): Id<ReplayId>,
    Body(consent): Body<NewApproval>,
) -> ApiResult<Replay> {
    Ok(Json(engine.replays().approve(&actor, id, &consent).await?))
}

macro_rules! controls {
    ($($handler:ident $control:ident $path:tt $summary:tt)*) => {$(
        #[utoipa::path(post, path = $path, summary = $summary, params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Replay)))]
        async fn $handler(Caller(engine, actor): Caller, Id(id): Id<ReplayId>, Body(body): Body<Reason>) -> ApiResult<Replay> {
            Ok(Json(engine.replays().control(&actor, id, Control::$control, &body.reason).await?))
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
    Caller(engine, actor): Caller,
    Id(id): Id<ReplayId>,
    Body(settlement): Body<Settlement>,
) -> ApiResult<Replay> {
    Ok(Json(
        engine.replays().settle(&actor, id, &settlement).await?,
    ))
}

/// Slow a replay, which needs no new approval
#[utoipa::path(post, path = "/replays/{id}/rate", params(("id" = String, Path)), request_body = NewRate, responses((status = OK, body = Replay)))]
async fn set_replay_rate(
    Caller(engine, actor): Caller,
    Id(id): Id<ReplayId>,
    Body(body): Body<NewRate>,
) -> ApiResult<Replay> {
    Ok(Json(
        engine
            .replays()
            .set_rate(&actor, id, body.rate_per_second, &body.reason)
            .await?,
    ))
}

/// Replace a pending request with one that leaves out the messages of one warning
#[utoipa::path(post, path = "/replays/{id}/revise", params(("id" = String, Path)), request_body = Revision, responses((status = CREATED, body = Replay)))]
async fn revise_replay(
    Caller(engine, actor): Caller,
    Id(id): Id<ReplayId>,
    Body(body): Body<Revision>,
) -> Created<Replay> {
    Ok((
        StatusCode::CREATED,
        Json(engine.plans().revise(&actor, id, body.leave_out).await?),
    ))
}

/// Record a second person's review of a break glass
#[utoipa::path(post, path = "/replays/{id}/review", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Replay)))]
async fn review_replay(
    Caller(engine, actor): Caller,
    Id(id): Id<ReplayId>,
    Body(body): Body<Reason>,
) -> ApiResult<Replay> {
    Ok(Json(
        engine.replays().review(&actor, id, &body.reason).await?,
    ))
}

/// Pause every running replay, and let none start
#[utoipa::path(post, path = "/replays/pause-all", request_body = Reason, responses((status = OK, body = Changed)))]
async fn pause_all_replays(
    Caller(engine, actor): Caller,
    Body(body): Body<Reason>,
) -> ApiResult<Changed> {
    Ok(Json(
        engine.replays().pause_all(&actor, &body.reason).await?,
    ))
}

/// Let replays start again, and start those that were approved meanwhile
#[utoipa::path(post, path = "/replays/lift-pause", request_body = Reason, responses((status = OK, body = Changed)))]
async fn lift_pause(Caller(engine, actor): Caller, Body(body): Body<Reason>) -> ApiResult<Changed> {
    Ok(Json(
        engine.replays().lift_pause(&actor, &body.reason).await?,
    ))
}

/// State that nothing was sent after the backup that the database was restored from
#[utoipa::path(post, path = "/restore/lift", request_body = Reason, responses((status = OK, body = Changed)))]
async fn lift_restore(
    Caller(engine, actor): Caller,
    Body(body): Body<Reason>,
) -> ApiResult<Changed> {
    Ok(Json(
        engine.replays().lift_restore(&actor, &body.reason).await?,
    ))
}
