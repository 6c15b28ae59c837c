//! The figures that something outside watches, so that a dead Nixie raises an alarm too.

mod store;

use std::time::Duration;

use nixie_aws::{Aws, MetricPoint};
use nixie_domain::{Action, Actor, AlertRoute, Queue, ReplayState, Subject};
use tokio_util::sync::CancellationToken;

use crate::{
    Result,
    foundation::{
        access::Scope,
        database::Database,
        periodic,
        progress::{Roster, WorkerHealth},
        queues::{self, Queues},
    },
    observers::alerts::Alerts,
};

/// All but the workers cover the whole database, so every process gives the same. They hold no text from any message.
pub struct MetricValues {
    pub queues: Vec<QueueMetrics>,
    pub routes: Vec<AlertRoute>,
    pub workers: Vec<WorkerHealth>,
}

pub struct QueueMetrics {
    pub queue: Queue,
    /// 0 if none is parked.
    pub oldest_parked_seconds: f64,
    /// How many are in each live state.
    pub replays: [(ReplayState, i64); 4],
    pub alerts_firing: i64,
}

/// Gathers the figures for a scraper, and publishes some to CloudWatch.
#[derive(Clone)]
pub struct Metrics {
    pub(crate) db: Database,
    pub(crate) queues: Queues,
    pub(crate) alerts: Alerts,
    pub(crate) aws: Aws,
    pub(crate) namespace: Option<String>,
    pub(crate) roster: Roster,
}

impl Metrics {
    pub(crate) async fn run(self, stop: CancellationToken) {
        let Some(namespace) = &self.namespace else {
            return stop.cancelled().await;
        };
        periodic::repeat_every(Duration::from_mins(1), "publish metrics", &stop, || {
            self.publish(namespace)
        })
        .await;
    }

    /// The figures of the actor's queues, and of the routes that hear of them.
    pub async fn for_actor(&self, actor: &Actor) -> Result<MetricValues> {
        let routes = self.alerts.routes(actor).await?;
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Queues)
            .await?;
        self.gather(&scope, routes).await
    }

    /// The figures of every configured queue. This takes no actor, since the private listener's scraper has no account.
    pub async fn of_every_queue(&self) -> Result<MetricValues> {
        self.gather(
            &Scope::everything(),
            self.alerts
                .routes_and_their_failures(&Scope::everything())
                .await?,
        )
        .await
    }

    async fn gather(&self, scope: &Scope, routes: Vec<AlertRoute>) -> Result<MetricValues> {
        let mut tx = self.db.read().await?;
        let mut queues = queues::list(&mut tx, scope, None, i64::MAX).await?;
        queues.retain(|(id, _)| self.queues.settings_of(*id).is_some());
        let mut workers = self.roster.borrow().clone();
        workers.retain(|worker| {
            worker
                .queue
                .as_ref()
                .is_none_or(|queue| scope.includes(queue))
        });
        Ok(MetricValues {
            queues: store::of_queues(&mut tx, queues).await?,
            routes,
            workers,
        })
    }

    /// No heartbeat goes out while Postgres is down, since no alert could either.
    async fn publish(&self, namespace: &str) -> Result<bool> {
        let all = self.of_every_queue().await?;
        let mut data = vec![MetricPoint {
            metric: "Heartbeat",
            queue: None,
            value: 1.0,
        }];
        for QueueMetrics {
            queue,
            oldest_parked_seconds,
            ..
        } in &all.queues
        {
            let figures = [
                ("ParkedMessages", queue.counts.parked as f64),
                ("OldestParkedAgeSeconds", *oldest_parked_seconds),
            ];
            data.extend(figures.map(|(metric, value)| MetricPoint {
                metric,
                queue: Some(&queue.name),
                value,
            }));
        }
        self.aws.publish(namespace, &data).await?;
        Ok(false)
    }
}
