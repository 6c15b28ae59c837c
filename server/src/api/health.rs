use axum::{Json, http::StatusCode};
use nixie_domain::{Action, Checkup, Drill, DrillId, Finding, NewDrill, Page, Paging};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, Params, required_action},
    problem::{ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(get_checkup, check_again))
        .routes(routes!(list_findings))
        .routes(routes!(list_drills, start_drill))
        .routes(routes!(get_drill))
}

required_action!(NewDrill => Action::Drill);

/// Read when the queues' settings were last checked. After ten minutes, this starts a new check
#[utoipa::path(get, path = "/checkup", responses((status = OK, body = Checkup)))]
async fn get_checkup(Caller(engine, actor): Caller) -> ApiResult<Checkup> {
    Ok(Json(engine.doctor().checkup(&actor).await?))
}

/// Start a new check of the queues' settings
#[utoipa::path(post, path = "/checkup", responses((status = OK, body = Checkup)))]
async fn check_again(Caller(engine, actor): Caller) -> ApiResult<Checkup> {
    Ok(Json(engine.doctor().check_again(&actor).await?))
}

/// List the latest check's findings, worst first. It answers 409 until the first has finished
#[utoipa::path(get, path = "/findings", params(Paging), responses((status = OK, body = Page<Finding>)))]
async fn list_findings(
    Caller(engine, actor): Caller,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Finding>> {
    Ok(Json(engine.doctor().findings(&actor, &paging).await?))
}

/// List drills, newest first
#[utoipa::path(get, path = "/drills", params(Paging), responses((status = OK, body = Page<Drill>)))]
async fn list_drills(
    Caller(engine, actor): Caller,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Drill>> {
    Ok(Json(engine.drills().list(&actor, &paging).await?))
}

/// Send a malformed message and a valid one to a queue's source, and watch what becomes of them
#[utoipa::path(post, path = "/drills", request_body = NewDrill, responses((status = CREATED, body = Drill)))]
async fn start_drill(Caller(engine, actor): Caller, Body(new): Body<NewDrill>) -> Created<Drill> {
    Ok((
        StatusCode::CREATED,
        Json(engine.drills().start(&actor, &new).await?),
    ))
}

/// Read a drill's report
#[utoipa::path(get, path = "/drills/{id}", params(("id" = String, Path)), responses((status = OK, body = Drill)))]
async fn get_drill(Caller(engine, actor): Caller, Id(id): Id<DrillId>) -> ApiResult<Drill> {
    Ok(Json(engine.drills().get(&actor, id).await?))
}
