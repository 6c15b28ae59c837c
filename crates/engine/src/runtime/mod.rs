//! Starting up, and handing out the services.

mod services;
mod workers;

use std::sync::Arc;

use nixie_aws::Aws;
use tokio::sync::watch;

pub use self::workers::Workers;
use crate::{
    Result,
    foundation::{database::Database, keys::Keyring, queues::Queues},
    observers::{configuration::Settings, live::LiveState},
    replays::restore::RestoreDetector,
    upkeep::{key_rotation, registration},
};

/// What the services share. It has no use case of its own, and is cheap to clone.
#[derive(Clone)]
pub struct Engine {
    db: Database,
    keys: Arc<Keyring>,
    queues: Queues,
    /// In the process's own region and account.
    aws: Aws,
    settings: Arc<Settings>,
    /// How far SQS's counts can lag behind.
    count_lag: time::Duration,
    live: watch::Sender<LiveState>,
}

impl Engine {
    /// A restore is dealt with before anything is written. The workers go on looking for one.
    pub async fn start(
        db: Database,
        keys: Keyring,
        aws: Aws,
        settings: Settings,
    ) -> Result<(Self, Workers)> {
        let mut detector = RestoreDetector::new();
        detector
            .check(&db, &mut *db.pool().acquire().await?)
            .await?;
        key_rotation::choose_key(&db, &keys).await?;
        let mut registered = vec![];
        for queue in &settings.queues {
            registered.push((
                registration::register_queue(&db, queue).await?,
                queue.clone(),
            ));
        }
        // An emulator's counts do not lag.
        let usual_lag = if aws.is_loopback() {
            time::Duration::ZERO
        } else {
            time::Duration::MINUTE
        };
        let engine = Self {
            queues: Queues::new(db.clone(), aws.clone(), registered).await,
            count_lag: settings.count_lag.map_or(usual_lag, |lag| {
                time::Duration::seconds_f64(lag.as_secs_f64())
            }),
            db,
            keys: Arc::new(keys),
            aws,
            settings: Arc::new(settings),
            live: watch::Sender::default(),
        };
        engine.mail().begin().await?;
        Ok((engine.clone(), Workers { engine, detector }))
    }
}
