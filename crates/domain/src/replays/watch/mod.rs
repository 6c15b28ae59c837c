//! Whether a destination queue has finished with a stage, as a pure function of what was seen of it.
//!
//! Time alone is no evidence, and a message in flight or delayed may be ours, being retried. Either will do:
//! - the queue held nothing, for as long as its counts can lag;
//! - it has other traffic, its consumer reached the stage, and then kept up for as long as failing takes.
//!
//! All times are in seconds, on one clock.

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::{count, span};

/// A message that has been received this often no longer counts in CloudWatch's oldest age.
const RECEIVES_IN_OLDEST_AGE: i64 = 3;
/// Visible, in flight and delayed. A message can pass through each for every receive.
const COUNTS: i64 = 3;
/// How long a consumer may keep a message to itself, as one does that backs off, before a person is asked.
const LONGEST_RETRY: f64 = 3600.0;
/// How long past the watch a queue that is never empty is waited for, however long failing has taken before.
const LONGEST_WAIT: f64 = 6.0 * 3600.0;
/// Looks are seconds apart, so after this long the replay was paused, or no process ran.
const LONGEST_GAP: f64 = 45.0;
/// CloudWatch is later than SQS's own counts, by about this many times their lag.
const METRICS_LAG: f64 = 5.0;
/// CloudWatch has one point for each of these.
const METRICS_PERIOD: f64 = 60.0;

/// A stage that has been sent to one destination.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    pub destination: String,
    /// When the last send was over.
    pub sent_at: f64,
    /// Nobody is asked before this, which is the end of the plan's watch.
    pub until: f64,
    /// How long a consumer may then stand still.
    pub grace: f64,
    pub count_lag: f64,
    /// The stage's messages that went there, or may have, and have not come back.
    pub outstanding: i64,
    /// When a consumer last logged or reported a failure of a message of this replay.
    pub failed_at: Option<f64>,
}

/// One reading of the destination.
#[derive(Clone, Debug, Default)]
pub struct Look {
    pub at: f64,
    pub visible: i64,
    pub in_flight: i64,
    pub delayed: i64,
    pub delay_seconds: f64,
    pub max_receives: i64,
    /// From a message's first receive until it is dead-lettered. See [`time_to_fail`].
    pub time_to_fail: f64,
    /// CloudWatch's oldest age for each minute since the send, by the minute's start.
    pub oldest: Vec<(f64, f64)>,
    /// How many messages CloudWatch says were deleted since the send.
    pub deleted: Option<i64>,
}

/// What the looks so far add up to. It is stored between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// What the queue held before the stage's first send.
    held_before: i64,
    /// The same for its dead-letter queue, where Nixie does not take that in.
    pub dead_letters_before: Option<i64>,
    /// These three are read only once the counts can show the stage.
    held: Option<i64>,
    visible: Option<i64>,
    least_held: Option<i64>,
    empty_since: Option<f64>,
    /// How many times over it has filled up again.
    refills: f64,
    has_delayed: bool,
    has_other_traffic: bool,
    /// When a consumer was last seen at work.
    worked_at: Option<f64>,
    /// The consumer has taken everything that was visible by this time.
    taken_until: Option<f64>,
    reached_at: Option<f64>,
    longest_backlog: f64,
    /// How long the consumer has since stood still. No message fails meanwhile.
    stood_still: f64,
    /// When the stage last came nearer to its end.
    advanced_at: f64,
    looked_at: f64,
    finished_at: Option<f64>,
}

/// What a stage is waiting for.
#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    pub why: String,
    /// If it still waits then, the verdict is inconclusive.
    pub until: f64,
}

/// The longer of what a queue's settings give and what its dead letters really took, with a margin.
pub fn time_to_fail(visibility_seconds: i64, max_receives: i64, taken: Option<f64>) -> f64 {
    let settings = visibility_seconds * max_receives;
    let by_settings = (settings + (settings / 2).clamp(5, 60)) as f64;
    // Consumers add jitter to their backoff.
    by_settings.max(taken.unwrap_or(0.0) * 1.5)
}

