use nixie_domain::{
    Actor, ClassId, Message, MessageId, MessageState, Removal, TaskKind, Timestamp,
};
use sqlx::{PgConnection, query, query_scalar, types::Json};

use crate::{Result, keys::Sealed};

pub async fn load(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<Message>> {
    let rows = query!(
        r#"SELECT m.id, m.class_id, m.state AS "state: MessageState", m.returns, m.arrived_at, q.name AS queue, c.title,
               a.sqs_message_id, a.preview, key_values(a.business_keys) AS "business_keys!: Json<Vec<String>>",
               m.state IN ('parked', 'reserved') AND has_vanished(m.id) AS "vanished!", m.removed AS "removed: Removal",
               m.state = 'discarded' AND m.settled_at IS NOT NULL AS "discard_confirmed!"
           FROM messages m JOIN arrivals a USING (id)
           JOIN classes c ON c.id = m.class_id JOIN queues q ON q.id = m.queue_id
           WHERE m.id = ANY($1) ORDER BY m.id"#,
        ids,
    );
    let messages = rows.map(|row| Message {
        id: MessageId(row.id),
        sqs_message_id: row.sqs_message_id,
        queue: row.queue,
        class: ClassId(row.class_id),
        class_title: row.title,
        state: row.state,
        business_keys: row.business_keys.0,
        preview: row.preview,
        returns: row.returns,
        vanished: row.vanished,
        discard_confirmed: row.discard_confirmed,
        removed: row.removed,
        arrived_at: Timestamp(row.arrived_at),
    });
    Ok(messages.fetch_all(db).await?)
}

pub struct Arrivals {
    /// The message's.
    pub queue: i32,
    /// The one that a replay sends.
    pub first: Sealed,
    /// The one that decides its class, unless that is the first.
    pub telling: Option<Sealed>,
    /// Where the one that decides its class arrived.
    pub telling_queue: i32,
}

/// For each message, ascending.
pub async fn arrivals(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<Arrivals>> {
    let rows = query!(
        r#"SELECT m.queue_id, a.key_id, a.sqs_message_id, a.sealed, coalesce(t.queue_id, a.queue_id) AS "telling_queue!",
               t.key_id AS "telling_key_id?", t.sqs_message_id AS "telling_id?", t.sealed AS "telling_sealed?"
           FROM messages m JOIN arrivals a USING (id)
           LEFT JOIN arrivals t ON t.id = CASE WHEN m.returns > 0 THEN nullif(telling_arrival(m.id), m.id) END
           WHERE m.id = ANY($1) ORDER BY m.id"#,
        ids,
    );
    let sealed = |key_id, sqs_message_id, bytes| Sealed {
        key_id,
        sqs_message_id,
        bytes,
    };
    let arrivals = rows.map(|row| Arrivals {
        queue: row.queue_id,
        first: sealed(row.key_id, row.sqs_message_id, row.sealed),
        telling: (|| {
            Some(sealed(
                row.telling_key_id?,
                row.telling_id?,
                row.telling_sealed?,
            ))
        })(),
        telling_queue: row.telling_queue,
    });
    Ok(arrivals.fetch_all(db).await?)
}

/// Each message with the bytes of all of its arrivals, ascending.
pub async fn sizes(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<(i64, i64)>> {
    let rows = query!(
        r#"SELECT message_id, sum(verbatim_size) AS "bytes!" FROM arrivals WHERE message_id = ANY($1) GROUP BY 1 ORDER BY 1"#,
        ids,
    );
    Ok(rows
        .map(|row| (row.message_id, row.bytes))
        .fetch_all(db)
        .await?)
}

/// Gives those that it changed, ascending. Nobody confirms their own discard.
pub async fn shift(
    db: &mut PgConnection,
    actor: &Actor,
    kind: TaskKind,
    ids: &[i64],
) -> Result<Vec<i64>> {
    let [from, to] = kind.states();
    let changed = query_scalar!(
        "WITH changed AS (
             UPDATE messages SET state = $3, settled_at = CASE WHEN $4 THEN now() END, discarded_by = CASE WHEN $4 THEN discarded_by ELSE $5 END
             WHERE id = ANY($1) AND (state = $2 AND removed IS NULL) IS TRUE AND (NOT $4 OR settled_at IS NULL AND discarded_by IS DISTINCT FROM $5)
             RETURNING id
         )
         SELECT id FROM changed ORDER BY id",
        ids,
        from as _,
        to as _,
        kind == TaskKind::ConfirmDiscard,
        actor.id.map(|id| id.0),
    );
    Ok(changed.fetch_all(db).await?)
}

/// Those whose class is not on hold, ascending.
pub async fn not_held(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<i64>> {
    let free = query_scalar!(
        "SELECT m.id FROM messages m JOIN classes c ON c.id = m.class_id WHERE m.id = ANY($1) AND c.held_by IS NULL ORDER BY m.id",
        ids,
    );
    Ok(free.fetch_all(db).await?)
}

pub async fn link_to_event(db: &mut PgConnection, ids: &[i64], seq: i64) -> Result<()> {
    query!(
        "INSERT INTO message_events SELECT unnest($1::bigint[]), $2",
        ids,
        seq
    )
    .execute(db)
    .await?;
    Ok(())
}
