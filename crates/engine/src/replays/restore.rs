//! A restored database does not know what was sent after its backup.

use std::time::Duration;

use nixie_domain::{Action, Actor, Changed, Deed, Problem, ReplayState};
use sqlx::PgConnection;
use tokio_util::sync::CancellationToken;

use super::{
    brake::start_waiting,
    record_pauses,
    store::{restores, runs, runs::Standstill},
};
use crate::{Database, Engine, Result, audit, chore, queues, text};

pub const IN_DOUBT: &str = "The database may have been restored from a backup, and then this replay may have sent more \
                            than it shows. Settle its sends in doubt, or state that nothing was sent after the backup.";
const CANCELLED: &str = "The database was restored from a backup, and this replay may have sent more since then. \
                         Request it again, without the messages that are already applied.";

/// Stops every replay, and puts in doubt whatever may have been sent unbeknown. `sign` completes "because".
pub async fn doubt_everything(db: &mut PgConnection, actor: &Actor, sign: &str) -> Result<()> {
    queues::lock_all(db, None).await?;
    let now = restores::mark_queues(db).await?;
    runs::skip_ids(db).await?;
    let mut paused = vec![];
    for id in runs::unfinished(db).await? {
        let mut run = runs::lock(db, id).await?;
        restores::doubt_waiting(db, id, now).await?;
        if run.state == ReplayState::Running {
            run.wait(db, IN_DOUBT, Some(Standstill::Restore)).await?;
            paused.push(id);
        }
    }
    audit::record(
        db,
        actor,
        Deed::NoticeRestore { sign: sign.into() },
        "database",
        None,
    )
    .await?;
    record_pauses(db, actor, &paused, Some(IN_DOUBT)).await
}

pub async fn note_settled_restores(engine: Engine, stop: CancellationToken) {
    let step = || async {
        let mut db = engine.db.pool().acquire().await?;
        restores::note_settled(&mut db).await.map(|()| false)
    };
    chore::repeat_every(
        Duration::from_secs(10),
        "look for settled restores",
        &stop,
        step,
    )
    .await;
}

impl Engine {
    /// Takes an approver's word that nothing was sent after the backup, and says how many replays go on.
    pub async fn lift_restore(&self, actor: &Actor, reason: &str) -> Result<Changed> {
        self.db
            .authorize(actor, Action::LiftRestore, "database")
            .await?;
        let reason = text::required("reason", reason)?;
        let mut tx = self.db.write().await?;
        let scope = queues::scope(&mut tx, actor, Action::LiftRestore).await?;
        queues::lock_all(&mut tx, scope.as_deref()).await?;
        let queues = restores::lift(&mut tx, scope.as_deref()).await?;
        if queues.is_empty() {
            return Err(Problem::Conflict("There is no restore to lift.".into()).into());
        }
        let count = start_waiting(&mut tx, actor, Standstill::Restore, scope.as_deref()).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::LiftRestore { queues },
            "database",
            Some(&reason),
        )
        .await?;
        tx.commit().await?;
        Ok(Changed { count })
    }
}

impl Database {
    /// For a restore that Nixie cannot see. Cancels every unfinished replay, and says how many.
    pub async fn after_restore(&self) -> Result<i64> {
        let (mut tx, operator) = (self.write().await?, Actor::operator());
        super::continuity::accept_as_restored(&mut tx).await?;
        queues::lock_all(&mut tx, None).await?;
        let replays = runs::unfinished(&mut tx).await?;
        for &id in &replays {
            let mut run = runs::lock(&mut tx, id).await?;
            run.cancel(&mut tx, &operator, CANCELLED, Some(CANCELLED))
                .await?;
        }
        doubt_everything(&mut tx, &operator, "an operator said so").await?;
        tx.commit().await?;
        Ok(replays.len() as i64)
    }
}
