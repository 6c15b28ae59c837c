//! Noticing that the database is no longer the one that this Nixie has been writing to.

use std::collections::BTreeMap;

use nixie_domain::Actor;
use sqlx::PgConnection;
use time::{Duration, OffsetDateTime};

use super::doubt_everything;
use crate::{
    Result,
    foundation::{access::Scope, database::Database, keys::random, queues},
    replays::store::{
        processes::{self, IdentityReading},
        restores,
    },
};

const BEAT_EVERY: Duration = Duration::seconds(2);
/// A crash that is over sooner than this is no restore, which takes longer.
const LONGEST_CRASH: Duration = Duration::minutes(2);

/// The parts of the schema's `identity_now()` that only a restore changes.
const SIGNS: [(&str, &str); 4] = [
    ("cluster", "it is in another Postgres cluster"),
    ("database", "it is another database of its cluster"),
    ("tables", "its tables were made anew"),
    (
        "timeline",
        "it is on another timeline, as after a point-in-time recovery or a failover",
    ),
];

/// This process's memory of what it has committed.
pub struct RestoreDetector {
    process: i64,
    /// Its last heartbeat's number and time.
    last: Option<(i64, OffsetDateTime)>,
}

impl RestoreDetector {
    pub fn new() -> Self {
        Self {
            process: i64::from_be_bytes(random()),
            last: None,
        }
    }

    /// Whether the database behind this connection is the one that Nixie knows. If not, this deals with it, and
    /// the caller asks again before it sends anything.
    pub async fn check(&mut self, db: &Database, connection: &mut PgConnection) -> Result<bool> {
        let seen = processes::look(connection, self.process).await?;
        if seen.known.as_ref() != Some(&seen.identity) || self.sign_of_restore(&seen).is_some() {
            self.accept_change(db).await?;
            return Ok(false);
        }
        if self
            .last
            .is_none_or(|(_, at)| (seen.now - at).abs() >= BEAT_EVERY)
        {
            self.last = Some(self.beat(connection).await?);
        }
        Ok(true)
    }

    async fn accept_change(&mut self, db: &Database) -> Result<()> {
        let mut tx = db.write().await?;
        processes::lock_identity(&mut tx).await?;
        // Another process may have been quicker.
        let sign = self.sign_of_restore(&processes::look(&mut tx, self.process).await?);
        processes::accept_identity(&mut tx, sign.is_some()).await?;
        let beat = self.beat(&mut tx).await?;
        if let Some(sign) = sign {
            tracing::error!(
                sign,
                "the database was restored, so every replay waits for a person"
            );
            let mut tx = queues::lock_all(tx, &Scope::everything()).await?;
            doubt_everything(&mut tx, &Actor::worker(), sign).await?;
            tx.commit().await?;
        } else {
            tx.commit().await?;
        }
        self.last = Some(beat);
        if sign.is_some() {
            restores::update_statistics(db).await?;
        }
        Ok(())
    }

    async fn beat(&self, db: &mut PgConnection) -> Result<(i64, OffsetDateTime)> {
        let number = self.last.map_or(1, |(number, _)| number + 1);
        Ok((number, processes::beat(db, self.process, number).await?))
    }

    pub async fn stop(&self, db: &mut PgConnection) -> Result<()> {
        processes::stop(db, self.process).await
    }

    fn sign_of_restore(&self, seen: &IdentityReading) -> Option<&'static str> {
        let known = seen.known.as_ref()?;
        let differs = |part: &str| has_changed(known, &seen.identity, part);
        if let Some((_, sign)) = SIGNS.iter().find(|(part, _)| differs(part)) {
            return Some(sign);
        }
        match self.last {
            Some((beat, at)) => (seen.own_beat < Some(beat) && seen.restored_at < Some(at))
                .then_some("it lacks what a running process had committed to it"),
            // A change of their owner or mode looks the same, so this counts only with no heartbeat to go by.
            None if differs("files") => Some("its files were copied"),
            None => (differs("started")
                && seen
                    .vanished_at
                    .is_some_and(|at| seen.now - at > LONGEST_CRASH))
            .then_some(
                "Postgres has restarted since Nixie vanished minutes ago, which a restored copy \
                 would show too",
            ),
        }
    }
}

/// A part that the role could not read, then or now, says nothing.
fn has_changed(
    known: &BTreeMap<String, String>,
    now: &BTreeMap<String, String>,
    part: &str,
) -> bool {
    known
        .get(part)
        .zip(now.get(part))
        .is_some_and(|(known, now)| known != now)
}
