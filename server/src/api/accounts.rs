use axum::{Json, http::StatusCode};
use nixie_domain::{Account, Action, Page, Role, Token, TokenId};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Asker, Body, Id, asks},
    problem::{Answer, ApiError, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_accounts, add_account))
        .routes(routes!(disable_account))
        .routes(routes!(enable_account))
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewAccount {
    name: String,
    roles: Vec<Role>,
    password: String,
}

#[derive(Serialize, ToSchema)]
struct NewToken {
    /// It cannot be read again.
    token: String,
}

type Done = Result<StatusCode, ApiError>;

asks!(NewAccount => Action::ManageAccounts);

/// List the accounts
#[utoipa::path(get, path = "/accounts", responses((status = OK, body = Page<Account>)))]
async fn list_accounts(Asker(engine, actor): Asker) -> Answer<Page<Account>> {
    Ok(Json(
        engine.database().accounts().list(&actor).await?.into(),
    ))
}

/// Add a local account
#[utoipa::path(post, path = "/accounts", request_body = NewAccount, responses((status = NO_CONTENT)))]
async fn add_account(Asker(engine, actor): Asker, Body(new): Body<NewAccount>) -> Done {
    engine
        .database()
        .accounts()
        .add(&actor, &new.name, &new.roles, new.password.into())
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// End an account's sessions, and stop its tokens
#[utoipa::path(post, path = "/accounts/{name}/disable", params(("name" = String, Path)), responses((status = NO_CONTENT)))]
async fn disable_account(Asker(engine, actor): Asker, Id(name): Id<String>) -> Done {
    engine
        .database()
        .accounts()
        .set_disabled(&actor, &name, true)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Let a disabled account sign in again
#[utoipa::path(post, path = "/accounts/{name}/enable", params(("name" = String, Path)), responses((status = NO_CONTENT)))]
async fn enable_account(Asker(engine, actor): Asker, Id(name): Id<String>) -> Done {
    engine
        .database()
        .accounts()
        .set_disabled(&actor, &name, false)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List your own tokens
#[utoipa::path(get, path = "/tokens", responses((status = OK, body = Page<Token>)))]
async fn list_tokens(Asker(engine, actor): Asker) -> Answer<Page<Token>> {
    Ok(Json(
        engine
            .database()
            .accounts()
            .own_tokens(&actor)
            .await?
            .into(),
    ))
}

/// Create a token that acts as you
#[utoipa::path(post, path = "/tokens", responses((status = CREATED, body = NewToken)))]
async fn create_token(Asker(engine, actor): Asker) -> Created<NewToken> {
    let token = engine
        .database()
        .accounts()
        .create_token(&actor, &actor.name)
        .await?;
    Ok((
        StatusCode::CREATED,
        Json(NewToken {
            token: token.expose_secret().into(),
        }),
    ))
}

/// Revoke one of your own tokens
#[utoipa::path(post, path = "/tokens/{id}/revoke", params(("id" = String, Path)), responses((status = NO_CONTENT)))]
async fn revoke_token(Asker(engine, actor): Asker, Id(id): Id<TokenId>) -> Done {
    engine
        .database()
        .accounts()
        .revoke_own_token(&actor, id)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
