use sqlx::{PgConnection, query, query_as};

use super::{Entry, block::Block};
use crate::Result;

/// As the SQL function `part_of`.
const PARTS: i64 = 64;

/// A return shares a block with the messages of the queue that it arrived in, so its own queue's lock is not enough.
pub async fn lock_blocks_of(db: &mut PgConnection, arrivals: &[i64]) -> Result<Vec<Block>> {
    let blocks = query_as!(
        Block,
        "SELECT * FROM term_blocks WHERE id = ANY(ARRAY(SELECT block FROM arrivals WHERE id = ANY($1)))
         ORDER BY id FOR NO KEY UPDATE",
        arrivals,
    );
    Ok(blocks.fetch_all(db).await?)
}

pub async fn put_blocks(db: &mut PgConnection, blocks: &[Block]) -> Result<()> {
    query!(
        "INSERT INTO term_blocks SELECT * FROM unnest($1::term_blocks[])
         ON CONFLICT (id) DO UPDATE SET terms = excluded.terms, holders = excluded.holders",
        blocks as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "wide_terms")]
struct Part {
    arrival_id: i64,
    part: i16,
    message_id: i64,
    terms: Vec<i64>,
}

pub async fn add_wide(db: &mut PgConnection, entry: &Entry<'_>) -> Result<()> {
    let mut parts = Vec::from_iter((0..PARTS as i16).map(|part| Part {
        arrival_id: entry.arrival,
        part,
        message_id: entry.message,
        terms: vec![],
    }));
    for &term in entry.terms {
        parts[(term >> 1).rem_euclid(PARTS) as usize]
            .terms
            .push(term);
    }
    parts.iter_mut().for_each(|part| part.terms.sort_unstable());
    query!(
        "INSERT INTO wide_terms SELECT * FROM unnest($1::wide_terms[])",
        parts as _
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn remove_wide(db: &mut PgConnection, arrivals: &[i64]) -> Result<()> {
    query!(
        "DELETE FROM wide_terms WHERE arrival_id = ANY($1)",
        arrivals
    )
    .execute(db)
    .await?;
    Ok(())
}
