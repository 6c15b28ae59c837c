//! What the server attaches to each request for a page or a server function.

use http::{HeaderMap, Uri, header, request::Parts};
use leptos::prelude::with_context;
use nixie_domain::{Actor, Problem};
use nixie_engine::{Engine, SessionPass};
use tower_sessions::{Session, cookie::Cookie};

/// Where a session keeps its [`SessionPass`].
pub const PASS: &str = "pass";

/// Hidden fields that every form sends back, so that a repeated submit or an outdated page can be detected.
#[derive(Clone)]
pub struct FormStamp {
    /// The idempotency key, which is random for each rendered page.
    pub once: String,
    /// Becomes [`Actor::seen`].
    pub seen: i64,
}

pub(crate) fn extension<T: Clone + Send + Sync + 'static>() -> Option<T> {
    of_request(|request| request.extensions.get().cloned())
}

pub(crate) fn of_request<T>(read: impl FnOnce(&Parts) -> T) -> T {
    with_context(read).expect("every page and server function has a request")
}

/// Whether a live page made this request by itself.
pub(crate) fn is_background() -> bool {
    of_request(|request| request.headers.contains_key(nixie_islands::BACKGROUND))
}

/// The engine and the signed-in actor.
pub(crate) fn caller() -> Result<(Engine, Actor), Problem> {
    extension()
        .zip(extension())
        .ok_or_else(Problem::session_ended)
}

/// Starts a new session, with a new id to prevent session fixation.
pub async fn begin_session(
    engine: &Engine,
    session: &Session,
    pass: SessionPass,
) -> Result<(), Problem> {
    let begin = async {
        let earlier = session.get(PASS).await?;
        session.cycle_id().await?;
        session.insert(PASS, pass).await.map(|()| earlier)
    };
    if let Some(earlier) = begin.await.map_err(|_| Problem::database_unavailable())? {
        engine.people().end_replaced_session(earlier).await?;
    }
    Ok(())
}

pub fn browser_of(headers: &HeaderMap) -> &str {
    headers
        .get(header::USER_AGENT)
        .and_then(|agent| agent.to_str().ok())
        .unwrap_or_default()
}

/// The page that a request came from.
pub fn referrer(headers: &HeaderMap) -> String {
    let sent = headers.get(header::REFERER);
    let uri = sent.and_then(|uri| Uri::try_from(uri.as_bytes()).ok());
    let path = uri.as_ref().and_then(Uri::path_and_query);
    local_path(path.map_or("/", |path| path.as_str())).into()
}

pub fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers
        .get_all(header::COOKIE)
        .into_iter()
        .filter_map(|line| line.to_str().ok());
    lines
        .flat_map(Cookie::split_parse)
        .flatten()
        .find(|cookie| cookie.name() == name)
        .map(|cookie| cookie.value().into())
}

/// `next` if it is a path on this site, else the inbox.
pub fn local_path(next: &str) -> &str {
    let plain = next
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if plain && next.starts_with('/') && !next.starts_with("//") {
        next
    } else {
        "/"
    }
}
