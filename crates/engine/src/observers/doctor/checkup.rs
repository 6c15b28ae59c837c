//! The diagnosis that pages show. It costs calls for every queue, so it is made only while someone asks.

use std::sync::Arc;

use nixie_aws::{Aws, queue_name};
use nixie_domain::{Action, Actor, Checkup, Finding, Page, Paging, Pair, Problem, Subject};
use time::Duration;
use tokio_util::sync::CancellationToken;

use super::{diagnose, store};
use crate::{
    Result,
    foundation::{access::Scope, database::Database, periodic, queues::Queues},
    observers::alerts::Alerting,
};

const STALE_AFTER: Duration = Duration::minutes(10);

/// Checks the queues for the pages, and keeps the latest findings.
#[derive(Clone)]
pub struct Doctor {
    pub(crate) db: Database,
    pub(crate) queues: Queues,
    pub(crate) aws: Aws,
    pub(crate) alerting: Arc<Alerting>,
}

impl Doctor {
    pub(crate) async fn run(self, stop: CancellationToken) {
        let step = || async {
            stop.run_until_cancelled(self.check_if_wanted())
                .await
                .unwrap_or(Ok(false))
        };
        periodic::repeat("check the queues", &stop, step).await;
    }

    /// The latest checkup. If that is stale, this also asks for a new one.
    pub async fn checkup(&self, actor: &Actor) -> Result<Checkup> {
        self.checkup_within(actor, STALE_AFTER).await
    }

    pub async fn check_again(&self, actor: &Actor) -> Result<Checkup> {
        self.checkup_within(actor, Duration::ZERO).await
    }

    async fn checkup_within(&self, actor: &Actor, age: Duration) -> Result<Checkup> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Findings)
            .await?;
        let mut db = self.db.pool().acquire().await?;
        let wanted = store::want_if_older(&mut db, age).await;
        wanted.or_else(|error| error.unless_read_only())?;
        let mut checkup = store::checkup(&mut db).await?;
        if !scope.is_everything() {
            let is_visible = |name: &str| scope.includes(name);
            checkup
                .pairs
                .retain(|pair| pair.queue.as_deref().is_some_and(is_visible));
            checkup.other_pairs.clear();
            checkup.queues = checkup
                .pairs
                .iter()
                .map(|pair| pair.sources.len() as i64 + 1)
                .sum();
            let visible = self.visible_in(&scope, &checkup);
            let findings = store::findings(&mut db, visible.as_deref(), None, None, i64::MAX);
            checkup.findings = findings.await?.len() as i64;
        }
        Ok(checkup)
    }

    /// The ARNs and SQS names of the scope's dead-letter queues, or None if the scope is everything.
    /// The checkup must be the scope's own.
    fn visible_in(&self, scope: &Scope, checkup: &Checkup) -> Option<Vec<String>> {
        let names = self
            .queues
            .configured_in(scope)
            .map(|queue| queue_name(&queue.settings.url).to_owned());
        let arns = checkup.pairs.iter().map(|pair| pair.arn.clone());
        (!scope.is_everything()).then(|| names.chain(arns).collect())
    }

    /// Worst first.
    pub async fn findings(&self, actor: &Actor, paging: &Paging) -> Result<Page<Finding>> {
        self.page(actor, None, paging).await
    }

    /// The findings of one pair, or without one, those of no pair: the checks that could not run.
    pub async fn findings_of(
        &self,
        actor: &Actor,
        pair: Option<&Pair>,
        paging: &Paging,
    ) -> Result<Page<Finding>> {
        let arn = pair.map_or("", |pair| pair.arn.as_str());
        self.page(actor, Some(arn), paging).await
    }

    async fn page(
        &self,
        actor: &Actor,
        pair: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<Finding>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Findings)
            .await?;
        let checkup = self.checkup(actor).await?;
        if checkup.checked_at.is_none() {
            return Err(Problem::Conflict(
                "The first check of the queues is under way. Ask again in a moment.".into(),
            )
            .into());
        }
        let rows = store::findings(
            &mut *self.db.read().await?,
            self.visible_in(&scope, &checkup).as_deref(),
            pair,
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        let shown = |(position, finding)| (position, as_shown_in(&scope, finding));
        Ok(paging.page_numbered(rows.into_iter().map(shown).collect()))
    }

    async fn check_if_wanted(&self) -> Result<bool> {
        if !store::claim(&mut *self.db.pool().acquire().await?).await? {
            return Ok(false);
        }
        let configured = Vec::from_iter(
            self.queues
                .configured()
                .iter()
                .map(|queue| &*queue.settings),
        );
        let audiences = Vec::from_iter(self.alerting.routes.iter().map(|route| &route.audience));
        let diagnosis = diagnose(&self.aws, &configured, &audiences).await;
        let mut tx = self.db.write().await?;
        store::replace(&mut tx, &diagnosis).await?;
        tx.commit().await?;
        Ok(true)
    }
}

/// Hides why a check could not run from those who see only some queues, since the reason can name any queue.
fn as_shown_in(scope: &Scope, finding: Finding) -> Finding {
    match finding.queue == "*" && !scope.is_everything() {
        true => Finding {
            message: "This was not checked for every queue. An admin can see why.".into(),
            fix: String::new(),
            ..finding
        },
        false => finding,
    }
}
