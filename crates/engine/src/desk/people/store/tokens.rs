use nixie_domain::{AccountId, NewToken, Timestamp, Token, TokenId};
use sqlx::{PgConnection, query, query_as, query_file_as, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{
        accounts,
        keys::{MaybeSealed, SealedText},
    },
};

struct TokenRow {
    id: i64,
    account_id: i64,
    label: Option<MaybeSealed>,
    roles: Option<Vec<String>>,
    created_at: OffsetDateTime,
    expires_at: Option<OffsetDateTime>,
    used_at: Option<OffsetDateTime>,
}

impl From<TokenRow> for Token {
    fn from(row: TokenRow) -> Self {
        Self {
            id: TokenId(row.id),
            label: row.label.map(String::from),
            roles: row.roles.map(accounts::grants),
            created_at: Timestamp(row.created_at),
            expires_at: row.expires_at.map(Timestamp),
            used_at: row.used_at.map(Timestamp),
        }
    }
}

/// A token that is made with another inherits what `new` leaves open, and does not outlast the other.
pub async fn add(
    db: &mut PgConnection,
    account: AccountId,
    hash: &[u8],
    new: &NewToken,
    made_with: Option<TokenId>,
) -> Result<Token> {
    let roles = new.roles.as_deref().map(accounts::stored_grants);
    let label = new.label.as_deref().map(SealedText::seal).transpose()?;
    let row = query_file_as!(
        TokenRow,
        "src/desk/people/sql/tokens_add.sql",
        account.0,
        hash,
        label,
        made_with.map(|id| id.0),
        roles.as_deref(),
        new.expires_at.map(|at| at.0),
    );
    Ok(row.fetch_one(db).await?.into())
}

pub async fn of(db: &mut PgConnection, account: AccountId) -> Result<Vec<Token>> {
    let rows = query_as!(
        TokenRow,
        r#"SELECT id, account_id, label AS "label: MaybeSealed", roles, created_at, expires_at, used_at
           FROM api_tokens WHERE account_id = $1 ORDER BY id DESC"#,
        account.0
    );
    Ok(rows.map(Token::from).fetch_all(db).await?)
}

/// Without its label, which no call needs opened.
pub async fn with_hash(db: &mut PgConnection, hash: &[u8]) -> Result<Option<(AccountId, Token)>> {
    let row = query_as!(
        TokenRow,
        r#"SELECT id, account_id, NULL::bytea AS "label?: MaybeSealed", roles, created_at, expires_at, used_at
           FROM api_tokens WHERE hash = $1"#,
        hash
    );
    Ok(row
        .fetch_optional(db)
        .await?
        .map(|row| (AccountId(row.account_id), row.into())))
}

pub async fn note_use(db: &mut PgConnection, id: TokenId) -> Result<()> {
    query!("UPDATE api_tokens SET used_at = now() WHERE id = $1", id.0)
        .execute(db)
        .await?;
    Ok(())
}

/// Gives the name of the token's owner, or None if there is no such token.
pub async fn remove(
    db: &mut PgConnection,
    id: TokenId,
    only_of: Option<AccountId>,
) -> Result<Option<String>> {
    let owner = query_scalar!(
        "DELETE FROM api_tokens t USING accounts a WHERE t.id = $1 AND a.id = account_id
         AND ($2::bigint IS NULL OR a.id = $2) RETURNING a.name",
        id.0,
        only_of.map(|id| id.0),
    );
    Ok(owner.fetch_optional(db).await?)
}
