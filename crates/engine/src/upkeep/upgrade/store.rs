use std::time::{Duration, Instant};

use sqlx::{AssertSqlSafe, PgConnection, query, query_as, query_scalar, raw_sql};
use tokio::time::sleep;

use crate::{
    Result,
    foundation::{database::column, queues::LockedQueue},
};

pub const BATCH: i64 = 1000;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub async fn is_due(db: &mut PgConnection) -> Result<bool> {
    let is_due = query_scalar!(r#"SELECT EXISTS (SELECT FROM upgrade) AS "is_due!""#);
    Ok(is_due.fetch_one(db).await?)
}

/// The lock lasts as long as the connection. Waiting for it would hold a snapshot, which keeps old rows on the disk.
pub async fn try_lock(db: &mut PgConnection) -> Result<bool> {
    let locked = query_scalar!(
        r#"SELECT pg_try_advisory_lock('upgrade'::regclass::oid::bigint) AS "locked!""#
    );
    Ok(locked.fetch_one(db).await?)
}

pub async fn unkeyed_fingerprints(db: &mut PgConnection) -> Result<(Vec<i64>, Vec<String>)> {
    let rows = query!(
        r#"SELECT id, split_part(fingerprint, '/', 2) AS "plain!" FROM classes
           WHERE starts_with(fingerprint, 'unkeyed/') ORDER BY id LIMIT $1"#,
        BATCH
    );
    let rows = rows.map(|row| (row.id, row.plain)).fetch_all(db).await?;
    Ok(rows.into_iter().unzip())
}

pub async fn set_fingerprints(db: &mut LockedQueue, ids: &[i64], keyed: &[String]) -> Result<()> {
    query!(
        "UPDATE classes c SET fingerprint = new.fingerprint
         FROM unnest($1::bigint[], $2::text[]) AS new (id, fingerprint) WHERE c.id = new.id",
        ids,
        keyed,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// How many messages have been read, and how many there are.
pub async fn progress(db: &mut PgConnection) -> Result<(i64, i64)> {
    let row = query!(
        r#"SELECT sum(done)::bigint AS "done!", sum(total)::bigint AS "total!" FROM regroupings"#
    );
    Ok(row.map(|row| (row.done, row.total)).fetch_one(db).await?)
}

pub struct Unindexed {
    pub id: i64,
    pub message_id: i64,
    pub sqs_message_id: String,
    pub business_keys: Option<Vec<u8>>,
}

pub async fn unindexed(db: &mut PgConnection, after: i64) -> Result<Vec<Unindexed>> {
    let arrivals = query_as!(
        Unindexed,
        "SELECT id, message_id, sqs_message_id, business_keys::bytea FROM arrivals
         WHERE id > $1 AND block IS NULL ORDER BY id LIMIT $2",
        after,
        BATCH,
    );
    Ok(arrivals.fetch_all(db).await?)
}

/// An array as text, because `unnest` cannot give each row an array of its own.
pub fn listed(digests: &[i64]) -> String {
    format!("{{{}}}", column(digests, i64::to_string).join(","))
}

/// Each slice has a value for each arrival.
pub async fn set_indexed(
    db: &mut LockedQueue,
    arrivals: &[i64],
    blocks: &[i64],
    id_digests: &[i64],
    key_digests: &[Option<Vec<i64>>],
) -> Result<()> {
    let key_digests = column(key_digests, |digests| digests.as_deref().map(listed));
    query!(
        "UPDATE arrivals a SET block = new.block, id_digest = new.id_digest, key_digests = new.key_digests::bigint[]
         FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::text[]) AS new (id, block, id_digest, key_digests)
         WHERE a.id = new.id AND a.id = ANY($1)",
        arrivals,
        blocks,
        id_digests,
        key_digests as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// An update leaves the old row in the table's file. `table` is quoted already.
pub async fn rewrite(db: &mut PgConnection, table: &str) -> Result<()> {
    let statement = AssertSqlSafe(format!("VACUUM (FULL, ANALYZE) {table}"));
    raw_sql(statement).execute(db).await?;
    Ok(())
}

/// A rewrite keeps the old rows that an open transaction might see, even one in another database. If one stays open,
/// they are left to autovacuum.
pub async fn until_open_transactions_end(db: &mut PgConnection) -> Result<()> {
    let now = query_scalar!(r#"SELECT pg_current_xact_id()::text AS "now!""#);
    let (now, started) = (now.fetch_one(&mut *db).await?, Instant::now());
    while started.elapsed() < LONGEST_WAIT {
        let have_ended = query_scalar!(
            r#"SELECT pg_snapshot_xmin(pg_current_snapshot()) > $1::text::xid8 AS "have_ended!""#,
            now
        );
        if have_ended.fetch_one(&mut *db).await? {
            break;
        }
        sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}

/// Postgres's statistics had samples of the text too.
pub async fn finish(db: &mut PgConnection) -> Result<()> {
    until_open_transactions_end(db).await?;
    rewrite(db, "pg_statistic").await?;
    query!("DELETE FROM upgrade").execute(db).await?;
    Ok(())
}
