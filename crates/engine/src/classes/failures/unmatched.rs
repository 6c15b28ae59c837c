//! The failures that match no message, masked as they are shown.

use nixie_domain::{Timestamp, UnmatchedFailure};
use sqlx::{PgConnection, query_file};

use crate::{
    Result,
    foundation::{access::Scope, keys::SealedText, queues::QueueId},
    messages::secrets::Secrets,
};

/// Newest first, each with its id. Those that a later report superseded are left out.
pub async fn unmatched(
    db: &mut PgConnection,
    queue: Option<QueueId>,
    scope: &Scope,
    before: Option<i64>,
    rows: i64,
    among: Option<&[i64]>,
) -> Result<Vec<(i64, UnmatchedFailure)>> {
    let rows = query_file!(
        "src/classes/failures/sql/unmatched.sql",
        queue.map(|queue| queue.0),
        before.unwrap_or(i64::MAX),
        rows,
        scope.ids(),
        among,
    );
    let rows = rows.fetch_all(&mut *db).await?;
    let (mut secrets, mut failures) = (Secrets::default(), vec![]);
    for row in rows {
        let mut failure = UnmatchedFailure {
            message_id: row.message_id.0,
            queue: row.queue,
            error_type: row.error_type.map(String::from),
            error_text: row.error_text.map(String::from),
            context: row.context.map(String::from),
            failed_at: Timestamp(row.failed_at),
        };
        let mut texts = Vec::from_iter(failure.error_type.as_mut());
        texts.extend(failure.error_text.as_mut());
        texts.extend(failure.context.as_mut());
        let queue = row.queue_id.map(QueueId);
        secrets.hide(db, queue, row.sent.as_slice(), texts).await?;
        failures.push((row.id, failure));
    }
    Ok(failures)
}
