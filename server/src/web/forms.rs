//! Gives server functions a size limit and true statuses, and answers plain forms with pages.
//! It also passes on each form's [`FormStamp`], so that repeats and outdated pages are detected.

use axum::{
    Extension, Json,
    body::{Body, Bytes, to_bytes},
    extract::Request,
    http::{HeaderMap, HeaderName, Method, header, request::Parts},
    middleware::Next,
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use nixie_app::request::{FormStamp, referrer};
use nixie_domain::{Actor, FormReply, MAX_TEXT_BYTES, Problem};
use nixie_engine::Engine;
use tracing::Instrument;
use url::form_urlencoded;

use super::{
    idempotency::run_once,
    pages::{error_page, reply_page, status_of},
};
use crate::bodies::{self, Growth, SMALL_BYTES, Share};

const MAX_BYTES: usize = 8 << 20;
/// A parsed field takes far more memory than its text.
const MAX_FIELDS: usize = 20_000;
const SIGN_IN: &str = "/forms/sign-in";
/// These change nothing that is stored, or have no account yet.
const REPEATABLE: [&str; 3] = ["/forms/preview-", "/forms/prefer", SIGN_IN];
/// The fields that the engine masks without asking. A note's form does ask.
const MASKED_FIELDS: [&str; 6] = [
    "reason",
    "form[reason]",
    "break_glass_reason",
    "title",
    "label",
    "fixed_in",
];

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

/// Renders a problem as JSON for the wasm's posts, and as a page otherwise.
pub fn refuse(method: &Method, headers: &HeaderMap, problem: Problem) -> Response {
    match *method {
        Method::POST if wants_page(headers) => error_page(problem, &referrer(headers)),
        Method::POST => (status_of(&problem), Json(problem)).into_response(),
        _ => error_page(problem, ""),
    }
}

/// Attaches the [`FormStamp`] for the forms of a page, before any of that page's data is read.
pub async fn stamp(
    Extension(engine): Extension<Engine>,
    mut request: Request,
    next: Next,
) -> Response {
    if request.extensions().get::<Actor>().is_some() {
        let seen = match engine.database().newest_event().await {
            Ok(seen) => seen,
            Err(error) => return refuse(request.method(), request.headers(), error.into()),
        };
        let once = format!("{:x}", u128::from_le_bytes(nixie_engine::random()));
        request.extensions_mut().insert(FormStamp { once, seen });
    }
    next.run(request).await
}

pub async fn translate(
    Extension(engine): Extension<Engine>,
    request: Request,
    next: Next,
) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let headers = request.headers().clone();
    // On a task of its own, so that closing the tab does not abandon a long action.
    let called = tokio::spawn(submit(engine, request, next).in_current_span()).await;
    match called.unwrap_or(Err(Problem::Internal)) {
        Ok(response) if wants_page(&headers) => as_page(response, &headers).await,
        Ok(response) => response,
        Err(problem) => refuse(&Method::POST, &headers, problem),
    }
}

async fn as_page(response: Response, request_headers: &HeaderMap) -> Response {
    let (parts, body) = response.into_parts();
    let reply = serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap_or_default());
    let page = match reply {
        Ok(FormReply::Done) => Redirect::to(&referrer(request_headers)).into_response(),
        Ok(FormReply::GoTo(path)) => Redirect::to(&path).into_response(),
        Ok(FormReply::Show(html)) => reply_page(html),
        // No server function has this path.
        Err(_) => refuse(&Method::POST, request_headers, Problem::unreadable_form()),
    };
    let cookies = parts
        .headers
        .get_all(header::SET_COOKIE)
        .into_iter()
        .map(|cookie| (header::SET_COOKIE, cookie));
    (AppendHeaders(cookies), page).into_response()
}

async fn submit(engine: Engine, request: Request, next: Next) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let (body, _share) = read_form(&parts, body).await?;
    // Otherwise Leptos answers a plain form by putting its error into a URL, where anyone can forge one.
    parts.headers.remove(header::ACCEPT);
    let (once, seen) = (field(&body, "once"), field(&body, "seen"));
    let seen = seen.map(|seen| seen.parse::<i64>()).transpose();
    let seen = seen.map_err(|_| Problem::unreadable_form())?;
    let actor = parts.extensions.get_mut::<Actor>().map(|actor| {
        actor.seen = seen;
        actor.clone()
    });
    let path = parts.uri.path().to_owned();
    let is_mutation = !REPEATABLE.iter().any(|start| path.starts_with(start));
    if is_mutation && actor.is_some() {
        check_stays_as_typed(&body)?;
    }
    let handler = call(Request::from_parts(parts, body.clone().into()), next);
    match actor.filter(|_| is_mutation && once.is_some()) {
        Some(actor) => {
            run_once(
                engine,
                actor,
                vec![path.into_bytes(), bodies::fingerprint(&body)],
                handler,
            )
            .await
        }
        None => handler.await,
    }
}

async fn read_form(parts: &Parts, body: Body) -> Result<(Bytes, Share), Problem> {
    let (limit, too_large) = if parts.uri.path() == SIGN_IN {
        let why = "A sign-in form holds at most 16 KiB.";
        (SMALL_BYTES, Problem::invalid(why))
    } else if parts.extensions.get::<Actor>().is_none() {
        (SMALL_BYTES, Problem::session_ended())
    } else {
        let why =
            "That is too much text. A form holds at most 8 MiB, and a note or a reason 64 KiB.";
        (MAX_BYTES, Problem::invalid(why))
    };
    let (form, share) =
        bodies::read(&parts.headers, body, limit, Growth::Parsed, too_large).await?;
    if form.split(|&byte| byte == b'&').count() > MAX_FIELDS {
        return Err(Problem::invalid("A form holds at most 20,000 fields."));
    }
    Ok((form, share))
}

fn field(form: &[u8], name: &str) -> Option<String> {
    let (_, value) = form_urlencoded::parse(form).find(|(each, _)| each == name)?;
    Some(value.into_owned())
}

/// Masking must not change what a person typed behind their back. Text that is too long is left for the engine to refuse.
fn check_stays_as_typed(form: &[u8]) -> Result<(), Problem> {
    let objection = form_urlencoded::parse(form)
        .filter(|(name, typed)| MASKED_FIELDS.contains(&&**name) && typed.len() <= MAX_TEXT_BYTES)
        .find_map(|(_, typed)| nixie_engine::secrets_objection(&typed));
    objection.map_or(Ok(()), |why| {
        let advice = "Leave that out, or write [masked] in its place.";
        Err(Problem::Invalid(format!("{why} {advice}")))
    })
}

async fn call(request: Request, next: Next) -> Result<Response, Problem> {
    let response = next.run(request).await;
    if !response.status().is_server_error() {
        return Ok(response);
    }
    let body = to_bytes(response.into_body(), usize::MAX)
        .await
        .unwrap_or_default();
    Err(serde_json::from_slice(&body).unwrap_or(Problem::Internal))
}
