//! Showing each queue to its tracker, and turning what that has to say into alerts.

use std::collections::HashMap;

use nixie_domain::AlertKind;
use sqlx::PgConnection;

use super::{
    conditions::AlertCondition,
    store::{
        alert_rows,
        causes::{self, Causes},
        successions, trackers,
    },
    tracker::{INCIDENT_KINDS, Look, News, Step, Topic},
};
use crate::{
    Result,
    foundation::queues::{QueueHandle, QueueId},
};

/// The firing alert of each queue's incidents, by their numbers.
type IncidentAlerts = HashMap<(QueueId, i64), i64>;

/// Needs the lock on alerts.
pub async fn follow(
    db: &mut PgConnection,
    queues: &HashMap<QueueId, &QueueHandle>,
    ids: &[i32],
) -> Result<()> {
    let mut alerts = IncidentAlerts::new();
    for alert in alert_rows::firing(db, ids).await? {
        if INCIDENT_KINDS.contains(&alert.kind) {
            alerts.insert((alert.queue, alert.subject), alert.id);
        }
    }
    let mut changed = vec![];
    let looks = trackers::look(db, ids).await?;
    let untold = successions::take(db, ids).await?;
    for (queue, remembered, mut look) in looks {
        let mut tracker = remembered.clone();
        for one in untold.iter().filter(|one| one.queue == queue.0) {
            tracker.pass_on(one.class, one.successor, one.came_back);
        }
        tracker.keep_incidents(|incident| alerts.contains_key(&(queue, incident)));
        if tracker.is_reminder_due(look.now) {
            look.untaken = trackers::untaken(db, queue).await?;
        }
        for news in tracker.step(&look) {
            record(db, queues[&queue], &look, &news, &mut alerts).await?;
        }
        if tracker != remembered {
            changed.push((queue, tracker));
        }
    }
    trackers::save(db, &changed).await
}

async fn record(
    db: &mut PgConnection,
    queue: &QueueHandle,
    look: &Look,
    news: &News,
    alerts: &mut IncidentAlerts,
) -> Result<()> {
    let causes = causes_of(db, queue.id, look, news).await?;
    let path = match causes.as_ref().map(|causes| &causes.named[..]) {
        Some([(only, _)]) => format!("/classes/{only}"),
        _ => queue.inbox(),
    };
    let condition = AlertCondition {
        subject: news.incident,
        causes,
        ..queue.condition(news.kind, news.words(look, queue.resets_ages()), path)
    };
    let key = (queue.id, news.incident);
    match news.step {
        Step::Opens => _ = alerts.insert(key, alert_rows::open(db, &condition).await?),
        Step::Updates => alert_rows::reword(db, alerts[&key], &condition).await?,
        Step::Ends => return alert_rows::end(db, alerts[&key], &condition.summary).await,
    }
    let (limits, mut kinds) = (queue.settings.alerts, news.kinds(look));
    kinds.retain(|kind| match kind {
        AlertKind::Depth => limits.depth.is_none(),
        AlertKind::OldestAge => limits.oldest_age.is_none(),
        _ => true,
    });
    alert_rows::add_update(db, alerts[&key], &kinds, news.urgency()).await
}

async fn causes_of(
    db: &mut PgConnection,
    queue: QueueId,
    look: &Look,
    news: &News,
) -> Result<Option<Causes>> {
    match news.topic {
        Topic::Burst { source, since, .. } => causes::of_burst(db, queue, source, since).await,
        Topic::Grown => {
            let failing = Vec::from_iter(look.failing_classes().map(|class| class.id));
            causes::of_classes(db, &failing).await
        }
        _ => causes::of_classes(db, &news.classes).await,
    }
}
