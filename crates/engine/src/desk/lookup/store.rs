use futures::{Stream, TryStreamExt};
use nixie_domain::NotSearched;
use sqlx::{PgConnection, query_file, query_scalar};

use crate::{
    Result,
    foundation::{access::Scope, keys::SealedText, queues::STALLED_AFTER},
};

/// The id of the newest unmatched failure that is not among the newest `rows`.
pub async fn newest_beyond(db: &mut PgConnection, scope: &Scope, rows: i64) -> Result<Option<i64>> {
    let id = query_scalar!(
        r#"SELECT id AS "id!" FROM failures WHERE NOT matched AND NOT is_invocation AND is_within(queue_id, $1)
           ORDER BY id DESC LIMIT 1 OFFSET $2"#,
        scope.ids(),
        rows,
    );
    Ok(id.fetch_optional(db).await?)
}

/// The id and the stored text of each unmatched failure above this id, newest first.
pub fn failures<'a>(
    db: &'a mut PgConnection,
    scope: &Scope,
    above: i64,
) -> impl Stream<Item = Result<(i64, String)>> + Unpin + use<'a> {
    let rows = query_file!("src/desk/lookup/sql/failures.sql", scope.ids(), above);
    let texts = rows.map(|row| {
        let said =
            [row.error_type, row.error_text, row.context].map(|text| text.unwrap_or_default().0);
        (row.id, format!("{} {}", row.message_id.0, said.join(" ")))
    });
    texts.fetch(db).err_into()
}

pub async fn not_searched(
    db: &mut PgConnection,
    scope: &Scope,
    older_failures: bool,
) -> Result<NotSearched> {
    let row = query_file!(
        "src/desk/lookup/sql/not_searched.sql",
        scope.ids(),
        STALLED_AFTER.as_seconds_f64(),
    );
    let row = row.fetch_one(db).await?;
    Ok(NotSearched {
        other_queues: !scope.is_everything(),
        incomplete_queues: row.incomplete_queues,
        without_key: row.without_key,
        expired: row.expired,
        erased: row.erased,
        older_failures,
    })
}
