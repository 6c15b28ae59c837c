use sqlx::{PgConnection, query_file_scalar};

use crate::Result;

/// A value that changes whenever a page could. Every decision is an audit event, so only what workers do unasked has to
/// be added. Refusals are left out, or a page that is refused would reload for ever. The clock covers charts, and
/// intake that stalls.
pub async fn revision(db: &mut PgConnection) -> Result<String> {
    let revision = query_file_scalar!("src/observers/live/sql/revision.sql");
    Ok(revision.fetch_one(db).await?)
}
