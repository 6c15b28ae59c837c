//! Whether intake would have seen a message that was parked.

use nixie_aws::{Depth, VISIBILITY};
use nixie_domain::{IntakeMode, IntakeState, count};
use time::{Duration, OffsetDateTime};

use crate::{
    Result,
    foundation::{
        database::Database,
        queues::{self, QueueHandle},
    },
};

/// How long after the watch evidence is still waited for.
pub const GRACE: Duration = Duration::seconds(3);

const LONGEST_SWEEP: Duration = Duration::minutes(25);

/// How long a sweep may see fewer messages than SQS counts.
pub const LAG: Duration = Duration::seconds(75);

/// Why an arrival could go unnoticed.
pub struct BlindSpot {
    pub why: String,
    /// How long to wait for it to clear before giving up.
    pub patience: Duration,
}

/// Why a message that was parked by `until` might not be in Postgres.
pub async fn intake_blind_spot(
    db: &Database,
    queue: &QueueHandle,
    count_lag: Duration,
    until: OffsetDateTime,
    now: OffsetDateTime,
) -> Result<Option<BlindSpot>> {
    let mut db = db.pool().acquire().await?;
    let (url, health) = queues::health(&mut db, queue.id).await?;
    if health.state != IntakeState::Watching {
        return Ok(Some(cannot_see(
            health
                .problem
                .as_deref()
                .unwrap_or("No Nixie process is polling it"),
            GRACE,
        )));
    }
    if health.mode == IntakeMode::Move {
        drop(db);
        return Ok(match queue.aws.facts(&url).await {
            Ok(facts) => dead_letter_blind_spot(facts.depth, now - until, count_lag),
            Err(error) => Some(cannot_see(&error.to_string(), GRACE + count_lag)),
        });
    }
    if !queues::swept_since(&mut db, queue.id, until).await? {
        return Ok(Some(BlindSpot {
                why: "No sweep of the dead-letter queue has finished since, so an arrival could go unnoticed.".into(),
                patience: LONGEST_SWEEP,
            }));
    }
    Ok(match queues::health(&mut db, queue.id).await?.1.partial {
        false => None,
        true if url.ends_with(".fifo") => Some(cannot_see(
            "A FIFO queue shows only the head of each group. Unless it empties, a person has to skip this watch",
            GRACE * 2_i32 + count_lag,
        )),
        true => Some(cannot_see(
            "Its sweep saw fewer messages than it holds",
            LAG,
        )),
    })
}

/// A return could be waiting in the dead-letter queue, not be counted yet, or be hidden by a process that died with it.
fn dead_letter_blind_spot(depth: Depth, elapsed: Duration, lag: Duration) -> Option<BlindSpot> {
    let shown_again = lag + GRACE + VISIBILITY;
    // A count that has risen takes as long again to fall.
    let patience = shown_again + lag;
    if depth.visible > 0 {
        let behind = format!("It is {} behind", count(depth.visible, "message"));
        return Some(cannot_see(&behind, patience));
    }
    (elapsed < lag || depth.in_flight > 0 && elapsed < shown_again).then(|| BlindSpot {
        why: "The dead-letter queue has yet to show that intake has caught up with it.".into(),
        patience,
    })
}

pub fn cannot_see(cause: &str, patience: Duration) -> BlindSpot {
    BlindSpot {
        why: format!(
            "Intake cannot see all of the dead-letter queue, so an arrival could go unnoticed. {cause}."
        ),
        patience,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intake_has_caught_up_once_a_count_that_can_be_trusted_is_zero() {
        // Visible, in flight, seconds since the consumer finished, the lag, and the blind spot's patience.
        for (visible, in_flight, elapsed, lag, patience) in [
            (0, 0, 0, 0, None),
            (0, 0, 59, 60, Some(143)),
            (0, 0, 60, 60, None),
            (3, 0, 100, 60, Some(143)),
            (0, 1, 22, 0, Some(23)),
            (0, 1, 23, 0, None),
            (0, 1, 82, 60, Some(143)),
        ] {
            let depth = Depth {
                visible,
                in_flight,
                delayed: 0,
            };
            let blind_spot =
                dead_letter_blind_spot(depth, Duration::seconds(elapsed), Duration::seconds(lag));
            assert_eq!(
                blind_spot.map(|blind_spot| blind_spot.patience.whole_seconds()),
                patience,
                "{depth:?} after {elapsed} s"
            );
        }
    }
}
