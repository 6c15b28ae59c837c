//! Nixie's use cases, SQL, AWS calls and workers. Knows nothing of HTTP or pages.

mod accounts;
mod alerts;
mod audit;
use nixie_aws::{self as aws, Aws, AwsLocation};
mod backoff;
mod causes;
mod chore;
mod database;
mod drills;
mod error;
mod export;
mod failures;
mod grouping;
mod health;
mod intake;
mod key_lists;
mod keys;
mod live;
mod queues;
mod removal;
mod replays;
mod search;
mod submissions;
mod tasks;
mod text;
mod triage;
mod vitals;

use std::{collections::HashMap, sync::Arc};

use futures::future::join_all;
use tokio_util::sync::CancellationToken;

pub use self::{
    accounts::{Accounts, Identity, Pass, SESSION_LIFETIME, SignOn},
    alerts::{Alerting, Audience, Channel, Mailer, Route, Thresholds},
    audit::{Audit, Trust, read_checkpoints, verify_evidence},
    database::Database,
    error::{Error, Result},
    health::{Diagnosis, Discovered, diagnose, discover, least_policies},
    keys::{Keyring, SecretKey},
    live::Beat,
    queues::{QueueSettings, Staging},
    submissions::{Claim, Conclusion, Submission},
    vitals::{QueueVitals, Vitals},
};
use crate::queues::Watched;

pub struct Settings {
    pub queues: Vec<QueueSettings>,
    /// How long a request waits for approval.
    pub request_expiry: time::Duration,
    /// How long a failure waits for its message.
    pub keep_failures_for: std::time::Duration,
    pub alerting: Alerting,
    /// Where in CloudWatch to publish Nixie's own metrics, if anywhere.
    pub metrics_namespace: Option<String>,
    pub sign_on: SignOn,
    pub checkpoint_every: std::time::Duration,
    /// How far SQS's counts can lag behind, if not as far as its endpoint suggests.
    pub count_lag: Option<std::time::Duration>,
}

/// Every use case that touches messages. Cheap to clone.
#[derive(Clone)]
pub struct Engine {
    db: Database,
    keys: Arc<Keyring>,
    aws: Aws,
    places: Arc<tokio::sync::Mutex<HashMap<AwsLocation, Aws>>>,
    alerting: Arc<Alerting>,
    metrics_namespace: Option<String>,
    watched: Arc<[Watched]>,
    beat: tokio::sync::watch::Sender<Beat>,
    request_expiry: time::Duration,
    keep_failures_for: std::time::Duration,
    sign_on: SignOn,
    checkpoint_every: std::time::Duration,
    count_lag: Option<std::time::Duration>,
    witness: Arc<tokio::sync::Mutex<replays::Witness>>,
}

impl Engine {
    pub async fn new(db: Database, keys: Keyring, aws: Aws, settings: Settings) -> Result<Self> {
        let mut witness = replays::Witness::new();
        witness.check(&mut *db.pool().acquire().await?).await?;
        keys::choose(&db, &keys).await?;
        let watched = queues::register(&db, settings.queues).await?.into();
        Ok(Self {
            db,
            keys: Arc::new(keys),
            aws,
            places: Arc::default(),
            alerting: Arc::new(settings.alerting),
            metrics_namespace: settings.metrics_namespace,
            watched,
            beat: Default::default(),
            request_expiry: settings.request_expiry,
            keep_failures_for: settings.keep_failures_for,
            sign_on: settings.sign_on,
            checkpoint_every: settings.checkpoint_every,
            count_lag: settings.count_lag,
            witness: Arc::new(witness.into()),
        })
    }

    pub fn database(&self) -> &Database {
        &self.db
    }

    pub fn accounts(&self) -> Accounts {
        Accounts {
            db: self.db.clone(),
            sign_on: self.sign_on.clone(),
        }
    }

    pub fn audit(&self) -> Audit {
        Audit {
            db: self.db.clone(),
            keys: Some(self.keys.clone()),
        }
    }

    /// Takes messages in and carries replays out until `stop`, then finishes the work in hand.
    pub async fn work(&self, stop: CancellationToken) {
        let intakes = self
            .watched
            .iter()
            .map(|queue| intake::run(self.clone(), queue.clone(), stop.clone()));
        let mut workers: Vec<_> = intakes.map(tokio::spawn).collect();
        workers.extend([
            tokio::spawn(replays::run(self.clone(), stop.clone())),
            tokio::spawn(replays::note_settled_restores(self.clone(), stop.clone())),
            tokio::spawn(live::run(self.clone(), stop.clone())),
            tokio::spawn(tasks::run(self.clone(), stop.clone())),
            tokio::spawn(triage::reopen_in_time(self.clone(), stop.clone())),
            tokio::spawn(grouping::run(self.clone(), stop.clone())),
            tokio::spawn(failures::tidy(self.clone(), stop.clone())),
            tokio::spawn(failures::read_log_groups(self.clone(), stop.clone())),
            tokio::spawn(health::run(self.clone(), stop.clone())),
            tokio::spawn(alerts::run(self.clone(), stop.clone())),
            tokio::spawn(drills::run(self.clone(), stop.clone())),
            tokio::spawn(vitals::publish(self.clone(), stop.clone())),
            tokio::spawn(audit::run(self.clone(), stop.clone())),
            tokio::spawn(removal::expire(self.clone(), stop.clone())),
            tokio::spawn(keys::rewrap(self.clone(), stop.clone())),
        ]);
        // A process that has lost a worker must not go on looking healthy.
        join_all(workers.into_iter().map(|worker| async {
            let _stop_the_rest = stop.clone().drop_guard();
            worker.await.expect("a worker panicked");
        }))
        .await;
    }
}
