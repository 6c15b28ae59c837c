//! What conditions are judged by.

use nixie_domain::AlertKind;
use sqlx::{PgConnection, query_as};
use time::OffsetDateTime;

use crate::{Result, foundation::queues::QueueId};

pub struct QueueState {
    pub id: QueueId,
    pub now: OffsetDateTime,
    pub open: i64,
    /// The last hour's arrivals, if the alert of its first message is too old to have told of them.
    pub untold: Option<i64>,
    /// A request alone deals with nothing, so reserved messages count.
    pub oldest: Option<OffsetDateTime>,
    pub expires_at: Option<OffsetDateTime>,
    pub checked_at: OffsetDateTime,
    pub failing_since: Option<OffsetDateTime>,
    pub problem: Option<String>,
}

pub async fn queues(db: &mut PgConnection, ids: &[i32]) -> Result<Vec<QueueState>> {
    let states = query_as!(
        QueueState,
        r#"SELECT q.id, now() AS "now!", parked + reserved + in_doubt AS "open!",
               (SELECT sum(arrivals) FROM arrival_counts WHERE class_id = 0 AND minute > now() - interval '1 hour' AND queue_id = q.id AND EXISTS (
                   SELECT FROM alerts WHERE queue_id = q.id AND kind = 'first_message' AND resolved_at IS NULL AND fired_at < now() - interval '2 hours'
               )) AS untold,
               least(oldest_arrival(q.id, 'parked'), oldest_arrival(q.id, 'reserved')) AS oldest,
               CASE WHEN mode = 'copy' THEN expires_at END AS expires_at, checked_at, failing_since, problem
           FROM queues q JOIN intake_health h ON h.queue_id = q.id WHERE q.id = ANY($1)"#,
        ids,
    );
    Ok(states.fetch_all(db).await?)
}

/// A class or a replay that needs a person.
pub struct NeedsPerson {
    pub queue: QueueId,
    pub kind: AlertKind,
    pub id: i64,
    pub messages: i64,
    pub text: Option<String>,
}

pub async fn subjects(db: &mut PgConnection, queues: &[i32]) -> Result<Vec<NeedsPerson>> {
    let subjects = query_as!(
        NeedsPerson,
        r#"SELECT queue_id AS "queue!", kind::alert_kind AS "kind!: AlertKind", id AS "id!", messages::bigint AS "messages!", text FROM (
               SELECT queue_id, 'came_back' AS kind, id, open AS messages, title AS text
               FROM classes WHERE status = 'came_back' AND open > 0
               UNION ALL
               SELECT queue_id, 'stored_raw', id, open, NULL FROM classes WHERE queue_id = ANY($1) AND fingerprint = 'raw' AND open > 0
               UNION ALL
               SELECT id, 'restored', 0, 0, NULL FROM queues q WHERE id = ANY($1) AND unsettled_restore(q) IS NOT NULL
               UNION ALL
               SELECT queue_id, 'approval_waiting', id, (SELECT sum(size) FROM stages WHERE replay_id = id AND number > 0), reason
               FROM replays WHERE state = 'pending'
               UNION ALL
               SELECT queue_id, 'replay_' || state, id, 0, status FROM replays WHERE state IN ('paused', 'halted')
               UNION ALL
               SELECT queue_id, 'break_glass', id, 0, break_glass_reason
               FROM replays WHERE break_glass_reason IS NOT NULL AND reviewer_id IS NULL
               UNION ALL
               SELECT (SELECT queue_id FROM replays WHERE id = replay_id), 'in_doubt', replay_id, count(*), NULL
               FROM sends WHERE state = 'in_doubt' AND stage > 0 GROUP BY replay_id
           ) subjects WHERE queue_id = ANY($1) ORDER BY id"#,
        queues,
    );
    Ok(subjects.fetch_all(db).await?)
}
