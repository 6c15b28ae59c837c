//! Storing a batch of arrivals, with fallbacks for a message that cannot be stored.

use std::{
    collections::{BTreeSet, HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

use nixie_domain::Actor;
use sqlx::PgConnection;

use super::{
    Intake,
    arrival::{Arrival, ClassifiedWith},
    store::new_arrivals,
};
use crate::{
    Error, Result,
    classes::{failures, grouping::store::rules},
    desk::class_moves,
    foundation::{
        database::column,
        queues::{self, LockedQueue, QueueId},
    },
    replays::{
        returns::{self, Return},
        store::runs,
        transitions,
    },
};

const UNRECOGNISED: &str = "A dead letter could be stored only as a new message, so it may be \
    one that this replay sent. Look at it, then resume.";

/// A statement is copied into its connection's buffers, and holds the queue's lock while it runs.
const MAX_COMMIT_BYTES: usize = 4 << 20;

/// How much a commit attempts. Each leaves out more that could go wrong.
#[derive(Clone, Copy, PartialEq)]
enum CommitMode {
    Full,
    Raw,
    /// Raw, and not matched against what was sent.
    Unrecognised,
}

/// The arrivals that cannot be stored at all, and so stay in SQS.
#[derive(Default)]
pub struct Unstored {
    pub ids: HashSet<String>,
    pub why: Option<String>,
}

impl Intake {
    /// Commits the arrivals that are new to the queue. Calling it again with the same ones changes nothing.
    ///
    /// One message never stops a queue: a batch that keeps failing is split until the one at fault is alone.
    /// One that is too large is split in the same way.
    pub(super) async fn take_in(&self, arrivals: Vec<&mut Arrival>) -> Result<Unstored> {
        let (mut parts, mut unstored, mut blocked_groups) =
            (vec![arrivals], Unstored::default(), HashSet::new());
        let keeps_order = self.queue.settings.url.ends_with(".fifo");
        while let Some(mut part) = parts.pop() {
            let behind =
                part.extract_if(.., |arrival| blocked_groups.contains(&arrival.group_digest));
            unstored
                .ids
                .extend(behind.map(|arrival| arrival.id().to_owned()));
            let bytes: usize = part.iter().map(|arrival| arrival.bytes()).sum();
            let fits = bytes <= MAX_COMMIT_BYTES || part.len() == 1;
            if fits && data_error(self.commit(&mut part, CommitMode::Full).await)?.is_none() {
                continue;
            }
            if let [alone] = &mut part[..] {
                if let Some(error) = self.commit_with_fallbacks(alone).await? {
                    unstored.ids.insert(alone.id().into());
                    unstored.why = Some(format!(
                        "Some messages cannot be stored, so they stay in SQS. One is {}. {error}",
                        alone.id()
                    ));
                    blocked_groups.extend(keeps_order.then(|| alone.group_digest.clone()));
                }
            } else {
                let later = part.split_off(part.len() / 2);
                parts.extend([later, part]);
            }
        }
        Ok(unstored)
    }

    /// Tries each commit mode in order, and gives the last error if none works.
    async fn commit_with_fallbacks(&self, arrival: &mut Arrival) -> Result<Option<Error>> {
        let mut last = None;
        for mode in [CommitMode::Full, CommitMode::Raw, CommitMode::Unrecognised] {
            match data_error(self.commit(&mut [&mut *arrival], mode).await)? {
                Some(error) => {
                    tracing::error!(queue = self.queue.id.0, id = arrival.id(), %error, "cannot store a message");
                    last = Some(error)
                }
                None => return Ok(None),
            }
        }
        Ok(last)
    }

    async fn commit(&self, arrivals: &mut [&mut Arrival], mode: CommitMode) -> Result<()> {
        let queue = self.queue.id;
        let mut locked = BTreeSet::from([queue]);
        loop {
            let mut tx = queues::lock_each(self.db.write().await?, locked.clone()).await?;
            let ids = column(arrivals, |arrival| arrival.id().to_owned());
            let mut seen =
                HashSet::<_>::from_iter(new_arrivals::known(&mut tx, queue, &ids).await?);
            let is_fresh = Vec::from_iter(ids.into_iter().map(|id| seen.insert(id)));
            let fresh = arrivals
                .iter()
                .zip(&is_fresh)
                .filter(|(_, is_fresh)| **is_fresh);
            let fresh = Vec::from_iter(fresh.map(|(arrival, _)| &**arrival));
            if fresh.is_empty() {
                return Ok(());
            }

            let identities = column(&fresh, |arrival| &arrival.identity);
            let returns = match mode {
                CommitMode::Unrecognised => Some(vec![None; fresh.len()]),
                _ => returns::recognise(&mut tx, queue, &mut locked, &identities, false).await?,
            };
            let Some(returns) = returns else {
                tx.rollback().await?;
                continue;
            };
            if mode == CommitMode::Full {
                let inputs = classification_inputs(&mut tx, queue, &fresh, &returns).await?;
                if !fresh
                    .iter()
                    .map(|arrival| &arrival.classified_with)
                    .eq(&inputs)
                {
                    // Reading large messages takes too long to do under the queue's lock.
                    tx.rollback().await?;
                    let fresh = arrivals
                        .iter_mut()
                        .zip(is_fresh)
                        .filter(|(_, is_fresh)| *is_fresh);
                    for ((arrival, _), classified_with) in Vec::from_iter(fresh.zip(inputs)) {
                        arrival.reclassify(&self.keys, classified_with).await?;
                    }
                    continue;
                }
            }
            write(&mut tx, queue, &fresh, &returns, mode).await?;
            tx.commit().await?;
            tracing::debug!(
                queue = queue.0,
                taken_in = fresh.len(),
                came_back = returns.iter().flatten().count(),
                "committed"
            );
            return Ok(());
        }
    }
}

/// Gives the error if a message may have caused it, and fails with any other.
fn data_error(result: Result<()>) -> Result<Option<Error>> {
    match result {
        Err(error) if !error.may_be_caused_by_data() => Err(error),
        result => Ok(result.err()),
    }
}

async fn write(
    db: &mut LockedQueue,
    queue: QueueId,
    arrivals: &[&Arrival],
    returns: &[Option<Return>],
    mode: CommitMode,
) -> Result<()> {
    let raw = column(arrivals, |arrival| {
        (mode != CommitMode::Full).then(|| arrival.classification.raw(arrival.id()))
    });
    let classifications = arrivals.iter().zip(&raw);
    let classifications = Vec::from_iter(
        classifications.map(|(arrival, raw)| raw.as_ref().unwrap_or(&arrival.classification)),
    );
    new_arrivals::insert(db, queue, arrivals, &classifications, returns).await?;
    let reported = Vec::from_iter(
        classifications
            .iter()
            .filter_map(|classification| classification.failure.as_ref()),
    );
    failures::mark_matched(db, reported.into_iter()).await?;
    let came_back = Vec::from_iter(returns.iter().flatten().map(|back| back.message));
    let moved = class_moves::follow_arrivals(db, &came_back).await?;
    if mode == CommitMode::Unrecognised {
        let paused = runs::pause_those_in_queue(db, queue, UNRECOGNISED).await?;
        transitions::record_pauses(db, &Actor::worker(), &paused, Some(UNRECOGNISED)).await?;
    }
    returns::halt_past_tolerance(db, returns).await?;
    moved.record(db).await?;
    Ok(())
}

/// What each arrival must be classified with. A return uses its own queue's classifier, wherever it arrived.
async fn classification_inputs(
    db: &mut PgConnection,
    queue: QueueId,
    arrivals: &[&Arrival],
    returns: &[Option<Return>],
) -> Result<Vec<ClassifiedWith>> {
    failures::keep_reports_out(db).await?;
    let names = column(arrivals, |arrival| {
        (queue, arrival.id(), arrival.classification.alias_digests())
    });
    let (mut classifiers, mut inputs) = (HashMap::new(), vec![]);
    for (failure, back) in failures::of_arrivals(db, &names)
        .await?
        .into_iter()
        .zip(returns)
    {
        let home = back.map_or(queue, |back| back.queue);
        if let Entry::Vacant(unknown) = classifiers.entry(home) {
            unknown.insert(Arc::new(rules::classifier_of(db, home).await?));
        }
        inputs.push(ClassifiedWith {
            classifier: classifiers[&home].clone(),
            failure,
        });
    }
    Ok(inputs)
}
