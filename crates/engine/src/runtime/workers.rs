//! Running the workers, and stopping them.

use futures::future::join_all;
use tokio_util::sync::CancellationToken;

use super::Engine;
use crate::{
    desk::intake::Intake,
    replays::{restore::RestoreDetector, worker::ReplayWorker},
    upkeep::{key_rotation::KeyRotation, regrouping::Regrouper, removal::Expiry, tidying},
};

pub struct Workers {
    pub(super) engine: Engine,
    pub(super) detector: RestoreDetector,
}

impl Workers {
    /// Takes messages in and carries replays out until `stop`, then finishes the work in hand.
    pub async fn run(self, stop: CancellationToken) {
        let Self { engine, detector } = self;
        let (db, keys, queues) = (
            || engine.db.clone(),
            || engine.keys.clone(),
            || engine.queues.clone(),
        );
        let replays = ReplayWorker {
            db: db(),
            keys: keys(),
            queues: queues(),
            count_lag: engine.count_lag,
        };
        let mut workers = vec![
            tokio::spawn(replays.run(detector, stop.clone())),
            tokio::spawn(engine.triage().reopen_in_time(stop.clone())),
            tokio::spawn(engine.discards().run_tasks(stop.clone())),
            tokio::spawn(engine.failures().join_and_expire(stop.clone())),
            tokio::spawn(engine.failures().read_log_groups(stop.clone())),
            tokio::spawn(engine.alerts().run(stop.clone())),
            tokio::spawn(
                engine
                    .audit()
                    .sign_regularly(engine.settings.checkpoint_every, stop.clone()),
            ),
            tokio::spawn(engine.doctor().run(stop.clone())),
            tokio::spawn(engine.drills().run(stop.clone())),
            tokio::spawn(engine.live().run(stop.clone())),
            tokio::spawn(engine.mail().run(stop.clone())),
            tokio::spawn(engine.metrics().run(stop.clone())),
            tokio::spawn(
                Expiry {
                    db: db(),
                    keys: keys(),
                    queues: queues(),
                }
                .run(stop.clone()),
            ),
            tokio::spawn(
                KeyRotation {
                    db: db(),
                    keys: keys(),
                }
                .run(stop.clone()),
            ),
            tokio::spawn(
                Regrouper {
                    db: db(),
                    keys: keys(),
                }
                .run(stop.clone()),
            ),
            tokio::spawn(tidying::run(db(), stop.clone())),
        ];
        for queue in engine.queues.configured() {
            let intake = Intake {
                db: db(),
                keys: keys(),
                queue: queue.clone(),
            };
            workers.push(tokio::spawn(intake.run(stop.clone())));
        }
        // A process that has lost a worker must not go on looking healthy.
        join_all(workers.into_iter().map(|worker| async {
            let _stop_the_rest = stop.clone().drop_guard();
            worker.await.expect("a worker panicked");
        }))
        .await;
    }
}
