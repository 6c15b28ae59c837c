//! Titles from before a queue was read in a new way, which may hold what is now a secret.

use std::collections::HashSet;

use sqlx::{query, query_file, query_scalar};

use super::{
    arrivals::StoredArrival,
    class_rows::{self, Sighting},
};
use crate::{
    Result,
    classes::grouping::Classification,
    foundation::{
        database::column,
        keys::SealedText,
        queues::{LockedQueue, QueueId},
    },
};

/// A class that a rule or a log has emptied still labels its notes and holds, so its messages keep its title current.
pub async fn confirm_passed_over(
    db: &mut LockedQueue,
    queue: QueueId,
    classified: &[(StoredArrival, Classification)],
) -> Result<()> {
    let mut sightings: Vec<Sighting> = vec![];
    for (arrival, classification) in classified {
        sightings.extend(classification.passed_over.iter().map(|cause| Sighting {
            queue,
            cause,
            message: arrival.message,
            at: arrival.arrived_at,
        }));
    }
    let fingerprints = column(&sightings, |seen| seen.cause.fingerprint.clone());
    let known = query_scalar!(
        "SELECT fingerprint FROM classes WHERE queue_id = $1 AND fingerprint = ANY($2)",
        queue.0,
        &fingerprints,
    );
    let known: HashSet<String> = known.fetch_all(&mut **db).await?.into_iter().collect();
    sightings.retain(|seen| known.contains(&seen.cause.fingerprint));
    class_rows::class_ids(db, &column(&sightings, |&seen| Some(seen))).await?;
    Ok(())
}

/// Wipes the titles that no message has confirmed. One that no message is left to confirm is masked again instead.
pub async fn wipe_unconfirmed(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    let outdated = query_file!("src/classes/grouping/sql/titles_outdated.sql", queue.0);
    let outdated = outdated.fetch_all(&mut **db).await?;
    let mut wiped = vec![];
    for class in outdated {
        let Some(Ok(title)) = class.kept.as_deref().map(SealedText::open) else {
            wiped.push(class.id);
            continue;
        };
        let masked = nixie_letters::mask(&title).into_owned();
        if masked != title {
            query!(
                "UPDATE classes SET title = $2::bytea WHERE id = $1",
                class.id,
                SealedText(masked) as _,
            )
            .execute(&mut **db)
            .await?;
        }
    }
    class_rows::give_neutral_titles(db, &wiped).await
}

/// Only a title's message could say whether the title quotes a value at a new `mask` pointer.
pub async fn wipe_those_of_unknown_messages(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    let classes = class_rows::with_titles_from(db, queue, &[class_rows::UNKNOWN_MESSAGE]).await?;
    class_rows::give_neutral_titles(db, &column(&classes, |class| class.id)).await
}
