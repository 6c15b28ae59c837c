use std::collections::BTreeSet;

use nixie_domain::{
    Action, Actor, IntakeHealth, IntakeMode, IntakeState, Policy, Problem, Queue, Timestamp,
};
use nixie_letters::{FINGERPRINT_VERSION, MASKING_VERSION};
use sqlx::{PgConnection, query, query_as, query_scalar, types::Json};
use time::{Duration, OffsetDateTime};

use crate::{AwsLocation, Result, database::counts, text::storable};

/// Two long polls.
pub const STALLED_AFTER: Duration = Duration::seconds(45);

pub struct Registered {
    pub id: i32,
    /// Its stored messages would now be read differently.
    pub outdated: bool,
    pub has_new_policy: bool,
}

pub async fn register(
    db: &mut PgConnection,
    settings: &super::QueueSettings,
) -> Result<Registered> {
    // Writes only what is new, so that a start never waits for a busy queue's lock.
    let registered = query_as!(
        Registered,
        r#"WITH old AS (SELECT * FROM queues WHERE name = $1), known AS (
               SELECT id, edition FROM old WHERE url = $2 AND mode = $3 AND policy = $4 AND business_keys = $5 AND masked = $6 AND readers = $7
                   AND place = $8 AND retention = $9
           ), written AS (
               INSERT INTO queues AS q (name, url, mode, policy, business_keys, masked, readers, place, retention)
               SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9 WHERE NOT EXISTS (TABLE known)
               ON CONFLICT (name) DO UPDATE SET url = $2, mode = $3, policy = $4, business_keys = $5, masked = $6, readers = $7, place = $8,
                   retention = $9, edition = q.edition + ((q.business_keys, q.masked, q.readers) <> ($5, $6, $7))::int
               RETURNING id, edition
           ), starting AS (
               INSERT INTO intake_health SELECT id, now() FROM written ON CONFLICT DO NOTHING
           )
           SELECT id AS "id!", edition > coalesce((SELECT edition FROM old), 1) AS "outdated!",
               NOT EXISTS (SELECT FROM old WHERE policy = $4 AND retention = $9) AS "has_new_policy!"
           FROM (TABLE known UNION ALL TABLE written) q"#,
        settings.name,
        settings.url,
        settings.intake as _,
        Json(settings.policy) as _,
        &settings.business_keys,
        &settings.masked,
        format!("{FINGERPRINT_VERSION}.{MASKING_VERSION}"),
        Json(&settings.place) as _,
        Json(settings.retention) as _,
    );
    Ok(registered.fetch_one(db).await?)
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

/// Whoever locks several does so in the order of their ids.
pub async fn lock_each(db: &mut PgConnection, queues: &BTreeSet<i32>) -> Result<()> {
    for &queue in queues {
        lock(db, queue).await?;
    }
    Ok(())
}

pub async fn lock_all(db: &mut PgConnection, scope: Option<&[i32]>) -> Result<()> {
    query!(
        "SELECT id FROM queues WHERE is_within(id, $1) ORDER BY id FOR NO KEY UPDATE",
        scope
    )
    .fetch_all(db)
    .await?;
    Ok(())
}

pub async fn id_of(db: &mut PgConnection, name: &str) -> Result<i32> {
    let id = query_scalar!("SELECT id FROM queues WHERE name = $1", storable(name));
    Ok(id
        .fetch_optional(db)
        .await?
        .ok_or_else(|| Problem::not_found("queue", name))?)
}

/// In any letter case, unless that leaves a choice.
pub async fn id_as_typed(db: &mut PgConnection, scope: Option<&[i32]>, name: &str) -> Result<i32> {
    let id = query_scalar!(
        "SELECT id FROM queues WHERE lower(name) = lower($1) AND is_within(id, $2) ORDER BY name <> $1 LIMIT 1",
        name,
        scope
    );
    Ok(id
        .fetch_optional(db)
        .await?
        .ok_or_else(|| Problem::not_found("queue", name))?)
}

/// The queues in which the actor may do this, or None for all. A query applies it with `is_within`.
pub async fn scope(
    db: &mut PgConnection,
    actor: &Actor,
    action: Action,
) -> Result<Option<Vec<i32>>> {
    let Some(names) = actor.scope(action) else {
        return Ok(None);
    };
    Ok(Some(
        query_scalar!("SELECT id FROM queues WHERE name = ANY($1)", &names)
            .fetch_all(db)
            .await?,
    ))
}

