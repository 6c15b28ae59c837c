use std::{
    collections::{BTreeSet, HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

use nixie_domain::Actor;
use sqlx::PgConnection;

use super::{Arrival, arrival::Basis, store};
use crate::{
    Engine, Error, Result,
    database::column,
    failures, grouping, queues,
    replays::{self, Return},
};

const UNRECOGNISED: &str = "A dead letter could be stored only as a new message, so it may be one that this replay sent. \
                            Look at it, then resume.";

/// How much a commit attempts. Each leaves out more that could go wrong.
#[derive(Clone, Copy, PartialEq)]
enum Care {
    Full,
    Raw,
    /// Raw, and not matched against what was sent.
    Unrecognised,
}

/// The arrivals that cannot be stored at all, and so stay in SQS.
#[derive(Default)]
pub struct Stuck {
    pub ids: HashSet<String>,
    pub why: Option<String>,
}

impl Engine {
    /// Commits the arrivals that are new to `queue`. Calling it again with the same ones changes nothing.
    ///
    /// One message never stops a queue: a batch that keeps failing is split until the one at fault is alone.
    pub(super) async fn take_in(&self, queue: i32, arrivals: Vec<&mut Arrival>) -> Result<Stuck> {
        let (mut parts, mut stuck, mut stuck_groups) =
            (vec![arrivals], Stuck::default(), HashSet::new());
        let keeps_order = self
            .settings_of(queue)
            .is_some_and(|settings| settings.url.ends_with(".fifo"));
        while let Some(mut part) = parts.pop() {
            let behind =
                part.extract_if(.., |arrival| stuck_groups.contains(&arrival.group_digest));
            stuck
                .ids
                .extend(behind.map(|arrival| arrival.id().to_owned()));
            if blamed(self.commit(queue, &mut part, Care::Full).await)?.is_none() {
                continue;
            }
            if let [alone] = &mut part[..] {
                if let Some(error) = self.commit_somehow(queue, alone).await? {
                    stuck.ids.insert(alone.id().into());
                    stuck.why = Some(format!(
                        "Some messages cannot be stored, so they stay in SQS. One is {}. {error}",
                        alone.id()
                    ));
                    stuck_groups.extend(keeps_order.then(|| alone.group_digest.clone()));
                }
            } else {
                let later = part.split_off(part.len() / 2);
                parts.extend([later, part]);
            }
        }
        Ok(stuck)
    }

    /// Gives the last error if no way works.
    async fn commit_somehow(&self, queue: i32, arrival: &mut Arrival) -> Result<Option<Error>> {
        let mut last = None;
        for care in [Care::Full, Care::Raw, Care::Unrecognised] {
            match blamed(self.commit(queue, &mut [&mut *arrival], care).await)? {
                Some(error) => {
                    tracing::error!(queue, id = arrival.id(), %error, "cannot store a message");
                    last = Some(error)
                }
                None => return Ok(None),
            }
        }
        Ok(last)
    }

    async fn commit(&self, queue: i32, arrivals: &mut [&mut Arrival], care: Care) -> Result<()> {
        let mut locked = BTreeSet::from([queue]);
        loop {
            let mut tx = self.db.write().await?;
            queues::lock_each(&mut tx, &locked).await?;
            let ids = column(arrivals, |arrival| arrival.id().to_owned());
            let mut seen = HashSet::<_>::from_iter(store::known(&mut tx, queue, &ids).await?);
            let is_fresh = Vec::from_iter(ids.into_iter().map(|id| seen.insert(id)));
            let fresh = arrivals
                .iter()
                .zip(&is_fresh)
                .filter(|(_, is_fresh)| **is_fresh);
            let fresh = Vec::from_iter(fresh.map(|(arrival, _)| &**arrival));
            if fresh.is_empty() {
                return Ok(());
            }

            let clues = column(&fresh, |arrival| &arrival.clues);
            let returns = match care {
                Care::Unrecognised => Some(vec![None; fresh.len()]),
                _ => replays::recognise(&mut tx, queue, &mut locked, &clues, false).await?,
            };
            let Some(returns) = returns else {
                tx.rollback().await?;
                continue;
            };
            if care == Care::Full {
                let bases = bases(&mut tx, queue, &fresh, &returns).await?;
                if !fresh.iter().map(|arrival| &arrival.basis).eq(&bases) {
                    // Reading large messages takes too long to do under the queue's lock.
                    tx.rollback().await?;
                    let fresh = arrivals
                        .iter_mut()
                        .zip(is_fresh)
                        .filter(|(_, is_fresh)| *is_fresh);
                    for ((arrival, _), basis) in Vec::from_iter(fresh.zip(bases)) {
                        arrival.refile(&self.keys, basis).await?;
                    }
                    continue;
                }
            }
            write(&mut tx, queue, &fresh, &returns, care).await?;
            tx.commit().await?;
            tracing::debug!(
                queue,
                taken_in = fresh.len(),
                came_back = returns.iter().flatten().count(),
                "committed"
            );
            return Ok(());
        }
    }
}

/// Passes on an error that no message can have caused, and gives any other.
fn blamed(result: Result<()>) -> Result<Option<Error>> {
    match result {
        Err(error) if !error.may_lie_in_the_data() => Err(error),
        result => Ok(result.err()),
    }
}

async fn write(
    db: &mut PgConnection,
    queue: i32,
    arrivals: &[&Arrival],
    returns: &[Option<Return>],
    care: Care,
) -> Result<()> {
    let raw = column(arrivals, |arrival| {
        (care != Care::Full).then(|| arrival.filing.raw(arrival.id()))
    });
    let filings = arrivals.iter().zip(&raw);
    let filings =
        Vec::from_iter(filings.map(|(arrival, raw)| raw.as_ref().unwrap_or(&arrival.filing)));
    store::insert(db, queue, arrivals, &filings, returns).await?;
    let reported = Vec::from_iter(filings.iter().filter_map(|filing| filing.failure.as_ref()));
    failures::mark_matched(db, reported.into_iter()).await?;
    let holds = grouping::follow_returns(db, returns).await?;
    if care == Care::Unrecognised {
        let paused = replays::pause_those_in_queue(db, queue, UNRECOGNISED).await?;
        replays::record_pauses(db, &Actor::worker(), &paused, Some(UNRECOGNISED)).await?;
    }
    replays::halt_past_tolerance(db, returns).await?;
    holds.record(db).await
}

/// A message that came back is read as its own queue reads, wherever it arrived.
async fn bases(
    db: &mut PgConnection,
    queue: i32,
    arrivals: &[&Arrival],
    returns: &[Option<Return>],
) -> Result<Vec<Basis>> {
    failures::hold_still(db).await?;
    let names = column(arrivals, |arrival| {
        (queue, arrival.id(), &arrival.filing.reading.aliases[..])
    });
    let (mut schemes, mut bases) = (HashMap::new(), vec![]);
    for (failure, back) in failures::of_arrivals(db, &names)
        .await?
        .into_iter()
        .zip(returns)
    {
        let home = back.map_or(queue, |back| back.queue);
        if let Entry::Vacant(unknown) = schemes.entry(home) {
            unknown.insert(Arc::new(grouping::scheme_of(db, home).await?));
        }
        bases.push(Basis {
            scheme: schemes[&home].clone(),
            failure,
        });
    }
    Ok(bases)
}
