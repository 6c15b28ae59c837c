//! Sealing the text that a migration has left under no key.

use std::time::{Duration, Instant};

use sqlx::PgConnection;

use super::text_pass::TextPass;
use crate::{
    Error, Result,
    foundation::{
        database::Database,
        keys::{NO_KEY, SealedTable},
    },
};

const LOG_EVERY: Duration = Duration::from_secs(5);
const WAIT_FOR_LOCKED_ROWS: Duration = Duration::from_millis(100);

/// Gives how many rows it sealed. Each batch commits, so a later call goes on with what a killed one left.
pub async fn seal_unsealed_text(db: &Database) -> Result<u64> {
    let (mut sealed, mut logged_at) = (0, Instant::now());
    let mut tables = tables_with_unsealed_text(db).await?;
    while !tables.is_empty() {
        let mut pass = TextPass::new(tables, vec![NO_KEY]);
        while let Some((table, percent)) = pass.position() {
            if logged_at.elapsed() >= LOG_EVERY {
                let rows = sealed + pass.resealed;
                tracing::info!(table, percent, rows, "sealing stored text");
                logged_at = Instant::now();
            }
            pass.advance(db).await?;
        }
        if let Some(place) = pass.damaged.first() {
            return Err(Error::Damaged(format!(
                "a stored text in {place} has been changed"
            )));
        }
        if pass.resealed == 0 {
            tokio::time::sleep(WAIT_FOR_LOCKED_ROWS).await;
        }
        sealed += pass.resealed;
        tables = tables_with_unsealed_text(db).await?;
    }
    Ok(sealed)
}

/// The names are quoted for use in a statement.
pub async fn tables_with_sealed_text(db: &mut PgConnection) -> Result<Vec<String>> {
    let tables = SealedTable::all(db).await?;
    Ok(tables.into_iter().map(|table| table.name).collect())
}

async fn tables_with_unsealed_text(db: &Database) -> Result<Vec<SealedTable>> {
    let (mut tx, mut tables) = (db.read().await?, vec![]);
    for table in SealedTable::all(&mut tx).await? {
        if table.has_text_under(&mut tx, &[NO_KEY]).await? {
            tables.push(table);
        }
    }
    Ok(tables)
}
