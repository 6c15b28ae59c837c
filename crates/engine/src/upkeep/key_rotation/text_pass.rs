//! One pass over every table's sealed text, in the order of its pages. That needs no index, and reads each page once.

use sqlx::{AssertSqlSafe, PgConnection, query, query_as};

use super::store::BATCH_BYTES;
use crate::{
    Error, Result,
    foundation::{
        database::{Database, column},
        keys::{SealedTable, SealedText},
    },
};

const BATCH_PAGES: i64 = 64;

/// A row's page, its place in that page, and each of its sealed columns.
type StaleRow = (i64, i32, Vec<Option<Vec<u8>>>);

/// It skips locked rows, and can miss one that moves meanwhile. Those are left for another pass.
pub struct TextPass {
    from_keys: Vec<i16>,
    /// It is in the last of these.
    tables: Vec<SealedTable>,
    after: (i64, i32),
    pub resealed: u64,
    /// Where it has left a text that does not open.
    pub damaged: Vec<String>,
}

impl TextPass {
    pub fn new(tables: Vec<SealedTable>, from_keys: Vec<i16>) -> Self {
        Self {
            from_keys,
            tables,
            after: (0, 0),
            resealed: 0,
            damaged: vec![],
        }
    }

    /// The table that it is in, and how much of that it has read, in percent. None once it is over.
    pub fn position(&self) -> Option<(&str, i64)> {
        let table = self.tables.last()?;
        Some((table.name.as_str(), self.after.0 * 100 / table.pages.max(1)))
    }

    /// Seals the next batch under this process's key, and commits that.
    pub async fn advance(&mut self, db: &Database) -> Result<()> {
        let Some(table) = self.tables.last() else {
            return Ok(());
        };
        let mut tx = db.write().await?;
        // A plan that was made while the table was small would read all of it for each batch.
        query!("SET LOCAL enable_seqscan = off")
            .execute(&mut *tx)
            .await?;
        let until_page = self.after.0 + BATCH_PAGES;
        let stale = lock_stale(&mut tx, table, &self.from_keys, self.after, until_page).await?;
        let texts = stale.iter().flat_map(|row| row.2.iter().flatten());
        let is_full = texts.map(Vec::len).sum::<usize>() as i64 >= BATCH_BYTES;
        let next = match stale.last() {
            Some(&(page, item, _)) if is_full => (page, item),
            _ => (until_page, 0),
        };

        let mut fresh = vec![];
        for (page, item, texts) in stale {
            match reseal(texts) {
                Ok(texts) => fresh.push((page, item, texts)),
                Err(Error::Damaged(_)) => {
                    let place = tid(page, item);
                    self.damaged.push(format!("{} {place}", table.name));
                }
                Err(error) => return Err(error),
            }
        }
        if !fresh.is_empty() {
            replace(&mut tx, table, &fresh).await?;
        }
        tx.commit().await?;

        self.resealed += fresh.len() as u64;
        self.after = next;
        if next.0 >= table.pages {
            self.tables.pop();
            self.after = (0, 0);
        }
        Ok(())
    }
}

fn reseal(texts: Vec<Option<Vec<u8>>>) -> Result<Vec<Option<Vec<u8>>>> {
    let anew = |stored: Vec<u8>| SealedText::seal(&SealedText::open(&stored)?);
    texts
        .into_iter()
        .map(|text| text.map(anew).transpose())
        .collect()
}

fn tid(page: i64, item: i32) -> String {
    format!("({page},{item})")
}

/// In order, and only as many rows as it takes to reach [`BATCH_BYTES`].
async fn lock_stale(
    db: &mut PgConnection,
    table: &SealedTable,
    keys: &[i16],
    (page, item): (i64, i32),
    until_page: i64,
) -> Result<Vec<StaleRow>> {
    let (name, is_under_keys) = (&table.name, table.is_under_keys());
    let columns = table.columns.join(", ");
    let bytes = table.each_column(" + ", |text| format!("coalesce(length({text}), 0)"));
    let sql = format!(
        "WITH stale AS (
             SELECT ctid AS row_tid, {bytes} AS row_bytes, {columns} FROM {name}
             WHERE ctid > $2::text::tid AND ctid < $3::text::tid AND ({is_under_keys})
             FOR NO KEY UPDATE SKIP LOCKED
         )
         SELECT (row_tid::text::point)[0]::bigint, (row_tid::text::point)[1]::integer, ARRAY[{columns}]::bytea[]
         FROM (SELECT *, sum(row_bytes) OVER (ORDER BY row_tid) - row_bytes AS bytes_before FROM stale) sized
         WHERE bytes_before < $4 ORDER BY sized.row_tid"
    );
    let stale = query_as::<_, StaleRow>(AssertSqlSafe(sql))
        .bind(keys)
        .bind(tid(page, item))
        .bind(tid(until_page, 0))
        .bind(BATCH_BYTES);
    Ok(stale.fetch_all(db).await?)
}

/// The rows are locked, so they are still in their places.
async fn replace(db: &mut PgConnection, table: &SealedTable, fresh: &[StaleRow]) -> Result<()> {
    let (name, columns) = (&table.name, table.columns.join(", "));
    let arrays = String::from_iter((0..table.columns.len()).map(|at| format!(", ${}", at + 2)));
    let changes = table.each_column(", ", |text| format!("{text} = fresh.{text}"));
    let sql = format!(
        "UPDATE {name} t SET {changes}
         FROM unnest($1{arrays}) AS fresh (row_tid, {columns}) WHERE t.ctid = fresh.row_tid::tid"
    );
    let mut update = query(AssertSqlSafe(sql)).bind(column(fresh, |row| tid(row.0, row.1)));
    for at in 0..table.columns.len() {
        update = update.bind(column(fresh, |row| row.2[at].as_deref()));
    }
    update.execute(db).await?;
    Ok(())
}
