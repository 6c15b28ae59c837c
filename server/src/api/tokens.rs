use axum::{Json, http::StatusCode};
use nixie_domain::{Action, NewToken, Page, Token, TokenId};
use secrecy::ExposeSecret;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, required_action},
    problem::{ApiResult, Created, Done},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
}

#[derive(Serialize, ToSchema)]
struct TokenSecret {
    /// It cannot be read again.
    token: String,
}

required_action!(NewToken => Action::ManageOwnAccount);

/// List your own tokens
#[utoipa::path(get, path = "/tokens", responses((status = OK, body = Page<Token>)))]
async fn list_tokens(Caller(engine, actor): Caller) -> ApiResult<Page<Token>> {
    Ok(Json(
        engine
            .people()
            .detail(&actor, &actor.name)
            .await?
            .tokens
            .into(),
    ))
}

/// Create a token that acts as you. It has no more rights than the one you ask with, and ends with that
#[utoipa::path(post, path = "/tokens", request_body = NewToken, responses((status = CREATED, body = TokenSecret)))]
async fn create_token(
    Caller(engine, actor): Caller,
    Body(new): Body<NewToken>,
) -> Created<TokenSecret> {
    let token = engine
        .people()
        .create_token(&actor, &actor.name, &new)
        .await?;
    Ok((
        StatusCode::CREATED,
        Json(TokenSecret {
            token: token.expose_secret().into(),
        }),
    ))
}

/// Revoke a token: your own, or as an admin anyone's
#[utoipa::path(post, path = "/tokens/{id}/revoke", params(("id" = String, Path)), responses((status = NO_CONTENT)))]
async fn revoke_token(Caller(engine, actor): Caller, Id(id): Id<TokenId>) -> Done {
    engine.people().revoke_token(&actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
