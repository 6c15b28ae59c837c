//! Extractors that refuse with a problem document.

use std::{fmt::Display, str::FromStr};

use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{HeaderMap, Uri, header, request::Parts},
};
use nixie_domain::{Action, Actor, Problem, Subject};
use nixie_engine::Engine;
use serde::{Deserialize, de::DeserializeOwned};
use utoipa::{IntoParams, ToSchema};

use super::problem::ApiError;

/// Room for the ids of the largest replay.
pub const MAX_BODY_BYTES: usize = 32 << 20;
/// Parsed, each of these takes many times its text, so bytes alone do not bound a body's memory.
const MAX_VALUES: usize = 1_100_000;
const MAX_CONTAINERS: usize = 50_000;

/// The engine, and the account behind the request's token. The API ignores session cookies.
/// [`apply`](super::headers::apply) looks the token up, but only routes that use this extractor refuse a bad one.
#[derive(Clone)]
pub struct Caller(pub Engine, pub Actor);

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let authenticated: Result<Self, Problem> =
            parts.extensions.remove().ok_or(Problem::Internal)?;
        let caller = authenticated?;
        parts.extensions.insert(caller.clone());
        Ok(caller)
    }
}

pub fn bearer(headers: &HeaderMap) -> Result<&str, Problem> {
    let credential = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = credential
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    token.ok_or_else(|| {
        Problem::Unauthenticated(
            "Send `Authorization: Bearer TOKEN`. `nixie token create` makes one.".into(),
        )
    })
}

/// The id or name in the path. Ids are opaque, so one that cannot exist is simply not found.
pub struct Id<T>(pub T);

impl<S: Send + Sync, T: FromStr<Err: Display>> FromRequestParts<S> for Id<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let id = Path::<String>::from_request_parts(parts, state)
            .await
            .map_err(|error| Problem::NotFound(error.body_text()))?;
        Ok(Self(id.parse().map_err(|why: T::Err| {
            Problem::NotFound(why.to_string())
        })?))
    }
}

/// Query parameters. An empty one counts as absent.
pub struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Ok(Self(parameters(&parts.uri)?))
    }
}

pub fn parameters<T: DeserializeOwned>(uri: &Uri) -> Result<T, Problem> {
    let pairs = uri.query().unwrap_or_default().split('&');
    let given: Vec<_> = pairs
        .filter(|pair| {
            pair.split_once('=')
                .is_some_and(|(_, value)| !value.is_empty())
        })
        .collect();
    let uri = format!("/?{}", given.join("&"))
        .parse()
        .map_err(|_| Problem::Internal)?;
    Ok(Query::try_from_uri(&uri)
        .map_err(|error| Problem::Invalid(error.body_text()))?
        .0)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfQueue {
    pub queue: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct Reason {
    /// Needed to discard, hold, reveal, reject, promote and review.
    #[serde(default)]
    pub reason: String,
}

required_action!(Reason => Action::Read);

/// The action that a body requests. A caller who may not take it gets 403 rather than 422 for an invalid body.
pub trait RequiredAction: DeserializeOwned + Send {
    const ACTION: Action;
}

/// A JSON body, whatever its content type. No body counts as `{}`. A [`Caller`] must be extracted first.
pub struct Body<T>(pub T);

impl<S: Send + Sync, T: RequiredAction> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(mut request: Request, state: &S) -> Result<Self, ApiError> {
        let Caller(engine, actor) = request.extensions_mut().remove().ok_or(Problem::Internal)?;
        // `headers::apply` has read the body already.
        let bytes = Bytes::from_request(request, state).await;
        let why = match parse(&bytes.map_err(|_| Problem::Internal)?) {
            Ok(body) => return Ok(Self(body)),
            Err(why) => why,
        };
        engine
            .database()
            .authorize(&actor, T::ACTION, &Subject::Api)
            .await?;
        Err(Problem::Invalid(why).into())
    }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, String> {
    check_counts(json)?;
    let json: &[u8] = if json.is_empty() { b"{}" } else { json };
    let Json(body) = Json::<T>::from_bytes(json).map_err(|error| error.body_text())?;
    Ok(body)
}

fn check_counts(json: &[u8]) -> Result<(), &'static str> {
    let (mut values, mut containers) = (1, 0);
    let (mut in_string, mut escaped) = (false, false);
    for &byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b',' => values += 1,
            b'{' | b'[' => containers += 1,
            _ => {}
        }
    }
    if containers > MAX_CONTAINERS {
        Err(
            "A body holds at most 50,000 objects and arrays. Send failure reports in several calls.",
        )
    } else if values > MAX_VALUES {
        Err("A body holds at most 1,100,000 values.")
    } else {
        Ok(())
    }
}

macro_rules! required_action {
    ($($body:ty => $action:expr),* $(,)?) => {$(
        impl $crate::api::extract::RequiredAction for $body {
            const ACTION: nixie_domain::Action = $action;
        }
    )*};
}
pub(super) use required_action;
