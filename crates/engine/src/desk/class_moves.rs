//! Moving messages between classes, so that notes, holds and live replays follow them.

use nixie_domain::{Actor, AuditAction, ClassId, ReplayId, Subject};
use sqlx::PgConnection;

use crate::{
    Result,
    classes::grouping::store::moves::{self, Move},
    foundation::{audit, queues::LockedQueue},
    replays::{returns::Return, store::runs, transitions},
};

const PAUSED: &str = "Some of its messages are now in a class that is on hold.";

/// Holds and pauses that have yet to be recorded. That comes last, because it takes the audit trail's lock.
#[must_use]
#[derive(Default)]
pub struct CarriedHolds {
    /// The classes, from and to.
    carried: Vec<(i64, i64)>,
    paused: Vec<ReplayId>,
}

/// Puts each message into the class that its arrivals now name. Gives how many moved.
pub async fn follow_arrivals(db: &mut LockedQueue, messages: &[i64]) -> Result<i64> {
    let moves = moves::to_their_classes(db, messages).await?;
    follow(db, &moves).await?.record(db).await?;
    Ok(moves.iter().map(|one| one.messages).sum())
}

/// Lets notes and holds follow the messages that came back with another error, and so changed class.
pub async fn follow_returns(
    db: &mut LockedQueue,
    returns: &[Option<Return>],
) -> Result<CarriedHolds> {
    let classes_before = Vec::from_iter(
        returns
            .iter()
            .flatten()
            .map(|back| (back.message, back.class)),
    );
    if classes_before.is_empty() {
        return Ok(CarriedHolds::default());
    }
    let moves = moves::since(db, &classes_before).await?;
    follow(db, &moves).await
}

async fn follow(db: &mut LockedQueue, moves: &[Move]) -> Result<CarriedHolds> {
    if moves.is_empty() {
        return Ok(CarriedHolds::default());
    }
    moves::inherit_notes(db, moves).await?;
    carry_holds(db, moves).await
}

/// No move frees a message from a hold, and none lets a replay go on sending a class that is held.
pub async fn carry_holds(db: &mut LockedQueue, moves: &[Move]) -> Result<CarriedHolds> {
    let carried = moves::carry_holds(db, moves).await?;
    moves::pool_holds(db, moves).await?;
    let mut paused = vec![];
    for class in moves::held_targets(db, moves).await? {
        paused.extend(runs::pause_those_of_class(db, class, PAUSED).await?);
    }
    Ok(CarriedHolds { carried, paused })
}

impl CarriedHolds {
    pub async fn record(self, db: &mut PgConnection) -> Result<()> {
        for (from, to) in self.carried {
            let action = AuditAction::CarryHold {
                from: ClassId(from),
            };
            audit::record(
                db,
                &Actor::worker(),
                action,
                &Subject::Class(ClassId(to)),
                None,
            )
            .await?;
        }
        transitions::record_pauses(db, &Actor::worker(), &self.paused, Some(PAUSED)).await
    }
}
