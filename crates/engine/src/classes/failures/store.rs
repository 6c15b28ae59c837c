use std::time::Duration;

use nixie_letters::Failure;
use sqlx::{PgConnection, query, query_as, query_file, query_file_as};
use time::OffsetDateTime;

use super::report::{Report, StoredFailure};
use crate::{
    Result,
    foundation::{
        database::column,
        keys::{self, SealedText},
        queues::QueueId,
    },
};

/// A failure for which the stored messages have yet to be searched.
pub struct PendingFailure {
    id: i64,
    digest: Vec<u8>,
}

/// Blocks new reports until the transaction ends, so that a report and its arrival cannot miss each other. This lock is
/// taken after the queues' locks and before all others.
pub async fn keep_reports_out(db: &mut PgConnection) -> Result<()> {
    query!("SELECT FROM pg_advisory_xact_lock_shared('failures'::regclass::oid::bigint)")
        .execute(db)
        .await?;
    Ok(())
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_failure")]
struct NewFailure {
    message_id: SealedText,
    queue_id: Option<i32>,
    confined: bool,
    is_invocation: bool,
    error_type: Option<SealedText>,
    error_text: Option<SealedText>,
    stack: Option<SealedText>,
    context: Option<SealedText>,
    digest: Vec<u8>,
    failed_at: Option<OffsetDateTime>,
    id_digest: i64,
}

/// Stores the reports, and gives the failures that have yet to be joined to their messages. Of two failures at the same
/// time, the later in the list wins.
pub async fn upsert(db: &mut PgConnection, reports: &[Report]) -> Result<Vec<PendingFailure>> {
    query!("SELECT FROM pg_advisory_xact_lock('failures'::regclass::oid::bigint)")
        .execute(&mut *db)
        .await?;
    let keys = keys::unlocked()?;
    let rows = column(reports, |report| NewFailure {
        message_id: SealedText(report.message_id.clone()),
        queue_id: report.queue.map(|queue| queue.0),
        confined: report.confined,
        is_invocation: report.is_invocation,
        error_type: report.failure.error_type.clone().map(SealedText),
        error_text: report.failure.error_text.clone().map(SealedText),
        stack: report.failure.stack.clone().map(SealedText),
        context: report.context.clone().map(SealedText),
        digest: report.digest.clone(),
        failed_at: report.failed_at,
        id_digest: keys.id_digest(&report.message_id),
    });
    let changed = query_file_as!(
        PendingFailure,
        "src/classes/failures/sql/upsert.sql",
        rows as _
    );
    Ok(changed.fetch_all(db).await?)
}

/// The latest failure for each arrival's queue, SQS id and aliases' digests. A topic gives one alias to many queues.
pub async fn of_arrivals(
    db: &mut PgConnection,
    arrivals: &[(QueueId, &str, Vec<i64>)],
) -> Result<Vec<Option<StoredFailure>>> {
    let keys = keys::unlocked()?;
    let names: Vec<_> = (0..)
        .zip(arrivals)
        .flat_map(|(index, &(queue, id, ref aliases))| {
            aliases
                .iter()
                .map(move |&alias| (index, alias, queue, true))
                .chain([(index, keys.id_digest(id), queue, false)])
        })
        .collect();
    let rows = query_file!(
        "src/classes/failures/sql/of_arrivals.sql",
        &column(&names, |name| name.0),
        &column(&names, |name| name.1),
        &column(&names, |name| name.2.0),
        &column(&names, |name| name.3),
    );
    let mut found = column(arrivals, |_| None);
    for row in rows.fetch_all(db).await? {
        let failure = Failure {
            error_type: row.error_type.map(String::from),
            error_text: row.error_text.map(String::from),
            stack: row.stack.map(String::from),
        };
        found[row.place as usize] = Some(StoredFailure {
            id: row.id,
            failure,
            failed_at: row.failed_at,
            is_up_to_date: row.is_up_to_date,
        });
    }
    Ok(found)
}

/// Stores the failures as their messages have masked them, and keeps them for as long as those messages. The caller
/// must have called [`keep_reports_out`].
pub async fn mark_matched(
    db: &mut PgConnection,
    matched: impl Iterator<Item = &StoredFailure>,
) -> Result<()> {
    let matched: Vec<_> = matched.filter(|stored| !stored.is_up_to_date).collect();
    if matched.is_empty() {
        return Ok(());
    }
    query_file!(
        "src/classes/failures/sql/mark_matched.sql",
        &column(&matched, |stored| stored.id),
        &column(&matched, |stored| stored
            .failure
            .error_type
            .clone()
            .map(SealedText)) as _,
        &column(&matched, |stored| stored
            .failure
            .error_text
            .clone()
            .map(SealedText)) as _,
        &column(&matched, |stored| stored
            .failure
            .stack
            .clone()
            .map(SealedText)) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn pending(
    db: &mut PgConnection,
    older_than: Duration,
    rows: i64,
) -> Result<Vec<PendingFailure>> {
    let pending = query_as!(
        PendingFailure,
        "SELECT id, digest FROM failures WHERE pending AND reported_at < now() - make_interval(secs => $1)
         ORDER BY id LIMIT $2",
        older_than.as_secs_f64(),
        rows,
    );
    Ok(pending.fetch_all(db).await?)
}

/// The stored messages that the failures name, by queue.
pub async fn messages_named(
    db: &mut PgConnection,
    failures: &[PendingFailure],
) -> Result<Vec<(QueueId, Vec<i64>)>> {
    let rows = query!(
        r#"SELECT queue_id, array_agg(id ORDER BY id) AS "messages!" FROM messages
           WHERE id = ANY(ARRAY(SELECT named.* FROM failures f, messages_named_by(f) named
           WHERE f.id = ANY($1))) GROUP BY queue_id"#,
        &column(failures, |failure| failure.id),
    );
    Ok(rows
        .map(|row| (QueueId(row.queue_id), row.messages))
        .fetch_all(db)
        .await?)
}

/// Ends the failures' pending state, except for any that has been reported again in the meantime.
pub async fn mark_joined(db: &mut PgConnection, failures: &[PendingFailure]) -> Result<()> {
    keep_reports_out(db).await?;
    query_file!(
        "src/classes/failures/sql/mark_joined.sql",
        &column(failures, |failure| failure.id),
        &column(failures, |failure| failure.digest.as_slice()) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn expire(db: &mut PgConnection, kept_for: Duration, rows: i64) -> Result<u64> {
    let expired = query!(
        "DELETE FROM failures WHERE id = ANY(ARRAY( SELECT id FROM failures WHERE NOT matched
         AND NOT pending AND reported_at < now() - make_interval(secs => $1)
         LIMIT $2 FOR UPDATE SKIP LOCKED ))",
        kept_for.as_secs_f64(),
        rows,
    );
    Ok(expired.execute(db).await?.rows_affected())
}
