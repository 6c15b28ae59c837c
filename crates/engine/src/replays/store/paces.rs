//! One clock for each destination, which every replay and process shares.

use nixie_domain::REHEARSAL;
use sqlx::{PgConnection, query, query_file_as};
use time::{Duration, OffsetDateTime};

use super::runs::Run;
use crate::{Result, foundation::queues::LockedQueue};

fn destinations(run: &Run) -> Vec<&str> {
    run.plan
        .destinations_in(run.stage)
        .iter()
        .map(|destination| destination.arn.as_str())
        .collect()
}

/// A replay that is sending to one of the same destinations.
pub struct CompetingReplay {
    pub rate: f64,
    pub next_send_at: OffsetDateTime,
    pub turn_at: Option<OffsetDateTime>,
}

pub async fn competitors(db: &mut PgConnection, run: &Run) -> Result<Vec<CompetingReplay>> {
    let competitors = query_file_as!(
        CompetingReplay,
        "src/replays/store/sql/paces_competitors.sql",
        &destinations(run) as _,
        REHEARSAL,
    );
    Ok(competitors.fetch_all(db).await?)
}

pub async fn expect_turn(
    db: &mut LockedQueue,
    run: &Run,
    at: Option<OffsetDateTime>,
) -> Result<()> {
    query!(
        "UPDATE replays SET turn_at = $2 WHERE id = $1 AND turn_at IS DISTINCT FROM $2",
        run.id.0,
        at,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Locks the destinations' clocks, and gives the time at which the rate allows the next wave.
pub async fn lock(db: &mut LockedQueue, run: &Run, rate: f64) -> Result<OffsetDateTime> {
    let waves = query!(
        "INSERT INTO paces (destination) SELECT unnest($1::text[]) ORDER BY 1
         ON CONFLICT (destination) DO UPDATE SET rate = paces.rate RETURNING sent_at, messages, rate",
        &destinations(run) as _,
    );
    // The higher rate counts, so that a slow replay which has ended holds no other up.
    let paid = waves
        .fetch_all(&mut **db)
        .await?
        .into_iter()
        .filter(|wave| wave.messages > 0);
    let paid = paid.map(|wave| {
        wave.sent_at + Duration::seconds_f64(f64::from(wave.messages) / rate.max(wave.rate))
    });
    Ok(paid.max().unwrap_or(run.now))
}

pub async fn charge(db: &mut LockedQueue, run: &Run, messages: usize, rate: f64) -> Result<()> {
    query!(
        "UPDATE paces SET sent_at = clock_timestamp(), messages = $2, rate = $3 WHERE destination = ANY($1)",
        &destinations(run) as _,
        messages as i32,
        rate,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
