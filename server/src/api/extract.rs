//! Extractors that refuse with a problem document.

use std::str::FromStr;

use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{header, request::Parts},
};
use nixie_domain::{Actor, Problem};
use nixie_engine::Engine;
use serde::de::DeserializeOwned;

use super::problem::ApiError;

/// Room for the ids of the largest replay.
pub const MAX_BODY_BYTES: usize = 32 << 20;

/// The engine, and the account behind the request's token. A session's cookie counts for nothing here.
pub struct Asker(pub Engine, pub Actor);

impl<S: Sync> FromRequestParts<S> for Asker {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let engine = parts
            .extensions
            .get::<Engine>()
            .ok_or(Problem::Internal)?
            .clone();
        let credential = parts
            .headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, token)) =
            credential.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Err(Problem::Unauthenticated(
                "Send `Authorization: Bearer TOKEN`. `nixie token create` makes one.".into(),
            )
            .into());
        };
        let unknown = || {
            Problem::Unauthenticated("That token is not known, or its account is disabled.".into())
        };
        let actor = engine
            .database()
            .accounts()
            .bearer_of(token.trim())
            .await?
            .ok_or_else(unknown)?;
        Ok(Self(engine, actor))
    }
}

/// The id in the path. Ids are opaque, so one that cannot exist is simply not found.
pub struct Id<T>(pub T);

impl<S: Send + Sync, T: FromStr<Err = Problem>> FromRequestParts<S> for Id<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let id = Path::<String>::from_request_parts(parts, state)
            .await
            .map_err(|error| Problem::NotFound(error.body_text()))?;
        Ok(Self(id.parse()?))
    }
}

/// Query parameters. An empty one counts as absent.
pub struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let given: Vec<_> = pairs
            .filter(|pair| {
                pair.split_once('=')
                    .is_some_and(|(_, value)| !value.is_empty())
            })
            .collect();
        let uri = format!("/?{}", given.join("&"))
            .parse()
            .map_err(|_| Problem::Internal)?;
        Ok(Self(
            Query::try_from_uri(&uri)
                .map_err(|error| Problem::Invalid(error.body_text()))?
                .0,
        ))
    }
}

/// A JSON body, whatever its content type. No body counts as `{}`.
pub struct Body<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let unread =
            |_| Problem::invalid("The body was cut short, or is larger than the limit of 32 MiB.");
        let bytes = Bytes::from_request(request, state).await.map_err(unread)?;
        let json = Json::from_bytes(if bytes.is_empty() { b"{}" } else { &bytes });
        Ok(Self(
            json.map_err(|error| Problem::Invalid(error.body_text()))?.0,
        ))
    }
}
