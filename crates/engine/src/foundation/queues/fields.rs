//! Each field that a queue has a pointer to, with who said so.

use nixie_domain::{AccountId, FieldChange, FieldRole, PayloadField, Timestamp};
use sqlx::{PgConnection, query, query_file, query_scalar};

use super::{LockedQueue, QueueId};
use crate::{Result, foundation::keys::SealedText};

/// What was last configured for these queues, or for all.
pub async fn configured(
    db: &mut PgConnection,
    queues: Option<&[i32]>,
) -> Result<Vec<PayloadField>> {
    let rows = query!(
        "SELECT name, business_keys, masked, errors, kinds FROM queues WHERE is_within(id, $1)",
        queues
    );
    let mut fields = vec![];
    for row in rows.fetch_all(db).await? {
        for (role, pointers) in [
            (FieldRole::BusinessKey, row.business_keys),
            (FieldRole::Mask, row.masked),
            (FieldRole::Error, row.errors),
            (FieldRole::Kind, row.kinds),
        ] {
            fields.extend(pointers.into_iter().map(|pointer| PayloadField {
                queue: row.name.clone(),
                role,
                pointer,
                taught_by: None,
                taught_at: None,
            }));
        }
    }
    Ok(fields)
}

/// What these queues, or all, were taught, each with its id. Oldest first.
pub async fn taught(
    db: &mut PgConnection,
    queues: Option<&[i32]>,
) -> Result<Vec<(i64, PayloadField)>> {
    let rows = query_file!("src/foundation/queues/sql/taught_fields.sql", queues);
    let fields = rows.map(|row| {
        let field = PayloadField {
            queue: row.queue,
            role: row.role,
            pointer: row.pointer.0,
            taught_by: Some(row.author),
            taught_at: Some(Timestamp(row.created_at)),
        };
        (row.id, field)
    });
    Ok(fields.fetch_all(db).await?)
}

pub async fn add(
    db: &mut LockedQueue,
    queue: QueueId,
    new: &FieldChange,
    author: AccountId,
) -> Result<Timestamp> {
    let created_at = query_scalar!(
        "INSERT INTO taught_fields (queue_id, role, pointer, author_id) VALUES ($1, $2, $3, $4)
         RETURNING created_at",
        queue.0,
        new.role as _,
        SealedText::from(new.pointer.as_str()) as _,
        author.0,
    );
    let created_at = created_at.fetch_one(&mut **db).await?;
    raise_edition(db, queue).await?;
    Ok(Timestamp(created_at))
}

pub async fn remove(db: &mut LockedQueue, queue: QueueId, id: i64) -> Result<()> {
    query!("DELETE FROM taught_fields WHERE id = $1", id)
        .execute(&mut **db)
        .await?;
    raise_edition(db, queue).await
}

async fn raise_edition(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    query!(
        "UPDATE queues SET edition = edition + 1 WHERE id = $1",
        queue.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
