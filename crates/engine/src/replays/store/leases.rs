//! One worker at a time holds a replay. A new lease fences the last holder out.

use std::{convert::Infallible, time::Duration};

use nixie_domain::ReplayId;
use sqlx::{PgConnection, query, query_scalar};

use crate::{
    Result,
    foundation::{database::Database, keys::random, queues::LockedQueue},
};

pub const LEASE: Duration = Duration::from_secs(20);
const RENEW_EVERY: Duration = Duration::from_secs(4);

#[derive(Clone, Copy)]
pub struct Lease {
    pub replay: ReplayId,
    pub token: i64,
}

pub async fn claim(db: &mut PgConnection) -> Result<Option<Lease>> {
    let token = i64::from_be_bytes(random());
    let id = query_scalar!(
        "UPDATE replays SET lease = $1, due_at = now() + make_interval(secs => $2) WHERE id = (SELECT id
         FROM replays WHERE due_at <= now() ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
         RETURNING id",
        token, LEASE.as_secs_f64(),
    );
    Ok(id.fetch_optional(db).await?.map(|id| Lease {
        replay: ReplayId(id),
        token,
    }))
}

pub async fn until_next(db: &mut PgConnection) -> Result<Option<Duration>> {
    let seconds = query_scalar!("SELECT date_part('epoch', min(due_at) - now()) FROM replays")
        .fetch_one(db)
        .await?;
    Ok(seconds.map(|seconds| Duration::from_secs_f64(seconds.max(0.0))))
}

/// Work can take long, as an invoked function does. Only a dead or frozen process loses its lease.
pub async fn keep(db: &Database, lease: Lease) -> Infallible {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        let renewed = async { renew(&mut *db.pool().acquire().await?, lease).await };
        if let Err(error) = renewed.await {
            tracing::warn!(replay = %lease.replay, %error, "cannot renew a lease");
        }
    }
}

pub async fn renew(db: &mut PgConnection, lease: Lease) -> Result<()> {
    query!(
        "UPDATE replays SET due_at = clock_timestamp() + make_interval(secs => $3) WHERE id = $1
         AND lease = $2",
        lease.replay.0,
        lease.token,
        LEASE.as_secs_f64(),
    )
    .execute(db)
    .await?;
    Ok(())
}

/// With no `next`, no worker looks again until the replay's state changes.
pub async fn release(db: &mut LockedQueue, lease: Lease, next: Option<Duration>) -> Result<()> {
    query!(
        "UPDATE replays SET lease = NULL, due_at = clock_timestamp() + make_interval(secs => $3)
         WHERE id = $1 AND lease = $2",
        lease.replay.0,
        lease.token,
        next.map(|next| next.as_secs_f64()),
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
