//! Pausing every replay at once, and starting what has waited for that or for a restore to be lifted.

use nixie_domain::{Action, Actor, Changed, Deed, Problem, ReplayState};
use sqlx::PgConnection;

use super::{
    decisions::done_by,
    record_pauses,
    store::{Run, pauses, runs, runs::Standstill},
    subject,
};
use crate::{Engine, Result, audit, queues, text};

impl Engine {
    /// The emergency brake, for the actor's queues. No replay starts there until it is lifted.
    pub async fn pause_all_replays(&self, actor: &Actor, reason: &str) -> Result<Changed> {
        self.db.authorize(actor, Action::Pause, "replays").await?;
        let reason = text::optional("reason", reason)?;
        let status = done_by("Paused with every other replay", actor, reason.as_deref());
        let mut tx = self.db.write().await?;
        let scope = queues::scope(&mut tx, actor, Action::Pause).await?;
        pauses::add(&mut tx, scope.as_deref(), &actor.name).await?;
        let replays = runs::pause_all(&mut tx, scope.as_deref(), &status).await?;
        let (count, reason) = (replays.len() as i64, reason.as_deref());
        record_pauses(&mut tx, actor, &replays, reason).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::PauseAll { replays },
            "replays",
            reason,
        )
        .await?;
        tx.commit().await?;
        Ok(Changed { count })
    }

    /// Starts those that were approved meanwhile, and says how many. What the pause stopped is resumed one by one.
    pub async fn lift_pause(&self, actor: &Actor, reason: &str) -> Result<Changed> {
        self.db
            .authorize(actor, Action::LiftPause, "replays")
            .await?;
        let reason = text::optional("reason", reason)?;
        let mut tx = self.db.write().await?;
        let scope = queues::scope(&mut tx, actor, Action::LiftPause).await?;
        queues::lock_all(&mut tx, scope.as_deref()).await?;
        let queues = pauses::lift(&mut tx, scope.as_deref()).await?;
        if queues.is_empty() {
            return Err(Problem::Conflict("Replays are not paused.".into()).into());
        }
        let count = start_waiting(&mut tx, actor, Standstill::PauseAll, scope.as_deref()).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::LiftPause { queues },
            "replays",
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        Ok(Changed { count })
    }
}

/// Starts the replays that waited for this alone, and says how many. Their queues must be locked.
pub async fn start_waiting(
    db: &mut PgConnection,
    actor: &Actor,
    lifted: Standstill,
    scope: Option<&[i32]>,
) -> Result<i64> {
    let mut started = vec![];
    for id in runs::waiting_for(db, lifted, scope).await? {
        let mut run = runs::lock(db, id).await?;
        match run.obstacle(db).await? {
            Some((why, standstill)) => run.wait(db, &why, standstill).await?,
            None => run.start(db).await?,
        }
        started.extend((run.state == ReplayState::Running).then_some(id));
    }
    // The audit trail's lock comes after all others.
    let actor = Actor {
        seen: None,
        ..actor.clone()
    };
    for &id in &started {
        audit::record(db, &actor, Deed::Resume {}, &subject(id), None).await?;
    }
    Ok(started.len() as i64)
}

impl Run {
    /// Runs, unless every replay is paused.
    pub async fn start(&mut self, db: &mut PgConnection) -> Result<()> {
        match pauses::paused_by(db, self.queue_id).await? {
            None => self.enter(db, ReplayState::Running, None).await,
            Some(name) => {
                let why = format!(
                    "{name} has paused every replay. This one starts when an approver lifts that."
                );
                self.wait(db, &why, Some(Standstill::PauseAll)).await
            }
        }
    }

    pub async fn wait(
        &mut self,
        db: &mut PgConnection,
        why: &str,
        until_lifted: Option<Standstill>,
    ) -> Result<()> {
        self.enter(db, ReplayState::Paused, Some(why)).await?;
        runs::wait_for(db, self.id, until_lifted).await
    }
}
