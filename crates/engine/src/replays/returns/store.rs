//! Sends that may yet come back. They are the ones that still have a payload digest.

use sqlx::{PgConnection, query, query_file_as};
use time::OffsetDateTime;

use super::{ArrivalIdentity, Return};
use crate::{
    Result,
    foundation::{
        keys::{self, SealedText},
        queues::{LockedQueue, QueueId},
    },
    replays::sends::SendRow,
};

pub struct Outstanding {
    pub row: SendRow,
    pub queue_id: QueueId,
    pub class_id: i64,
    pub destination_arn: String,
    pub first_tried_at: OffsetDateTime,
    pub now: OffsetDateTime,
}

/// Every send that one of these arrivals might be a return of, latest first. A payload counts for
/// as long as SQS could have kept the send.
pub async fn find(
    db: &mut PgConnection,
    queue: QueueId,
    arrivals: &[&ArrivalIdentity],
    rehearsal: bool,
) -> Result<Vec<Outstanding>> {
    let ids = arrivals
        .iter()
        .flat_map(|identity| [Some(&identity.sqs_message_id), identity.claimed_id.as_ref()]);
    let keys = keys::unlocked()?;
    let ids = Vec::from_iter(ids.flatten().map(|id| keys.id_digest(id)));
    let (replays, messages): (Vec<_>, Vec<_>) = arrivals
        .iter()
        .filter_map(|identity| identity.marker)
        .unzip();
    let payloads: Vec<_> = arrivals
        .iter()
        .flat_map(|identity| &identity.payloads)
        .map(Vec::as_slice)
        .collect();
    let found = query_file_as!(
        Outstanding,
        "src/replays/returns/sql/find.sql",
        queue.0,
        &ids,
        &replays,
        &messages,
        &payloads as _,
        rehearsal,
    );
    Ok(found.fetch_all(db).await?)
}

/// Keeps why each of a rehearsal's copies came back, since the copy itself is not kept.
pub async fn explain_rehearsal_returns(
    db: &mut LockedQueue,
    errors: &[(Return, String)],
) -> Result<()> {
    query!(
        "UPDATE sends s SET detail = e.title
         FROM unnest($1::bigint[], $2::bigint[], $3::bytea[]) AS e (replay, message, title)
         WHERE s.replay_id = e.replay AND s.message_id = e.message AND s.stage = 0",
        &errors
            .iter()
            .map(|(back, _)| back.replay)
            .collect::<Vec<_>>(),
        &errors
            .iter()
            .map(|(back, _)| back.message)
            .collect::<Vec<_>>(),
        &errors
            .iter()
            .map(|(_, title)| SealedText::from(title.as_str()))
            .collect::<Vec<_>>() as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
