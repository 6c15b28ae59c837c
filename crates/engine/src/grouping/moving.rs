//! Moving messages between classes, so that notes, holds and live replays follow them.

use nixie_domain::{Actor, ClassId, Deed};
use sqlx::PgConnection;

use super::store::moves::{self, Move};
use crate::{Result, audit, replays};

/// Puts each message into the class that its arrivals now name. Gives how many moved.
pub async fn follow_arrivals(db: &mut PgConnection, messages: &[i64]) -> Result<i64> {
    let moves = moves::to_their_classes(db, messages).await?;
    moves::inherit_notes(db, &moves).await?;
    carry_holds(db, &moves).await?;
    Ok(moves.iter().map(|one| one.messages).sum())
}

/// No move frees a message from a hold, and none lets a replay go on sending a class that is held.
pub async fn carry_holds(db: &mut PgConnection, moves: &[Move]) -> Result<()> {
    let carried = moves::carry_holds(db, moves).await?;
    for class in moves::held_targets(db, moves).await? {
        replays::pause_those_of_class(
            db,
            class,
            "Some of its messages are now in a class that is on hold.",
        )
        .await?;
    }
    for (from, to) in carried {
        let deed = Deed::CarryHold {
            from: ClassId(from),
        };
        audit::record(db, &Actor::worker(), deed, &format!("class/{to}"), None).await?;
    }
    Ok(())
}
