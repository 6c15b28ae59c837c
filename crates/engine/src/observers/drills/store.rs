use nixie_aws::queue_name;
use nixie_domain::{Drill, DrillId, DrillState, Observation, Timestamp};
use sqlx::{PgConnection, query, query_file, query_scalar, types::Json};
use time::OffsetDateTime;

use super::{DrillPlan, SeenArrivals, SendResults};
use crate::{
    Result,
    foundation::{
        access::Scope,
        keys::{Sealed, SealedJson, SealedText},
        queues::QueueId,
    },
};

/// If its process dies while it sends, another follows it after 30 seconds, without knowing what was sent.
pub async fn begin(
    db: &mut PgConnection,
    queue: QueueId,
    plan: &DrillPlan,
    watch_seconds: i64,
) -> Result<DrillId> {
    let through = query_scalar!("SELECT max(id) FROM arrivals")
        .fetch_one(&mut *db)
        .await?
        .unwrap_or(0);
    let id = query_scalar!(
        "INSERT INTO drills (queue_id, plan, seen, observations, watch_until, due_at)
         VALUES ($1, $2, $3, $5, now() + make_interval(secs => $4), now() + interval '30 seconds') RETURNING id",
        queue.0,
        Json(plan) as _,
        SealedJson(SeenArrivals { through, ..SeenArrivals::default() }) as _,
        watch_seconds as f64,
        SealedJson(Vec::<Observation>::new()) as _,
    );
    Ok(DrillId(id.fetch_one(db).await?))
}

pub async fn note_sent(
    db: &mut PgConnection,
    id: DrillId,
    sent: &SendResults,
    is_over: bool,
) -> Result<()> {
    query!(
        "UPDATE drills
         SET sent = $2, watch_until = CASE WHEN $3 THEN now() ELSE watch_until END, due_at = now()
         WHERE id = $1 AND due_at IS NOT NULL",
        id.0,
        SealedJson(sent) as _,
        is_over,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub struct RunningDrill {
    pub id: DrillId,
    pub queue: QueueId,
    pub now: OffsetDateTime,
    pub started_at: OffsetDateTime,
    pub watch_until: OffsetDateTime,
    pub plan: DrillPlan,
    pub sent: Option<SendResults>,
    pub seen: SeenArrivals,
}

pub async fn claim(db: &mut PgConnection) -> Result<Option<RunningDrill>> {
    let claimed = query_file!("src/observers/drills/sql/claim.sql");
    let running = claimed.map(|row| RunningDrill {
        id: DrillId(row.id),
        queue: QueueId(row.queue_id),
        now: row.now,
        started_at: row.started_at,
        watch_until: row.watch_until,
        plan: row.plan.0,
        sent: row.sent.map(|sent| sent.0),
        seen: row.seen.0,
    });
    Ok(running.fetch_optional(db).await?)
}

pub async fn rest(db: &mut PgConnection, drill: &RunningDrill) -> Result<()> {
    query!(
        "UPDATE drills SET seen = $2, due_at = greatest(watch_until, now() + interval '1 second')
         WHERE id = $1 AND due_at IS NOT NULL",
        drill.id.0,
        SealedJson(&drill.seen) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// False if another process has finished it.
pub async fn finish(
    db: &mut PgConnection,
    id: DrillId,
    observations: &[Observation],
) -> Result<bool> {
    let finished = query!(
        "UPDATE drills SET observations = $2, due_at = NULL WHERE id = $1 AND due_at IS NOT NULL",
        id.0,
        SealedJson(observations) as _
    );
    Ok(finished.execute(db).await?.rows_affected() == 1)
}

pub struct SealedArrival {
    pub id: i64,
    pub message: i64,
    pub at: OffsetDateTime,
    pub claimed_destination: Option<String>,
    pub sealed: Sealed,
}

/// A queue's arrivals are committed in the order of their ids.
pub async fn arrivals(
    db: &mut PgConnection,
    queue: QueueId,
    after: i64,
) -> Result<Vec<SealedArrival>> {
    let rows = query!(
        r#"SELECT id, message_id, arrived_at, claimed_destination AS "claimed: SealedText", key_id, sqs_message_id, sealed
           FROM arrivals WHERE id > $2 AND queue_id = $1 AND key_id <> 0 ORDER BY id LIMIT 50"#,
        queue.0,
        after,
    );
    let arrivals = rows.map(|row| SealedArrival {
        id: row.id,
        message: row.message_id,
        at: row.arrived_at,
        claimed_destination: row.claimed.map(String::from),
        sealed: Sealed {
            key_id: row.key_id,
            name: row.sqs_message_id,
            bytes: row.sealed,
        },
    });
    Ok(arrivals.fetch_all(db).await?)
}

pub async fn list(
    db: &mut PgConnection,
    scope: &Scope,
    newest: i64,
    rows: i64,
) -> Result<Vec<Drill>> {
    let rows = query_file!(
        "src/observers/drills/sql/list.sql",
        newest,
        rows,
        scope.ids(),
    );
    let drills = rows.map(|row| Drill {
        id: DrillId(row.id),
        queue: row.name,
        source: queue_name(&row.plan.source_url).into(),
        state: DrillState::after(&row.observations.0),
        started_at: Timestamp(row.started_at),
        watch_until: Timestamp(row.watch_until),
        observations: row.observations.0,
    });
    Ok(drills.fetch_all(db).await?)
}
