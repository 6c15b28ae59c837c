use nixie_domain::ClassId;
use sqlx::{PgConnection, query_as, query_file, query_scalar};

use crate::{
    Result,
    foundation::queues::{LockedQueue, QueueId},
};

pub struct MergePosition {
    pub queue: QueueId,
    /// The class that holds its messages, if it is merged.
    pub root: Option<i64>,
}

pub async fn position(db: &mut PgConnection, id: ClassId) -> Result<MergePosition> {
    let position = query_as!(
        MergePosition,
        "SELECT queue_id AS queue, root_id AS root FROM classes WHERE id = $1",
        id.0
    );
    Ok(position
        .fetch_optional(db)
        .await?
        .ok_or_else(|| id.not_found())?)
}

/// The class that holds its messages, which is itself unless it is merged.
pub async fn root_of(db: &mut PgConnection, id: ClassId) -> Result<ClassId> {
    Ok(position(db, id).await?.root.map_or(id, ClassId))
}

/// The classes that were merged into this one go with it. The parent must not be one of them.
pub async fn set_parent(db: &mut LockedQueue, id: ClassId, parent: Option<ClassId>) -> Result<()> {
    query_file!(
        "src/classes/grouping/sql/merges_set_parent.sql",
        id.0,
        parent.map(|parent| parent.0),
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

pub async fn messages_in(db: &mut PgConnection, id: ClassId) -> Result<Vec<i64>> {
    Ok(
        query_scalar!("SELECT id FROM messages WHERE class_id = $1", id.0)
            .fetch_all(db)
            .await?,
    )
}
