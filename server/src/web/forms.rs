//! Gives server functions a size limit and true statuses, and answers plain forms with pages.

use axum::{
    Json,
    body::to_bytes,
    extract::Request,
    http::{HeaderMap, HeaderName, Method, Uri, header},
    middleware::Next,
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use nixie_app::request::local_path;
use nixie_domain::Problem;
use tracing::Instrument;

use super::pages::{answer, status_of, trouble};

const MAX_BYTES: usize = 8 << 20;

fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

/// Whether the browser will show the answer, rather than hand it to the wasm.
fn wants_page(headers: &HeaderMap) -> bool {
    text(headers, header::ACCEPT).contains("text/html")
}

/// The page that a request came from.
fn referrer(headers: &HeaderMap) -> String {
    let uri: Uri = text(headers, header::REFERER).parse().unwrap_or_default();
    local_path(uri.path_and_query().map_or("/", |path| path.as_str())).into()
}

/// A problem, as whoever sent these headers can read it.
pub fn refuse(method: &Method, headers: &HeaderMap, problem: Problem) -> Response {
    match *method {
        Method::POST if wants_page(headers) => trouble(problem, &referrer(headers)),
        Method::POST => (status_of(&problem), Json(problem)).into_response(),
        _ => trouble(problem, ""),
    }
}

pub async fn translate(request: Request, next: Next) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let headers = request.headers().clone();
    // On a task of its own, so that closing the tab does not abandon a long action.
    let called = tokio::spawn(call(request, next).in_current_span()).await;
    match called.unwrap_or(Err(Problem::Internal)) {
        Ok(response) if wants_page(&headers) => as_page(response, &headers).await,
        Ok(response) => response,
        Err(problem) => refuse(&Method::POST, &headers, problem),
    }
}

async fn as_page(response: Response, asked: &HeaderMap) -> Response {
    let (parts, body) = response.into_parts();
    let html = serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap_or_default());
    let page = match (html, text(&parts.headers, header::LOCATION)) {
        (Ok(html), _) => answer(html),
        (_, "") => Redirect::to(&referrer(asked)).into_response(),
        (_, location) => Redirect::to(location).into_response(),
    };
    let cookies = parts
        .headers
        .get_all(header::SET_COOKIE)
        .into_iter()
        .map(|cookie| (header::SET_COOKIE, cookie));
    (AppendHeaders(cookies), page).into_response()
}

async fn call(request: Request, next: Next) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let too_large =
        |_| Problem::invalid("That is too much text. A note or a reason holds at most 64 KiB.");
    let body = to_bytes(body, MAX_BYTES).await.map_err(too_large)?;
    // Otherwise Leptos answers a plain form by putting its error into a URL, where anyone can forge one.
    parts.headers.remove(header::ACCEPT);
    let response = next.run(Request::from_parts(parts, body.into())).await;
    if !response.status().is_server_error() {
        return Ok(response);
    }
    let body = to_bytes(response.into_body(), usize::MAX)
        .await
        .unwrap_or_default();
    Err(serde_json::from_slice(&body).unwrap_or(Problem::Internal))
}
