use nixie_domain::{Actor, TaskKind};
use sqlx::{PgConnection, query_file};

use crate::Result;

/// Why a message that was picked is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Obstacle {
    Taken,
    Confirmed,
    Removed,
    OwnDiscard,
    Held,
    MayBeHeld,
}

/// The ids, ascending, that each obstacle stops, and those that none does.
pub async fn sort(
    db: &mut PgConnection,
    actor: &Actor,
    kind: TaskKind,
    ids: &[i64],
) -> Result<Vec<(Option<Obstacle>, Vec<i64>)>> {
    let [from, _] = kind.states();
    let groups = query_file!(
        "src/desk/discards/sql/obstacles_sort.sql",
        ids,
        from as _,
        kind as _,
        actor.id.map(|id| id.0),
    );
    Ok(groups
        .map(|row| (row.obstacle, row.ids))
        .fetch_all(db)
        .await?)
}
