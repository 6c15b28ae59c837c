use axum::Json;
use nixie_domain::{Action, Erasure, ErasureRequest};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, required_action},
    problem::ApiResult,
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(preview_erasure))
        .routes(routes!(erase))
}

required_action!(ErasureRequest => Action::Erase);

/// See what erasing a business key would take
#[utoipa::path(post, path = "/erasures/preview", request_body = ErasureRequest, responses((status = OK, body = Erasure)))]
async fn preview_erasure(
    Caller(engine, actor): Caller,
    Body(request): Body<ErasureRequest>,
) -> ApiResult<Erasure> {
    Ok(Json(engine.erasures().preview(&actor, &request).await?))
}

/// Erase what the preview showed, for good
#[utoipa::path(post, path = "/erasures", request_body = ErasureRequest, responses((status = OK, body = Erasure)))]
async fn erase(
    Caller(engine, actor): Caller,
    Body(request): Body<ErasureRequest>,
) -> ApiResult<Erasure> {
    Ok(Json(engine.erasures().erase(&actor, &request).await?))
}
