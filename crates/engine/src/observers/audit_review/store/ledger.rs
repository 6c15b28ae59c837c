//! A queue's messages, counted from their records and never from the counters.

use futures::{Stream, TryStreamExt};
use nixie_domain::{Counts, Interval, MessageState};
use sqlx::{PgConnection, query, query_as};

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
    let entries = query_as!(
        LedgerEntry,
        r#"SELECT id AS "id!", a.id IS NOT NULL AS "has_arrival!", (is_empty AND removed IS NULL) IS TRUE AS "lacks_bytes!",
               EXISTS (
                   SELECT FROM sends s JOIN replays r ON r.id = replay_id
                   WHERE s.message_id = m.id AND s.state = 'sent' AND r.state NOT IN ('pending', 'running', 'paused') AND NOT EXISTS (
                       SELECT FROM audit_events e JOIN stage_outcomes o ON (list, o.message_id) = ((e.detail::jsonb ->> 'outcomes')::bigint, m.id)
                       WHERE subject = 'replay/' || r.id AND action = 'replay.stage'
                   ) AND NOT EXISTS (
                       SELECT FROM message_events JOIN audit_events USING (seq)
                       WHERE message_id = m.id AND subject = 'replay/' || r.id AND action = 'replay.settle' AND s.restored_at IS NOT NULL
                   )
               ) AS "is_sent_off_record!", m.state AS "state?: MessageState", coalesce(
                   (SELECT message_state_of(state) FROM sends WHERE message_id = id AND stage > 0 AND message_state_of(state) <> 'parked'
                    ORDER BY replay_id DESC LIMIT 1),
                   (SELECT CASE action WHEN 'message.discard' THEN 'discarded'::message_state END
                    FROM message_events JOIN audit_events USING (seq)
                    WHERE message_id = id AND action IN ('message.discard', 'message.restore') ORDER BY seq DESC LIMIT 1),
                   'parked'
               ) AS "by_records!: MessageState"
           FROM (SELECT id, arrived_at, length(sealed) = 0 AS is_empty FROM arrivals WHERE queue_id = $1 AND id = message_id) a
           FULL JOIN (SELECT id, arrived_at, state, removed FROM messages WHERE queue_id = $1) m USING (id)
           WHERE tstzrange($2, $3) @> coalesce(a.arrived_at, m.arrived_at)"#,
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
        r#"SELECT state AS "state: MessageState", count(*) AS "rows!" FROM messages WHERE queue_id = $1 GROUP BY state"#,
        queue.0
    );
    Ok((
        counts!(counters),
        rows.map(|row| (row.state, row.rows)).fetch_all(db).await?,
    ))
}
