//! Which of the picked messages a change can reach, and the true reason for each that it cannot.

use std::collections::BTreeMap;

use nixie_domain::{Actor, TaskKind, count};
use sqlx::PgConnection;

use super::store::obstacles::{self, Obstacle};
use crate::Result;

/// How many ids go into one query.
const BATCH: usize = 5000;

/// How many messages each obstacle stops.
#[derive(Default)]
pub struct LeftAlone(BTreeMap<Obstacle, i64>);

impl LeftAlone {
    /// Counts those of the messages that cannot be changed, and gives the rest.
    pub async fn take_from(
        &mut self,
        db: &mut PgConnection,
        actor: &Actor,
        kind: TaskKind,
        ascending: &[i64],
    ) -> Result<Vec<i64>> {
        let mut changeable = vec![];
        for batch in ascending.chunks(BATCH) {
            for (obstacle, ids) in obstacles::sort(db, actor, kind, batch).await? {
                match obstacle {
                    Some(obstacle) => *self.0.entry(obstacle).or_default() += ids.len() as i64,
                    None => changeable.extend(ids),
                }
            }
        }
        Ok(changeable)
    }

    pub fn is_only_held(&self) -> bool {
        (self.0.keys()).all(|obstacle| matches!(obstacle, Obstacle::Held | Obstacle::MayBeHeld))
    }

    /// Such as "2 messages on hold".
    pub fn words(&self) -> Vec<String> {
        let counts = self.0.iter();
        let words = counts.map(|(obstacle, &messages)| {
            let which = match obstacle {
                Obstacle::Taken => "that someone else acted on first",
                Obstacle::Confirmed => "whose discard is already confirmed",
                Obstacle::Removed => "whose payload is no longer stored",
                Obstacle::OwnDiscard => "whose discard was your own, for someone else to confirm",
                Obstacle::Held => "on hold",
                Obstacle::MayBeHeld => "that a regrouping may yet bring under a hold",
            };
            format!("{} {which}", count(messages, "message"))
        });
        words.collect()
    }
}
