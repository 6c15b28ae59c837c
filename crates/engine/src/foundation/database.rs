//! The pool of connections to Postgres, and its transactions.

use std::time::Duration;

use sqlx::{
    ConnectOptions, Connection, PgConnection, PgPool, Postgres, Transaction,
    migrate::MigrateError,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use crate::{Error, Result};

pub type Tx = Transaction<'static, Postgres>;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);

/// A commit must be on disk before SQS forgets the message, and a frozen process must not keep
/// its locks for longer than its leases. Compiling a query takes longer than any here saves by it.
const SESSION_SETTINGS: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET idle_in_transaction_session_timeout = '20s';
    SET jit = off";

#[derive(Clone)]
pub struct Database {
    pool: PgPool,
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

        let pool = PgPoolOptions::new()
            .max_connections(16)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .after_connect(|connection, _| {
                Box::pin(async move {
                    sqlx::raw_sql(SESSION_SETTINGS)
                        .execute(connection)
                        .await
                        .map(drop)
                })
            })
            .connect_lazy_with(options);
        Ok(Self { pool })
    }

    /// The pool itself, for statements that need no transaction and for the session store.
    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.pool.acquire().await?.ping().await?)
    }

    /// One consistent snapshot. Queries are planned for their values, so unused filters fall away.
    pub(crate) async fn read(&self) -> Result<Tx> {
        let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL plan_cache_mode = force_custom_plan";
        Ok(self.pool.begin_with(begin).await?)
    }

    pub(crate) async fn write(&self) -> Result<Tx> {
        Ok(self
            .pool
            .begin_with("BEGIN ISOLATION LEVEL READ COMMITTED")
            .await?)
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
