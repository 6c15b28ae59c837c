//! Each kind of work has connections of its own, so that none can starve another.

use std::{io, sync::Arc, time::Duration};

use sqlx::{Connection, PgConnection, PgPool, postgres::PgPoolOptions};
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::relay::Relay;

pub const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
const REQUEST_LOCK_WAIT: Duration = Duration::from_secs(15);
/// Whoever stops a replay would rather wait than try again.
const BRAKE_LOCK_WAIT: Duration = Duration::from_mins(1);
const PING_EVERY: Duration = Duration::from_secs(5);
const PING_WITHIN: Duration = Duration::from_secs(2);
/// After a failover, a new connection may reach a server that takes writes.
const READ_ONLY_LIFETIME: Duration = Duration::from_secs(5);

/// A commit must be on disk before SQS forgets the message, and a frozen process must not keep
/// its locks for longer than its leases. Compiling a query takes longer than any here saves by it.
const SESSION_SETTINGS: &str = "
    SELECT
        CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', false) END,
        set_config('idle_in_transaction_session_timeout', '20s', false),
        set_config('jit', 'off', false),
        set_config('lock_timeout', $1, false),
        set_config(
            'application_name',
            coalesce(nullif(left(current_setting('application_name'), 40), ''), 'nixie') || ' ' || $2,
            false
        )";

pub struct Pools {
    /// For all that a request does without a queue's lock.
    pub requests: PgPool,
    /// For the transactions of requests, which may all be waiting for one lock.
    pub changes: PgPool,
    pub brakes: PgPool,
    pub workers: PgPool,
    pub relay: Arc<Relay>,
    _pinging: Vec<AbortOnDropHandle<()>>,
}

impl Pools {
    pub fn new(relay: Relay) -> Self {
        let (relay, mut pinging) = (Arc::new(relay), vec![]);
        let mut pool = |size: u32, acquire_timeout: Duration, lock_wait: Duration| {
            let pool = new_pool(relay.clone(), size, acquire_timeout, lock_wait);
            let task = tokio::spawn(ping_idle(pool.clone()));
            pinging.push(AbortOnDropHandle::new(task));
            pool
        };
        Self {
            requests: pool(8, ACQUIRE_TIMEOUT, REQUEST_LOCK_WAIT),
            changes: pool(6, REQUEST_LOCK_WAIT, REQUEST_LOCK_WAIT),
            brakes: pool(2, BRAKE_LOCK_WAIT, BRAKE_LOCK_WAIT),
            // To Postgres, zero is no limit.
            workers: pool(12, ACQUIRE_TIMEOUT, Duration::ZERO),
            relay,
            _pinging: pinging,
        }
    }

    pub async fn close(&self) {
        for pool in [&self.requests, &self.changes, &self.brakes, &self.workers] {
            pool.close().await;
        }
    }
}

fn new_pool(
    relay: Arc<Relay>,
    size: u32,
    acquire_timeout: Duration,
    lock_wait: Duration,
) -> PgPool {
    let options = relay.options.clone();
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(acquire_timeout)
        .after_connect(move |connection, _| {
            let link = relay.newest();
            Box::pin(async move {
                sqlx::query(SESSION_SETTINGS)
                    .bind(lock_wait.as_millis().to_string())
                    .bind(link.tag.clone())
                    .execute(connection)
                    .await
                    .map(|_| link.introduced.cancel())
            })
        })
        // The question takes the place of sqlx's ping.
        .test_before_acquire(false)
        .before_acquire(|connection, about| {
            Box::pin(async move {
                let writable = is_writable(connection).await;
                writable.map(|writable| writable || about.age < READ_ONLY_LIFETIME)
            })
        })
        .connect_lazy_with(options)
}

pub async fn is_writable(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let question = "SELECT current_setting('transaction_read_only') = 'off'";
    let answer = sqlx::query_scalar::<_, bool>(question).fetch_one(connection);
    timeout(PING_WITHIN, answer)
        .await
        .map_err(io::Error::from)?
}

/// Connections tend to fail together, so one that does takes the other idle ones with it.
async fn ping_idle(pool: PgPool) {
    loop {
        sleep(PING_EVERY).await;
        let mut failed = false;
        for _ in 0..pool.num_idle() {
            let Some(mut connection) = pool.try_acquire() else {
                break;
            };
            failed = failed || !matches!(timeout(PING_WITHIN, connection.ping()).await, Ok(Ok(())));
            if failed {
                drop(connection.detach());
            }
        }
    }
}
