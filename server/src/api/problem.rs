//! Errors as RFC 9457 problem documents.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use nixie_domain::Problem;
use serde::Serialize;

use crate::web::status_of;

pub const MEDIA_TYPE: &str = "application/problem+json";

pub type ApiResult<T> = Result<Json<T>, ApiError>;
pub type Done = Result<StatusCode, ApiError>;
pub type Created<T> = Result<(StatusCode, Json<T>), ApiError>;

pub struct ApiError(pub Problem);

impl<E: Into<Problem>> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct ProblemDocument {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// The cause, and what to do about it.
    detail: String,
}

fn document(status: StatusCode, detail: String) -> Response {
    let title = status.canonical_reason().unwrap_or_default();
    let challenge =
        (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
    let document = ProblemDocument {
        r#type: "about:blank",
        title,
        status: status.as_u16(),
        detail,
    };
    (
        status,
        [(header::CONTENT_TYPE, MEDIA_TYPE)],
        challenge,
        Json(document),
    )
        .into_response()
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        document(status_of(&self.0), self.0.to_string())
    }
}

pub async fn wrong_method() -> Response {
    document(
        StatusCode::METHOD_NOT_ALLOWED,
        "This route takes another method. See /api/v1/openapi.json.".into(),
    )
}
