//! Starting up, and handing out the services.

mod services;
mod supervisor;
mod workers;

use std::sync::Arc;

use nixie_aws::Aws;
use tokio::sync::watch;

pub use self::workers::Workers;
use crate::{
    Result,
    foundation::{
        database::{Database, Lane},
        keys::Keyring,
        progress::Roster,
        queues::Queues,
    },
    observers::{configuration::Settings, live::LiveState},
    replays::restore::RestoreDetector,
    upkeep::{key_rotation, registration, upgrade::Upgrade},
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
    roster: Roster,
}

impl Engine {
    /// A restore is dealt with before anything is written. The workers go on looking for one.
    pub async fn start(
        db: Database,
        keys: Keyring,
        aws: Aws,
        settings: Settings,
    ) -> Result<(Self, Workers)> {
        let db = db.in_lane(Lane::Workers);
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
        let keys = Arc::new(keys);
        let upgrade = Upgrade {
            db: db.clone(),
            keys: keys.clone(),
        };
        upgrade.run().await?;
        // An emulator's counts do not lag.
        let usual_lag = if aws.is_loopback() {
            time::Duration::ZERO
        } else {
            time::Duration::MINUTE
        };
        let engine = Self {
            queues: Queues::new(db.in_lane(Lane::Requests), aws.clone(), registered).await,
            count_lag: settings.count_lag.map_or(usual_lag, |lag| {
                time::Duration::seconds_f64(lag.as_secs_f64())
            }),
            db,
            keys,
            aws,
            settings: Arc::new(settings),
            live: watch::Sender::default(),
            roster: Roster::default(),
        };
        engine.mail().begin().await?;
        let for_requests = Self {
            db: engine.db.in_lane(Lane::Requests),
            ..engine.clone()
        };
        Ok((for_requests, Workers { engine, detector }))
    }

    /// Why this process should get no traffic, if so. Anyone may ask, so it names no queue. An unreachable queue
    /// leaves Nixie ready, because its pages are where that shows.
    pub async fn why_not_ready(&self) -> Option<String> {
        match self.db.is_writable().await {
            Err(_) => return Some("the database cannot be reached".into()),
            Ok(false) => return Some("the database is read-only".into()),
            Ok(true) => {}
        }
        let roster = self.roster.borrow();
        let down = roster.iter().find(|worker| !worker.is_up)?;
        Some(format!("the {} worker is making no progress", down.name))
    }
}
