//! Bringing the database in line with a queue's config, when a process starts.

use nixie_domain::{Actor, AuditAction, Subject};

use super::remasking;
use crate::{
    Result,
    classes::grouping::store::{outdated_titles, regroupings},
    desk::reports::store::cursors,
    foundation::{
        audit,
        database::Database,
        queues::{self, LockedQueue, QueueId, QueueSettings, Registered},
    },
};

pub async fn register_queue(db: &Database, settings: &QueueSettings) -> Result<QueueId> {
    let mut tx = db.write().await?;
    let Registered {
        id,
        outdated,
        masks_more,
        has_new_policy,
    } = queues::register(&mut tx, settings).await?;
    cursors::register_log_groups(&mut tx, id, &settings.log_groups).await?;
    // Only a change takes the lock, so that a start does not wait for a busy queue.
    let mut tx = queues::lock_each(tx, outdated.then_some(id)).await?;
    if outdated {
        follow_new_edition(&mut tx, id, masks_more).await?;
    }
    if has_new_policy {
        let action = AuditAction::SetPolicy {
            policy: settings.policy,
            retention: settings.retention,
        };
        audit::record(
            &mut tx,
            &Actor::worker(),
            action,
            &Subject::Queue(settings.name.clone()),
            None,
        )
        .await?;
    }
    tx.commit().await?;
    Ok(id)
}

/// All that follows once a queue is read another way, whether its config changed or it was taught.
pub async fn follow_new_edition(
    db: &mut LockedQueue,
    queue: QueueId,
    masks_more: bool,
) -> Result<()> {
    regroupings::start(db, queue).await?;
    if masks_more {
        remasking::forget_searches_and_forms(db).await?;
        outdated_titles::wipe_those_of_unknown_messages(db, queue).await?;
    }
    Ok(())
}
