//! Connections to Postgres, and their transactions.

mod link;
mod pools;
mod relay;
mod watchdog;

use std::sync::Arc;

use sqlx::{
    ConnectOptions, Connection, PgConnection, PgPool, Postgres, Transaction, migrate::MigrateError,
    postgres::PgConnectOptions,
};

use self::{
    pools::{ACQUIRE_TIMEOUT, Pools},
    relay::Relay,
};
use crate::{Error, Result};

pub type Tx = Transaction<'static, Postgres>;

const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";

/// Whose connections a [`Database`] uses.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lane {
    Requests,
    /// Requests that stop a replay.
    Brakes,
    Workers,
}

#[derive(Clone)]
pub struct Database {
    pools: Arc<Pools>,
    lane: Lane,
}

impl Database {
    /// Connects and migrates.
    pub async fn open(url: &str) -> Result<Self> {
        let malformed = || {
            Error::Setup(
                "DATABASE_URL is not a Postgres address; write it as postgres://USER:PASSWORD@HOST:PORT/NAME".into(),
            )
        };
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(malformed());
        }
        let options = url
            .parse::<PgConnectOptions>()
            .map_err(|_| malformed())?
            .disable_statement_logging();
        let unreachable = |cause: &dyn std::fmt::Display| {
            Error::Setup(format!(
                "cannot connect to the Postgres database at {}:{} ({cause}); check DATABASE_URL \
                 and that the server is running",
                options.get_host(),
                options.get_port()
            ))
        };
        let mut connection = tokio::time::timeout(ACQUIRE_TIMEOUT * 2, options.connect())
            .await
            .map_err(|_| unreachable(&"no answer"))?
            .map_err(|cause| unreachable(&cause))?;
        migrate(&mut connection).await.map_err(|cause| {
            Error::Setup(format!(
                "cannot migrate the database ({cause}); DATABASE_URL must name a database that \
                 Nixie's user owns and no newer Nixie has used"
            ))
        })?;
        connection.close().await?;

        let relay = Relay::start(url, options).map_err(|cause| {
            Error::Setup(format!(
                "cannot open a Unix socket for the connections to Postgres ({cause})"
            ))
        })?;
        Ok(Self {
            pools: Arc::new(Pools::new(relay)),
            lane: Lane::Requests,
        })
    }

    pub(crate) fn in_lane(&self, lane: Lane) -> Self {
        let pools = self.pools.clone();
        Self { pools, lane }
    }

    /// The pool itself, for statements that need no transaction and for the session store.
    /// A connection that is held but not used for 20 seconds is taken for silent, and closed.
    pub fn pool(&self) -> &PgPool {
        match self.lane {
            Lane::Requests | Lane::Brakes => &self.pools.requests,
            Lane::Workers => &self.pools.workers,
        }
    }

    /// A connection outside the pools, which may rest for as long as it holds a lock.
    pub(crate) async fn connect_alone(&self) -> Result<PgConnection> {
        Ok(self.pools.relay.direct.connect().await?)
    }

    pub async fn close(&self) {
        self.pools.close().await;
    }

    pub(crate) async fn is_writable(&self) -> Result<bool> {
        let mut connection = self.pool().acquire().await?;
        Ok(pools::is_writable(&mut connection).await?)
    }

    /// Whether Postgres has been at work on one of this process's statements for some seconds, and still is.
    pub(crate) fn has_long_statement(&self) -> bool {
        self.pools.relay.watchdog.sees_long_statement()
    }

    /// One consistent snapshot. Queries are planned for their values, so unused filters fall away.
    pub(crate) async fn read(&self) -> Result<Tx> {
        let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL plan_cache_mode = force_custom_plan";
        Ok(self.pool().begin_with(begin).await?)
    }

    pub(crate) async fn write(&self) -> Result<Tx> {
        let pool = match self.lane {
            Lane::Requests => &self.pools.changes,
            Lane::Brakes => &self.pools.brakes,
            Lane::Workers => &self.pools.workers,
        };
        let is_full = || pool.size() == pool.options().get_max_connections();
        match pool.begin_with(BEGIN_WRITE).await {
            Err(sqlx::Error::PoolTimedOut) if self.lane != Lane::Workers && is_full() => {
                Err(Error::busy().into())
            }
            begun => Ok(begun?),
        }
    }

    /// For a short change that takes no queue's lock, and must not wait behind those that do.
    pub(crate) async fn write_at_once(&self) -> Result<Tx> {
        Ok(self.pool().begin_with(BEGIN_WRITE).await?)
    }
}

/// A database that is up to date is only read, so a role that owns nothing can open it, as an auditor's does.
async fn migrate(db: &mut PgConnection) -> Result<(), MigrateError> {
    let migrator = sqlx::migrate!("../../migrations");
    let applied: Vec<Vec<u8>> =
        sqlx::query_scalar("SELECT checksum FROM _sqlx_migrations WHERE success ORDER BY version")
            .fetch_all(&mut *db)
            .await
            .unwrap_or_default();
    if migrator
        .iter()
        .map(|migration| &*migration.checksum)
        .eq(&applied)
    {
        return Ok(());
    }
    migrator.run(db).await
}

/// One cell of each row, as an array for `unnest`.
pub fn column<'a, Row, Cell>(rows: &'a [Row], cell: impl Fn(&'a Row) -> Cell) -> Vec<Cell> {
    rows.iter().map(cell).collect()
}

/// The [`nixie_domain::Counts`] of a row that has a column for each state.
macro_rules! counts {
    ($row:ident) => {
        nixie_domain::Counts {
            parked: $row.parked,
            reserved: $row.reserved,
            replayed: $row.replayed,
            in_doubt: $row.in_doubt,
            discarded: $row.discarded,
        }
    };
}
pub(crate) use counts;
