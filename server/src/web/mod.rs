//! Routes and the layers around them.

mod assets;
pub mod demo;
mod downloads;
mod forms;
mod idempotency;
mod live;
mod multipart;
mod pages;
mod session_store;
mod sessions;
pub mod sso;
pub mod starting;
mod uploads;

use std::time::Instant;

use anyhow::Result;
use axum::{
    Extension, Router,
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    middleware::{Next, from_fn},
    response::Response,
    routing::get,
};
use nixie_engine::Engine;
use tower_http::{
    csrf::CsrfLayer,
    request_id::{MakeRequestUuid, PropagateRequestIdLayer, RequestId, SetRequestIdLayer},
};
use tracing::Instrument;
use url::Url;

pub use self::{idempotency::run_once, pages::status_of, sessions::delete_expired_sessions};
use crate::{api, metrics};

/// `extra` routes get sessions and CSRF protection, as pages do.
pub fn site(engine: &Engine, public_url: Option<&Url>, extra: Router) -> Result<Router> {
    let csrf = match public_url {
        Some(url) => CsrfLayer::new().add_trusted_origin(url.origin().ascii_serialization())?,
        None => CsrfLayer::new(),
    };
    let https = public_url.is_some_and(|url| url.scheme() == "https");
    let for_people = pages::routes()
        .merge(sessions::routes())
        .merge(uploads::routes())
        .merge(downloads::routes())
        .merge(live::routes())
        .merge(extra)
        .layer(from_fn(sessions::authenticate))
        .layer(sessions::layer(engine.database(), https))
        .layer(from_fn(sessions::keep_cookie))
        .layer(csrf);
    let site = Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .merge(assets::routes())
        .merge(api::routes())
        .merge(metrics::guarded(engine))
        .merge(for_people)
        .layer(Extension(engine.clone()))
        .layer(from_fn(add_safe_headers))
        .layer(from_fn(add_retry_after))
        .layer(from_fn(log))
        .layer(PropagateRequestIdLayer::x_request_id())
        .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid));
    Ok(site)
}

async fn ready(Extension(engine): Extension<Engine>) -> (StatusCode, String) {
    match engine.why_not_ready().await {
        None => (StatusCode::OK, "ready\n".into()),
        Some(why) => (StatusCode::SERVICE_UNAVAILABLE, why + "\n"),
    }
}

async fn add_safe_headers(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, pages::POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn add_retry_after(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    if response.status() == StatusCode::SERVICE_UNAVAILABLE {
        let seconds = HeaderValue::from_static("5");
        response.headers_mut().insert(header::RETRY_AFTER, seconds);
    }
    response
}

/// Leaves out the query string, which may hold a search for a customer's data.
async fn log(Extension(id): Extension<RequestId>, request: Request, next: Next) -> Response {
    let (id, method, path) = (
        id.header_value().to_str().ok(),
        request.method(),
        request.uri().path(),
    );
    let span = tracing::warn_span!("request", id, %method, path);
    let started = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let (status, ms) = (
        response.status().as_u16(),
        started.elapsed().as_millis() as u64,
    );
    span.in_scope(|| tracing::info!(status, ms, "answered"));
    response
}
