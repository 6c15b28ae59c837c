use nixie_domain::{AccountId, Actor, Grant, Problem, Timestamp};
use sqlx::{PgConnection, query, query_as, query_scalar};
use time::OffsetDateTime;

use crate::{Result, foundation::text::storable};

pub struct StoredAccount {
    pub id: AccountId,
    pub password_hash: Option<String>,
    pub shown: nixie_domain::Account,
}

impl StoredAccount {
    /// A disabled account has no roles.
    pub fn actor(&self, credential: &str) -> Actor {
        Actor {
            id: Some(self.id),
            name: self.shown.name.clone(),
            roles: if self.shown.disabled {
                vec![]
            } else {
                self.shown.roles.clone()
            },
            credential: credential.into(),
            seen: None,
        }
    }
}

struct AccountRow {
    id: i64,
    name: String,
    password_hash: Option<String>,
    issuer: Option<String>,
    roles: Vec<String>,
    disabled: bool,
    signed_in_at: Option<OffsetDateTime>,
}

impl From<AccountRow> for StoredAccount {
    fn from(row: AccountRow) -> Self {
        let shown = nixie_domain::Account {
            name: row.name,
            roles: grants(row.roles),
            disabled: row.disabled,
            issuer: row.issuer,
            signed_in_at: row.signed_in_at.map(Timestamp),
        };
        Self {
            id: AccountId(row.id),
            password_hash: row.password_hash,
            shown,
        }
    }
}

/// Gives the new account's id, or None if the name is taken. `sso_identity` is an issuer and a subject.
pub async fn add(
    db: &mut PgConnection,
    name: &str,
    roles: &[Grant],
    password_hash: Option<&str>,
    sso_identity: Option<(&str, &str)>,
) -> Result<Option<i64>> {
    let (issuer, subject) = sso_identity.unzip();
    let id = query_scalar!(
        "INSERT INTO accounts (name, roles, password_hash, issuer, subject) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (lower(name)) DO NOTHING RETURNING id",
        name,
        &stored_grants(roles),
        password_hash,
        issuer,
        subject,
    );
    Ok(id.fetch_optional(db).await?)
}

pub async fn named(db: &mut PgConnection, name: &str) -> Result<Option<StoredAccount>> {
    let row = query_as!(
        AccountRow,
        "SELECT id, name, password_hash, issuer, roles, disabled, signed_in_at FROM accounts
         WHERE lower(name) = lower($1)",
        storable(name),
    );
    Ok(row.fetch_optional(db).await?.map(StoredAccount::from))
}

pub async fn with_id(db: &mut PgConnection, id: AccountId) -> Result<StoredAccount> {
    let row = query_as!(
        AccountRow,
        "SELECT id, name, password_hash, issuer, roles, disabled, signed_in_at FROM accounts WHERE id = $1",
        id.0
    );
    Ok(row.fetch_one(db).await?.into())
}

pub async fn list(db: &mut PgConnection) -> Result<Vec<StoredAccount>> {
    let rows = query_as!(
        AccountRow,
        "SELECT id, name, password_hash, issuer, roles, disabled, signed_in_at FROM accounts
         ORDER BY lower(name)"
    );
    Ok(rows.map(StoredAccount::from).fetch_all(db).await?)
}

/// Serialises changes to accounts, so that two admins cannot remove each other at once.
async fn lock_accounts(db: &mut PgConnection) -> Result<()> {
    query!("SELECT FROM pg_advisory_xact_lock('accounts'::regclass::oid::bigint)")
        .execute(db)
        .await?;
    Ok(())
}

pub async fn lock(db: &mut PgConnection, name: &str) -> Result<StoredAccount> {
    lock_accounts(db).await?;
    query!(
        "SELECT FROM accounts WHERE lower(name) = lower($1) FOR NO KEY UPDATE",
        storable(name)
    )
    .execute(&mut *db)
    .await?;
    Ok(named(db, name)
        .await?
        .ok_or_else(|| Problem::not_found("account", name))?)
}

/// The name of a single sign-on identity's account. If it has none, nobody else can add one in the meantime.
pub async fn lock_by_sso_identity(
    db: &mut PgConnection,
    issuer: &str,
    subject: &str,
) -> Result<Option<String>> {
    lock_accounts(db).await?;
    Ok(query_scalar!(
        "SELECT name FROM accounts WHERE issuer = $1 AND subject = $2",
        issuer,
        subject
    )
    .fetch_optional(db)
    .await?)
}

pub async fn lock_shared(db: &mut PgConnection, id: AccountId) -> Result<StoredAccount> {
    query!("SELECT FROM accounts WHERE id = $1 FOR SHARE", id.0)
        .execute(&mut *db)
        .await?;
    with_id(db, id).await
}

pub async fn save(db: &mut PgConnection, account: &StoredAccount) -> Result<()> {
    query!(
        "UPDATE accounts SET roles = $2, disabled = $3 WHERE id = $1",
        account.id.0,
        &stored_grants(&account.shown.roles),
        account.shown.disabled
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn set_password(db: &mut PgConnection, id: AccountId, hash: &str) -> Result<()> {
    query!(
        "UPDATE accounts SET password_hash = $2 WHERE id = $1",
        id.0,
        hash
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn has_no_accounts(db: &mut PgConnection) -> Result<bool> {
    Ok(query_scalar!("SELECT min(id) FROM accounts")
        .fetch_one(db)
        .await?
        .is_none())
}

/// A role that only a newer Nixie knows allows nothing in this one.
pub fn grants(stored: Vec<String>) -> Vec<Grant> {
    stored
        .iter()
        .filter_map(|grant| grant.parse().ok())
        .collect()
}

pub fn stored_grants(grants: &[Grant]) -> Vec<String> {
    grants.iter().map(Grant::to_string).collect()
}
