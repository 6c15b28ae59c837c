//! The browser's way to the single sign-on provider and back.

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Query, State},
    http::{HeaderMap, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
    routing::get,
};
use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use nixie_app::request::{begin_session, browser_of, cookie, local_path};
use nixie_domain::Problem;
use nixie_engine::Engine;
use serde::Deserialize;
use tower_sessions::Session;

use super::pages::error_page;
use crate::sso::{Attempt, CALLBACK, Provider};

/// The attempt is kept in a cookie, so that anonymous requests write nothing to the database.
const COOKIE: &str = "nixie_sso";
const SECONDS_TO_SIGN_IN: u32 = 900;

pub fn routes(provider: Provider) -> Router {
    Router::new()
        .route("/sso/start", get(start))
        .route(CALLBACK, get(callback))
        .with_state(Arc::new(provider))
}

#[derive(Deserialize)]
struct Start {
    #[serde(default)]
    next: String,
}

async fn start(
    State(provider): State<Arc<Provider>>,
    Query(Start { next }): Query<Start>,
) -> Response {
    match provider.begin().await {
        Ok((url, attempt)) => {
            let kept = BASE64_URL_SAFE_NO_PAD
                .encode(serde_json::to_vec(&(attempt, next)).expect("text encodes"));
            with_cookie(
                &provider,
                &kept,
                SECONDS_TO_SIGN_IN,
                Redirect::to(url.as_str()),
            )
        }
        Err(error) => error_page(failed(&error, Problem::Unavailable), "/sign-in"),
    }
}

#[derive(Deserialize)]
struct Callback {
    state: Option<String>,
    code: Option<String>,
    error: Option<String>,
}

async fn callback(
    State(provider): State<Arc<Provider>>,
    Extension(engine): Extension<Engine>,
    session: Session,
    headers: HeaderMap,
    Query(parameters): Query<Callback>,
) -> Response {
    let kept = cookie(&headers, COOKIE).and_then(|kept| {
        serde_json::from_slice::<(Attempt, String)>(&BASE64_URL_SAFE_NO_PAD.decode(kept).ok()?).ok()
    });
    let Some((attempt, next)) =
        kept.filter(|(attempt, _)| parameters.state.as_ref() == Some(&attempt.state))
    else {
        return error_page(
            Problem::Unauthenticated(
                "This sign-in was not started in this browser, or it took too long. Start again."
                    .into(),
            ),
            "/sign-in",
        );
    };
    let sign_in = async {
        let refused = || {
            Problem::Unauthenticated(format!(
                "The provider did not sign you in ({}).",
                parameters.error.as_deref().unwrap_or("it gave no code")
            ))
        };
        let identity = provider
            .finish(attempt, parameters.code.ok_or_else(refused)?)
            .await
            .map_err(|error| failed(&error, Problem::Unauthenticated))?;
        begin_session(
            &engine,
            &session,
            engine
                .people()
                .sign_in_as(&identity, browser_of(&headers))
                .await?,
        )
        .await?;
        Ok(Redirect::to(local_path(&next)))
    };
    with_cookie(
        &provider,
        "",
        0,
        sign_in
            .await
            .map_err(|problem| error_page(problem, "/sign-in")),
    )
}

fn failed(error: &anyhow::Error, problem: fn(String) -> Problem) -> Problem {
    tracing::warn!(error = %nixie_letters::mask(&format!("{error:#}")), "single sign-on failed");
    problem("Single sign-on did not work. Try again. The cause is in Nixie's log.".into())
}

fn with_cookie(
    provider: &Provider,
    value: &str,
    seconds: u32,
    response: impl IntoResponse,
) -> Response {
    let secure = if provider.site.scheme() == "https" {
        "; Secure"
    } else {
        ""
    };
    let cookie =
        format!("{COOKIE}={value}; Path=/sso; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    (AppendHeaders([(header::SET_COOKIE, cookie)]), response).into_response()
}
