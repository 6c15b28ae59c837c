use nixie_domain::{Queue, ReplayState::*};
use sqlx::{PgConnection, query_file};

use super::QueueMetrics;
use crate::{
    Result,
    foundation::{database::column, queues::QueueId},
};

pub async fn of_queues(
    db: &mut PgConnection,
    queues: Vec<(QueueId, Queue)>,
) -> Result<Vec<QueueMetrics>> {
    let rows = query_file!(
        "src/observers/metrics/sql/queue_gauges.sql",
        &column(&queues, |(id, _)| id.0),
    )
    .fetch_all(db)
    .await?;
    let figures = queues
        .into_iter()
        .zip(rows)
        .map(|((_, queue), row)| QueueMetrics {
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
