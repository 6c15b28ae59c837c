use nixie_domain::{AccountId, Actor, Grant, MailKind, Problem, Timestamp};
use sqlx::{PgConnection, query, query_as, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{
        keys::{MaybeSealed, SealedText},
        text::storable,
    },
};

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
    email: Option<String>,
    email_from_issuer: bool,
    mail_off: Vec<String>,
    mail_problem: Option<MaybeSealed>,
}

impl From<AccountRow> for StoredAccount {
    fn from(row: AccountRow) -> Self {
        let off = row.mail_off.iter().filter_map(|kind| kind.parse().ok());
        let shown = nixie_domain::Account {
            name: row.name,
            roles: grants(row.roles),
            disabled: row.disabled,
            issuer: row.issuer,
            signed_in_at: row.signed_in_at.map(Timestamp),
            email: row.email,
            email_from_issuer: row.email_from_issuer,
            mail_off: off.collect(),
            mail_problem: row.mail_problem.map(String::from),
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
    email: Option<&str>,
    password_hash: Option<&str>,
    sso_identity: Option<(&str, &str)>,
) -> Result<Option<i64>> {
    let (issuer, subject) = sso_identity.unzip();
    let id = query_scalar!(
        "INSERT INTO accounts (name, roles, password_hash, issuer, subject, email) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (lower(name)) DO NOTHING RETURNING id",
        name,
        &stored_grants(roles),
        password_hash,
        issuer,
        subject,
        email,
    );
    Ok(id.fetch_optional(db).await?)
}

pub async fn named(db: &mut PgConnection, name: &str) -> Result<Option<StoredAccount>> {
    let row = query_as!(
        AccountRow,
        r#"SELECT id, name, password_hash, issuer, roles, disabled, signed_in_at, email, email_from_issuer, mail_off,
           mail_problem AS "mail_problem: MaybeSealed" FROM accounts WHERE lower(name) = lower($1)"#,
        storable(name),
    );
    Ok(row.fetch_optional(db).await?.map(StoredAccount::from))
}

pub async fn with_id(db: &mut PgConnection, id: AccountId) -> Result<StoredAccount> {
    let row = query_as!(
        AccountRow,
        r#"SELECT id, name, password_hash, issuer, roles, disabled, signed_in_at, email, email_from_issuer, mail_off,
           mail_problem AS "mail_problem: MaybeSealed" FROM accounts WHERE id = $1"#,
        id.0
    );
    Ok(row.fetch_one(db).await?.into())
}

pub async fn list(db: &mut PgConnection) -> Result<Vec<StoredAccount>> {
    let rows = query_as!(
        AccountRow,
        r#"SELECT id, name, password_hash, issuer, roles, disabled, signed_in_at, email, email_from_issuer, mail_off,
           mail_problem AS "mail_problem: MaybeSealed" FROM accounts ORDER BY lower(name)"#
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

/// A new address has had no problem yet.
pub async fn save_mail(db: &mut PgConnection, account: &StoredAccount) -> Result<()> {
    let off = Vec::from_iter(account.shown.mail_off.iter().map(MailKind::to_string));
    query!(
        "UPDATE accounts SET email = $2, email_from_issuer = $3, mail_off = $4,
         mail_problem = CASE WHEN email = $2 THEN mail_problem END WHERE id = $1",
        account.id.0,
        account.shown.email.as_deref(),
        account.shown.email_from_issuer,
        &off,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Notes how a try to mail the account went, unless its address has changed meanwhile.
pub async fn note_mail_problem(
    db: &mut PgConnection,
    account: &StoredAccount,
    problem: Option<&str>,
) -> Result<()> {
    query!(
        "UPDATE accounts SET mail_problem = $3::bytea
         WHERE id = $1 AND email = $2 AND (mail_problem IS NOT NULL OR $3::bytea IS NOT NULL)",
        account.id.0,
        account.shown.email.as_deref(),
        problem.map(SealedText::from) as _,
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
