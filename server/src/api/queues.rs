use axum::{Json, http::HeaderMap, response::Response};
use nixie_domain::{Action, Configured, LiveUpdate, Page, Paging, Problem, Queue};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Caller, Params, bearer},
    problem::{ApiError, ApiResult},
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
    Caller(engine, actor): Caller,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Queue>> {
    Ok(Json(engine.queues().list(&actor, &paging).await?))
}

/// Read the configuration that this process runs with
#[utoipa::path(get, path = "/configuration", responses((status = OK, body = Page<Configured>)))]
async fn get_configuration(Caller(engine, actor): Caller) -> ApiResult<Page<Configured>> {
    Ok(Json(engine.configuration().get(&actor).await?.into()))
}

/// Follow counts and replay progress as server-sent events: `changed`, and `ended` when the token stops working
#[utoipa::path(get, path = "/events", responses((status = OK, body = LiveUpdate, content_type = "text/event-stream")))]
async fn follow_events(
    Caller(engine, actor): Caller,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let (checker, token) = (engine.clone(), bearer(&headers)?.to_owned());
    let current_actor = move || {
        let (accounts, token) = (checker.people(), token.clone());
        async move {
            match accounts.actor_of_token(&token).await.map_err(Problem::from) {
                Err(Problem::Unauthenticated(_)) => Ok(None),
                bearer => Ok(Some(bearer?).filter(|actor| actor.may(Action::Read).is_ok())),
            }
        }
    };
    Ok(events::stream(&engine, &actor, current_actor).await?)
}
