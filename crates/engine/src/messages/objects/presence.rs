//! Asking S3 whether the objects that messages point to are still there.

use std::{collections::HashMap, time::Duration};

use futures::{StreamExt, stream};
use nixie_aws::Fault;
use tokio::time::Instant;

use super::store::{self, Pointer};
use crate::{
    Result,
    foundation::{database::Database, keys::Keyring, queues::QueueHandle},
};

const AT_ONCE: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Present,
    Gone,
    NotAllowed,
    Denied,
    Unanswered,
    /// Its turn came too late to ask.
    OutOfTime,
}

/// The answer for each of the messages that points to S3. No question is begun once `time` has passed, and no
/// connection to Postgres is held while one is open.
pub async fn check(
    db: &Database,
    keys: &Keyring,
    queue: &QueueHandle,
    messages: &[i64],
    time: Duration,
) -> Result<HashMap<i64, Presence>> {
    let mut tx = db.read().await?;
    let pointers = store::pointers(&mut tx, keys, messages).await?;
    drop(tx);
    let (deadline, mut questions) = (Instant::now() + time, vec![]);
    for pointer in pointers {
        questions.push(ask(queue, pointer, deadline));
    }
    let answers = stream::iter(questions).buffer_unordered(AT_ONCE);
    Ok(answers.collect().await)
}

async fn ask(queue: &QueueHandle, pointer: Pointer, deadline: Instant) -> (i64, Presence) {
    let presence = match pointer.allowed_object(&queue.settings) {
        None => Presence::NotAllowed,
        Some(_) if Instant::now() > deadline => Presence::OutOfTime,
        Some(object) => match Box::pin(queue.aws.has_object(object)).await {
            Ok(true) => Presence::Present,
            Ok(false) => Presence::Gone,
            Err(error) => {
                tracing::warn!(id = pointer.message, %error, "cannot check a message's object in S3");
                match error.fault {
                    Fault::Denied => Presence::Denied,
                    _ => Presence::Unanswered,
                }
            }
        },
    };
    (pointer.message, presence)
}
