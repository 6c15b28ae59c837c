//! The diagnosis that pages show. It costs calls for every queue, so it is made only while someone asks.

use nixie_domain::{Action, Actor, Checkup, Finding, Page, Paging, Problem};
use time::Duration;
use tokio_util::sync::CancellationToken;

use super::{diagnose, store};
use crate::{Engine, Result, aws::queue_name, chore};

const STALE_AFTER: Duration = Duration::minutes(10);

pub async fn run(engine: Engine, stop: CancellationToken) {
    let step = || async {
        stop.run_until_cancelled(engine.check_if_wanted())
            .await
            .unwrap_or(Ok(false))
    };
    chore::repeat("check the queues", &stop, step).await;
}

impl Engine {
    /// Starts a new one if it is stale.
    pub async fn checkup(&self, actor: &Actor) -> Result<Checkup> {
        self.checkup_within(actor, STALE_AFTER).await
    }

    pub async fn check_again(&self, actor: &Actor) -> Result<Checkup> {
        self.checkup_within(actor, Duration::ZERO).await
    }

    async fn checkup_within(&self, actor: &Actor, age: Duration) -> Result<Checkup> {
        self.db.authorize(actor, Action::Read, "findings").await?;
        let mut db = self.db.pool().acquire().await?;
        store::want_if_older(&mut db, age).await?;
        let mut checkup = store::checkup(&mut db).await?;
        if actor.scope(Action::Read).is_some() {
            checkup.pairs.retain(|pair| actor.sees(&pair.queue));
            checkup.queues = checkup
                .pairs
                .iter()
                .map(|pair| pair.sources.len() as i64 + 1)
                .sum();
            checkup.findings = store::findings(
                &mut db,
                self.sqs_names_seen_by(actor).as_deref(),
                None,
                i64::MAX,
            )
            .await?
            .len() as i64;
        }
        Ok(checkup)
    }

    /// Of the dead-letter queues, or None for the whole account.
    fn sqs_names_seen_by(&self, actor: &Actor) -> Option<Vec<String>> {
        let seen = self
            .watched
            .iter()
            .filter(|queue| actor.sees(&queue.settings.name));
        actor.scope(Action::Read).map(|_| {
            seen.map(|queue| queue_name(&queue.settings.url).into())
                .collect()
        })
    }

    /// Worst first.
    pub async fn findings(&self, actor: &Actor, paging: &Paging) -> Result<Page<Finding>> {
        if self.checkup(actor).await?.checked_at.is_none() {
            return Err(Problem::Conflict(
                "The first check of the queues is under way. Ask again in a moment.".into(),
            )
            .into());
        }
        let rows = store::findings(
            &mut *self.db.read().await?,
            self.sqs_names_seen_by(actor).as_deref(),
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        let told = |(position, finding)| (position, as_told_to(actor, finding));
        Ok(paging.page_numbered(rows.into_iter().map(told).collect()))
    }

    async fn check_if_wanted(&self) -> Result<bool> {
        if !store::claim(&mut *self.db.pool().acquire().await?).await? {
            return Ok(false);
        }
        let configured = Vec::from_iter(self.watched.iter().map(|watched| &*watched.settings));
        let audiences = Vec::from_iter(self.alerting.routes.iter().map(|route| &route.audience));
        let diagnosis = diagnose(&self.aws, &configured, &audiences).await;
        let mut tx = self.db.write().await?;
        store::replace(&mut tx, &diagnosis).await?;
        tx.commit().await?;
        Ok(true)
    }
}

/// Why a check could not run can name any queue.
fn as_told_to(actor: &Actor, finding: Finding) -> Finding {
    match finding.queue == "*" && actor.scope(Action::Read).is_some() {
        true => Finding {
            message: "This was not checked for every queue. An admin can see why.".into(),
            fix: String::new(),
            ..finding
        },
        false => finding,
    }
}
