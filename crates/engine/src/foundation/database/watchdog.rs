//! Telling a silent connection from a slow statement, by asking Postgres over a fresh connection.

use std::{
    io,
    time::{Duration, Instant},
};

use sqlx::{ConnectOptions, Connection, postgres::PgConnectOptions};
use tokio::{
    sync::{Mutex, watch},
    time::{sleep, timeout},
};

use super::link::Link;

const LOOK_EVERY: Duration = Duration::from_secs(2);
const ASK_WITHIN: Duration = Duration::from_secs(5);
/// Even if Postgres says that it is still at work.
const LONGEST_STATEMENT: Duration = Duration::from_hours(1);
/// How many looks in a row may fail to reach Postgres. Two are enough if it says that no answer is coming. One is
/// not, because the answer may just have left.
const MAX_DOUBTS: u32 = 8;

/// A backend that is idle, or stuck reading or writing, waits for its client. One that waits for a lock is at work.
const AT_WORK: &str = "
    SELECT right(application_name, 16) FROM pg_stat_activity
    WHERE usename = session_user AND backend_type = 'client backend' AND wait_event_type IS DISTINCT FROM 'Client'";
const TERMINATE: &str = "
    SELECT pg_terminate_backend(pid)::text FROM pg_stat_activity
    WHERE usename = session_user AND right(application_name, 16) = $1";

struct Census {
    at: Instant,
    /// Tags, unless Postgres could not be asked.
    at_work: Option<Vec<String>>,
}

pub struct Watchdog {
    direct: PgConnectOptions,
    /// Overdue connections share one.
    census: Mutex<Option<Census>>,
    vouched_at: watch::Sender<Option<Instant>>,
}

impl Watchdog {
    pub fn new(direct: PgConnectOptions) -> Self {
        Self {
            direct,
            census: Mutex::default(),
            vouched_at: watch::Sender::default(),
        }
    }

    /// Whether Postgres has just said that it is at work on an overdue statement.
    pub fn sees_long_statement(&self) -> bool {
        let vouched_at = *self.vouched_at.borrow();
        vouched_at.is_some_and(|at| at.elapsed() < LOOK_EVERY + ASK_WITHIN)
    }

    pub async fn until_silent(&self, link: &Link) {
        let mut doubts = 0;
        while doubts < MAX_DOUBTS {
            sleep(LOOK_EVERY).await;
            let last = link.last();
            if !last.is_overdue() {
                doubts = 0;
                continue;
            }
            doubts = match self.is_at_work(&link.tag).await {
                _ if link.last() != last => 0,
                Some(true) if last.at.elapsed() < LONGEST_STATEMENT => {
                    self.vouched_at.send_replace(Some(Instant::now()));
                    0
                }
                Some(_) => doubts + MAX_DOUBTS / 2,
                None => doubts + 1,
            };
        }
    }

    /// The backend cannot hear that its connection was closed, and would keep its locks.
    pub async fn terminate(&self, link: &Link) {
        if let Err(error) = self.ask(TERMINATE, Some(&link.tag)).await {
            tracing::warn!(%error, "cannot end the backend of a silent connection");
        }
    }

    async fn is_at_work(&self, tag: &str) -> Option<bool> {
        let mut census = self.census.lock().await;
        census.take_if(|census| census.at.elapsed() > LOOK_EVERY / 2);
        if census.is_none() {
            let at_work = self.ask(AT_WORK, None).await.ok();
            let at = Instant::now();
            *census = Some(Census { at, at_work });
        }
        let at_work = census.as_ref()?.at_work.as_ref()?;
        Some(at_work.iter().any(|each| each == tag))
    }

    async fn ask(&self, statement: &'static str, tag: Option<&str>) -> sqlx::Result<Vec<String>> {
        let mut query = sqlx::query_scalar::<sqlx::Postgres, String>(statement);
        if let Some(tag) = tag {
            query = query.bind(tag.to_owned());
        }
        let asking = async {
            let mut connection = self.direct.connect().await?;
            let answer = query.fetch_all(&mut connection).await;
            _ = connection.close().await;
            answer
        };
        timeout(ASK_WITHIN, asking).await.map_err(io::Error::from)?
    }
}
