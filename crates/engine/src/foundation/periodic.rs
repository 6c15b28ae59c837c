//! A worker that is one step in a loop.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::{
    Result,
    foundation::{backoff, progress},
};

const IDLE: Duration = Duration::from_millis(500);

/// `step` says whether it found work. Each step commits on its own, so stopping between two loses nothing.
pub async fn repeat<Step>(what: &str, stop: &CancellationToken, step: impl Fn() -> Step)
where
    Step: Future<Output = Result<bool>>,
{
    repeat_every(IDLE, what, stop, step).await;
}

pub async fn repeat_every<Step>(
    idle: Duration,
    what: &str,
    stop: &CancellationToken,
    step: impl Fn() -> Step,
) where
    Step: Future<Output = Result<bool>>,
{
    let mut failures = 0;
    while !stop.is_cancelled() {
        let worked = progress::track(step()).await;
        failures = if worked.is_ok() { 0 } else { failures + 1 };
        let wait = match worked {
            Ok(true) => continue,
            Ok(false) => idle,
            Err(error) => {
                tracing::warn!(%error, "cannot {what}");
                backoff::after(failures)
            }
        };
        stop.run_until_cancelled(tokio::time::sleep(wait)).await;
    }
}