/// The queues that the actor sees, or None for all.
pub async fn seen_by(db: &mut PgConnection, actor: &Actor) -> Result<Option<Vec<i32>>> {
    scope(db, actor, Action::Read).await
}

pub async fn names(db: &mut PgConnection, scope: Option<&[i32]>) -> Result<Vec<String>> {
    Ok(query_scalar!(
        "SELECT name FROM queues WHERE is_within(id, $1) ORDER BY name",
        scope
    )
    .fetch_all(db)
    .await?)
}

/// Each queue's name with a source that the newest messages of its largest classes came from.
pub async fn sources_seen(db: &mut PgConnection) -> Result<Vec<(String, String)>> {
    let rows = query!(
        r#"SELECT DISTINCT q.name, substr(facet, 8) AS "source!" FROM queues q,
               LATERAL (SELECT id FROM classes WHERE queue_id = q.id ORDER BY open DESC, id DESC LIMIT 5) c,
               sample_of(c.id, 2) a, unnest(a.facets) AS facet
           WHERE facet LIKE 'source=%' ORDER BY 1, 2"#
    );
    Ok(rows.map(|row| (row.name, row.source)).fetch_all(db).await?)
}

/// A queue that the actor cannot see does not exist.
pub async fn id_named(
    db: &mut PgConnection,
    actor: &Actor,
    name: Option<&str>,
) -> Result<Option<i32>> {
    match name {
        None => Ok(None),
        Some(name) if actor.sees(name) => id_of(db, name).await.map(Some),
        Some(name) => Err(Problem::not_found("queue", name).into()),
    }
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

/// The queue that is named, or else all that the actor sees.
pub async fn named_or_seen(
    db: &mut PgConnection,
    actor: &Actor,
    name: Option<&str>,
) -> Result<Option<Vec<i32>>> {
    match id_named(db, actor, name).await? {
        Some(queue) => Ok(Some(vec![queue])),
        None => seen_by(db, actor).await,
    }
}

pub async fn place(db: &mut PgConnection, queue: i32) -> Result<AwsLocation> {
    let place = query_scalar!(
        r#"SELECT place AS "place: Json<AwsLocation>" FROM queues WHERE id = $1"#,
        queue
    );
    Ok(place.fetch_one(db).await?.0)
}

/// An emulator's URL need not name an account.
pub async fn in_sqs_as(db: &mut PgConnection, account: &str, name: &str) -> Result<Vec<i32>> {
    let ids = query_scalar!(
        "SELECT id FROM queues WHERE split_part(url, '/', -1) = $2 AND coalesce(substring(url FROM '/([0-9]{12})/'), $1) = $1",
        account,
        name,
    );
    Ok(ids.fetch_all(db).await?)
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
    scope: Option<&[i32]>,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i32, Queue)>> {
    let rows = query!(
        r#"SELECT q.id, q.name, q.url, q.parked, q.reserved, q.replayed, q.in_doubt, q.discarded,
               q.mode AS "mode: IntakeMode", h.partial, h.checked_at, h.problem, now() AS "now!",
               (SELECT paused_by FROM paused_queues WHERE queue_id = q.id), unsettled_restore(q) AS restored_at
           FROM queues q JOIN intake_health h ON h.queue_id = q.id
           WHERE q.id > $1::bigint AND is_within(q.id, $3) ORDER BY q.id LIMIT $2"#,
        after.unwrap_or(0),
        rows,
        scope,
    )
    .fetch_all(db)
    .await?;
    let queues = rows.into_iter().map(|row| {
        let counts = counts!(row);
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
                paused_by: row.paused_by,
                restored_at: row.restored_at.map(Timestamp),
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
        "UPDATE intake_health SET checked_at = now(), problem = $2,
             watching_since = CASE WHEN problem IS NULL AND checked_at > now() - make_interval(secs => $3) THEN watching_since ELSE now() END,
             failing_since = CASE WHEN $2::text IS NOT NULL THEN coalesce(failing_since, now()) END
         WHERE queue_id = $1",
        queue,
        problem,
        STALLED_AFTER.as_seconds_f64(),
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
