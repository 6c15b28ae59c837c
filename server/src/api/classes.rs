use axum::Json;
use nixie_domain::{
    Action, Arrivals, Class, ClassFilter, ClassId, ClassMoves, Entry, NewStatus, NoteTarget, Page,
    Paging, Period, Profile,
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, OfQueue, Params, Reason, required_action},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_classes))
        .routes(routes!(get_class))
        .routes(routes!(get_class_timeline))
        .routes(routes!(hold_class))
        .routes(routes!(release_class))
        .routes(routes!(assign_class))
        .routes(routes!(set_class_status))
        .routes(routes!(get_class_moves))
        .routes(routes!(get_class_profile))
        .routes(routes!(get_class_arrivals))
        .routes(routes!(get_arrivals))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Assignment {
    /// An account's name, or null for nobody.
    assignee: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ChartPeriod {
    /// Unless given, the shortest that shows the first failure.
    period: Option<Period>,
}

required_action!(Assignment => Action::Assign, NewStatus => Action::SetStatus);

/// List error classes
#[utoipa::path(get, path = "/classes", params(ClassFilter, Paging), responses((status = OK, body = Page<Class>)))]
async fn list_classes(
    Caller(engine, actor): Caller,
    Params(filter): Params<ClassFilter>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Class>> {
    Ok(Json(
        engine.triage().classes(&actor, &filter, &paging).await?,
    ))
}

/// Read an error class
#[utoipa::path(get, path = "/classes/{id}", params(("id" = String, Path)), responses((status = OK, body = Class)))]
async fn get_class(Caller(engine, actor): Caller, Id(id): Id<ClassId>) -> ApiResult<Class> {
    Ok(Json(engine.triage().class(&actor, id).await?))
}

/// List a class's notes and replays, newest first
#[utoipa::path(get, path = "/classes/{id}/timeline", params(("id" = String, Path), Paging), responses((status = OK, body = Page<Entry>)))]
async fn get_class_timeline(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Entry>> {
    Ok(Json(
        engine
            .notes()
            .timeline(&actor, NoteTarget::Class(id), &paging)
            .await?,
    ))
}

/// Keep a class from being replayed, and pause the replays that are sending it
#[utoipa::path(post, path = "/classes/{id}/hold", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Class)))]
async fn hold_class(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Body(body): Body<Reason>,
) -> ApiResult<Class> {
    Ok(Json(engine.holds().hold(&actor, id, &body.reason).await?))
}

/// Release your own holds on a class, or all of them if you have none
#[utoipa::path(post, path = "/classes/{id}/release", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Class)))]
async fn release_class(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Body(body): Body<Reason>,
) -> ApiResult<Class> {
    Ok(Json(
        engine.holds().release(&actor, id, &body.reason).await?,
    ))
}

/// Assign a class
#[utoipa::path(post, path = "/classes/{id}/assign", params(("id" = String, Path)), request_body = Assignment, responses((status = OK, body = Class)))]
async fn assign_class(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Body(body): Body<Assignment>,
) -> ApiResult<Class> {
    Ok(Json(
        engine
            .triage()
            .assign(&actor, id, body.assignee.as_deref())
            .await?,
    ))
}

/// Snooze, resolve or reopen a class
#[utoipa::path(post, path = "/classes/{id}/status", params(("id" = String, Path)), request_body = NewStatus, responses((status = OK, body = Class)))]
async fn set_class_status(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Body(new): Body<NewStatus>,
) -> ApiResult<Class> {
    Ok(Json(engine.triage().set_status(&actor, id, &new).await?))
}

/// Read where a class's messages came from, and where those that it had went
#[utoipa::path(get, path = "/classes/{id}/moves", params(("id" = String, Path)), responses((status = OK, body = ClassMoves)))]
async fn get_class_moves(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
) -> ApiResult<ClassMoves> {
    Ok(Json(engine.triage().moves(&actor, id).await?))
}

/// Read what a class's messages have in common
#[utoipa::path(get, path = "/classes/{id}/profile", params(("id" = String, Path)), responses((status = OK, body = Profile)))]
async fn get_class_profile(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
) -> ApiResult<Profile> {
    Ok(Json(engine.causes().profile(&actor, id).await?))
}

/// Read a class's failures over time
#[utoipa::path(get, path = "/classes/{id}/arrivals", params(("id" = String, Path), ChartPeriod), responses((status = OK, body = Arrivals)))]
async fn get_class_arrivals(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Params(chart): Params<ChartPeriod>,
) -> ApiResult<Arrivals> {
    engine.triage().class(&actor, id).await?;
    Ok(Json(
        engine
            .causes()
            .arrivals_of(&actor, &[id], chart.period)
            .await?
            .remove(0),
    ))
}

/// Read the failures over time of one queue, or of all
#[utoipa::path(get, path = "/arrivals", params(OfQueue, ChartPeriod), responses((status = OK, body = Arrivals)))]
async fn get_arrivals(
    Caller(engine, actor): Caller,
    Params(of): Params<OfQueue>,
    Params(chart): Params<ChartPeriod>,
) -> ApiResult<Arrivals> {
    Ok(Json(
        engine
            .causes()
            .arrivals(&actor, of.queue.as_deref(), chart.period)
            .await?,
    ))
}
