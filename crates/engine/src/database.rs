use std::time::Duration;

use nixie_domain::{Action, Actor, Deed, Problem};
use sqlx::{
    ConnectOptions, Connection, PgConnection, PgPool, Postgres, Transaction,
    migrate::MigrateError,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use crate::{Accounts, Audit, Error, Keyring, Result, SignOn, audit};

pub(crate) type Tx = Transaction<'static, Postgres>;

/// The kinds of subject that `queue_of` looks up.
const IN_A_QUEUE: [&str; 7] = [
    "class", "drill", "key_list", "message", "note", "replay", "rule",
];

const PATIENCE: Duration = Duration::from_secs(5);

/// A commit must be on disk before SQS forgets the message, and a frozen process must not keep
/// its locks for longer than its leases. Tables grow from nothing to millions of rows faster than
/// their statistics do, and every query has an index, so the planner is told to use it.
const SESSION_SETTINGS: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET idle_in_transaction_session_timeout = '20s';
    SET enable_seqscan = off;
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
                "cannot connect to the Postgres database at {}:{} ({cause}); check DATABASE_URL and that the server is running",
                options.get_host(),
                options.get_port()
            ))
        };
        let mut connection = tokio::time::timeout(PATIENCE * 2, options.connect())
            .await
            .map_err(|_| unreachable(&"no answer"))?
            .map_err(|cause| unreachable(&cause))?;
        migrate(&mut connection).await.map_err(|cause| {
            Error::Setup(format!(
                "cannot migrate the database ({cause}); DATABASE_URL must name a database that Nixie's user owns and no newer Nixie has used"
            ))
        })?;
        connection.close().await?;

        let pool = PgPoolOptions::new()
            .max_connections(16)
            .acquire_timeout(PATIENCE)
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

    /// For commands, which sign nobody in.
    pub fn accounts(&self) -> Accounts {
        Accounts {
            db: self.clone(),
            sign_on: SignOn::default(),
        }
    }

    pub fn audit(&self, keys: Option<Keyring>) -> Audit {
        Audit {
            db: self.clone(),
            keys: keys.map(Into::into),
        }
    }

    /// For the session store, which brings its own SQL.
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

    /// Asks the policy, for the subject's queue if it has one, and puts a refusal on the record.
    pub async fn authorize(&self, actor: &Actor, action: Action, subject: &str) -> Result<()> {
        let Err(refusal) = self.verdict(actor, action, subject).await? else {
            return Ok(());
        };
        let mut tx = self.write().await?;
        audit::record(
            &mut tx,
            actor,
            Deed::Refuse {
                attempt: action.words().into(),
            },
            subject,
            None,
        )
        .await?;
        tx.commit().await?;
        Err(refusal.into())
    }

    /// What is in a queue that the actor cannot see does not exist.
    async fn verdict(
        &self,
        actor: &Actor,
        action: Action,
        subject: &str,
    ) -> Result<Result<(), Problem>> {
        let (anywhere, parts) = (actor.may(action), subject.split_once('/'));
        let Some((kind, id)) = parts.filter(|_| anywhere.is_ok() && actor.scope(action).is_some())
        else {
            return Ok(anywhere);
        };
        let hidden = || Problem::not_found(&kind.replace('_', " "), id);
        let Some(queue) = audit::queue_of(&mut *self.pool.acquire().await?, subject).await? else {
            // It could come to exist, in any queue, before the caller reads it.
            return Ok(if IN_A_QUEUE.contains(&kind) {
                Err(hidden())
            } else {
                anywhere
            });
        };
        Ok(actor
            .within(&queue)
            .may(action)
            .map_err(|why| match actor.sees(&queue) {
                true => Problem::Forbidden(format!("In {queue}: {why}")),
                false => hidden(),
            }))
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
