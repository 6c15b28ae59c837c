//! What each queue's tracker remembers, and what it is shown.

use serde_json::{Value, json};
use sqlx::{PgConnection, query, query_file, types::Json};

use crate::{
    Result,
    foundation::{
        database::column,
        queues::{QueueId, STALLED_AFTER},
    },
    observers::alerts::tracker::{Look, RECENT, Tracker, WaitingClass},
};

pub async fn look(db: &mut PgConnection, queues: &[i32]) -> Result<Vec<(QueueId, Tracker, Look)>> {
    let recent = RECENT as f64;
    let rows = query_file!(
        "src/observers/alerts/sql/trackers_look.sql",
        queues,
        recent,
        STALLED_AFTER.as_seconds_f64(),
    );
    let looks = rows.map(|row| {
        let look = Look {
            now: row.now,
            taken_in: row.taken_in,
            failures: row.failures.0,
            classes: row.classes.0,
            untaken: vec![],
            oldest: row.oldest,
            is_behind: row.is_behind,
            is_drilling: row.is_drilling,
            is_rereading: row.is_rereading,
        };
        let tracker = row.tracker.map(|tracker| tracker.0).unwrap_or_default();
        (QueueId(row.id), tracker, look)
    });
    Ok(looks.fetch_all(db).await?)
}

/// Each class with messages that nobody has taken, and how many.
pub async fn untaken(db: &mut PgConnection, queue: QueueId) -> Result<Vec<(i64, i64)>> {
    let rows = query_file!("src/observers/alerts/sql/trackers_untaken.sql", queue.0);
    Ok(rows.map(|row| (row.id, row.messages)).fetch_all(db).await?)
}

pub async fn save(db: &mut PgConnection, trackers: &[(QueueId, Tracker)]) -> Result<()> {
    let states: Vec<Value> = column(trackers, |(_, tracker)| json!(tracker));
    query!(
        "INSERT INTO trackers (queue_id, state) SELECT * FROM unnest($1::integer[], $2::jsonb[])
         ON CONFLICT (queue_id) DO UPDATE SET state = excluded.state",
        &column(trackers, |(queue, _)| queue.0),
        &states,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The queue of a class, and the incident that told of it.
pub async fn incident_of(db: &mut PgConnection, class: i64) -> Result<Option<(QueueId, i64)>> {
    let row = query!(
        r#"SELECT queue_id, state AS "tracker: Json<Tracker>" FROM trackers
           WHERE queue_id = (SELECT queue_id FROM classes WHERE id = $1)"#,
        class,
    )
    .fetch_optional(db)
    .await?;
    Ok(row.and_then(|row| Some((QueueId(row.queue_id), row.tracker.0.incident_of(class)?))))
}
