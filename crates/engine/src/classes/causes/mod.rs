//! Seeing why a class fails: when its messages arrive, and what sets them apart.

mod shares;
mod store;

use std::collections::BTreeSet;

use nixie_domain::{Action, Actor, Arrivals, ClassId, Period, Profile, Subject, Timestamp};
use time::OffsetDateTime;

use crate::{
    Result,
    classes::triage,
    foundation::{access::Scope, database::Database},
};

/// Samples keep a page's cost the same for a class of any size.
const SAMPLE: i64 = 500;
const KEYS_SHOWN: usize = 12;

/// Charts and profiles of classes.
#[derive(Clone)]
pub struct Causes {
    pub(crate) db: Database,
}

impl Causes {
    /// Failures over time, in one queue or in all. The default period is the shortest that shows the first.
    pub async fn arrivals(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        period: Option<Period>,
    ) -> Result<Arrivals> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Queues)
            .await?;
        let scope = scope
            .narrowed_to(&mut *self.db.read().await?, queue)
            .await?;
        Ok(self
            .series(&scope, &[store::WHOLE_QUEUE], period)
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
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Classes)
            .await?;

        self.series(&scope, classes, period).await
    }

    async fn series(
        &self,
        scope: &Scope,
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
            undated: 0,
        };
        let mut series = vec![empty; classes.len()];
        for (class, step, arrivals, undated) in
            store::arrivals(&mut tx, scope, classes, from, step_seconds).await?
        {
            series[class].counts[step.min(steps as usize - 1)] += arrivals;
            series[class].undated += undated;
        }
        Ok(series)
    }

    pub async fn profile(&self, actor: &Actor, id: ClassId) -> Result<Profile> {
        triage::class_for(&self.db, actor, id).await?;
        let mut tx = self.db.read().await?;
        let (own, keys): (Vec<_>, Vec<_>) = store::sample(&mut tx, id, SAMPLE)
            .await?
            .into_iter()
            .map(|summary| (summary.facets, summary.business_keys))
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
