//! Moving messages between classes, with their notes and holds.

use nixie_domain::ClassId;
use sqlx::{PgConnection, query, query_file, query_file_as, query_scalar};

use crate::{
    Result,
    foundation::{database::column, queues::LockedQueue},
};

pub struct Move {
    pub from: i64,
    pub to: i64,
    pub messages: i64,
}

/// Moves each message to the class that its arrivals name. A replay's share of a class follows the messages that it has
/// yet to send, so that a hold still reaches them.
pub async fn to_their_classes(db: &mut LockedQueue, messages: &[i64]) -> Result<Vec<Move>> {
    let moves = query_file_as!(
        Move,
        "src/classes/grouping/sql/moves_to_their_classes.sql",
        messages,
    )
    .fetch_all(&mut **db)
    .await?;
    query!(
        "DELETE FROM replay_classes WHERE class_id = ANY($1) AND messages = 0",
        &column(&moves, |one| one.from)
    )
    .execute(&mut **db)
    .await?;
    Ok(moves)
}

/// The moves that have happened, given each message's id with the class that it was in before.
pub async fn since(db: &mut PgConnection, classes_before: &[(i64, i64)]) -> Result<Vec<Move>> {
    let moves = query_file_as!(
        Move,
        "src/classes/grouping/sql/moves_since.sql",
        &column(classes_before, |pair| pair.0),
        &column(classes_before, |pair| pair.1),
    );
    Ok(moves.fetch_all(db).await?)
}

pub async fn inherit_notes(db: &mut LockedQueue, moves: &[Move]) -> Result<()> {
    query!(
        "INSERT INTO inherited_notes SELECT new, notes_of_class(old)
         FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new) ON CONFLICT DO NOTHING",
        &column(moves, |one| one.from),
        &column(moves, |one| one.to),
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Gives the classes, from and to, between which a hold was carried.
pub async fn carry_holds(db: &mut LockedQueue, moves: &[Move]) -> Result<Vec<(i64, i64)>> {
    let carried = query_file!(
        "src/classes/grouping/sql/moves_carry_holds.sql",
        &column(moves, |one| one.from),
        &column(moves, |one| one.to),
    );
    Ok(carried
        .map(|row| (row.old, row.new))
        .fetch_all(&mut **db)
        .await?)
}

/// A hold that now stands for more than one class outlasts the undoing of any merge.
/// One that stands for more than one person takes an approver to release.
pub async fn pool_holds(db: &mut LockedQueue, moves: &[Move]) -> Result<()> {
    query_file!(
        "src/classes/grouping/sql/moves_pool_holds.sql",
        &column(moves, |one| one.from),
        &column(moves, |one| one.to),
    )
    .execute(&mut **db)
    .await?;
    query_file!(
        "src/classes/grouping/sql/moves_forget_hold_origin.sql",
        &column(moves, |one| one.from),
        &column(moves, |one| one.to),
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn held_targets(db: &mut PgConnection, moves: &[Move]) -> Result<Vec<ClassId>> {
    let held = query_scalar!(
        "SELECT id FROM classes WHERE id = ANY($1) AND held_by IS NOT NULL",
        &column(moves, |one| one.to)
    );
    Ok(held.fetch_all(db).await?.into_iter().map(ClassId).collect())
}
