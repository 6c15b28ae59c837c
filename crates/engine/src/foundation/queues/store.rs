use nixie_aws::AwsLocation;
use nixie_domain::{IntakeHealth, IntakeMode, IntakeState, Policy, Problem, Queue, Timestamp};
use nixie_letters::{FINGERPRINT_VERSION, MASKING_VERSION};
use sqlx::{PgConnection, query, query_file, query_file_as, query_scalar, types::Json};
use time::{Duration, OffsetDateTime};

use super::{QueueId, protobuf, settings::QueueSettings};
use crate::{
    Result,
    foundation::{access::Scope, database::counts, text::storable},
};

/// Intake counts as stalled after this long without a heartbeat, which allows for two long polls.
pub const STALLED_AFTER: Duration = Duration::seconds(45);

pub struct Registered {
    pub id: QueueId,
    /// Whether the queue's stored messages would now be read differently, and so need regrouping.
    pub outdated: bool,
    /// Whether it has a `mask` pointer that it had not.
    pub masks_more: bool,
    pub has_new_policy: bool,
}

pub async fn register(db: &mut PgConnection, settings: &QueueSettings) -> Result<Registered> {
    let protobuf = match &settings.protobuf {
        Some(named) => Some(protobuf::store(db, named).await?),
        None => None,
    };
    // Writes only what is new, so that a start never waits for a busy queue's lock.
    let registered = query_file_as!(
        Registered,
        "src/foundation/queues/sql/register.sql",
        settings.name,
        settings.url,
        settings.intake as _,
        Json(settings.policy) as _,
        &settings.business_keys,
        &settings.masked,
        format!("{FINGERPRINT_VERSION}.{MASKING_VERSION}"),
        Json(&settings.location) as _,
        Json(settings.retention) as _,
        &settings.errors,
        &settings.kinds,
        protobuf.as_deref(),
    );
    Ok(registered.fetch_one(db).await?)
}

pub async fn id_of(db: &mut PgConnection, name: &str) -> Result<QueueId> {
    let id = query_scalar!("SELECT id FROM queues WHERE name = $1", storable(name));
    Ok(id
        .fetch_optional(db)
        .await?
        .map(QueueId)
        .ok_or_else(|| Problem::not_found("queue", name))?)
}

/// Finds a queue by its name in any letter case. An exact match wins.
pub async fn id_as_typed(db: &mut PgConnection, scope: &Scope, name: &str) -> Result<QueueId> {
    let id = query_scalar!(
        "SELECT id FROM queues WHERE lower(name) = lower($1) AND is_within(id, $2) ORDER BY name <> $1
         LIMIT 1",
        name,
        scope.ids()
    );
    Ok(id
        .fetch_optional(db)
        .await?
        .map(QueueId)
        .ok_or_else(|| Problem::not_found("queue", name))?)
}

pub async fn names(db: &mut PgConnection, scope: &Scope) -> Result<Vec<String>> {
    Ok(query_scalar!(
        "SELECT name FROM queues WHERE is_within(id, $1) ORDER BY name",
        scope.ids()
    )
    .fetch_all(db)
    .await?)
}

/// Finds the named queue, if one is named. A queue outside the scope is reported as not found.
pub async fn id_named(
    db: &mut PgConnection,
    scope: &Scope,
    name: Option<&str>,
) -> Result<Option<QueueId>> {
    match name {
        None => Ok(None),
        Some(name) if scope.includes(name) => id_of(db, name).await.map(Some),
        Some(name) => Err(Problem::not_found("queue", name).into()),
    }
}

/// What was last configured of the settings that a replay needs.
pub async fn last_settings(db: &mut PgConnection, queue: QueueId) -> Result<QueueSettings> {
    let row = query!(r#"SELECT name, url, policy AS "policy: Json<Policy>", place AS "location: Json<AwsLocation>"
           FROM queues WHERE id = $1"#, queue.0).fetch_one(db).await?;
    Ok(QueueSettings {
        policy: row.policy.0,
        location: row.location.0,
        ..QueueSettings::new(row.name, row.url, IntakeMode::Move)
    })
}

/// Whether a sweep that started after `moment` has finished. If none has, this asks for one.
pub async fn swept_since(
    db: &mut PgConnection,
    queue: QueueId,
    moment: OffsetDateTime,
) -> Result<bool> {
    let swept = query_scalar!(
        r#"UPDATE intake_health SET sweep_wanted_at = greatest(sweep_wanted_at, $2) WHERE queue_id = $1
           RETURNING coalesce(swept_from > $2, false) AS "swept!""#,
        queue.0,
        moment,
    );
    Ok(swept.fetch_one(db).await?)
}

/// The queues with this account and name in SQS. A URL without an account, as an emulator's can be, matches any.
pub async fn ids_by_sqs_name(
    db: &mut PgConnection,
    account: &str,
    name: &str,
) -> Result<Vec<QueueId>> {
    let ids = query_scalar!(
        "SELECT id FROM queues WHERE split_part(url, '/', -1) = $2 AND coalesce(substring(url
         FROM '/([0-9]{12})/'), $1) = $1",
        account,
        name,
    );
    Ok(ids.fetch_all(db).await?.into_iter().map(QueueId).collect())
}

pub async fn name_of(db: &mut PgConnection, queue: QueueId) -> Result<String> {
    Ok(
        query_scalar!("SELECT name FROM queues WHERE id = $1", queue.0)
            .fetch_one(db)
            .await?,
    )
}

pub async fn list(
    db: &mut PgConnection,
    scope: &Scope,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(QueueId, Queue)>> {
    let rows = query_file!(
        "src/foundation/queues/sql/list.sql",
        after.unwrap_or(0),
        rows,
        scope.ids(),
    )
    .fetch_all(db)
    .await?;
    let queues = rows.into_iter().map(|row| {
        let counts = counts!(row);
        let intake = intake_health(row.mode, row.partial, row.checked_at, row.problem, row.now);
        (
            QueueId(row.id),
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
pub async fn health(db: &mut PgConnection, queue: QueueId) -> Result<(String, IntakeHealth)> {
    let row = query!(
        r#"SELECT q.url, q.mode AS "mode: IntakeMode", h.partial, h.checked_at, h.problem, now() AS "now!"
           FROM queues q JOIN intake_health h ON h.queue_id = q.id WHERE q.id = $1"#,
        queue.0,
    )
    .fetch_one(db)
    .await?;
    Ok((
        row.url,
        intake_health(row.mode, row.partial, row.checked_at, row.problem, row.now),
    ))
}

pub async fn report_health(
    db: &mut PgConnection,
    queue: QueueId,
    problem: Option<&str>,
    caught_up: bool,
) -> Result<()> {
    query_file!(
        "src/foundation/queues/sql/report_health.sql",
        queue.0,
        problem,
        STALLED_AFTER.as_seconds_f64(),
        caught_up,
    )
    .execute(db)
    .await?;
    Ok(())
}

fn intake_health(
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
