//! Telling a queue's owner. An alert fires while a condition holds or an incident lasts, and each route hears of it
//! through an outbox.

mod channels;
mod conditions;
mod delivering;
mod firing;
mod incidents;
mod settings;
mod store;
mod tracker;
mod trail;

use std::sync::Arc;

use futures::future::join_all;
use nixie_domain::{
    Action, Actor, AlertFilter, AlertReport, AlertRoute, AuditAction, Page, Paging, Problem,
    Subject,
};
use time::OffsetDateTime;
use tokio_util::sync::CancellationToken;

use self::store::{alert_rows, outbox, reports};
pub use self::{
    channels::Channel,
    settings::{Alerting, Audience, ConfiguredRoute},
    store::reports::of_class,
};
use crate::{
    Result,
    foundation::{access::Scope, audit, database::Database, periodic, queues::Queues},
};

const LOOK_EVERY: std::time::Duration = std::time::Duration::from_secs(2);

/// Raises and delivers alerts, and lists them.
#[derive(Clone)]
pub struct Alerts {
    pub(crate) db: Database,
    pub(crate) queues: Queues,
    pub(crate) alerting: Arc<Alerting>,
}

impl Alerts {
    /// Each route has its own loop, so that a dead one holds up no other.
    pub(crate) async fn run(self, stop: CancellationToken) {
        let (alerts, stop, since) = (&self, &stop, OffsetDateTime::now_utc());
        let deliver =
            |route| periodic::repeat("deliver alerts", stop, move || alerts.deliver_next(route));
        let raise = periodic::repeat_every(LOOK_EVERY, "raise alerts", stop, || {
            alerts.fire_and_resolve(since)
        });
        tokio::join!(raise, join_all(self.alerting.routes.iter().map(deliver)));
    }

    /// Newest first.
    pub async fn list(
        &self,
        actor: &Actor,
        filter: &AlertFilter,
        paging: &Paging,
    ) -> Result<Page<AlertReport>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Alerts)
            .await?;
        let mut tx = self.db.read().await?;
        let rows =
            reports::list(&mut tx, &scope, filter, paging.after_id()?, paging.rows()?).await?;
        Ok(paging.page(rows, |report| [report.alert.id.0]))
    }

    /// The routes that hear of the actor's queues, without their addresses, which are secrets.
    pub async fn routes(&self, actor: &Actor) -> Result<Vec<AlertRoute>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Alerts)
            .await?;
        let mut routes = self.routes_and_their_failures(&scope).await?;
        let seen = self.queues.configured_in(&scope);
        let owners = Vec::from_iter(seen.filter_map(|queue| queue.settings.owner.as_ref()));
        routes.retain_mut(|route| {
            let is_for_all = route.owners.is_empty();
            route.owners.retain(|owner| owners.contains(&owner));
            is_for_all || !route.owners.is_empty()
        });
        Ok(routes)
    }

    pub(crate) async fn routes_and_their_failures(&self, scope: &Scope) -> Result<Vec<AlertRoute>> {
        if self.alerting.routes.is_empty() {
            return Ok(vec![]);
        }
        let mut failures = outbox::failures(&mut *self.db.pool().acquire().await?, scope).await?;
        let shown = |ConfiguredRoute { audience, channel }: &ConfiguredRoute| {
            let (failing, problem) = failures.remove(&audience.name).unzip();
            AlertRoute {
                name: audience.name.clone(),
                medium: channel.medium(),
                owners: audience.owners.clone(),
                on: audience.on.clone(),
                failing: failing.unwrap_or(0),
                problem,
            }
        };
        Ok(self.alerting.routes.iter().map(shown).collect())
    }

    /// Fires a test alert, which goes through the outbox as any alert does, and resolves after a minute.
    pub async fn test_route(&self, actor: &Actor, name: &str) -> Result<AlertReport> {
        let subject = Subject::AlertRoute(name.into());
        self.db
            .authorize(actor, Action::TestAlerts, &subject)
            .await?;
        if !self
            .alerting
            .routes
            .iter()
            .any(|route| route.audience.name == name)
        {
            return Err(Problem::not_found("alert route", name).into());
        }
        let mut tx = self.db.write().await?;
        let id = alert_rows::fire(&mut tx, &conditions::test(name, &actor.name)).await?;
        outbox::post(&mut tx, &[(id, name, 1)]).await?;
        let report = reports::load(&mut tx, &[id]).await?.remove(0);
        audit::record(&mut tx, actor, AuditAction::TestAlert {}, &subject, None).await?;
        tx.commit().await?;
        Ok(report)
    }
}
