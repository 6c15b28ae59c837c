//! The workers that a process runs.

use std::sync::Arc;

use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    Engine,
    supervisor::{Supervisor, Worker},
};
use crate::{
    desk::intake::Intake,
    foundation::progress,
    replays::{restore::RestoreDetector, worker::ReplayWorker},
    upkeep::{
        fetching::Fetcher, indexing, key_rotation::KeyRotation, regrouping::Regrouper,
        removal::Expiry, tidying,
    },
};

pub struct Workers {
    pub(super) engine: Engine,
    pub(super) detector: RestoreDetector,
}

impl Workers {
    /// Takes messages in and carries replays out until `stop`, then finishes the work in hand.
    pub async fn run(self, stop: CancellationToken) {
        let Self { engine, detector } = self;
        let (db, aws) = (engine.db.clone(), engine.aws.clone());
        let supervisor = Supervisor {
            roster: engine.roster.clone(),
            stop,
            has_long_statement: Box::new(move || db.has_long_statement()),
            is_invoking: Box::new(move || aws.is_invoking()),
        };
        let mut workers = periodic_workers(&engine);
        workers.push(replays(&engine, detector));
        workers.extend(intakes(&engine));
        supervisor.run(workers).await;
    }
}

/// Their loops track the progress of each step.
fn periodic_workers(engine: &Engine) -> Vec<Worker> {
    vec![
        Worker::new("reopening", engine, |engine, stop| {
            engine.triage().reopen_in_time(stop)
        }),
        Worker::new("tasks", engine, |engine, stop| {
            engine.discards().run_tasks(stop)
        }),
        Worker::new("failures", engine, |engine, stop| {
            engine.failures().join_and_expire(stop)
        }),
        Worker::new("log_groups", engine, |engine, stop| {
            engine.failures().read_log_groups(stop)
        }),
        Worker::new("alerts", engine, |engine, stop| engine.alerts().run(stop)),
        Worker::new("checkpoints", engine, |engine, stop| {
            let every = engine.settings.checkpoint_every;
            engine.audit().sign_regularly(every, stop)
        }),
        Worker::new("doctor", engine, |engine, stop| engine.doctor().run(stop)),
        Worker::new("drills", engine, |engine, stop| engine.drills().run(stop)),
        Worker::new("live", engine, |engine, stop| engine.live().run(stop)),
        Worker::new("mail", engine, |engine, stop| engine.mail().run(stop)),
        Worker::new("metrics", engine, |engine, stop| engine.metrics().run(stop)),
        Worker::new(
            "expiry",
            engine,
            |Engine {
                 db, keys, queues, ..
             },
             stop| { Expiry { db, keys, queues }.run(stop) },
        ),
        Worker::new("key_rotation", engine, |Engine { db, keys, .. }, stop| {
            KeyRotation { db, keys }.run(stop)
        }),
        Worker::new("regrouping", engine, |Engine { db, keys, .. }, stop| {
            Regrouper { db, keys }.run(stop)
        }),
        Worker::new("fetching", engine, |engine, stop| {
            let (db, keys, queues) = (engine.db, engine.keys, engine.queues);
            Fetcher { db, keys, queues }.run(stop)
        }),
        Worker::new("indexing", &engine.db, indexing::run),
        Worker::new("tidying", &engine.db, tidying::run),
    ]
}

fn replays(engine: &Engine, detector: RestoreDetector) -> Worker {
    let worker = ReplayWorker {
        db: engine.db.clone(),
        keys: engine.keys.clone(),
        queues: engine.queues.clone(),
        count_lag: engine.count_lag,
    };
    // What this process has committed must be remembered across a restart of the worker.
    let with = (worker, Arc::new(Mutex::new(detector)));
    Worker::new("replays", &with, |(worker, detector), stop| {
        progress::track(worker.run(detector, stop))
    })
}

fn intakes(engine: &Engine) -> Vec<Worker> {
    let mut workers = vec![];
    for queue in engine.queues.configured() {
        let intake = Intake {
            db: engine.db.clone(),
            keys: engine.keys.clone(),
            queue: queue.clone(),
        };
        let worker = Worker::new("intake", &intake, |intake, stop| {
            progress::track(intake.run(stop))
        });
        workers.push(worker.of_queue(&queue.settings.name));
    }
    workers
}
