//! A draft's sends as ids, from its request until they are written.

use nixie_domain::{REHEARSAL, ReplayId};
use sqlx::{PgConnection, query, query_file_as, query_scalar};

use crate::{
    Result,
    foundation::{database::column, queues::LockedQueue},
    replays::{
        aftermath::CHUNK,
        planning::draft::{Draft, PlanEntry},
    },
};

/// At most a chunk of one stage. Its lists have an item for each message.
pub struct Part {
    pub stage: i32,
    pub messages: Vec<i64>,
    pub destinations: Vec<i32>,
    pub edits: Vec<Option<i64>>,
    /// The sum of its entries' `returns`.
    pub returns: i64,
}

impl Part {
    pub fn edited_messages(&self) -> Vec<i64> {
        let both = self.messages.iter().zip(&self.edits);
        both.filter(|(_, edit)| edit.is_some())
            .map(|(&message, _)| message)
            .collect()
    }
}

/// Needs no lock. The parts belong to no replay until the same transaction calls [`give_to`].
pub async fn add_all(db: &mut PgConnection, draft: &Draft) -> Result<()> {
    for (stage, entries) in split(draft) {
        let returns: i64 = entries.iter().map(|entry| i64::from(entry.returns)).sum();
        let messages = column(entries, |entry| entry.message);
        let destinations = column(entries, |entry| match stage {
            REHEARSAL => 0,
            _ => i32::from(entry.destination),
        });
        let edits = column(entries, |entry| draft.edits.get(&entry.message).copied());
        query!(
            "INSERT INTO plan_parts (stage, messages, destinations, edits, returns) VALUES ($1, $2, $3, $4, $5)",
            stage,
            &messages,
            &destinations,
            &edits as _,
            returns,
        )
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

/// The rehearsal copies what is reserved, so it is last.
fn split(draft: &Draft) -> Vec<(i32, &[PlanEntry])> {
    let (mut parts, mut rest) = (vec![], &draft.entries[..]);
    for (stage, &size) in (1..).zip(&draft.plan.stages) {
        let entries = rest.split_off(..size as usize).expect("the stages add up");
        parts.extend(entries.chunks(CHUNK).map(|part| (stage, part)));
    }
    parts.extend(draft.rehearsed.chunks(CHUNK).map(|part| (REHEARSAL, part)));
    parts
}

/// No part is committed without a replay, so this finds only the transaction's own.
pub async fn give_to(db: &mut LockedQueue, id: ReplayId) -> Result<()> {
    query!(
        "UPDATE plan_parts SET replay_id = $1 WHERE replay_id IS NULL",
        id.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Removes the replay's next part and counts it as prepared, unless it has more than `room` messages.
pub async fn take_next(db: &mut LockedQueue, id: ReplayId, room: usize) -> Result<Option<Part>> {
    let part = query_file_as!(
        Part,
        "src/replays/planning/sql/parts_take_next.sql",
        id.0,
        room as i32
    );
    Ok(part.fetch_optional(&mut **db).await?)
}

pub async fn any_left(db: &mut PgConnection, id: ReplayId) -> Result<bool> {
    let any = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM plan_parts WHERE replay_id = $1) AS "any!""#,
        id.0
    );
    Ok(any.fetch_one(db).await?)
}
