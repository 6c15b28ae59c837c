//! Dealing with a restored database, which does not know what was sent after its backup.

mod detector;

use nixie_domain::{Actor, AuditAction, ReplayId, ReplayState, SendState, Subject};

pub use self::detector::RestoreDetector;
use crate::{
    Result,
    foundation::{
        access::Scope,
        audit,
        database::Database,
        keys,
        queues::{self, LockedQueue},
    },
    replays::{
        sends::{self, SendEvent, SendsIn},
        store::{
            processes, restores,
            runs::{self, Standstill},
        },
        transitions::{RESTORE_DOUBT, record_pauses},
    },
};

const CANCELLED: &str = "The database was restored from a backup, and this replay may have sent more since then. \
                         Request it again, without the messages that are already applied.";

/// Stops every replay, and puts in doubt whatever may have been sent since the backup. `sign` is a clause that says how
/// the restore was noticed.
pub async fn doubt_everything(db: &mut LockedQueue, actor: &Actor, sign: &str) -> Result<()> {
    let now = restores::mark_queues(db).await?;
    runs::skip_ids(db).await?;
    // Giving up a plan takes the audit trail's lock, which comes after all others.
    let mut unfinished = vec![];
    for id in runs::unfinished(db).await? {
        unfinished.push(runs::lock_in(db, id).await?);
    }
    // A request first gets back what a revision has taken. Otherwise it could be approved without its canary.
    for run in &mut unfinished {
        if run.digest.is_empty() {
            run.give_up_preparing(db, "The database was restored. Request it again.")
                .await?;
            while run.release_chunk(db).await? {}
        }
    }
    let mut paused = vec![];
    for mut run in unfinished {
        let id = run.id;
        restores::expect_returns(db, id).await?;
        let waiting = SendsIn::state(id, SendState::Waiting);
        sends::transition_all(db, waiting, SendEvent::Restored { at: now }).await?;
        if run.state == ReplayState::Running {
            run.wait(db, RESTORE_DOUBT, Some(Standstill::Restore))
                .await?;
            paused.push(id);
        }
    }
    audit::record(
        db,
        actor,
        AuditAction::NoticeRestore { sign: sign.into() },
        &Subject::Database,
        None,
    )
    .await?;
    record_pauses(db, actor, &paused, Some(RESTORE_DOUBT)).await
}

/// Takes back the latest restore's doubts, and gives the names of the queues that it had marked.
/// A send whose own try had no answer keeps that doubt.
pub async fn lift_doubts(db: &mut LockedQueue, scope: &Scope) -> Result<Vec<String>> {
    for replay in restores::doubted_replays(db, scope).await? {
        let doubted = SendsIn {
            restored_at: Some(replay.restored_at),
            ..SendsIn::state(ReplayId(replay.id), SendState::InDoubt)
        };
        sends::transition_all(
            db,
            doubted,
            SendEvent::RestoreLifted {
                replay_is_live: replay.state.is_live(),
            },
        )
        .await?;
    }
    restores::lift(db, scope).await
}

/// For a restore that Nixie cannot see. Cancels every unfinished replay, and says how many.
pub async fn after_restore(db: &Database) -> Result<i64> {
    keys::allow_unsealed_without_keys();
    let (mut tx, operator) = (db.write().await?, Actor::operator());
    // This keeps any process from noticing the same restore again.
    processes::accept_identity(&mut tx, true).await?;
    let mut tx = queues::lock_all(tx, &Scope::everything()).await?;
    let replays = runs::unfinished(&mut tx).await?;
    for &id in &replays {
        let mut run = runs::lock_in(&mut tx, id).await?;
        run.cancel(&mut tx, &operator, CANCELLED, Some(CANCELLED))
            .await?;
    }
    doubt_everything(&mut tx, &operator, "an operator said so").await?;
    tx.commit().await?;
    restores::update_statistics(db).await?;
    Ok(replays.len() as i64)
}
