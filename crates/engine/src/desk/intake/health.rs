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
}

impl HealthReporter {
    pub fn new(intake: &Intake) -> Self {
        Self {
            db: intake.db.clone(),
            queue: intake.queue.clone(),
            reported: None,
        }
    }

    pub async fn report(&mut self, problem: Option<String>) {
        if self
            .reported
            .as_ref()
            .is_some_and(|(at, last)| *last == problem && at.elapsed() < HEARTBEAT)
        {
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
            )
            .await
        };
        match report.await {
            Ok(()) => self.reported = Some((Instant::now(), problem)),
            // The heartbeat stops, which shows as a stalled intake.
            Err(error) => tracing::warn!(queue, %error, "cannot record the state of intake"),
        }
    }
}
