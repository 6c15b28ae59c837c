use nixie_domain::{Actor, TaskKind};
use sqlx::{PgConnection, query_file_scalar, query_scalar};

use crate::{Result, foundation::queues::LockedQueue};

/// Gives the ids of the messages that it changed, ascending. Nobody can confirm their own discard.
pub async fn set_state(
    db: &mut LockedQueue,
    actor: &Actor,
    kind: TaskKind,
    ids: &[i64],
) -> Result<Vec<i64>> {
    let [from, to] = kind.states();
    let changed = query_file_scalar!(
        "src/desk/discards/sql/states_set_state.sql",
        ids,
        from as _,
        to as _,
        kind == TaskKind::ConfirmDiscard,
        actor.id.map(|id| id.0),
    );
    Ok(changed.fetch_all(&mut **db).await?)
}

/// The ids of the messages that are not held, ascending.
pub async fn not_held(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<i64>> {
    let free = query_scalar!(
        r#"SELECT unnest($1::bigint[]) AS "id!" EXCEPT SELECT held_among($1) ORDER BY 1"#,
        ids,
    );
    Ok(free.fetch_all(db).await?)
}
