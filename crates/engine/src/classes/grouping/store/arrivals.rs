use std::collections::HashMap;

use sqlx::{PgConnection, query, query_file, query_file_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    classes::grouping::classification::{ArrivalReading, Classification},
    foundation::{
        database::column,
        keys::{Sealed, SealedText},
        queues::{LockedQueue, QueueId},
    },
};

/// The most of messages' bytes that one batch holds, unless its first message alone is larger.
const BATCH_BYTES: i64 = 16 << 20;

pub struct StoredArrival {
    pub id: i64,
    pub message: i64,
    /// The queue that it arrived in, which for a return need not be its message's.
    pub queue: QueueId,
    pub aliases: Vec<i64>,
    pub arrived_at: OffsetDateTime,
    pub failing_since: Option<OffsetDateTime>,
    /// Its message's class, and whether it is the arrival that decides this.
    pub class: i64,
    pub is_deciding: bool,
    pub is_raw: bool,
}

impl StoredArrival {
    /// A return that tells of no error stays in its message's class.
    pub fn has_own_class(&self, classification: &Classification) -> bool {
        self.id == self.message || classification.cause.has_error
    }
}

/// The ids of the queue's messages below `before`, newest first.
pub async fn newest_messages(
    db: &mut PgConnection,
    queue: QueueId,
    before: i64,
    rows: i64,
) -> Result<Vec<i64>> {
    let ids = query_file_scalar!(
        "src/classes/grouping/sql/arrivals_newest_messages.sql",
        queue.0,
        before,
        rows,
    );
    Ok(ids.fetch_all(db).await?)
}

/// The arrivals of as many of the messages as fit into a batch, in their order, and each one's first arrival first.
pub async fn of_messages(
    db: &mut PgConnection,
    messages: &[i64],
) -> Result<Vec<(StoredArrival, Sealed)>> {
    let rows = query_file!(
        "src/classes/grouping/sql/arrivals_of_messages.sql",
        messages,
        BATCH_BYTES,
    );
    let arrivals = rows.map(|row| {
        (
            StoredArrival {
                id: row.id,
                message: row.message_id,
                queue: QueueId(row.queue_id),
                aliases: row.aliases,
                arrived_at: row.arrived_at,
                failing_since: row.failing_since,
                class: row.class,
                is_deciding: row.is_deciding,
                is_raw: row.format == Classification::RAW,
            },
            Sealed {
                key_id: row.key_id,
                name: row.sqs_message_id,
                bytes: row.sealed,
            },
        )
    });
    Ok(arrivals.fetch_all(db).await?)
}

/// Writes only the rows that have changed.
pub async fn update(db: &mut LockedQueue, readings: &[ArrivalReading]) -> Result<()> {
    let reworded = reworded(db, readings).await?;
    query_file!(
        "src/classes/grouping/sql/arrivals_update.sql",
        readings as _,
        &reworded,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// The arrivals whose sealed texts say something else than is stored. Sealing a text twice gives different bytes.
async fn reworded(db: &mut PgConnection, readings: &[ArrivalReading]) -> Result<Vec<i64>> {
    let ids = column(readings, |reading| reading.id);
    let stored = query!(
        "SELECT id, summary, claimed_destination, business_keys FROM arrivals WHERE id = ANY($1)",
        &ids,
    );
    let stored = stored.fetch_all(db).await?;
    let open = |text: &Option<Vec<u8>>| text.as_deref().map(|bytes| SealedText::open(bytes).ok());
    let said: HashMap<_, _> = (stored.iter())
        .map(|row| {
            let texts = [&row.summary, &row.claimed_destination, &row.business_keys];
            (row.id, texts.map(open))
        })
        .collect();
    let differing = readings
        .iter()
        .filter(|new| said.get(&new.id) != Some(&new.sealed_texts().map(open)));
    Ok(differing.map(|new| new.id).collect())
}
