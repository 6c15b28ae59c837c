//! Intake's heartbeat.

use std::time::{Duration, Instant};

use super::Intake;
use crate::foundation::{
    database::Database,
    queues::{self, QueueHandle},
};

const HEARTBEAT: Duration = Duration::from_secs(5);

/// Tells the database, and so every process's pages, whether this queue is being taken in.
pub struct HealthReporter {
    db: Database,
    queue: QueueHandle,
    reported: Option<(Instant, Option<String>)>,
    caught_up: bool,
}

impl HealthReporter {
    pub fn new(intake: &Intake) -> Self {
        Self {
            db: intake.db.clone(),
            queue: intake.queue.clone(),
            reported: None,
            caught_up: false,
        }
    }

    /// Whether it has found the queue empty since it started, or last failed.
    pub fn has_caught_up(&self) -> bool {
        self.caught_up
    }

    /// `found_nothing` is whether it has just seen that nothing more waits to be taken in.
    pub async fn report(&mut self, problem: Option<String>, found_nothing: bool) {
        let caught_up = problem.is_none() && (self.caught_up || found_nothing);
        let is_known = self
            .reported
            .as_ref()
            .is_some_and(|(at, last)| *last == problem && at.elapsed() < HEARTBEAT);
        if is_known && caught_up == self.caught_up {
            return;
        }
        let queue = &self.queue.settings.name;
        if let Some(problem) = &problem {
            tracing::warn!(queue, problem, "intake is failing");
        }
        let report = async {
            queues::report_health(
                &mut *self.db.pool().acquire().await?,
                self.queue.id,
                problem.as_deref(),
                found_nothing && problem.is_none(),
            )
            .await
        };
        match report.await {
            Ok(()) => {
                (self.reported, self.caught_up) = (Some((Instant::now(), problem)), caught_up)
            }
            // The heartbeat stops, which shows as a stalled intake.
            Err(error) => tracing::warn!(queue, %error, "cannot record the state of intake"),
        }
    }
}
