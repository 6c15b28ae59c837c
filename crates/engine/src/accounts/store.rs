use nixie_domain::{AccountId, Actor, Role, Timestamp, Token, TokenId};
use sqlx::{PgConnection, query, query_as, query_scalar};

use crate::{Result, text::storable};

pub struct Account {
    pub id: i64,
    pub name: String,
    pub password_hash: String,
    pub roles: Vec<Role>,
    pub disabled: bool,
    pub session_epoch: i32,
}

impl Account {
    pub fn actor(&self, credential: &str) -> Actor {
        actor(
            self.id,
            self.name.clone(),
            self.roles.clone(),
            credential.into(),
        )
    }
}

fn actor(id: i64, name: String, roles: Vec<Role>, credential: String) -> Actor {
    Actor {
        id: Some(AccountId(id)),
        name,
        roles,
        credential,
    }
}

pub async fn add(
    db: &mut PgConnection,
    name: &str,
    password_hash: &str,
    roles: &[Role],
) -> Result<()> {
    query!(
        "INSERT INTO accounts (name, password_hash, roles) VALUES ($1, $2, $3)",
        name,
        password_hash,
        roles as _
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn named(db: &mut PgConnection, name: &str) -> Result<Option<Account>> {
    let account = query_as!(
        Account,
        r#"SELECT id, name, password_hash, roles AS "roles: Vec<Role>", disabled, session_epoch
           FROM accounts WHERE lower(name) = lower($1)"#,
        storable(name),
    );
    Ok(account.fetch_optional(db).await?)
}

pub async fn list(db: &mut PgConnection) -> Result<Vec<nixie_domain::Account>> {
    let accounts = query_as!(
        nixie_domain::Account,
        r#"SELECT name, roles AS "roles: Vec<Role>", disabled FROM accounts ORDER BY lower(name)"#
    );
    Ok(accounts.fetch_all(db).await?)
}

pub async fn are_none(db: &mut PgConnection) -> Result<bool> {
    Ok(query_scalar!("SELECT min(id) FROM accounts")
        .fetch_one(db)
        .await?
        .is_none())
}

pub async fn set_disabled(db: &mut PgConnection, id: i64, disabled: bool) -> Result<()> {
    query!("UPDATE accounts SET disabled = $2, session_epoch = session_epoch + $2::bool::int WHERE id = $1", id, disabled)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn approvers(db: &mut PgConnection, except: AccountId) -> Result<Vec<String>> {
    let names = query_scalar!(
        "SELECT name FROM accounts WHERE 'approver' = ANY(roles) AND NOT disabled AND id <> $1 ORDER BY name",
        except.0,
    );
    Ok(names.fetch_all(db).await?)
}

pub async fn holder_of(db: &mut PgConnection, id: AccountId, epoch: i32) -> Result<Option<Actor>> {
    let row = query!(
        r#"SELECT name, roles AS "roles: Vec<Role>" FROM accounts
           WHERE id = $1 AND session_epoch = $2 AND NOT disabled"#,
        id.0,
        epoch,
    );
    Ok(row
        .fetch_optional(db)
        .await?
        .map(|row| actor(id.0, row.name, row.roles, "session".into())))
}

pub async fn add_token(db: &mut PgConnection, account: i64, hash: &[u8]) -> Result<i64> {
    let id = query_scalar!(
        "INSERT INTO api_tokens (account_id, hash) VALUES ($1, $2) RETURNING id",
        account,
        hash
    );
    Ok(id.fetch_one(db).await?)
}

pub async fn tokens_of(db: &mut PgConnection, account: AccountId) -> Result<Vec<Token>> {
    let rows = query!(
        "SELECT id, created_at FROM api_tokens WHERE account_id = $1 ORDER BY id DESC",
        account.0
    );
    Ok(rows
        .map(|row| Token {
            id: TokenId(row.id),
            created_at: Timestamp(row.created_at),
        })
        .fetch_all(db)
        .await?)
}

pub async fn remove_token(db: &mut PgConnection, account: AccountId, id: TokenId) -> Result<bool> {
    let removed = query!(
        "DELETE FROM api_tokens WHERE id = $1 AND account_id = $2",
        id.0,
        account.0
    );
    Ok(removed.execute(db).await?.rows_affected() == 1)
}

pub async fn bearer_of(db: &mut PgConnection, hash: &[u8]) -> Result<Option<Actor>> {
    let row = query!(
        r#"SELECT t.id AS token, a.id, a.name, a.roles AS "roles: Vec<Role>"
           FROM api_tokens t JOIN accounts a ON a.id = t.account_id
           WHERE t.hash = $1 AND NOT a.disabled"#,
        hash,
    );
    Ok(row
        .fetch_optional(db)
        .await?
        .map(|row| actor(row.id, row.name, row.roles, format!("token/{}", row.token))))
}

/// False if the name must wait: five tries are free, then 30 seconds, doubling up to 16 minutes.
pub async fn count_attempt(db: &mut PgConnection, name_digest: &[u8]) -> Result<bool> {
    let counted = query!(
        "INSERT INTO sign_in_attempts AS a VALUES ($1, 1, now())
         ON CONFLICT (name_digest) DO UPDATE SET attempts = a.attempts + 1, last_at = now()
         WHERE a.attempts < 5 OR a.last_at < now() - interval '30 seconds' * 2 ^ least(a.attempts - 5, 5)",
        name_digest,
    );
    Ok(counted.execute(db).await?.rows_affected() == 1)
}

pub async fn forget_attempts(db: &mut PgConnection, name_digest: &[u8]) -> Result<()> {
    query!(
        "DELETE FROM sign_in_attempts WHERE name_digest = $1",
        name_digest
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn forget_old_attempts(db: &mut PgConnection) -> Result<()> {
    query!("DELETE FROM sign_in_attempts WHERE last_at < now() - interval '1 hour'")
        .execute(db)
        .await?;
    Ok(())
}
