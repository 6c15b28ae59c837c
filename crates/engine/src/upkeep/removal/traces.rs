//! What came from a message, and is stored outside its own rows.

use nixie_domain::Removal;

use super::store;
use crate::{
    Result,
    classes::{
        failures,
        grouping::store::{
            class_rows::{self, Sighting},
            rules, successions,
        },
    },
    desk::reclassifying,
    foundation::{
        database::column,
        keys::Keyring,
        queues::{LockedQueue, QueueId},
    },
    messages::index,
};

/// Removes the messages' search terms, reported failures and titles. It needs their arrivals as they were.
pub async fn remove(
    db: &mut LockedQueue,
    keys: &Keyring,
    queue: QueueId,
    messages: &[i64],
    removal: Removal,
) -> Result<()> {
    failures::keep_reports_out(db).await?;
    let arrivals = store::names_of_arrivals(db, messages).await?;
    let terms = column(&arrivals, |arrival| {
        let kept = arrival.keys.iter().filter(|_| removal == Removal::Expired);
        index::identifying_terms(&arrival.sqs_message_id, kept.map(String::as_str))
    });
    let entries =
        Vec::from_iter(
            arrivals
                .iter()
                .zip(&terms)
                .map(|(arrival, terms)| index::Entry {
                    arrival: arrival.id,
                    message: arrival.message,
                    terms,
                }),
        );
    index::replace(db, &entries).await?;

    let reported = store::failures_of(db, messages).await?;
    store::remove_failures(db, &reported).await?;

    let mut owners = messages.to_vec();
    owners.extend((removal == Removal::Erased).then_some(class_rows::UNKNOWN_MESSAGE));
    retitle(db, keys, queue, &owners).await
}

/// Gives each class that has its title from one of these messages the title of another of its own, or a neutral one.
async fn retitle(
    db: &mut LockedQueue,
    keys: &Keyring,
    queue: QueueId,
    messages: &[i64],
) -> Result<()> {
    let classes = class_rows::with_titles_from(db, queue, messages).await?;
    if classes.is_empty() {
        return Ok(());
    }
    class_rows::give_neutral_titles(db, &column(&classes, |class| class.id)).await?;
    let classifier = rules::classifier_of(db, queue).await?;
    for class in classes {
        let (_, read) =
            reclassifying::read_again(db, keys, &classifier, class.heir.as_slice()).await?;
        let own = read
            .iter()
            .find(|(_, read)| read.cause.fingerprint == class.fingerprint);
        let sighting = own.map(|(arrival, read)| Sighting {
            queue,
            cause: &read.cause,
            message: arrival.message,
            at: arrival.arrived_at,
        });
        class_rows::class_ids(db, &[sighting]).await?;
    }
    successions::take_titles(db, queue).await
}
