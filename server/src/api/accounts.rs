use axum::{Json, http::StatusCode};
use nixie_domain::{
    Account, AccountDetail, Action, Grant, MailChoices, Page, SealingKey, SessionId,
};
use nixie_engine::sealing_keys;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, required_action},
    problem::{ApiResult, Done},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_accounts, add_account))
        .routes(routes!(get_account))
        .routes(routes!(disable_account))
        .routes(routes!(enable_account))
        .routes(routes!(set_roles))
        .routes(routes!(set_mail))
        .routes(routes!(reset_password))
        .routes(routes!(end_sessions))
        .routes(routes!(change_password))
        .routes(routes!(list_keys))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewAccount {
    name: String,
    /// Each is a role, or one for a queue, such as `approver:payments`.
    roles: Vec<Grant>,
    /// Where its mail goes. By default its name, if that is an address.
    email: Option<String>,
    password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRoles {
    roles: Vec<Grant>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPassword {
    password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    current: String,
    password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SignOut {
    /// Every session, unless given.
    session: Option<SessionId>,
}

required_action!(
    NewAccount => Action::ManageAccounts,
    NewRoles => Action::ManageAccounts,
    NewPassword => Action::ManageAccounts,
    PasswordChange => Action::ManageOwnAccount,
    MailChoices => Action::ManageOwnAccount,
    SignOut => Action::ManageOwnAccount,
);

/// List the accounts
#[utoipa::path(get, path = "/accounts", responses((status = OK, body = Page<Account>)))]
async fn list_accounts(Caller(engine, actor): Caller) -> ApiResult<Page<Account>> {
    Ok(Json(engine.people().list(&actor).await?.into()))
}

/// Add a local account
#[utoipa::path(post, path = "/accounts", request_body = NewAccount, responses((status = NO_CONTENT)))]
async fn add_account(Caller(engine, actor): Caller, Body(new): Body<NewAccount>) -> Done {
    engine
        .people()
        .add(
            &actor,
            &new.name,
            &new.roles,
            new.email.as_deref(),
            new.password.into(),
        )
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read an account with its sessions and tokens: your own, or as an admin anyone's
#[utoipa::path(get, path = "/accounts/{name}", params(("name" = String, Path)), responses((status = OK, body = AccountDetail)))]
async fn get_account(
    Caller(engine, actor): Caller,
    Id(name): Id<String>,
) -> ApiResult<AccountDetail> {
    Ok(Json(engine.people().detail(&actor, &name).await?))
}

/// End an account's sessions, and stop its tokens
#[utoipa::path(post, path = "/accounts/{name}/disable", params(("name" = String, Path)), responses((status = NO_CONTENT)))]
async fn disable_account(Caller(engine, actor): Caller, Id(name): Id<String>) -> Done {
    engine.people().set_disabled(&actor, &name, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Let a disabled account sign in again
#[utoipa::path(post, path = "/accounts/{name}/enable", params(("name" = String, Path)), responses((status = NO_CONTENT)))]
async fn enable_account(Caller(engine, actor): Caller, Id(name): Id<String>) -> Done {
    engine.people().set_disabled(&actor, &name, false).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Replace someone else's roles
#[utoipa::path(post, path = "/accounts/{name}/roles", params(("name" = String, Path)), request_body = NewRoles, responses((status = NO_CONTENT)))]
async fn set_roles(
    Caller(engine, actor): Caller,
    Id(name): Id<String>,
    Body(new): Body<NewRoles>,
) -> Done {
    engine.people().set_roles(&actor, &name, &new.roles).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Say where an account's mail goes, and which kinds are off: your own, or as an admin anyone's
#[utoipa::path(post, path = "/accounts/{name}/mail", params(("name" = String, Path)), request_body = MailChoices, responses((status = NO_CONTENT)))]
async fn set_mail(
    Caller(engine, actor): Caller,
    Id(name): Id<String>,
    Body(choices): Body<MailChoices>,
) -> Done {
    engine.people().set_mail(&actor, &name, &choices).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set someone else's password, and end their sessions
#[utoipa::path(post, path = "/accounts/{name}/password", params(("name" = String, Path)), request_body = NewPassword, responses((status = NO_CONTENT)))]
async fn reset_password(
    Caller(engine, actor): Caller,
    Id(name): Id<String>,
    Body(new): Body<NewPassword>,
) -> Done {
    engine
        .people()
        .reset_password(&actor, &name, new.password.into())
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Sign an account out everywhere, or of one session: your own, or as an admin anyone's
#[utoipa::path(post, path = "/accounts/{name}/sign-out", params(("name" = String, Path)), request_body = SignOut, responses((status = NO_CONTENT)))]
async fn end_sessions(
    Caller(engine, actor): Caller,
    Id(name): Id<String>,
    Body(body): Body<SignOut>,
) -> Done {
    engine
        .people()
        .end_sessions(&actor, &name, body.session)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Change your own password
#[utoipa::path(post, path = "/password", request_body = PasswordChange, responses((status = NO_CONTENT)))]
async fn change_password(
    Caller(engine, actor): Caller,
    Body(change): Body<PasswordChange>,
) -> Done {
    engine
        .people()
        .change_password(&actor, change.current.into(), change.password.into())
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the secret keys by what they seal, which shows how far a rotation has come
#[utoipa::path(get, path = "/keys", responses((status = OK, body = Page<SealingKey>)))]
async fn list_keys(Caller(engine, actor): Caller) -> ApiResult<Page<SealingKey>> {
    Ok(Json(sealing_keys(engine.database(), &actor).await?.into()))
}
