//! A queue's messages, counted from their records and never from the counters.

use futures::{Stream, TryStreamExt};
use nixie_domain::{Counts, Interval, MessageState};
use sqlx::{PgConnection, query, query_file_as};

use crate::{
    Result,
    foundation::{database::counts, queues::QueueId},
};

pub struct LedgerEntry {
    pub id: i64,
    pub has_arrival: bool,
    pub lacks_bytes: bool,
    /// A replay that has ended has it as sent, and none of that replay's stages does.
    pub is_sent_off_record: bool,
    /// What its own row says, if it has one.
    pub state: Option<MessageState>,
    /// What follows from its sends and from the audit trail.
    pub by_records: MessageState,
}

/// Every first arrival in the period, and every message that lacks one.
pub fn entries(
    db: &mut PgConnection,
    queue: QueueId,
    interval: Interval,
) -> impl Stream<Item = Result<LedgerEntry>> {
    let entries = query_file_as!(
        LedgerEntry,
        "src/observers/audit_review/sql/ledger_entries.sql",
        queue.0,
        interval.from,
        interval.until,
    );
    entries.fetch(db).err_into()
}

/// What a queue's counters say, and how many rows it has in each state.
pub async fn counters_and_rows(
    db: &mut PgConnection,
    queue: QueueId,
) -> Result<(Counts, Vec<(MessageState, i64)>)> {
    let counters = query!(
        "SELECT parked, reserved, replayed, in_doubt, discarded FROM queues WHERE id = $1",
        queue.0
    )
    .fetch_one(&mut *db)
    .await?;
    let rows = query!(
        r#"SELECT state AS "state: MessageState", count(*) AS "rows!" FROM messages WHERE queue_id = $1
           GROUP BY state"#,
        queue.0
    );
    Ok((
        counts!(counters),
        rows.map(|row| (row.state, row.rows)).fetch_all(db).await?,
    ))
}
