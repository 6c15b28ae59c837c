//! What the wasm asks for besides pages and forms.

use axum::{
    Extension, Json, Router,
    extract::Query,
    response::{IntoResponse, Response},
    routing::get,
};
use nixie_domain::Problem;
use nixie_engine::Engine;
use serde::Deserialize;
use tower_sessions::Session;

use super::{
    pages::error_page,
    sessions::{self, SignedIn},
};
use crate::events;

pub fn routes() -> Router {
    Router::new()
        .route("/events", get(follow))
        .route("/search/completions", get(complete))
}

fn refuse(problem: impl Into<Problem>) -> Response {
    error_page(problem.into(), "/")
}

async fn follow(
    Extension(engine): Extension<Engine>,
    SignedIn(actor): SignedIn,
    session: Session,
) -> Response {
    let checker = engine.clone();
    let current_actor = move || sessions::actor_of_session(checker.clone(), session.clone());
    events::stream(&engine, &actor, current_actor)
        .await
        .unwrap_or_else(refuse)
}

#[derive(Deserialize)]
struct SearchText {
    #[serde(default)]
    q: String,
}

async fn complete(
    Extension(engine): Extension<Engine>,
    SignedIn(actor): SignedIn,
    Query(typed): Query<SearchText>,
) -> Response {
    engine
        .search()
        .complete(&actor, &typed.q)
        .await
        .map(Json)
        .map_err(refuse)
        .into_response()
}
