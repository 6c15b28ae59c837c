use std::time::Duration;

use nixie_domain::{Timestamp, UnmatchedFailure};
use nixie_letters::Failure;
use sqlx::{PgConnection, query, query_as};
use time::OffsetDateTime;

use super::report::{Report, StoredFailure};
use crate::{
    Result,
    foundation::{access::Scope, database::column, queues::QueueId},
};

/// A failure for which the stored messages have yet to be searched.
pub struct PendingFailure {
    id: i64,
    digest: Vec<u8>,
}

/// Keeps reports out until the transaction ends, so that a report sees its arrivals or it sees the report.
/// It comes after the queues' locks and before all others.
pub async fn keep_reports_out(db: &mut PgConnection) -> Result<()> {
    query!("SELECT FROM pg_advisory_xact_lock_shared('failures'::regclass::oid::bigint)")
        .execute(db)
        .await?;
    Ok(())
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_failure")]
struct NewFailure {
    message_id: String,
    queue_id: Option<i32>,
    confined: bool,
    is_invocation: bool,
    error_type: Option<String>,
    error_text: Option<String>,
    stack: Option<String>,
    context: Option<String>,
    digest: Vec<u8>,
    failed_at: Option<OffsetDateTime>,
}

/// Gives those that now have to be joined. Of two failures at one time, the later in the list wins.
pub async fn upsert(db: &mut PgConnection, reports: &[Report]) -> Result<Vec<PendingFailure>> {
    query!("SELECT FROM pg_advisory_xact_lock('failures'::regclass::oid::bigint)")
        .execute(&mut *db)
        .await?;
    let rows = column(reports, |report| NewFailure {
        message_id: report.message_id.clone(),
        queue_id: report.queue.map(|queue| queue.0),
        confined: report.confined,
        is_invocation: report.is_invocation,
        error_type: report.failure.error_type.clone(),
        error_text: report.failure.error_text.clone(),
        stack: report.failure.stack.clone(),
        context: report.context.clone(),
        digest: report.digest.clone(),
        failed_at: report.failed_at,
    });
    let changed = query_as!(PendingFailure, "INSERT INTO failures AS known (message_id, queue_id, is_invocation, error_type, error_text, stack, context, digest, failed_at, confined)
         SELECT message_id, queue_id, is_invocation, error_type, error_text, stack, context, digest, happened_at, confined
         FROM (
             SELECT DISTINCT ON (message_id, queue_id) *, least(failed_at, statement_timestamp()) AS happened_at
             FROM unnest($1::new_failure[]) WITH ORDINALITY AS new
             ORDER BY message_id, queue_id, happened_at DESC, ordinality DESC
         ) latest
         ORDER BY ordinality
         ON CONFLICT (message_id, queue_id) DO UPDATE
         SET error_type = excluded.error_type, error_text = excluded.error_text, stack = excluded.stack, context = excluded.context,
             digest = excluded.digest, failed_at = excluded.failed_at, confined = excluded.confined, reported_at = now(), pending = true
         WHERE excluded.failed_at > known.failed_at OR excluded.failed_at = known.failed_at AND excluded.digest <> known.digest
         RETURNING id, digest", rows as _);
    Ok(changed.fetch_all(db).await?)
}

/// The latest failure for each arrival's queue, SQS id and aliases. A topic gives one alias to many queues.
pub async fn of_arrivals(
    db: &mut PgConnection,
    arrivals: &[(QueueId, &str, &[String])],
) -> Result<Vec<Option<StoredFailure>>> {
    let names: Vec<_> = (0..)
        .zip(arrivals)
        .flat_map(|(place, &(queue, id, aliases))| {
            aliases
                .iter()
                .map(move |alias| (place, alias.as_str(), queue, true))
                .chain([(place, id, queue, false)])
        })
        .collect();
    let rows = query!(
        r#"SELECT DISTINCT ON (place) place AS "place!", f.id, f.error_type, f.error_text, f.stack
           FROM unnest($1::int[], $2::text[], $3::int[], $4::bool[]) AS names (place, name, queue, is_alias),
               LATERAL (SELECT * FROM failures WHERE message_id = name AND ((queue_id = queue) IS NOT FALSE OR NOT is_alias AND NOT confined) OFFSET 0) f
           ORDER BY place, f.failed_at DESC, f.id DESC"#,
        &column(&names, |name| name.0),
        &column(&names, |name| name.1) as _,
        &column(&names, |name| name.2.0),
        &column(&names, |name| name.3),
    );
    let mut found = column(arrivals, |_| None);
    for row in rows.fetch_all(db).await? {
        let failure = Failure {
            error_type: row.error_type,
            error_text: row.error_text,
            stack: row.stack,
        };
        found[row.place as usize] = Some(StoredFailure {
            id: row.id,
            failure,
        });
    }
    Ok(found)
}

/// Keeps the failures for as long as their messages, as those have masked them. Needs [`keep_reports_out`].
pub async fn mark_matched(
    db: &mut PgConnection,
    matched: impl Iterator<Item = &StoredFailure>,
) -> Result<()> {
    let matched: Vec<_> = matched.collect();
    if matched.is_empty() {
        return Ok(());
    }
    query!(
        "UPDATE failures f SET matched = true, context = NULL, error_type = new.error_type, error_text = new.error_text, stack = new.stack
         FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[]) AS new (id, error_type, error_text, stack)
         WHERE f.id = new.id AND f.id = ANY(ARRAY(SELECT id FROM failures WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE))
           AND (f.matched, f.context, f.error_type, f.error_text, f.stack) IS DISTINCT FROM (true, NULL, new.error_type, new.error_text, new.stack)",
        &column(&matched, |stored| stored.id),
        &column(&matched, |stored| stored.failure.error_type.as_deref()) as _,
        &column(&matched, |stored| stored.failure.error_text.as_deref()) as _,
        &column(&matched, |stored| stored.failure.stack.as_deref()) as _,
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
        "SELECT id, digest FROM failures WHERE pending AND reported_at < now() - make_interval(secs => $1) ORDER BY id LIMIT $2",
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
           WHERE id = ANY(ARRAY(SELECT named.* FROM failures f, messages_named_by(f) named WHERE f.id = ANY($1)))
           GROUP BY queue_id"#,
        &column(failures, |failure| failure.id),
    );
    Ok(rows
        .map(|row| (QueueId(row.queue_id), row.messages))
        .fetch_all(db)
        .await?)
}

/// One that has been reported anew in the meantime stays pending.
pub async fn mark_joined(db: &mut PgConnection, failures: &[PendingFailure]) -> Result<()> {
    keep_reports_out(db).await?;
    query!(
        "UPDATE failures f SET pending = false FROM unnest($1::bigint[], $2::bytea[]) AS joined (id, digest)
         WHERE (f.id, f.digest) = (joined.id, joined.digest)
           AND f.id = ANY(ARRAY(SELECT id FROM failures WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE))",
        &column(failures, |failure| failure.id),
        &column(failures, |failure| failure.digest.as_slice()) as _,
    ).execute(db).await?;
    Ok(())
}

pub async fn expire(db: &mut PgConnection, kept_for: Duration, rows: i64) -> Result<u64> {
    let expired = query!(
        "DELETE FROM failures WHERE id = ANY(ARRAY(
             SELECT id FROM failures WHERE NOT matched AND NOT pending AND reported_at < now() - make_interval(secs => $1)
             LIMIT $2 FOR UPDATE SKIP LOCKED
         ))",
        kept_for.as_secs_f64(), rows,
    );
    Ok(expired.execute(db).await?.rows_affected())
}

/// Descending. A failure that a later one for its message superseded is not matched, but is not listed either.
pub async fn unmatched(
    db: &mut PgConnection,
    queue: Option<QueueId>,
    scope: &Scope,
    before: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, UnmatchedFailure)>> {
    let rows = query!(
        "SELECT id, message_id, error_type, error_text, context, failed_at, (SELECT name FROM queues WHERE id = queue_id) AS queue
         FROM failures f
         WHERE NOT matched AND NOT is_invocation AND (queue_id = $1) IS NOT FALSE AND is_within(queue_id, $4) AND id < $2
           AND NOT EXISTS (SELECT FROM messages_named_by(f))
         ORDER BY id DESC LIMIT $3", queue.map(|queue| queue.0), before.unwrap_or(i64::MAX), rows, scope.ids(),
    );
    let failures = rows.map(|row| {
        (
            row.id,
            UnmatchedFailure {
                message_id: row.message_id,
                queue: row.queue,
                error_type: row.error_type,
                error_text: row.error_text,
                context: row.context,
                failed_at: Timestamp(row.failed_at),
            },
        )
    });
    Ok(failures.fetch_all(db).await?)
}
