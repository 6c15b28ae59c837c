use nixie_domain::AuditFilter;
use sqlx::{PgConnection, query, query_as};
use time::OffsetDateTime;

use super::chain::{Event, Link};
use crate::{Result, text::storable};

/// A head that someone deleted reads as the empty chain's, which no event follows.
pub async fn head(db: &mut PgConnection) -> Result<Link> {
    Ok(query_as!(Link, "SELECT seq, hash FROM audit_head")
        .fetch_optional(db)
        .await?
        .unwrap_or_default())
}

/// The time is read once the lock is held, so that it rises with `seq`.
pub async fn lock_head(db: &mut PgConnection) -> Result<(Link, OffsetDateTime)> {
    let row = query!(
        r#"WITH head AS MATERIALIZED (SELECT seq, hash FROM audit_head FOR UPDATE)
           SELECT seq, hash, clock_timestamp() AS "now!" FROM head"#
    )
    .fetch_one(db)
    .await?;
    Ok((
        Link {
            seq: row.seq,
            hash: row.hash,
        },
        row.now,
    ))
}

pub async fn append(db: &mut PgConnection, event: &Event) -> Result<()> {
    query!(
        "WITH event AS (
             INSERT INTO audit_events (seq, at, actor, credential, action, subject, detail, reason_digest, hash)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
         ), reason AS (
             INSERT INTO audit_reasons (seq, salt, text) SELECT $1, $10, $11 WHERE $11::text IS NOT NULL
         )
         UPDATE audit_head SET seq = $1, hash = $9",
        event.seq, event.at, event.actor, event.credential, event.action, event.subject, event.detail,
        event.reason_digest, event.hash, event.salt, event.reason,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn events(
    db: &mut PgConnection,
    filter: &AuditFilter,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<Event>> {
    let [actor, action, subject] = [&filter.actor, &filter.action, &filter.subject].map(|wanted| {
        wanted
            .as_deref()
            .map(str::trim)
            .filter(|wanted| !wanted.is_empty())
            .map(storable)
    });
    let events = query_as!(
        Event,
        r#"SELECT e.seq, at, actor, credential, action, subject, detail, reason_digest, hash,
               r.salt AS "salt?", r.text AS "reason?"
           FROM audit_events e LEFT JOIN audit_reasons r USING (seq)
           WHERE ($1::text IS NULL OR lower(actor) = lower($1))
             AND ($2::text IS NULL OR action = $2)
             AND ($3::text IS NULL OR subject = $3)
             AND ($4::bigint IS NULL OR CASE WHEN $5 THEN e.seq < $4 ELSE e.seq > $4 END)
           ORDER BY CASE WHEN $5 THEN e.seq END DESC, CASE WHEN NOT $5 THEN e.seq END
           LIMIT $6"#,
        actor,
        action,
        subject,
        after,
        filter.newest_first.unwrap_or(false),
        rows,
    );
    Ok(events.fetch_all(db).await?)
}
