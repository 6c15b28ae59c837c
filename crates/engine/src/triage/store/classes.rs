use nixie_domain::{Class, ClassId, Counts, Timestamp};
use sqlx::{PgConnection, query};

use crate::Result;

#[derive(Default)]
pub struct Listing {
    pub id: Option<i64>,
    pub queue: Option<i32>,
    pub open: Option<bool>,
    pub largest_first: bool,
    /// The open count and id of the class before the first one wanted.
    pub after: Option<[i64; 2]>,
}

pub async fn list(db: &mut PgConnection, listing: &Listing, rows: i64) -> Result<Vec<Class>> {
    let rows = query!(
        "SELECT c.*, q.name AS queue FROM classes c JOIN queues q ON q.id = c.queue_id
         WHERE ($1::bigint IS NULL OR c.id = $1)
           AND ($2::int IS NULL OR c.queue_id = $2)
           AND ($3::bool IS NULL OR CASE WHEN $3 THEN c.open > 0 ELSE c.open = 0 END)
           AND ($6::bigint IS NULL OR CASE WHEN $4 THEN (c.open, c.id) < ($5, $6) ELSE c.id > $6 END)
         ORDER BY CASE WHEN $4 THEN c.open END DESC, CASE WHEN $4 THEN c.id END DESC, CASE WHEN NOT $4 THEN c.id END
         LIMIT $7",
        listing.id, listing.queue, listing.open, listing.largest_first,
        listing.after.map(|[open, _]| open), listing.after.map(|[_, id]| id), rows,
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
    });
    Ok(classes.collect())
}

pub async fn exists(db: &mut PgConnection, id: ClassId) -> Result<bool> {
    Ok(query!("SELECT id FROM classes WHERE id = $1", id.0)
        .fetch_optional(db)
        .await?
        .is_some())
}
