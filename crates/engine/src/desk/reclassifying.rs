//! Reading stored messages again, after a rule, a pointer or a reported failure has changed what they mean.

use std::time::{Duration, Instant};

use sqlx::PgConnection;

use crate::{
    Error, Result,
    classes::{
        failures,
        grouping::{
            self, Classification, Classifier, Sighting,
            store::{
                arrivals::{self, StoredArrival},
                outdated_titles, rules,
                successions::Rereading,
            },
        },
    },
    desk::{
        class_moves,
        successions::{self, KeptMerges},
    },
    foundation::{
        keys::Keyring,
        queues::{LockedQueue, QueueId},
    },
    messages::index,
};

pub const REGROUPING_BATCH: i64 = 500;
/// How long one batch may keep intake waiting for the queue's lock.
const MAX_BATCH_TIME: Duration = Duration::from_millis(250);
/// A batch reads this much however long it takes. Its messages decide which class keeps its id, and a busy moment
/// must not leave that to one of them.
const MIN_BATCH_BYTES: usize = 64 << 10;

pub struct Reclassified {
    /// How many of the given messages there was time for. At least one.
    pub messages: usize,
    pub moved: i64,
}

/// Classifies the first of these messages again, and moves those whose class has changed.
pub async fn reclassify(
    db: &mut LockedQueue,
    keys: &Keyring,
    queue: QueueId,
    messages: &[i64],
) -> Result<Reclassified> {
    failures::keep_reports_out(db).await?;
    let (done, classified, rereading) = loop {
        let classifier = rules::classifier_of(db, queue).await?;
        let (done, classified) = read_again(db, keys, &classifier, messages).await?;
        let Some(rereading) = Rereading::of(db, queue, &classified).await? else {
            break (done, classified, None);
        };
        if !rereading.extend_rules(db).await? {
            rereading.extend_holds(db).await?;
            rereading.rename_classes(db).await?;
            outdated_titles::confirm_passed_over(db, queue, &classified).await?;
            break (done, classified, Some(rereading));
        }
    };
    let causes = classified.iter().map(|one| {
        one.0.has_own_class(&one.1).then_some(Sighting {
            queue,
            cause: &one.1.cause,
            message: one.0.message,
            at: one.0.arrived_at,
        })
    });
    let classes = grouping::class_ids(db, &causes.collect::<Vec<_>>()).await?;
    let merges = match &rereading {
        Some(rereading) => successions::pass_on(db, rereading).await?,
        None => KeptMerges::default(),
    };
    let entries = classified
        .iter()
        .map(|(arrival, classification)| index::Entry {
            arrival: arrival.id,
            message: arrival.message,
            terms: &classification.terms,
        });
    let new_blocks = index::replace(db, &Vec::from_iter(entries)).await?;
    let (mut readings, mut latest) = (vec![], None);
    for ((arrival, classification), class) in classified.iter().zip(classes) {
        let earlier = latest.filter(|&(message, _)| message == arrival.message);
        let class = class.or(earlier.map(|(_, class)| class));
        latest = class.map(|class| (arrival.message, class));
        let failed_at = classification.failure_time(arrival.failing_since, arrival.arrived_at);
        let mut reading = classification.row(arrival.id, class, failed_at);
        reading.block = new_blocks.get(&arrival.id).copied();
        readings.push(reading);
    }
    arrivals::update(db, &readings).await?;
    failures::mark_matched(
        db,
        classified
            .iter()
            .filter_map(|(_, classification)| classification.failure.as_ref()),
    )
    .await?;
    let moving = [&messages[..done], &merges.messages[..]].concat();
    let moved = class_moves::follow_arrivals(db, &moving).await?;
    merges.record(db).await?;
    Ok(Reclassified {
        messages: done,
        moved: moved.record(db).await?,
    })
}

/// Classifies every arrival of as many messages as there is time for, and gives how many messages that was.
pub async fn read_again(
    db: &mut PgConnection,
    keys: &Keyring,
    classifier: &Classifier,
    messages: &[i64],
) -> Result<(usize, Vec<(StoredArrival, Classification)>)> {
    let stored = arrivals::of_messages(db, messages).await?;
    let names: Vec<_> = stored
        .iter()
        .map(|(arrival, sealed)| (arrival.queue, sealed.name.as_str(), arrival.aliases.clone()))
        .collect();
    let mut failures = failures::of_arrivals(db, &names).await?.into_iter();
    let (started, mut done, mut bytes, mut classified) = (Instant::now(), 0, 0, vec![]);
    for (arrival, sealed) in stored {
        if arrival.id == arrival.message {
            if bytes >= MIN_BATCH_BYTES && started.elapsed() > MAX_BATCH_TIME {
                break;
            }
            done += 1;
        }
        bytes += sealed.bytes.len();
        let (id, failure) = (sealed.name.clone(), failures.next().flatten());
        if sealed.is_removed() {
            continue;
        }
        match keys.open(sealed) {
            Ok(letter) => {
                let parsed = nixie_letters::ParsedLetter::new(&letter, &classifier.pointers);
                let classification = classifier.classify(keys, &id, &parsed, failure.as_ref());
                // What could not be stored once would stop every later batch.
                let raw = arrival.is_raw.then(|| classification.raw(&id));
                classified.push((arrival, raw.unwrap_or(classification)));
            }
            Err(Error::Damaged(why)) => tracing::error!(why, "a message cannot be read again"),
            Err(error) => return Err(error),
        }
    }
    Ok((done, classified))
}
