//! Restarts a worker that stalls or panics, and ends one that does not stop.

use std::time::Duration;

use futures::future::{BoxFuture, join_all};
use tokio::time::sleep;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::foundation::{
    backoff,
    progress::{Progress, Roster, WorkerHealth},
};

/// Time is counted in these, so that a process that was frozen does not blame its workers.
const TICK: Duration = Duration::from_secs(1);
/// Three times the longest deadline of a call.
const TICKS_TO_STALL: u32 = 90;
/// Any worker gets a little way before it meets the same trouble again.
const TICKS_TO_RECOVER: u32 = 5;
const TICKS_TO_STOP: u32 = 25;

pub struct Worker {
    name: &'static str,
    queue: Option<String>,
    start: Box<dyn Fn(CancellationToken) -> BoxFuture<'static, ()> + Send>,
}

impl Worker {
    /// Each start gets a clone of `with`.
    pub fn new<With, Work>(
        name: &'static str,
        with: &With,
        run: impl Fn(With, CancellationToken) -> Work + Send + 'static,
    ) -> Self
    where
        With: Clone + Send + 'static,
        Work: Future<Output = ()> + Send + 'static,
    {
        let with = with.clone();
        let start = move |stop: CancellationToken| -> BoxFuture<'static, ()> {
            Box::pin(run(with.clone(), stop))
        };
        Self {
            name,
            queue: None,
            start: Box::new(start),
        }
    }

    pub fn of_queue(mut self, queue: &str) -> Self {
        self.queue = Some(queue.into());
        self
    }
}

pub struct Supervisor {
    pub roster: Roster,
    pub stop: CancellationToken,
    /// While Postgres is at work on a long statement, any worker may be waiting for it or for its locks.
    pub has_long_statement: Box<dyn Fn() -> bool + Send + Sync>,
    /// Stopping before a function has answered would leave its message in doubt.
    pub is_invoking: Box<dyn Fn() -> bool + Send + Sync>,
}

impl Supervisor {
    pub async fn run(self, workers: Vec<Worker>) {
        let mut kept = vec![];
        for (place, worker) in workers.into_iter().enumerate() {
            self.roster.send_modify(|roster| {
                roster.push(WorkerHealth {
                    name: worker.name,
                    queue: worker.queue.clone(),
                    is_up: true,
                    restarts: 0,
                });
            });
            kept.push(self.keep_running(place, worker));
        }
        tokio::select! {
            _ = join_all(kept) => {}
            () = self.until_out_of_time() => tracing::warn!("a worker did not stop in time, and was ended"),
        }
    }

    async fn keep_running(&self, place: usize, worker: Worker) {
        let mut restarts = 0;
        loop {
            let progress = Progress::default();
            let work = progress.clone().observe((worker.start)(self.stop.clone()));
            let mut task = AbortOnDropHandle::new(tokio::spawn(work));
            let trouble = tokio::select! {
                ended = &mut task => match ended {
                    Ok(()) => return,
                    Err(_) => "panicked",
                },
                () = self.until_stalled(place, &progress) => "stalled",
            };
            tracing::error!(
                worker = worker.name,
                queue = worker.queue.as_deref(),
                "a worker {trouble}, and is restarted"
            );
            restarts += 1;
            self.roster.send_modify(|roster| {
                roster[place].is_up = false;
                roster[place].restarts = restarts;
            });
            // No two of one worker ever run at once.
            if !task.is_finished() {
                task.abort();
                _ = task.await;
            }
            let pause = sleep(backoff::after(restarts));
            if self.stop.run_until_cancelled(pause).await.is_none() {
                return;
            }
        }
    }

    async fn until_stalled(&self, place: usize, progress: &Progress) {
        let mut age = 0_u32;
        loop {
            sleep(TICK).await;
            if (self.has_long_statement)() {
                continue;
            }
            age = age.saturating_add(1);
            let still = progress.tick();
            if still >= TICKS_TO_STALL {
                return;
            }
            if still + TICKS_TO_RECOVER <= age {
                self.roster.send_modify(|roster| roster[place].is_up = true);
            }
        }
    }

