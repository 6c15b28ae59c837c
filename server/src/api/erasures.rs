use axum::Json;
use nixie_domain::{Action, Erasure, ErasureRequest};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Asker, Body, asks},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(preview_erasure))
        .routes(routes!(erase))
}

asks!(ErasureRequest => Action::Erase);

/// See what erasing a business key would take
#[utoipa::path(post, path = "/erasures/preview", request_body = ErasureRequest, responses((status = OK, body = Erasure)))]
async fn preview_erasure(
    Asker(engine, actor): Asker,
    Body(request): Body<ErasureRequest>,
) -> Answer<Erasure> {
    Ok(Json(engine.erasures().preview(&actor, &request).await?))
}

/// Erase what the preview showed, for good
#[utoipa::path(post, path = "/erasures", request_body = ErasureRequest, responses((status = OK, body = Erasure)))]
async fn erase(
    Asker(engine, actor): Asker,
    Body(request): Body<ErasureRequest>,
) -> Answer<Erasure> {
    Ok(Json(engine.erasures().erase(&actor, &request).await?))
}
