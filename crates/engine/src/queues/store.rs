use nixie_domain::{
    Counts, IntakeHealth, IntakeMode, IntakeState, Policy, Problem, Queue, Timestamp,
};
use sqlx::{PgConnection, query, query_scalar, types::Json};
use time::{Duration, OffsetDateTime};

use crate::{Result, text::storable};

/// Two long polls.
const STALLED_AFTER: Duration = Duration::seconds(45);

pub async fn register(db: &mut PgConnection, settings: &super::QueueSettings) -> Result<i32> {
    // Writes only what is new, so that a start never waits for a busy queue's lock.
    let id = query_scalar!(
        r#"WITH known AS (SELECT id FROM queues WHERE name = $1 AND url = $2 AND mode = $3 AND policy = $4), written AS (
               INSERT INTO queues (name, url, mode, policy) SELECT $1, $2, $3, $4 WHERE NOT EXISTS (TABLE known)
               ON CONFLICT (name) DO UPDATE SET url = $2, mode = $3, policy = $4 RETURNING id
           ), starting AS (
               INSERT INTO intake_health SELECT id, now() FROM written ON CONFLICT DO NOTHING
           )
           SELECT id AS "id!" FROM known UNION ALL TABLE written"#,
        settings.name,
        settings.url,
        settings.intake as _,
        Json(settings.policy) as _,
    );
    Ok(id.fetch_one(db).await?)
}

/// Every transaction that changes a queue's messages or replays starts here, so they take turns.
pub async fn lock(db: &mut PgConnection, queue: i32) -> Result<()> {
    query!(
        "SELECT id FROM queues WHERE id = $1 FOR NO KEY UPDATE",
        queue
    )
    .fetch_one(db)
    .await?;
    Ok(())
}

pub async fn id_named(db: &mut PgConnection, name: Option<&str>) -> Result<Option<i32>> {
    let Some(name) = name else { return Ok(None) };
    let id = query_scalar!("SELECT id FROM queues WHERE name = $1", storable(name))
        .fetch_optional(db)
        .await?;
    Ok(Some(id.ok_or_else(|| Problem::not_found("queue", name))?))
}

pub async fn policy(db: &mut PgConnection, queue: i32) -> Result<Policy> {
    Ok(query_scalar!(
        r#"SELECT policy AS "policy: Json<Policy>" FROM queues WHERE id = $1"#,
        queue
    )
    .fetch_one(db)
    .await?
    .0)
}

pub async fn name_of(db: &mut PgConnection, queue: i32) -> Result<String> {
    Ok(
        query_scalar!("SELECT name FROM queues WHERE id = $1", queue)
            .fetch_one(db)
            .await?,
    )
}

pub async fn list(
    db: &mut PgConnection,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i32, Queue)>> {
    let rows = query!(
        r#"SELECT q.id, q.name, q.url, q.parked, q.reserved, q.replayed, q.in_doubt, q.discarded,
               q.mode AS "mode: IntakeMode", h.partial, h.checked_at, h.problem, now() AS "now!"
           FROM queues q JOIN intake_health h ON h.queue_id = q.id
           WHERE q.id > $1::bigint ORDER BY q.id LIMIT $2"#,
        after.unwrap_or(0),
        rows,
    )
    .fetch_all(db)
    .await?;
    let queues = rows.into_iter().map(|row| {
        let counts = Counts {
            parked: row.parked,
            reserved: row.reserved,
            replayed: row.replayed,
            in_doubt: row.in_doubt,
            discarded: row.discarded,
        };
        let intake = judge(row.mode, row.partial, row.checked_at, row.problem, row.now);
        (
            row.id,
            Queue {
                name: row.name,
                url: row.url,
                owner: None,
                business_keys: vec![],
                policy: Policy::default(),
                counts,
                intake,
            },
        )
    });
    Ok(queues.collect())
}

/// The queue's URL, and how well intake sees it.
pub async fn health(db: &mut PgConnection, queue: i32) -> Result<(String, IntakeHealth)> {
    let row = query!(
        r#"SELECT q.url, q.mode AS "mode: IntakeMode", h.partial, h.checked_at, h.problem, now() AS "now!"
           FROM queues q JOIN intake_health h ON h.queue_id = q.id WHERE q.id = $1"#,
        queue,
    )
    .fetch_one(db)
    .await?;
    Ok((
        row.url,
        judge(row.mode, row.partial, row.checked_at, row.problem, row.now),
    ))
}

pub async fn report_health(db: &mut PgConnection, queue: i32, problem: Option<&str>) -> Result<()> {
    query!(
        "UPDATE intake_health SET checked_at = now(), problem = $2 WHERE queue_id = $1",
        queue,
        problem
    )
    .execute(db)
    .await?;
    Ok(())
}

fn judge(
    mode: IntakeMode,
    partial: bool,
    checked_at: OffsetDateTime,
    problem: Option<String>,
    now: OffsetDateTime,
) -> IntakeHealth {
    let state = match problem {
        _ if now - checked_at > STALLED_AFTER => IntakeState::Stalled,
        Some(_) => IntakeState::Failing,
        None => IntakeState::Watching,
    };
    IntakeHealth {
        mode,
        partial: partial && mode == IntakeMode::Copy,
        state,
        checked_at: Timestamp(checked_at),
        problem,
    }
}
