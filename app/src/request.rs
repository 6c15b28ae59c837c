//! What the server attaches to each request for a page or a server function.

use http::request::Parts;
use leptos::prelude::use_context;
use nixie_domain::{Actor, Problem};
use nixie_engine::{Engine, Pass};
use tower_sessions::Session;

/// Where a session keeps its [`Pass`].
pub const PASS: &str = "pass";

pub(crate) fn attached<T: Clone + Send + Sync + 'static>() -> Option<T> {
    use_context::<Parts>()?.extensions.remove()
}

/// The engine, and who is asking it.
pub(crate) fn asker() -> Result<(Engine, Actor), Problem> {
    attached()
        .zip(attached())
        .ok_or_else(Problem::session_ended)
}

/// Starts a new session, so that an id from before the sign-in is worth nothing.
pub async fn begin_session(session: &Session, pass: Pass) -> Result<(), Problem> {
    let begin = async {
        session.cycle_id().await?;
        session.insert(PASS, pass).await
    };
    begin.await.map_err(|_| Problem::database_unavailable())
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
