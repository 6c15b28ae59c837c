use nixie_domain::{
    Actor, ClassId, Message, MessageId, MessageState, Problem, Removal, TaskKind, Timestamp,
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

/// The arrival that a replay sends, and the one that decides its class, with the queue that it arrived in.
pub async fn first_and_telling_arrival(
    db: &mut PgConnection,
    id: MessageId,
) -> Result<(Sealed, (i32, Sealed))> {
    let rows = query!(
        "SELECT queue_id, key_id, sqs_message_id, sealed FROM arrivals WHERE message_id = $1 AND id IN ($1, telling_arrival($1)) ORDER BY id",
        id.0,
    );
    let arrivals = rows.map(|row| {
        (
            row.queue_id,
            Sealed {
                key_id: row.key_id,
                sqs_message_id: row.sqs_message_id,
                bytes: row.sealed,
            },
        )
    });
    let mut arrivals = arrivals.fetch_all(db).await?;
    let telling = arrivals.pop().ok_or_else(|| id.not_found())?;
    Ok((
        arrivals
            .pop()
            .map_or_else(|| telling.1.clone(), |(_, first)| first),
        telling,
    ))
}

/// Reserves all of the messages or, if one is no longer parked, fails.
pub async fn reserve(db: &mut PgConnection, ids: &[i64]) -> Result<()> {
    let reserved = query!(
        "UPDATE messages SET state = 'reserved' WHERE id = ANY($1) AND state = 'parked'",
        ids
    );
    if reserved.execute(db).await?.rows_affected() != ids.len() as u64 {
        let why = "Someone else has just acted on these messages, and not all are still parked. Look again.";
        return Err(Problem::Conflict(why.into()).into());
    }
    Ok(())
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
