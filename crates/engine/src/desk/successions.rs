//! Keeping people's work when a new reading moves messages out of their classes.

use nixie_domain::{Actor, AuditAction, ClassId, Subject};
use sqlx::PgConnection;

use crate::{
    Result,
    classes::{
        grouping::store::{merges, successions::Rereading},
        triage::store::inheritance,
    },
    foundation::{audit, queues::LockedQueue},
};

const KEPT_TOGETHER: &str =
    "A regrouping gave it messages that a merge had put together with others.";

/// Merges that have yet to be recorded. That comes last, because it takes the audit trail's lock.
#[must_use]
#[derive(Default)]
pub struct KeptMerges {
    /// The messages that they move.
    pub messages: Vec<i64>,
    events: Vec<(ClassId, AuditAction)>,
}

/// Passes on what was decided of each class that these arrivals are about to leave.
///
/// The successor of a class that is in a merge is merged into that class. So the messages and later arrivals stay
/// together, and undoing the person's merge takes them all back.
pub async fn pass_on(db: &mut LockedQueue, rereading: &Rereading) -> Result<KeptMerges> {
    let successions = rereading.record(db).await?;
    inheritance::pass_on(db, &successions, rereading.since).await?;
    let mut kept = KeptMerges::default();
    for succession in successions {
        if !succession.is_in_a_merge {
            continue;
        }
        let into = succession.class;
        let root = merges::root_of(db, succession.successor).await?;
        if root == merges::root_of(db, into).await? {
            continue;
        }
        let moving = merges::messages_in(db, root).await?;
        merges::set_parent(db, root, Some(into)).await?;
        let messages = moving.len() as i64;
        let action = AuditAction::Merge { into, messages };
        kept.events.push((root, action));
        kept.messages.extend(moving);
    }
    Ok(kept)
}

impl KeptMerges {
    pub async fn record(self, db: &mut PgConnection) -> Result<()> {
        for (class, action) in self.events {
            let subject = Subject::Class(class);
            audit::record(db, &Actor::worker(), action, &subject, Some(KEPT_TOGETHER)).await?;
        }
        Ok(())
    }
}
