//! The headers that every route shares: `Authorization`, `Nixie-Seen` and `Idempotency-Key`.

use axum::{
    Extension,
    extract::Request,
    http::{HeaderMap, HeaderName, Method},
    middleware::Next,
    response::Response,
};
use nixie_domain::{Actor, Problem};
use nixie_engine::Engine;

use super::{
    extract::{Caller, MAX_BODY_BYTES, bearer},
    problem::ApiError,
};
use crate::{
    bodies::{self, Growth},
    web::run_once,
};

const SEEN: &str = "nixie-seen";
const KEY: &str = "idempotency-key";
/// These stream their bodies.
const UPLOADS: [&str; 2] = ["/key-lists", "/logs"];

pub const OPTIONAL: [(&str, &str); 2] = [
    (
        "Nixie-Seen",
        "As in the answer that you decided on. A conflicting change since then gives 409.",
    ),
    (
        "Idempotency-Key",
        "For an hour, the same call with the same key gets the first one's answer.",
    ),
];

pub async fn apply(
    Extension(engine): Extension<Engine>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let authenticated = authenticate(&engine, request.headers()).await;
    let caller = authenticated
        .clone()
        .map(|actor| Caller(engine.clone(), actor));
    request.extensions_mut().insert(caller);
    let Ok(actor) = authenticated else {
        return Ok(next.run(request).await);
    };
    let is_mutation = !request.uri().path().ends_with("/preview");
    let key = request
        .headers()
        .get(KEY)
        .map(|key| key.as_bytes().to_vec())
        .filter(|key| is_mutation && !key.is_empty());
    let is_upload = UPLOADS.contains(&request.uri().path());
    if request.method() != Method::POST || (is_upload && key.is_none()) {
        return Ok(run_with_seen_header(engine, actor, request, next).await?);
    }
    let (growth, too_large) = if is_upload {
        let why =
            "The body is larger than the 32 MiB that a call with an Idempotency-Key may have.";
        (Growth::Streamed, why)
    } else {
        (
            Growth::Parsed,
            "The body is larger than the limit of 32 MiB.",
        )
    };
    let (parts, body) = request.into_parts();
    let (body, share) = bodies::read(
        &parts.headers,
        body,
        MAX_BODY_BYTES,
        growth,
        Problem::invalid(too_large),
    )
    .await?;
    let request_key = key.map(|key| {
        let uri = parts.uri.to_string().into_bytes();
        vec![key, uri, bodies::fingerprint(&body)]
    });
    let request = Request::from_parts(parts, body.into());
    let handling = run_with_seen_header(engine.clone(), actor.clone(), request, next);
    let handler = async move {
        let _share = share;
        handling.await
    };
    Ok(match request_key {
        Some(request_key) => run_once(engine, actor, request_key, handler).await?,
        None => handler.await?,
    })
}

async fn authenticate(engine: &Engine, headers: &HeaderMap) -> Result<Actor, Problem> {
    let actor = engine.people().actor_of_token(bearer(headers)?).await?;
    let unreadable = || Problem::invalid("Nixie-Seen is a number. Send it as an answer gave it.");
    let seen = headers.get(SEEN).map(|seen| {
        let seen = seen.to_str().ok().and_then(|seen| seen.parse::<i64>().ok());
        seen.ok_or_else(unreadable)
    });
    Ok(Actor {
        seen: seen.transpose()?,
        ..actor
    })
}

/// `Nixie-Seen` is read before the data, so it never covers a change that the response lacks.
async fn run_with_seen_header(
    engine: Engine,
    actor: Actor,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let (db, may_change) = (engine.database(), request.method() == Method::POST);
    let mut seen = db.newest_event().await?;
    let mut response = next.run(request).await;
    if may_change && response.status().is_success() {
        // The change is committed, so an error here must not replace its response. An older value is safe.
        seen = db
            .seen_after_own_changes(&actor, seen)
            .await
            .unwrap_or(seen);
    }
    response
        .headers_mut()
        .insert(HeaderName::from_static(SEEN), seen.into());
    Ok(response)
}
