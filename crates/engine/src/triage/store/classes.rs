use nixie_domain::{AccountId, Class, ClassId, Counts, Hold, Nature, Problem, RuleId, Timestamp};
use sqlx::{PgConnection, query, query_scalar};

use crate::{Result, grouping};

#[derive(Default)]
pub struct Listing {
    pub id: Option<i64>,
    pub queue: Option<i32>,
    pub open: Option<bool>,
    pub merged_into: Option<i64>,
    pub largest_first: bool,
    /// The open count and id of the class before the first one wanted.
    pub after: Option<[i64; 2]>,
}

pub async fn list(db: &mut PgConnection, listing: &Listing, rows: i64) -> Result<Vec<Class>> {
    let rows = query!(
        "SELECT c.*, q.name AS queue, (SELECT name FROM accounts WHERE id = c.held_by) AS holder,
             (SELECT name FROM accounts WHERE id = c.ruled_by) AS ruler
         FROM classes c JOIN queues q ON q.id = c.queue_id
         WHERE CASE WHEN $1::bigint IS NOT NULL THEN c.id = $1 WHEN $8::bigint IS NOT NULL THEN c.merged_into = $8
                    ELSE c.open + c.replayed + c.discarded > 0 END
           AND ($2::int IS NULL OR c.queue_id = $2)
           AND ($3::bool IS NULL OR CASE WHEN $3 THEN c.open > 0 ELSE c.open = 0 END)
           AND ($6::bigint IS NULL OR CASE WHEN $4 THEN (c.open, c.id) < ($5, $6) ELSE c.id > $6 END)
         ORDER BY CASE WHEN $4 THEN c.open END DESC, CASE WHEN $4 THEN c.id END DESC, CASE WHEN NOT $4 THEN c.id END
         LIMIT $7",
        listing.id, listing.queue, listing.open, listing.largest_first,
        listing.after.map(|[open, _]| open), listing.after.map(|[_, id]| id), rows, listing.merged_into,
    )
    .fetch_all(db)
    .await?;
    let classes = rows.into_iter().map(|row| Class {
        id: ClassId(row.id),
        queue: row.queue,
        title: row.title,
        format: row.format,
        has_error: row.has_error,
        counts: Counts {
            parked: row.parked,
            reserved: row.reserved,
            replayed: row.replayed,
            in_doubt: row.in_doubt,
            discarded: row.discarded,
        },
        first_seen: Timestamp(row.first_seen),
        last_seen: Timestamp(row.last_seen),
        rule: row.rule_id.map(RuleId),
        nature: row
            .ruled_permanent
            .zip(row.ruling_reason)
            .or(row.permanent.zip(row.looks_like))
            .map(|(permanent, reason)| Nature::new(permanent, reason, row.ruler)),
        hold: row.holder.zip(row.hold_reason).map(|(by, reason)| Hold {
            by,
            reason,
            from: row.hold_from.map(ClassId),
        }),
        merged_into: row.merged_into.map(ClassId),
    });
    Ok(classes.collect())
}

pub async fn queue_of(db: &mut PgConnection, id: ClassId) -> Result<Option<i32>> {
    Ok(
        query_scalar!("SELECT queue_id FROM classes WHERE id = $1", id.0)
            .fetch_optional(db)
            .await?,
    )
}

/// False if the class is already held, or already free.
pub async fn set_hold(
    db: &mut PgConnection,
    id: ClassId,
    hold: Option<(AccountId, &str)>,
) -> Result<bool> {
    let changed = query!(
        "UPDATE classes SET held_by = $2, hold_reason = $3, hold_from = NULL
         WHERE id = $1 AND (held_by IS NULL) <> ($2::bigint IS NULL)",
        id.0,
        hold.map(|(by, _)| by.0),
        hold.map(|(_, reason)| reason),
    );
    Ok(changed.execute(db).await?.rows_affected() == 1)
}

/// Locks the class's queue. A decision about a merged class would reach no message, so it is refused.
pub async fn lock_unmerged(db: &mut PgConnection, id: ClassId) -> Result<()> {
    match grouping::lock_class(db, id).await?.root {
        Some(root) => Err(Problem::Conflict(format!(
            "This class is now part of class {root}. Decide there."
        ))
        .into()),
        None => Ok(()),
    }
}

pub async fn overrule(
    db: &mut PgConnection,
    id: ClassId,
    permanent: Option<bool>,
    by: AccountId,
    reason: Option<&str>,
) -> Result<()> {
    query!(
        "UPDATE classes SET ruled_permanent = $2, ruled_by = $3, ruling_reason = $4 WHERE id = $1",
        id.0,
        permanent,
        permanent.and(Some(by.0)),
        permanent.and(reason),
    )
    .execute(db)
    .await?;
    Ok(())
}
