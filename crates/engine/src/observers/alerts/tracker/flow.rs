//! Finding bursts in a flow of messages, and the moments at which one is worth a word.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{DAY, HOUR, LONGEST_WAIT, MINUTE, RECENT, SETTLES_IN};

/// A burst is an hour with this many times the usual.
const UNUSUAL: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// Messages that have just failed.
    Fresh,
    /// Those that failed earlier, or at an unknown time.
    Late,
}

impl Source {
    /// The least number of messages in an hour that makes a burst.
    pub fn threshold(self, usual: i64) -> i64 {
        let least = match self {
            Self::Fresh => 50,
            Self::Late => 20,
        };
        (usual * UNUSUAL).max(least)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flow {
    /// The last hour's messages. A key is the time of the first look in about a minute that saw any.
    arrivals: BTreeMap<i64, i64>,
    pub burst: Option<Burst>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Burst {
    /// `size` counts from here, which is up to an hour before it `began_at`.
    pub since: i64,
    pub size: i64,
    /// The usual rate when it began, which it must not raise itself.
    pub usual: i64,
    /// How many other messages were failing when it began.
    leftovers: i64,
    pub began_at: i64,
    /// When it last grew at something like its own pace.
    grew_at: i64,
    /// When a message last arrived at a rate of half the threshold or more.
    pub busy_at: i64,
    /// The size that was last said, or 0.
    pub said: i64,
    /// Since when it has been ten times that.
    pub tenfold_at: Option<i64>,
    /// How often it has been said for having stopped growing.
    settled: u32,
    /// The incident that tells of it.
    pub incident: Option<i64>,
    /// Its messages were in snoozed classes when it was last said.
    pub is_snoozed: bool,
}

impl Flow {
    pub fn add(&mut self, source: Source, now: i64, messages: i64, usual: i64, failing: i64) {
        let newest = self.arrivals.keys().next_back().copied();
        let minute = newest.filter(|&at| now - at < MINUTE).unwrap_or(now);
        *self.arrivals.entry(minute).or_default() += messages;
        self.arrivals.retain(|&at, _| now - at < HOUR);

        // A rate that has lasted for a day is the queue's new usual.
        let young = self
            .burst
            .as_ref()
            .filter(|burst| now - burst.began_at < DAY);
        let threshold = source.threshold(young.map_or(usual, |burst| burst.usual));
        let (is_busy, size) = (self.is_busy(now, threshold), self.after(now - HOUR));
        match &mut self.burst {
            Some(burst) => burst.grow(now, messages, is_busy),
            None if is_busy && size >= threshold => {
                self.burst = Some(Burst {
                    since: self.arrivals.keys().next().copied().unwrap_or(now),
                    size,
                    usual,
                    leftovers: (failing - size).max(0),
                    began_at: now,
                    grew_at: now,
                    busy_at: now,
                    tenfold_at: Some(now),
                    ..Burst::default()
                });
            }
            None => {}
        }
    }

    /// Whether the recent rate is at least half of `threshold` an hour.
    pub fn is_busy(&self, now: i64, threshold: i64) -> bool {
        self.after(now - RECENT) * (HOUR / RECENT) * 2 >= threshold
    }

    fn after(&self, from: i64) -> i64 {
        self.arrivals
            .range(from + 1..)
            .map(|(_, count)| count)
            .sum()
    }
}

impl Burst {
    fn grow(&mut self, now: i64, messages: i64, is_busy: bool) {
        // A look takes two seconds, so this is a tenth of its pace. A trickle must not keep it from settling.
        if messages * 5 * (now - self.began_at).max(2) >= self.size {
            self.grew_at = now;
        }
        self.size += messages;
        if is_busy {
            self.busy_at = now;
        }
        if self.size >= self.said * 10 {
            self.tenfold_at.get_or_insert(now);
        }
    }

    /// It is said when it is new or has grown tenfold, and when it has stopped well beyond what was said. Each time
    /// for the last reason takes a longer stop and more growth, so a burst that stutters is said only a few times.
    pub fn is_due(&self, now: i64) -> bool {
        let still_for = now - self.grew_at;
        if let Some(at) = self.tenfold_at {
            return still_for >= SETTLES_IN || now - at >= LONGEST_WAIT;
        }
        let ten_gaps = 10 * (self.grew_at - self.began_at) / self.size;
        self.incident.is_some()
            && still_for >= ten_gaps.max(SETTLES_IN * 3_i64.pow(self.settled))
            && self.size - self.said >= (self.said * 4_i64.pow(self.settled) / 20).max(50)
    }

    pub fn note_said(&mut self, incident: i64, failing: i64) {
        self.settled += u32::from(self.tenfold_at.take().is_none());
        self.said = self.size;
        self.incident = Some(incident);
        self.is_snoozed = !self.is_among(failing);
    }

    /// Whether so many messages can still include a tenth of it.
    pub fn is_among(&self, messages: i64) -> bool {
        messages >= self.leftovers + self.size / 10
    }
}
