//! How workers show that they are getting on, and what their supervisor makes of it.

use std::{
    future::poll_fn,
    pin::pin,
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{sync::watch, time::timeout};

tokio::task_local! {
    static PROGRESS: Progress;
}

/// Every worker of this process.
pub type Roster = watch::Sender<Vec<WorkerHealth>>;

#[derive(Clone)]
pub struct WorkerHealth {
    pub name: &'static str,
    /// For a worker that serves one queue.
    pub queue: Option<String>,
    /// False from when it stalls or panics until it makes progress again.
    pub is_up: bool,
    pub restarts: u32,
}

/// For each piece of work that a worker has in hand, how many ticks it has stood still.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Vec<Weak<AtomicU32>>>>);

impl Progress {
    /// Collects what `worker` gives to [`track`].
    pub fn observe<Work: Future>(self, worker: Work) -> impl Future<Output = Work::Output> {
        PROGRESS.scope(self, worker)
    }

    /// Counts a tick, and says for how many the stillest piece of work has not moved.
    pub fn tick(&self) -> u32 {
        let pieces = self.0.lock().expect("no holder panics");
        let in_hand = pieces.iter().filter_map(Weak::upgrade);
        let still = in_hand.map(|ticks| ticks.fetch_add(1, Relaxed) + 1);
        still.max().unwrap_or(0)
    }

    fn add(&self, piece: &Arc<AtomicU32>) {
        let mut pieces = self.0.lock().expect("no holder panics");
        pieces.retain(|piece| piece.strong_count() > 0);
        pieces.push(Arc::downgrade(piece));
    }
}

/// `work` makes progress whenever something that it waits for happens: an answer, a failure or the end of a pause.
pub async fn track<Work: Future>(work: Work) -> Work::Output {
    let still = Arc::new(AtomicU32::new(0));
    _ = PROGRESS.try_with(|progress| progress.add(&still));
    let mut work = pin!(work);
    // The set polls it only when it is woken itself, and not along with the rest of its task.
    let mut alone = FuturesUnordered::new();
    alone.push(poll_fn(move |context| {
        still.store(0, Relaxed);
        work.as_mut().poll(context)
    }));
    alone.next().await.expect("the set holds the work")
}

/// For a task that a worker spawns: what it gives to [`track`] counts as that worker's.
pub fn inherit<Work: Future>(task: Work) -> impl Future<Output = Work::Output> {
    let progress = PROGRESS.try_with(Progress::clone).unwrap_or_default();
    progress.observe(task)
}

/// A wait that is no stall however long it takes, because `work` is tracked elsewhere or has its own deadline.
pub async fn wait_for<Work: Future>(work: Work) -> Work::Output {
    let mut work = pin!(work);
    loop {
        if let Ok(done) = timeout(Duration::from_secs(1), work.as_mut()).await {
            return done;
        }
    }
}
