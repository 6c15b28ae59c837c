use axum::{Json, http::StatusCode};
use nixie_domain::{AlertFilter, AlertReport, AlertRoute, Page, Paging};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Caller, Id, Params},
    problem::{ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_alerts))
        .routes(routes!(list_alert_routes))
        .routes(routes!(test_alert_route))
}

/// List alerts with their deliveries, newest first
#[utoipa::path(get, path = "/alerts", params(AlertFilter, Paging), responses((status = OK, body = Page<AlertReport>)))]
async fn list_alerts(
    Caller(engine, actor): Caller,
    Params(filter): Params<AlertFilter>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<AlertReport>> {
    Ok(Json(engine.alerts().list(&actor, &filter, &paging).await?))
}

/// List the alert routes, without their addresses
#[utoipa::path(get, path = "/alert-routes", responses((status = OK, body = Page<AlertRoute>)))]
async fn list_alert_routes(Caller(engine, actor): Caller) -> ApiResult<Page<AlertRoute>> {
    Ok(Json(engine.alerts().routes(&actor).await?.into()))
}

/// Send a test alert by one route
#[utoipa::path(post, path = "/alert-routes/{name}/test", params(("name" = String, Path)), responses((status = CREATED, body = AlertReport)))]
async fn test_alert_route(
    Caller(engine, actor): Caller,
    Id(name): Id<String>,
) -> Created<AlertReport> {
    Ok((
        StatusCode::CREATED,
        Json(engine.alerts().test_route(&actor, &name).await?),
    ))
}
