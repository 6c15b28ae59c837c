//! Keeping the firing alerts equal to the conditions that hold. It follows states and not events, so a flood is
//! one alert, and nothing is missed over a restart.

use std::collections::HashMap;

use nixie_domain::{Medium, Urgency};
use sqlx::PgConnection;
use time::OffsetDateTime;

use super::{
    Alerts,
    conditions::{self, AlertCondition},
    incidents,
    store::{alert_rows, outbox, states},
    tracker::INCIDENT_KINDS,
};
use crate::{
    Result,
    foundation::queues::{QueueHandle, QueueId},
};

impl Alerts {
    pub(super) async fn fire_and_resolve(&self, since: OffsetDateTime) -> Result<bool> {
        let mut tx = self.db.write().await?;
        if !alert_rows::try_lock(&mut tx).await? {
            return Ok(false);
        }
        let queues: HashMap<_, _> = self
            .queues
            .configured()
            .iter()
            .map(|queue| (queue.id, queue))
            .collect();
        let ids = Vec::from_iter(queues.keys().map(|queue| queue.0));

        let mut current = vec![];
        for state in states::queues(&mut tx, &ids).await? {
            current.extend(conditions::of_queue(queues[&state.id], &state, since));
        }
        for subject in states::subjects(&mut tx, &ids).await? {
            current.push(conditions::of_subject(queues[&subject.queue], &subject));
        }
        sync_alerts(&mut tx, &ids, current).await?;
        incidents::follow(&mut tx, &queues, &ids).await?;
        alert_rows::resolve_leftovers(&mut tx, &ids).await?;
        self.post_deliveries(&mut tx, &queues, &ids).await?;
        self.announce_trail(&mut tx).await?;
        outbox::give_up_on_old(&mut tx).await?;
        tx.commit().await?;
        Ok(false)
    }

    /// A route that is added while an alert fires hears of it too.
    async fn post_deliveries(
        &self,
        db: &mut PgConnection,
        queues: &HashMap<QueueId, &QueueHandle>,
        ids: &[i32],
    ) -> Result<()> {
        let mut deliveries = vec![];
        for update in outbox::latest_updates(db, ids).await? {
            let queue = &queues[&update.queue].settings;
            for route in &self.alerting.routes {
                // A trigger would reopen an incident that someone has resolved in PagerDuty.
                let is_withheld = update.urgency == Urgency::Relief
                    && route.channel.medium() == Medium::Pagerduty;
                if route.audience.hears(queue, update.kind) && !is_withheld {
                    deliveries.push((update.alert, route.audience.name.as_str(), update.number));
                }
            }
        }
        outbox::post(db, &deliveries).await
    }
}

async fn sync_alerts(
    db: &mut PgConnection,
    queues: &[i32],
    current: Vec<AlertCondition>,
) -> Result<()> {
    let alerts = alert_rows::firing(db, queues).await?.into_iter();
    let mut ended: HashMap<_, _> = alerts
        .filter(|alert| !INCIDENT_KINDS.contains(&alert.kind))
        .map(|alert| ((Some(alert.queue), alert.kind, alert.subject), alert.id))
        .collect();
    let mut still_firing = vec![];
    for condition in current {
        match ended.remove(&(condition.queue, condition.kind, condition.subject)) {
            Some(alert) => still_firing.push(alert),
            None => _ = alert_rows::fire(db, &condition).await?,
        }
    }
    alert_rows::note_held(db, &still_firing).await?;
    alert_rows::resolve(db, &Vec::from_iter(ended.into_values())).await
}
