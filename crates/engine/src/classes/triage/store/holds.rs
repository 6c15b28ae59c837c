//! A hold stays with the class that it was put on, and reaches that class's messages wherever they go.

use nixie_domain::{AccountId, ClassId, Hold, MessageId};
use sqlx::{PgConnection, query, query_file, query_file_scalar, query_scalar};

use crate::{
    Result,
    foundation::{keys::SealedText, queues::LockedQueue},
};

/// Each class with each hold that reaches it, its own first.
pub async fn on_classes(db: &mut PgConnection, classes: &[i64]) -> Result<Vec<(i64, Hold)>> {
    let rows = query_file!("src/classes/triage/sql/holds_on_classes.sql", classes);
    let holds = rows.map(|row| {
        let from = Some((ClassId(row.given_to), row.title.0)).filter(|_| row.given_to != row.class);
        let (from, from_title) = from.unzip();
        let hold = Hold {
            id: row.id,
            by: row.holder,
            reason: row.reason.0,
            from,
            from_title,
            messages: row.open,
        };
        (row.class, hold)
    });
    Ok(holds.fetch_all(db).await?)
}

pub async fn ids_on_message(db: &mut PgConnection, id: MessageId) -> Result<Vec<i64>> {
    let ids = query_scalar!(
        r#"SELECT hold_id AS "id!" FROM holds_among(ARRAY[$1::bigint]) "#,
        id.0
    );
    Ok(ids.fetch_all(db).await?)
}

pub async fn held_among(db: &mut PgConnection, messages: &[i64]) -> Result<Vec<i64>> {
    let held = query_scalar!(r#"SELECT held_among($1) AS "id!""#, messages);
    Ok(held.fetch_all(db).await?)
}

pub async fn add(db: &mut LockedQueue, id: ClassId, by: AccountId, reason: &str) -> Result<()> {
    query!(
        "INSERT INTO holds (class_id, given_to, held_by, reason) VALUES ($1, $1, $2, $3)",
        id.0,
        by.0,
        SealedText::from(reason) as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Ends the holds of the class and of those merged into it. Another class's hold ends only for the messages here.
pub async fn release(db: &mut LockedQueue, id: ClassId, holds: &[i64]) -> Result<()> {
    query_file!("src/classes/triage/sql/holds_release.sql", id.0, holds)
        .execute(&mut **db)
        .await?;
    Ok(())
}

/// Brings messages under the holds on earlier fingerprints of their causes. Gives those that were not under them.
pub async fn reach_by_cause(db: &mut LockedQueue, messages: &[i64]) -> Result<Vec<i64>> {
    let reached = query_file_scalar!("src/classes/triage/sql/holds_reach_by_cause.sql", messages);
    Ok(reached.fetch_all(&mut **db).await?)
}

/// The holds that messages have just brought to a class: the class that each was put on, and the one it has reached.
pub async fn newly_reached(
    db: &mut PgConnection,
    moved: &[i64],
) -> Result<Vec<(ClassId, ClassId)>> {
    let reached = query_file!("src/classes/triage/sql/holds_newly_reached.sql", moved);
    let reached = reached.map(|row| (ClassId(row.given_to), ClassId(row.class_id)));
    Ok(reached.fetch_all(db).await?)
}

/// A hold on the whole was meant for this part too, so the part keeps it when the merge is undone.
pub async fn keep_those_given_while_merged(db: &mut LockedQueue, id: ClassId) -> Result<()> {
    query!(
        "INSERT INTO holds (class_id, given_to, held_by, reason, held_at)
         SELECT $1, given_to, held_by, reason, held_at FROM lineage($1) l JOIN holds ON class_id = l.id
         WHERE l.id <> $1 AND held_at > l.since AND given_to <> $1",
        id.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
