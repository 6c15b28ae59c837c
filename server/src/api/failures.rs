use axum::{Json, extract::Request, response::Response};
use nixie_domain::{
    Action, FailureReport, LogGroup, Page, Paging, Reported, Subject, UnmatchedFailure,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, OfQueue, Params, required_action},
    problem::{ApiError, ApiResult},
};
use crate::{gates::REPORTS, transfer};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_unmatched_failures, report_failures))
        .routes(routes!(export_unmatched_failures))
        .routes(routes!(upload_log))
        .routes(routes!(list_log_groups))
}

#[derive(Deserialize, ToSchema)]
struct Failures {
    failures: Vec<FailureReport>,
}

required_action!(Failures => Action::ReportFailures);

/// Report why messages failed, before or after they are parked
#[utoipa::path(post, path = "/failures", request_body = Failures, responses((status = OK, body = Reported)))]
async fn report_failures(
    Caller(engine, actor): Caller,
    Body(body): Body<Failures>,
) -> ApiResult<Reported> {
    let _permit = REPORTS.enter().await?;
    Ok(Json(engine.failures().report(&actor, body.failures).await?))
}

/// List the failures whose message was never parked
#[utoipa::path(get, path = "/failures", params(OfQueue, Paging), responses((status = OK, body = Page<UnmatchedFailure>)))]
async fn list_unmatched_failures(
    Caller(engine, actor): Caller,
    Params(of): Params<OfQueue>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<UnmatchedFailure>> {
    Ok(Json(
        engine
            .failures()
            .unmatched(&actor, of.queue.as_deref(), &paging)
            .await?,
    ))
}

/// Download the failures whose message was never parked, as JSON Lines
#[utoipa::path(get, path = "/failures/export", params(OfQueue), responses((status = OK, body = UnmatchedFailure, content_type = "application/jsonl")))]
async fn export_unmatched_failures(
    Caller(engine, actor): Caller,
    Params(of): Params<OfQueue>,
) -> Result<Response, ApiError> {
    Ok(transfer::Download::begin().await?.of(
        "failures.jsonl",
        engine.failures().export(&actor, of.queue).await?,
    ))
}

/// Upload a consumer's log, and report the failures in it
#[utoipa::path(post, path = "/logs", params(OfQueue), request_body(content = String, content_type = "text/plain"), responses((status = OK, body = Reported)))]
async fn upload_log(
    Caller(engine, actor): Caller,
    Params(of): Params<OfQueue>,
    request: Request,
) -> ApiResult<Reported> {
    engine
        .database()
        .authorize(&actor, Action::ReportFailures, &Subject::Failures)
        .await?;
    transfer::check_length(request.headers())?;
    let file = request.into_body().into_data_stream();
    Ok(Json(
        transfer::upload(file, async |file| {
            engine
                .failures()
                .add_log(&actor, of.queue.as_deref(), file)
                .await
        })
        .await?,
    ))
}

/// List the configured CloudWatch Logs groups, and how far each has been read
#[utoipa::path(get, path = "/log-groups", responses((status = OK, body = Page<LogGroup>)))]
async fn list_log_groups(Caller(engine, actor): Caller) -> ApiResult<Page<LogGroup>> {
    Ok(Json(engine.failures().log_groups(&actor).await?.into()))
}
