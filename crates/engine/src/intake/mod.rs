//! Brings dead letters from SQS into Postgres. Nothing is deleted before it is committed.

mod arrival;
mod committing;
mod copies;
mod copying;
mod health;
mod moving;
mod store;

use nixie_domain::IntakeMode;
use tokio_util::sync::CancellationToken;

use self::arrival::Arrival;
pub(crate) use self::copies::swept_since;
use crate::{Engine, queues::Watched};

pub async fn run(engine: Engine, queue: Watched, stop: CancellationToken) {
    let engine = engine.at(&queue.settings.place).await;
    match queue.settings.intake {
        IntakeMode::Move => moving::run(engine, queue, stop).await,
        IntakeMode::Copy => copying::run(engine, queue, stop).await,
    }
}
