//! Moving messages between classes, so that holds and live replays follow them.

use nixie_domain::{Actor, AuditAction, ClassId, ReplayId, Subject};
use sqlx::PgConnection;

use crate::{
    Result,
    classes::{grouping::store::moves, triage::store::holds},
    foundation::{audit, queues::LockedQueue},
    replays::{store::runs, transitions},
};

const PAUSED: &str = "Some of its messages are now in a class that is on hold.";

/// A move that has yet to be recorded. That comes last, because it takes the audit trail's lock.
#[must_use]
#[derive(Default)]
pub struct Moved {
    messages: i64,
    /// The class that each hold was put on, and the one that it has now reached.
    carried: Vec<(ClassId, ClassId)>,
    paused: Vec<ReplayId>,
}

/// Puts each message into the class that its arrivals now name. No move frees a message from a hold, and none lets a
/// replay go on sending one that is held.
pub async fn follow_arrivals(db: &mut LockedQueue, messages: &[i64]) -> Result<Moved> {
    if messages.is_empty() {
        return Ok(Moved::default());
    }
    let mut changed = holds::reach_by_cause(db, messages).await?;
    let moved = moves::to_their_classes(db, messages).await?;
    let carried = holds::newly_reached(db, &moved).await?;
    changed.extend(&moved);
    let held = holds::held_among(db, &changed).await?;
    Ok(Moved {
        messages: moved.len() as i64,
        carried,
        paused: runs::pause_those_sending(db, &held, PAUSED).await?,
    })
}

impl Moved {
    /// Gives how many messages changed class.
    pub async fn record(self, db: &mut PgConnection) -> Result<i64> {
        for (from, to) in self.carried {
            let action = AuditAction::CarryHold { from };
            audit::record(db, &Actor::worker(), action, &Subject::Class(to), None).await?;
        }
        transitions::record_pauses(db, &Actor::worker(), &self.paused, Some(PAUSED)).await?;
        Ok(self.messages)
    }
}
