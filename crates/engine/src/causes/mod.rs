//! Seeing why a class fails: when its messages arrive, and what sets them apart.

mod shares;
mod store;

use std::collections::BTreeSet;

use nixie_domain::{Action, Actor, Arrivals, ClassId, Period, Profile, Timestamp};
use time::OffsetDateTime;

use crate::{Engine, Result, queues};

/// Samples keep a page's cost the same for a class of any size.
const SAMPLE: i64 = 500;
const KEYS_SHOWN: usize = 12;

impl Engine {
    /// Of one queue, or of all. The period is the shortest that shows the first arrival, unless it is given.
    pub async fn arrivals(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        period: Option<Period>,
    ) -> Result<Arrivals> {
        self.db.authorize(actor, Action::Read, "queues").await?;
        let scope = queues::named_or_seen(&mut *self.db.read().await?, actor, queue).await?;
        Ok(self
            .series(scope.as_deref(), &[store::WHOLE_QUEUE], period)
            .await?
            .remove(0))
    }

    /// One series for each class, which includes the classes that were merged into it.
    pub async fn arrivals_of(
        &self,
        actor: &Actor,
        classes: &[ClassId],
        period: Option<Period>,
    ) -> Result<Vec<Arrivals>> {
        self.db.authorize(actor, Action::Read, "classes").await?;
        let scope = queues::seen_by(&mut *self.db.read().await?, actor).await?;
        self.series(scope.as_deref(), classes, period).await
    }

    async fn series(
        &self,
        scope: Option<&[i32]>,
        classes: &[ClassId],
        period: Option<Period>,
    ) -> Result<Vec<Arrivals>> {
        let mut tx = self.db.read().await?;
        let (now, first) = store::now_and_first(&mut tx, scope, classes).await?;
        let period = period.unwrap_or(Period::covering(now - first.unwrap_or(now)));
        let (step_seconds, steps) = period.steps();
        let from = OffsetDateTime::UNIX_EPOCH
            + time::Duration::seconds((now / step_seconds - steps + 1) * step_seconds);
        let empty = Arrivals {
            period,
            from: Timestamp(from),
            step_seconds,
            counts: vec![0; steps as usize],
        };
        let mut series = vec![empty; classes.len()];
        for (class, step, arrivals) in
            store::arrivals(&mut tx, scope, classes, from, step_seconds).await?
        {
            series[class].counts[step.min(steps as usize - 1)] += arrivals;
        }
        Ok(series)
    }

    pub async fn profile(&self, actor: &Actor, id: ClassId) -> Result<Profile> {
        self.class(actor, id).await?;
        let mut tx = self.db.read().await?;
        let (own, keys): (Vec<_>, Vec<_>) = store::sample(&mut tx, id, SAMPLE)
            .await?
            .into_iter()
            .unzip();
        let others = store::sample_of_others(&mut tx, id, SAMPLE).await?;
        let mut seen = BTreeSet::new();
        let mut keys: Vec<_> = keys
            .into_iter()
            .flatten()
            .filter(|key| seen.insert(key.clone()))
            .collect();
        keys.truncate(KEYS_SHOWN);
        let (breakdowns, distinctive) = shares::compare(&own, &others);
        Ok(Profile {
            sampled: own.len() as i64,
            others_sampled: others.len() as i64,
            breakdowns,
            distinctive,
            keys,
            distinct_keys: seen.len() as i64,
        })
    }
}
