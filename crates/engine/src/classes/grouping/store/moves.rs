//! Moving messages between classes.

use sqlx::{query, query_file};

use crate::{
    Result,
    foundation::{database::column, queues::LockedQueue},
};

/// Moves each message to the class that its arrivals name, and gives those that changed class.
pub async fn to_their_classes(db: &mut LockedQueue, messages: &[i64]) -> Result<Vec<i64>> {
    let moves = query_file!(
        "src/classes/grouping/sql/moves_to_their_classes.sql",
        messages
    )
    .fetch_all(&mut **db)
    .await?;
    query!(
        "DELETE FROM replay_classes WHERE class_id = ANY($1) AND messages = 0",
        &column(&moves, |one| one.from)
    )
    .execute(&mut **db)
    .await?;
    Ok(moves.into_iter().flat_map(|one| one.messages).collect())
}
