//! The figures that something outside watches, so that a dead Nixie raises an alarm too.

mod store;

use std::time::Duration;

use nixie_domain::{Actor, AlertRoute, Queue, ReplayState};
use tokio_util::sync::CancellationToken;

use crate::{Engine, Result, aws::Datum, chore, queues};

/// Of the whole database, so the same from every process. They hold no text from any message.
pub struct Vitals {
    pub queues: Vec<QueueVitals>,
    pub routes: Vec<AlertRoute>,
}

pub struct QueueVitals {
    pub queue: Queue,
    /// 0 if none is parked.
    pub oldest_parked_seconds: f64,
    /// How many are in each live state.
    pub replays: [(ReplayState, i64); 4],
    pub alerts_firing: i64,
}

pub async fn publish(engine: Engine, stop: CancellationToken) {
    let Some(namespace) = &engine.metrics_namespace else {
        return stop.cancelled().await;
    };
    chore::repeat_every(Duration::from_mins(1), "publish metrics", &stop, || {
        engine.publish_vitals(namespace)
    })
    .await;
}

impl Engine {
    /// Of the actor's queues, and of the routes that hear of them.
    pub async fn vitals_for(&self, actor: &Actor) -> Result<Vitals> {
        let routes = self.alert_routes(actor).await?;
        let mut queues = self.vitals().await?.queues;
        queues.retain(|each| actor.sees(&each.queue.name));
        Ok(Vitals { queues, routes })
    }

    /// For every configured queue. It takes no actor, because a scraper on the private listener has no account.
    pub async fn vitals(&self) -> Result<Vitals> {
        let routes = self.routes_and_their_failures().await?;
        let mut tx = self.db.read().await?;
        let mut queues = queues::list(&mut tx, None, None, i64::MAX).await?;
        queues.retain(|(id, _)| self.settings_of(*id).is_some());
        Ok(Vitals {
            queues: store::of_queues(&mut tx, queues).await?,
            routes,
        })
    }

    /// No heartbeat goes out while Postgres is down, since no alert could either.
    async fn publish_vitals(&self, namespace: &str) -> Result<bool> {
        let vitals = self.vitals().await?;
        let mut data = vec![Datum {
            metric: "Heartbeat",
            queue: None,
            value: 1.0,
        }];
        for QueueVitals {
            queue,
            oldest_parked_seconds,
            ..
        } in &vitals.queues
        {
            let figures = [
                ("ParkedMessages", queue.counts.parked as f64),
                ("OldestParkedAgeSeconds", *oldest_parked_seconds),
            ];
            data.extend(figures.map(|(metric, value)| Datum {
                metric,
                queue: Some(&queue.name),
                value,
            }));
        }
        self.aws.publish(namespace, &data).await?;
        Ok(false)
    }
}
