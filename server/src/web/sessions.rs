//! Browser sessions: the cookie, the signed-in actor and signing out.

use axum::{
    Extension, Router,
    extract::{FromRequestParts, Request},
    http::{Method, header::SET_COOKIE, request::Parts},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
    routing::post,
};
use nixie_app::request::PASS;
use nixie_domain::{Actor, Problem};
use nixie_engine::{Database, Engine, SESSION_LIFETIME};
use tower_sessions::{ExpiredDeletion, Expiry, Session, SessionManagerLayer, cookie::SameSite};
use url::form_urlencoded::byte_serialize;

use super::{forms, pages::error_page, session_store::Store};

const CLEANUP_INTERVAL: std::time::Duration = std::time::Duration::from_mins(10);

pub fn layer(db: &Database, https: bool) -> SessionManagerLayer<Store> {
    SessionManagerLayer::new(Store::new(db))
        .with_name("nixie")
        .with_secure(https)
        .with_same_site(SameSite::Lax)
        .with_expiry(Expiry::OnInactivity(SESSION_LIFETIME))
}

pub fn routes() -> Router {
    Router::new().route("/sign-out", post(sign_out))
}

/// Refuses a request that has no session.
pub struct SignedIn(pub Actor);

impl<S: Sync> FromRequestParts<S> for SignedIn {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        let actor = parts.extensions.get().cloned().map(Self);
        actor.ok_or_else(|| forms::refuse(&parts.method, &parts.headers, Problem::session_ended()))
    }
}

/// The account is read every time, so that a change to it or the end of its session works at once.
pub async fn actor_of_session(engine: Engine, session: Session) -> Result<Option<Actor>, Problem> {
    match session
        .get(PASS)
        .await
        .map_err(|_| Problem::database_unavailable())?
    {
        Some(pass) => Ok(engine.people().actor_of_session(pass).await?),
        None => Ok(None),
    }
}

/// Attaches the [`Actor`].
pub async fn authenticate(
    Extension(engine): Extension<Engine>,
    session: Session,
    mut request: Request,
    next: Next,
) -> Response {
    match actor_of_session(engine, session).await {
        Ok(Some(actor)) => _ = request.extensions_mut().insert(actor),
        Ok(None) => {}
        Err(problem) => return forms::refuse(request.method(), request.headers(), problem),
    }
    next.run(request).await
}

/// The session layer answers a dead session's cookie by clearing it. If that request overlapped a
/// sign-in, the browser would lose its new cookie.
pub async fn keep_cookie(request: Request, next: Next) -> Response {
    let signs_out = request.uri().path() == "/sign-out";
    let mut response = next.run(request).await;
    let clears = response
        .headers()
        .get(SET_COOKIE)
        .is_some_and(|cookie| cookie.as_bytes().starts_with(b"nixie=;"));
    if clears && !signs_out {
        response.headers_mut().remove(SET_COOKIE);
    }
    response
}

/// This is only a convenience. Access is enforced by the engine, where every use case needs an actor.
pub async fn redirect_to_sign_in(request: Request, next: Next) -> Response {
    let uri = request.uri();
    if request.method() == Method::POST
        || uri.path() == "/sign-in"
        || request.extensions().get::<Actor>().is_some()
    {
        return next.run(request).await;
    }
    match uri.path_and_query().map_or("/", |path| path.as_str()) {
        "/" => Redirect::to("/sign-in"),
        path => Redirect::to(&format!(
            "/sign-in?next={}",
            byte_serialize(path.as_bytes()).collect::<String>()
        )),
    }
    .into_response()
}

async fn sign_out(
    Extension(engine): Extension<Engine>,
    actor: Option<Extension<Actor>>,
    session: Session,
) -> Response {
    let end = async {
        session
            .flush()
            .await
            .map_err(|_| Problem::database_unavailable())?;
        if let Some(actor) = actor {
            engine.people().sign_out(&actor).await?;
        }
        Ok(Redirect::to("/sign-in"))
    };
    end.await
        .map_err(|problem| error_page(problem, "/"))
        .into_response()
}

/// The engine clears away its own record of each session.
pub async fn delete_expired_sessions(db: &Database) {
    let Store(sessions) = Store::new(db);
    loop {
        if let Err(error) = sessions.delete_expired().await {
            tracing::warn!(%error, "cannot clear away old sessions");
        }
        tokio::time::sleep(CLEANUP_INTERVAL).await;
    }
}
