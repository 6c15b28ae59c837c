use nixie_domain::{Queue, ReplayState::*};
use sqlx::{PgConnection, query};

use super::QueueFigures;
use crate::{
    Result,
    foundation::{database::column, queues::QueueId},
};

pub async fn of_queues(
    db: &mut PgConnection,
    queues: Vec<(QueueId, Queue)>,
) -> Result<Vec<QueueFigures>> {
    let rows = query!(
        r#"SELECT coalesce(extract(epoch FROM now() - oldest_arrival(q.id, 'parked')), 0)::float8 AS "oldest!",
               (SELECT count(*) FROM alerts WHERE queue_id = q.id AND resolved_at IS NULL) AS "firing!",
               pending AS "pending!", running AS "running!", paused AS "paused!", halted AS "halted!"
           FROM unnest($1::int[]) WITH ORDINALITY AS q (id, position), LATERAL (
               SELECT count(*) FILTER (WHERE state = 'pending') AS pending, count(*) FILTER (WHERE state = 'running') AS running,
                   count(*) FILTER (WHERE state = 'paused') AS paused, count(*) FILTER (WHERE state = 'halted') AS halted
               FROM replays WHERE queue_id = q.id AND state IN ('pending', 'running', 'paused', 'halted')
           ) live ORDER BY position"#,
        &column(&queues, |(id, _)| id.0),
    )
    .fetch_all(db)
    .await?;
    let figures = queues
        .into_iter()
        .zip(rows)
        .map(|((_, queue), row)| QueueFigures {
            queue,
            oldest_parked_seconds: row.oldest,
            replays: [
                (Pending, row.pending),
                (Running, row.running),
                (Paused, row.paused),
                (Halted, row.halted),
            ],
            alerts_firing: row.firing,
        });
    Ok(figures.collect())
}