impl Look {
    pub fn held(&self) -> i64 {
        self.visible + self.in_flight + self.delayed
    }
}

impl Progress {
    pub fn before_sending(held: i64) -> Self {
        Self {
            held_before: held,
            ..Self::default()
        }
    }

    pub fn afresh(&self) -> Self {
        Self {
            dead_letters_before: self.dead_letters_before,
            ..Self::before_sending(self.held_before)
        }
    }

    /// Readings count as a run only while someone keeps looking.
    pub fn forget_if_stale(&mut self, now: f64) {
        if now - self.looked_at > LONGEST_GAP {
            *self = self.afresh();
        }
    }

    /// When the destination was found to have finished, unless a failure has been reported since.
    pub fn finished_at(&self, watch: &Watch) -> Option<f64> {
        let by_count = (watch.outstanding == 0).then_some(watch.sent_at);
        let by_looks = self.finished_at.filter(|&at| watch.failed_at <= Some(at));
        by_looks.or(by_count)
    }

    /// Takes in one more look. Gives what is still waited for, or nothing if the stage is finished with.
    pub fn observe(&mut self, watch: &Watch, look: &Look) -> Option<Wait> {
        let gap = look.at - std::mem::replace(&mut self.looked_at, look.at);
        self.note_counts(watch, look);

        if self.reached_at.is_some() && self.stands_still(look) {
            self.stood_still += gap;
        }
        self.note_consumer(watch, look);
        let wait = self.wait(watch, look);
        self.finished_at = wait.is_none().then_some(look.at);
        wait
    }

    /// For a look that failed, which breaks the run of readings.
    pub fn unseen(&mut self, watch: &Watch, why: String) -> Wait {
        self.empty_since = None;
        Wait {
            why,
            until: self.looked_at.max(watch.until) + watch.grace + watch.count_lag,
        }
    }

    fn stands_still(&self, look: &Look) -> bool {
        look.visible > 0 && self.worked_at.is_some_and(|at| at < look.at)
    }

    fn note_counts(&mut self, watch: &Watch, look: &Look) {
        let held = look.held();
        self.empty_since = (held == 0).then(|| self.empty_since.unwrap_or(look.at));
        self.has_delayed |= look.delayed > 0;
        if look.in_flight > 0 || Some(look.visible) < self.visible {
            self.worked_at = Some(look.at);
        }
        // Until then, the counts may not show the stage at all.
        if look.at < watch.sent_at + watch.count_lag {
            return;
        }
        if self.least_held.is_none_or(|least| held < least) {
            (self.least_held, self.advanced_at) = (Some(held), look.at);
        }
        self.note_traffic(watch, look);
        (self.held, self.visible) = (Some(held), Some(look.visible));
    }

    /// Each count lags by itself, so a message on the move can show in all of them or in none, and one that is
    /// sent again with a delay is there twice for a moment. Neither may make a retry look like other traffic.
    fn note_traffic(&mut self, watch: &Watch, look: &Look) {
        let held = look.held();
        if let Some(before) = self.held.filter(|&before| before < held) {
            self.refills += (held - before) as f64 / held as f64;
        }
        let own_refills = match watch.count_lag > 0.0 || self.has_delayed {
            false => 0,
            // What it held before makes other traffic the likelier cause.
            true if self.held_before > 0 => 1,
            true => COUNTS * look.max_receives,
        };
        let is_as_before = (1..=self.held_before).contains(&held);
        let is_crowded = held > COUNTS * watch.outstanding;
        self.has_other_traffic |= is_as_before || is_crowded || self.refills > own_refills as f64;
    }

