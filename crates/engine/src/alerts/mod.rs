//! Telling a queue's owner. An alert fires while a condition holds, and each route hears of it through an outbox.

mod channels;
mod conditions;
mod delivering;
mod firing;
mod settings;
mod store;
mod trail;

use futures::future::join_all;
use nixie_domain::{Action, Actor, AlertReport, AlertRoute, Deed, Page, Paging, Problem};
use time::OffsetDateTime;
use tokio_util::sync::CancellationToken;

pub(crate) use self::store::{
    announcements::forget_quiet_classes, firing::forget_titles, reports::of_class,
};
use self::store::{firing as alerts, outbox, reports};
pub use self::{
    channels::{Channel, Mailer},
    settings::{Alerting, Audience, Route, Thresholds},
};
use crate::{Engine, Result, audit, chore, queues};

const LOOK_EVERY: std::time::Duration = std::time::Duration::from_secs(2);

/// Each route has its own loop, so that a dead one holds up no other.
pub async fn run(engine: Engine, stop: CancellationToken) {
    let (engine, stop, since) = (&engine, &stop, OffsetDateTime::now_utc());
    let deliver = |route| chore::repeat("deliver alerts", stop, move || engine.deliver_next(route));
    let raise = chore::repeat_every(LOOK_EVERY, "raise alerts", stop, || {
        engine.fire_and_resolve(since)
    });
    tokio::join!(raise, join_all(engine.alerting.routes.iter().map(deliver)));
}

impl Engine {
    /// Newest first. `firing` picks those that are, or those that have resolved.
    pub async fn alerts(
        &self,
        actor: &Actor,
        firing: Option<bool>,
        paging: &Paging,
    ) -> Result<Page<AlertReport>> {
        self.db.authorize(actor, Action::Read, "alerts").await?;
        let mut tx = self.db.read().await?;
        let scope = queues::seen_by(&mut tx, actor).await?;
        let rows = reports::list(
            &mut tx,
            scope.as_deref(),
            firing,
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        Ok(paging.page(rows, |report| [report.alert.id.0]))
    }

    /// Without their addresses, which are secrets.
    pub async fn alert_routes(&self, actor: &Actor) -> Result<Vec<AlertRoute>> {
        self.db.authorize(actor, Action::Read, "alerts").await?;
        let mut routes = self.routes_and_their_failures().await?;
        let seen = self
            .watched
            .iter()
            .filter(|queue| actor.sees(&queue.settings.name));
        let owners = Vec::from_iter(seen.filter_map(|queue| queue.settings.owner.as_ref()));
        routes.retain_mut(|route| {
            let is_for_all = route.owners.is_empty();
            route.owners.retain(|owner| owners.contains(&owner));
            is_for_all || !route.owners.is_empty()
        });
        Ok(routes)
    }

    pub(crate) async fn routes_and_their_failures(&self) -> Result<Vec<AlertRoute>> {
        if self.alerting.routes.is_empty() {
            return Ok(vec![]);
        }
        let mut failures = outbox::failures(&mut *self.db.pool().acquire().await?).await?;
        let shown = |Route { audience, channel }: &Route| {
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

    /// It goes through the outbox as any alert does, and resolves after a minute.
    pub async fn test_route(&self, actor: &Actor, name: &str) -> Result<AlertReport> {
        let subject = format!("route/{name}");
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
        let id = alerts::fire(&mut tx, &conditions::test(name, &actor.name)).await?;
        outbox::post(&mut tx, &[(id, name)]).await?;
        let report = reports::load(&mut tx, &[id]).await?.remove(0);
        audit::record(&mut tx, actor, Deed::TestAlert {}, &subject, None).await?;
        tx.commit().await?;
        Ok(report)
    }
}
