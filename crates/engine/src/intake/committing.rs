use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

use sqlx::PgConnection;

use super::{Arrival, arrival::Basis, store};
use crate::{
    Engine, Result,
    database::column,
    failures, grouping, queues,
    replays::{self, Return},
};

impl Engine {
    /// Commits the arrivals that are new to `queue`. Calling it again with the same ones changes nothing.
    pub(super) async fn take_in(&self, queue: i32, mut arrivals: Vec<&mut Arrival>) -> Result<()> {
        loop {
            let mut tx = self.db.write().await?;
            queues::lock(&mut tx, queue).await?;
            let ids = column(&arrivals, |arrival| arrival.id().to_owned());
            let mut seen: HashSet<_> = store::known(&mut tx, queue, &ids)
                .await?
                .into_iter()
                .collect();
            arrivals.retain(|arrival| seen.insert(arrival.id().into()));
            if arrivals.is_empty() {
                return Ok(());
            }

            let fresh = column(&arrivals, |arrival| &**arrival);
            let returns = replays::recognise(
                &mut tx,
                queue,
                &column(&fresh, |arrival| &arrival.clues),
                false,
            )
            .await?;
            let bases = bases(&mut tx, queue, &fresh, &returns).await?;
            if fresh.iter().map(|arrival| &arrival.basis).eq(&bases) {
                store::insert(&mut tx, queue, &fresh, &returns).await?;
                failures::mark_matched(
                    &mut tx,
                    fresh
                        .iter()
                        .filter_map(|arrival| arrival.filing.failure.as_ref()),
                )
                .await?;
                let holds = grouping::follow_returns(&mut tx, &returns).await?;
                replays::halt_past_tolerance(&mut tx, &returns).await?;
                holds.record(&mut tx).await?;
                tx.commit().await?;
                tracing::debug!(
                    queue,
                    taken_in = fresh.len(),
                    came_back = returns.iter().flatten().count(),
                    "committed"
                );
                return Ok(());
            }

            // Reading large messages takes too long to do under the queue's lock.
            tx.rollback().await?;
            for (arrival, basis) in arrivals.iter_mut().zip(bases) {
                arrival.refile(&self.keys, basis)?;
            }
        }
    }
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