    async fn until_out_of_time(&self) {
        self.stop.cancelled().await;
        let mut waited = 0;
        while waited < TICKS_TO_STOP {
            sleep(TICK).await;
            waited = if (self.is_invoking)() { 0 } else { waited + 1 };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        future::pending,
        sync::{
            Arc,
            atomic::{AtomicBool, Ordering::Relaxed},
        },
    };

    use tokio::task::JoinHandle;

    use super::*;
    use crate::{
        Result,
        foundation::{periodic, progress},
    };

    fn supervise(worker: Worker, is_excused: bool) -> (Roster, CancellationToken, JoinHandle<()>) {
        let (roster, stop) = (Roster::default(), CancellationToken::new());
        let supervisor = Supervisor {
            roster: roster.clone(),
            stop: stop.clone(),
            has_long_statement: Box::new(move || is_excused),
            is_invoking: Box::new(|| false),
        };
        (roster, stop, tokio::spawn(supervisor.run(vec![worker])))
    }

    async fn health_after(seconds: u64, roster: &Roster) -> (bool, u32) {
        sleep(Duration::from_secs(seconds)).await;
        let health = roster.borrow()[0].clone();
        (health.is_up, health.restarts)
    }

    async fn step(hangs: bool) -> Result<bool> {
        if hangs {
            pending::<()>().await;
        }
        Ok(false)
    }

    /// One of its two loops hangs while `broken`.
    async fn two_loops(broken: Arc<AtomicBool>, stop: CancellationToken) {
        tokio::join!(
            periodic::repeat("go on", &stop, || step(false)),
            periodic::repeat("hang", &stop, || step(broken.load(Relaxed))),
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_stalled_loop_is_restarted_and_down_until_it_gets_on() {
        let broken = Arc::new(AtomicBool::new(true));
        let (roster, ..) = supervise(Worker::new("loops", &broken, two_loops), false);
        assert_eq!(health_after(80, &roster).await, (true, 0));
        assert_eq!(health_after(80, &roster).await, (false, 1));
        broken.store(false, Relaxed);
        assert_eq!(health_after(600, &roster).await, (true, 2));
    }

    #[tokio::test(start_paused = true)]
    async fn a_spawned_step_can_stall_but_not_by_waiting_for_a_slow_answer() {
        for (hangs, restarts) in [(true, 1), (false, 0)] {
            let worker = Worker::new("steps", &hangs, |hangs, _| {
                progress::track(async move {
                    let work = progress::track(async move {
                        _ = step(hangs).await;
                        progress::wait_for(sleep(Duration::from_secs(900))).await;
                    });
                    let task = AbortOnDropHandle::new(tokio::spawn(progress::inherit(work)));
                    _ = progress::wait_for(task).await;
                })
            });
            let (roster, ..) = supervise(worker, false);
            assert_eq!(health_after(150, &roster).await.1, restarts);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_panic_is_restarted() {
        let broken = Arc::new(AtomicBool::new(true));
        let worker = Worker::new("panics", &broken, |broken, stop| async move {
            assert!(!broken.swap(false, Relaxed));
            stop.cancelled().await;
        });
        let (roster, ..) = supervise(worker, false);
        assert_eq!(health_after(1, &roster).await, (false, 1));
        assert_eq!(health_after(600, &roster).await, (true, 1));
    }

    #[tokio::test(start_paused = true)]
    async fn waiting_for_a_long_statement_is_no_stall_but_does_not_hold_up_a_stop() {
        let broken = Arc::new(AtomicBool::new(true));
        let (roster, stop, running) = supervise(Worker::new("loops", &broken, two_loops), true);
        assert_eq!(health_after(600, &roster).await, (true, 0));
        stop.cancel();
        running.await.unwrap();
    }
}
