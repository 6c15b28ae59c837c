//! Request forms that someone has left for a moment. A key rotation passes them over, since they last a day.

use nixie_domain::{AccountId, DraftId};
use sqlx::{PgConnection, query, query_as, query_scalar};

use crate::{Result, foundation::keys::Sealed};

/// What a draft is sealed under.
pub fn name(account: AccountId) -> String {
    format!("draft/{account}")
}

pub async fn add(db: &mut PgConnection, account: AccountId, form: &Sealed) -> Result<DraftId> {
    let id = query_scalar!(
        "INSERT INTO drafts (account_id, key_id, sealed) VALUES ($1, $2, $3) RETURNING id",
        account.0,
        form.key_id,
        form.bytes,
    );
    Ok(DraftId(id.fetch_one(db).await?))
}

pub async fn find(
    db: &mut PgConnection,
    account: AccountId,
    id: DraftId,
) -> Result<Option<Sealed>> {
    let sealed = query_as!(
        Sealed,
        r#"SELECT key_id, $3::text AS "name!", sealed AS bytes FROM drafts WHERE id = $1 AND account_id = $2"#,
        id.0,
        account.0,
        name(account),
    );
    Ok(sealed.fetch_optional(db).await?)
}

/// Deletes the drafts that are over a day old, or `all` of them.
pub async fn forget(db: &mut PgConnection, all: bool) -> Result<()> {
    query!("DELETE FROM drafts WHERE saved_at < CASE WHEN $1 THEN 'infinity' ELSE now() - interval '1 day' END", all)
        .execute(db)
        .await?;
    Ok(())
}
