use nixie_domain::ClassId;
use sqlx::{PgConnection, query, query_as, query_scalar};

use crate::{
    Result,
    foundation::{database::column, queues::LockedQueue},
};

pub struct Move {
    pub from: i64,
    pub to: i64,
    pub messages: i64,
}

/// A replay's share of a class follows the messages that it has yet to send, so that a hold still reaches them.
pub async fn to_their_classes(db: &mut LockedQueue, messages: &[i64]) -> Result<Vec<Move>> {
    let moves = query_as!(
        Move,
        r#"WITH placed AS MATERIALIZED (
               SELECT message, (SELECT class_id FROM messages WHERE id = message) AS old, (
                   SELECT coalesce(root_id, id) FROM classes
                   WHERE id = (SELECT class_id FROM arrivals WHERE id = (SELECT deciding_arrival(message)))
               ) AS new
               FROM unnest($1::bigint[]) AS message
           ), moved AS (
               UPDATE messages SET class_id = new FROM placed WHERE id = message AND id = ANY($1) AND old <> new RETURNING placed.*
           ), shared AS (
               INSERT INTO replay_classes AS known
               SELECT replay_id, class, sum(change) FROM moved,
                   LATERAL (SELECT replay_id FROM sends
                            WHERE message_id = message AND state IN ('waiting', 'sending', 'in_doubt') AND stage > 0 LIMIT 1) s,
                   LATERAL (VALUES (old, -1), (new, 1)) AS changes (class, change)
               GROUP BY replay_id, class
               ON CONFLICT (replay_id, class_id) DO UPDATE SET messages = known.messages + excluded.messages
           )
           SELECT old AS "from!", new AS "to!", count(*) AS "messages!" FROM moved GROUP BY old, new"#,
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

/// How messages have moved since each was in the class beside it.
pub async fn since(db: &mut PgConnection, classes_before: &[(i64, i64)]) -> Result<Vec<Move>> {
    let moves = query_as!(
        Move,
        r#"SELECT old AS "from!", class_id AS "to!", count(*) AS "messages!"
           FROM unnest($1::bigint[], $2::bigint[]) AS classes_before (message, old) JOIN messages ON id = message
           WHERE class_id <> old GROUP BY old, class_id"#,
        &column(classes_before, |pair| pair.0),
        &column(classes_before, |pair| pair.1),
    );
    Ok(moves.fetch_all(db).await?)
}

pub async fn inherit_notes(db: &mut LockedQueue, moves: &[Move]) -> Result<()> {
    query!(
        "INSERT INTO inherited_notes SELECT new, notes_of_class(old) FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new)
         ON CONFLICT DO NOTHING",
        &column(moves, |one| one.from),
        &column(moves, |one| one.to),
    ).execute(&mut **db).await?;
    Ok(())
}

/// Gives the classes, from and to, between which a hold was carried.
pub async fn carry_holds(db: &mut LockedQueue, moves: &[Move]) -> Result<Vec<(i64, i64)>> {
    let carried = query!(
        "UPDATE classes c SET held_by = held.held_by, hold_reason = held.hold_reason, hold_is_shared = held.hold_is_shared,
             hold_from = nullif(coalesce(held.hold_from, held.id), c.id)
         FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new) JOIN classes held ON held.id = old
         WHERE c.id = new AND c.held_by IS NULL AND held.held_by IS NOT NULL
         RETURNING held.id AS old, c.id AS new",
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
    query!(
        "UPDATE classes c SET hold_is_shared = true
         FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new) JOIN classes held ON held.id = old
         WHERE c.id = new AND held.held_by IS NOT NULL AND (c.held_by <> held.held_by OR held.hold_is_shared)",
        &column(moves, |one| one.from),
        &column(moves, |one| one.to),
    ).execute(&mut **db).await?;
    query!(
        "UPDATE classes c SET hold_from = NULL
         FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new) JOIN classes held ON held.id = old
         WHERE c.id = new AND held.held_by IS NOT NULL AND c.hold_from <> coalesce(held.hold_from, held.id)",
        &column(moves, |one| one.from),
        &column(moves, |one| one.to),
    ).execute(&mut **db).await?;
    Ok(())
}

pub async fn held_targets(db: &mut PgConnection, moves: &[Move]) -> Result<Vec<ClassId>> {
    let held = query_scalar!(
        "SELECT id FROM classes WHERE id = ANY($1) AND held_by IS NOT NULL",
        &column(moves, |one| one.to)
    );
    Ok(held.fetch_all(db).await?.into_iter().map(ClassId).collect())
}