    fn note_consumer(&mut self, watch: &Watch, look: &Look) {
        let shown_at = watch.sent_at + look.delay_seconds;
        let mut taken_until = (look.visible == 0).then_some(look.at - watch.count_lag);
        for &(minute, age) in look.oldest.iter().filter(|_| look.visible > 0) {
            // The age passes over what has been received three times, also where the consumer has since stopped.
            if look.in_flight == 0 && (self.worked_at.is_some() || age == 0.0) {
                continue;
            }
            self.longest_backlog = self.longest_backlog.max(age);
            // A younger message that was delayed may be a copy of ours, sent again by its consumer.
            self.has_other_traffic |= age > 0.0 && minute - age > shown_at && !self.has_delayed;
            taken_until = Some((minute - age).max(taken_until.unwrap_or(f64::MIN)));
        }
        if taken_until > self.taken_until {
            (self.taken_until, self.advanced_at) = (taken_until, look.at);
        }
        if self.taken_until >= Some(shown_at) {
            self.reached_at.get_or_insert(look.at);
        }
    }

    /// By when a message of the stage that keeps failing has been dead-lettered, if the consumer keeps up.
    fn failed_by(&self, watch: &Watch, look: &Look) -> Option<f64> {
        let failing_since = self.reached_at?.max(watch.failed_at.unwrap_or(0.0));
        // Each receive that the oldest age cannot show waits behind the backlog again.
        let unseen_receives = (look.max_receives - RECEIVES_IN_OLDEST_AGE).max(0) as f64;
        let held_up = self.stood_still + unseen_receives * self.longest_backlog;
        Some(failing_since + look.time_to_fail + held_up)
    }

    fn wait(&self, watch: &Watch, look: &Look) -> Option<Wait> {
        let (name, lag) = (&watch.destination, watch.count_lag);
        let after = |moment: f64, patience: f64| moment.max(watch.until) + watch.grace + patience;
        // The margin is for a message that is in one count too briefly for a look to find it there.
        let must_stay_empty = lag + lag / 6.0;
        let stayed_empty = self
            .empty_since
            .is_some_and(|since| look.at - since >= must_stay_empty);
        // A consumer that is at work is waited for, though not for ever if the stage gets no further.
        let busy_until = |expected: f64| {
            expected
                .max(self.worked_at.unwrap_or(0.0))
                .clamp(self.advanced_at, self.advanced_at + LONGEST_RETRY)
        };
        let failed_by = self
            .failed_by(watch, look)
            .filter(|_| self.has_other_traffic);

        let (why, until) = if stayed_empty
            || failed_by.is_some_and(|at| self.taken_until >= Some(at))
        {
            look.deleted.filter(|&deleted| deleted == 0)?;
            (
                format!(
                    "{name} no longer shows this stage, but CloudWatch says that nothing was deleted from it. Was it purged?"
                ),
                after(self.empty_since.or(failed_by)?, METRICS_LAG * lag),
            )
        } else if look.held() == 0 {
            (
                format!(
                    "{name} shows no messages. Its counts can lag, so that has to hold for {}.",
                    span(must_stay_empty as i64)
                ),
                after(look.at, lag),
            )
        } else if let Some(failed_by) = failed_by {
            let why = match look.at < failed_by && !self.stands_still(look) {
                true => format!(
                    "{name} is never empty. Its consumer has reached this stage, and a failing message can take {} to come back.",
                    span((failed_by - self.reached_at?) as i64)
                ),
                false => format!(
                    "{name} has a backlog, and a failing message of this stage may still be in it. Is its consumer keeping up?"
                ),
            };
            (
                why,
                after(
                    busy_until(failed_by - self.stood_still),
                    METRICS_PERIOD + METRICS_LAG * lag,
                )
                .min(watch.until + LONGEST_WAIT),
            )
        } else if look.visible == 0 {
            (
                format!(
                    "{name} has {} in flight or delayed. Its consumer may still be at work on this stage, or be retrying it.",
                    count(look.held(), "message")
                ),
                after(
                    watch.failed_at.unwrap_or(0.0),
                    LONGEST_RETRY.max(2.0 * look.time_to_fail),
                ),
            )
        } else {
            let patience = match self.worked_at {
                Some(_) => look.time_to_fail + METRICS_LAG * lag,
                None => lag,
            };
            (
                format!(
                    "{name} still holds {}, so its consumer may not have reached this stage. Is it running?",
                    count(look.visible, "message")
                ),
                after(busy_until(watch.sent_at + lag), patience),
            )
        };
        Some(Wait { why, until })
    }
}
