use std::time::Duration;

use futures::TryStreamExt;
use nixie_letters::S3Object;
use sqlx::{PgConnection, query, query_file};

use crate::{
    Error, Result,
    foundation::{
        keys::{Keyring, Sealed},
        queues::{LockedQueue, QueueId},
    },
};

#[derive(Clone, Copy, Debug, sqlx::Type)]
#[sqlx(type_name = "object_state", rename_all = "snake_case")]
pub enum ObjectState {
    Waiting,
    Fetched,
    TooLarge,
    Gone,
    NotAllowed,
    Denied,
    Failed,
}

/// An arrival that points to S3.
pub struct Pointer {
    pub arrival: i64,
    pub message: i64,
    pub key_id: i16,
    pub sqs_message_id: String,
    /// None if it names no bucket, or is damaged.
    pub object: Option<S3Object>,
}

pub struct Claim {
    pub arrival: i64,
    pub queue: QueueId,
    /// This one included.
    pub tries: u32,
}

/// Those of the arrivals that point to S3, ascending. No other is opened.
pub async fn pointers(
    db: &mut PgConnection,
    keys: &Keyring,
    arrivals: &[i64],
) -> Result<Vec<Pointer>> {
    let mut rows = query_file!("src/messages/objects/sql/pointers.sql", arrivals).fetch(db);
    let mut pointers = vec![];
    while let Some(row) = rows.try_next().await? {
        let sealed = Sealed {
            key_id: row.key_id,
            name: row.sqs_message_id.clone(),
            bytes: row.letter,
        };
        let object = match keys.open(sealed) {
            Ok(letter) => nixie_letters::s3_object(&letter),
            Err(Error::Damaged(_)) => None,
            Err(error) => return Err(error),
        };
        pointers.push(Pointer {
            arrival: row.id,
            message: row.message_id,
            key_id: row.key_id,
            sqs_message_id: row.sqs_message_id,
            object,
        });
    }
    Ok(pointers)
}

pub async fn states(
    db: &mut PgConnection,
    messages: &[i64],
) -> Result<Vec<(i64, QueueId, ObjectState)>> {
    let rows = query_file!("src/messages/objects/sql/states.sql", messages);
    let states = rows.map(|row| (row.id, QueueId(row.queue_id), row.state));
    Ok(states.fetch_all(db).await?)
}

/// Lists the pointers after the arrival that each queue has `reached`, and gives the last of each that had any.
pub async fn list_more(
    db: &mut PgConnection,
    queues: &[i32],
    reached: &[i64],
    rows: i64,
) -> Result<Vec<(i32, i64)>> {
    let rows = query_file!(
        "src/messages/objects/sql/list_more.sql",
        queues,
        reached,
        rows,
    );
    let last = rows.map(|row| (row.queue, row.arrival));
    Ok(last.fetch_all(db).await?)
}

pub async fn claim(db: &mut PgConnection, queues: &[i32], rows: i64) -> Result<Vec<Claim>> {
    let rows = query_file!("src/messages/objects/sql/claim.sql", queues, rows);
    let claims = rows.map(|row| Claim {
        arrival: row.arrival_id,
        queue: QueueId(row.queue_id),
        tries: row.tries.unsigned_abs(),
    });
    Ok(claims.fetch_all(db).await?)
}

/// False if the arrival has changed since it was read, and so was left as it is.
pub async fn keep(
    db: &mut LockedQueue,
    arrival: i64,
    object: &Sealed,
    state: ObjectState,
    size: usize,
) -> Result<bool> {
    let kept = query_file!(
        "src/messages/objects/sql/keep.sql",
        arrival,
        object.key_id,
        object.bytes.as_slice(),
        state as _,
        size as i32,
    );
    Ok(kept.execute(&mut **db).await?.rows_affected() > 0)
}

/// Records why an object is not kept, unless another process has kept it since. With no `wait`, it is not due again.
pub async fn set_back(
    db: &mut PgConnection,
    arrival: i64,
    state: ObjectState,
    wait: Option<Duration>,
) -> Result<()> {
    query!(
        "UPDATE s3_objects SET state = $2, due_at = now() + make_interval(secs => $3)
         WHERE arrival_id = $1 AND state NOT IN ('fetched', 'too_large')",
        arrival,
        state as _,
        wait.map(|wait| wait.as_secs_f64()),
    )
    .execute(db)
    .await?;
    Ok(())
}
