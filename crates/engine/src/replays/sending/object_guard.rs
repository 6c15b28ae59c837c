//! Asking S3 again just before pointers are sent, because a plan can wait for days.

use std::{collections::HashMap, time::Duration};

use nixie_domain::{REHEARSAL, WarningKind};
use sqlx::PgConnection;

use super::{
    Sender,
    pacing::{MAX_SENDING, WAVE_SECONDS, is_ordered},
    wave::{LOOKAHEAD, heads_of_groups},
};
use crate::{
    Result,
    foundation::database::column,
    messages::objects::{self, Presence},
    replays::{
        sends::{self, SendEvent, SendRow},
        store::runs::Run,
    },
};

const TIME: Duration = Duration::from_secs(5);
const GONE: &str = "The object in S3 that it points to is gone.";

/// Which messages a step may send. By default, any.
#[derive(Default)]
pub struct ObjectGuard {
    /// Whether the object is gone, for each message that was looked at.
    seen: Option<HashMap<i64, bool>>,
}

impl ObjectGuard {
    /// Keeps the sends that may go, and releases those whose object is gone. The rest wait for a later step.
    pub fn sift(&self, rows: Vec<SendRow>, unsent: &mut Vec<(SendRow, SendEvent)>) -> Vec<SendRow> {
        let Some(seen) = &self.seen else {
            return rows;
        };
        let mut cleared = vec![];
        for row in rows {
            match seen.get(&row.message_id) {
                Some(true) => unsent.push((row, SendEvent::Released(Some(GONE.into())))),
                Some(false) => cleared.push(row),
                None => {}
            }
        }
        cleared
    }
}

impl Sender {
    /// Not if the plan sends messages whose object is gone, which its requester then asked for by name.
    pub(super) fn guards_objects(&self, run: &Run) -> bool {
        let mut warnings = run.plan.warnings.iter();
        !self.queue.settings.payload_buckets.is_empty()
            && run.stage != REHEARSAL
            && !warnings.any(|it| it.kind == WarningKind::ObjectGone && !it.left_out)
    }

    /// Looks at the messages that the next wave should hold. Call it with no lock.
    pub(super) async fn look_at_objects(&self, run: &Run) -> Result<ObjectGuard> {
        let mut tx = self.db.read().await?;
        let messages = next_wave(&mut tx, run).await?;
        drop(tx);
        let answers = objects::check(&self.db, &self.keys, &self.queue, &messages, TIME).await?;
        let seen = messages
            .into_iter()
            .filter_map(|id| match answers.get(&id) {
                Some(Presence::OutOfTime) => None,
                answer => Some((id, answer == Some(&Presence::Gone))),
            });
        Ok(ObjectGuard {
            seen: Some(seen.collect()),
        })
    }
}

async fn next_wave(db: &mut PgConnection, run: &Run) -> Result<Vec<i64>> {
    let size = ((run.rate * WAVE_SECONDS) as usize).clamp(1, MAX_SENDING);
    let rows = size * if is_ordered(run) { LOOKAHEAD } else { 1 };
    let mut heads = heads_of_groups(sends::waiting(db, run, 0, rows).await?);
    heads.truncate(size);
    Ok(column(&heads, |row| row.message_id))
}
