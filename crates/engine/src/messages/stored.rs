//! Stored messages by their ids: as lists show them, and their sealed letters.

use nixie_domain::{ClassId, Message, MessageId, MessageState, Removal, Timestamp};
use sqlx::{PgConnection, query, query_file};

use super::summaries;
use crate::{
    Result,
    foundation::{
        database::column,
        keys::{Sealed, SealedText},
        queues::QueueId,
    },
};

pub async fn load(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<Message>> {
    let rows = query_file!("src/messages/sql/stored_load.sql", ids,);
    let rows = rows.fetch_all(&mut *db).await?;
    let summaries = summaries::load(db, &column(&rows, |row| row.id)).await?;
    let rows = rows.into_iter().zip(summaries);
    let messages = rows.map(|(row, summary)| Message {
        id: MessageId(row.id),
        sqs_message_id: row.sqs_message_id,
        queue: row.queue,
        class: ClassId(row.class_id),
        class_title: row.title.0,
        state: row.state,
        business_keys: summary.business_keys,
        preview: summary.preview,
        returns: row.returns,
        vanished: row.vanished,
        discard_confirmed: row.discard_confirmed,
        removed: row.removed,
        sent_at: Timestamp(row.sent_at),
        age_is_at_least: row.age_is_at_least,
        failed_at: row.failed_at.map(Timestamp),
        arrived_at: Timestamp(row.arrived_at),
    });
    Ok(messages.collect())
}

pub struct SealedArrivals {
    /// The queue that the message belongs to.
    pub queue: QueueId,
    /// The first arrival, which is the one that a replay sends.
    pub first: Sealed,
    /// The arrival that decides the message's class, unless that is the first.
    pub deciding: Option<Sealed>,
    /// The queue in which the deciding arrival came in.
    pub deciding_queue: QueueId,
}

/// The sealed arrivals of each message, in the order of ids.
pub async fn arrivals(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<SealedArrivals>> {
    let rows = query_file!("src/messages/sql/stored_arrivals.sql", ids,);
    let sealed = |key_id, name, bytes| Sealed {
        key_id,
        name,
        bytes,
    };
    let arrivals = rows.map(|row| SealedArrivals {
        queue: QueueId(row.queue_id),
        first: sealed(row.key_id, row.sqs_message_id, row.sealed),
        deciding: (|| {
            Some(sealed(
                row.deciding_key_id?,
                row.deciding_id?,
                row.deciding_sealed?,
            ))
        })(),
        deciding_queue: QueueId(row.deciding_queue),
    });
    Ok(arrivals.fetch_all(db).await?)
}

/// Each message's id with the total size of its arrivals, in the order of ids.
pub async fn sizes(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<(i64, i64)>> {
    let rows = query!(
        r#"SELECT message_id, sum(verbatim_size + object_size(id)) AS "bytes!" FROM arrivals
           WHERE message_id = ANY($1) GROUP BY 1 ORDER BY 1"#,
        ids,
    );
    Ok(rows
        .map(|row| (row.message_id, row.bytes))
        .fetch_all(db)
        .await?)
}
