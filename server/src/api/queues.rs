use axum::{Json, http::HeaderMap, response::Response};
use nixie_domain::{Configured, Page, Paging, Pulse, Queue};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Asker, Params, bearer},
    problem::{Answer, ApiError},
};
use crate::events;

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_queues))
        .routes(routes!(get_configuration))
        .routes(routes!(follow_events))
}

/// List the dead-letter queues
#[utoipa::path(get, path = "/queues", params(Paging), responses((status = OK, body = Page<Queue>)))]
async fn list_queues(
    Asker(engine, actor): Asker,
    Params(paging): Params<Paging>,
) -> Answer<Page<Queue>> {
    Ok(Json(engine.queues(&actor, &paging).await?))
}

/// Read the configuration that this process runs with
#[utoipa::path(get, path = "/configuration", responses((status = OK, body = Page<Configured>)))]
async fn get_configuration(Asker(engine, actor): Asker) -> Answer<Page<Configured>> {
    Ok(Json(engine.configuration(&actor).await?.into()))
}

/// Follow counts and replay progress as server-sent events: `changed`, and `ended` when the token stops working
#[utoipa::path(get, path = "/events", responses((status = OK, body = Pulse, content_type = "text/event-stream")))]
async fn follow_events(
    Asker(engine, actor): Asker,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let (db, token) = (engine.database().clone(), bearer(&headers)?.to_owned());
    let is_valid = move || {
        let (accounts, token) = (db.accounts(), token.clone());
        async move { Ok(accounts.bearer_of(&token).await?.is_some()) }
    };
    Ok(events::stream(&engine, &actor, is_valid).await?)
}
