//! Finding bursts in a flow of messages, and the moments at which one is worth a word.

use std::collections::BTreeMap;

use nixie_domain::Urgency;
use serde::{Deserialize, Serialize};

use super::{
    DAY, DEEP, HOUR, LONGEST_WAIT, Look, MINUTE, RECENT, SETTLES_IN,
    share::{Change, Share},
};

/// A burst is an hour with this many times the usual.
const UNUSUAL: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// Messages that have just failed.
    Fresh,
    /// Those that failed earlier, or may have.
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

    pub fn urgency(self) -> Urgency {
        match self {
            Self::Fresh => Urgency::Urgent,
            Self::Late => Urgency::Calm,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flow {
    /// The last hour's messages. A key is the time of the first look in about a minute that saw any.
    /// Until there is a burst, it leaves out those that have gone or been told of.
    arrivals: BTreeMap<i64, i64>,
    /// Where the burst's messages are, or until there is one, those of `arrivals`.
    share: Share,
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
    pub began_at: i64,
    /// When it last grew at something like its own pace.
    grew_at: i64,
    /// When a message last arrived at a rate of half the threshold or more.
    pub busy_at: i64,
    /// The size that was last said, or 0.
    pub said: i64,
    /// Since when it has been news, which waits for its size to settle.
    pub news_since: Option<i64>,
    /// How often it has been said for having stopped growing.
    settled: u32,
    /// The incident that tells of it.
    pub incident: Option<i64>,
    /// Its messages were in snoozed classes when it was last said.
    is_snoozed: bool,
}

impl Flow {
    pub fn follow(
        &mut self,
        source: Source,
        look: &Look,
        change: &Change,
        arrived: i64,
        usual: i64,
    ) {
        self.arrivals.retain(|&at, _| look.now - at < HOUR);
        if self.burst.is_none() {
            self.share.limit_each_class(self.arrivals.values().sum());
        }
        self.share.follow(change, arrived);
        if arrived > 0 {
            self.add(source, look, arrived, usual);
        }
    }

    fn add(&mut self, source: Source, look: &Look, messages: i64, usual: i64) {
        let now = look.now;
        let newest = self.arrivals.keys().next_back().copied();
        let minute = newest.filter(|&at| now - at < MINUTE).unwrap_or(now);
        *self.arrivals.entry(minute).or_default() += messages;
        self.drop_gone();

        // A rate that has lasted for a day is the queue's new usual.
        let young = self
            .burst
            .as_ref()
            .filter(|burst| now - burst.began_at < DAY);
        let threshold = source.threshold(young.map_or(usual, |burst| burst.usual));
        let (is_busy, size) = (self.is_busy(now, threshold), self.after(now - HOUR));
        let failing = self.share.failing(look);
        match &mut self.burst {
            Some(burst) => {
                burst.grow(now, messages, is_busy);
                // A snooze that ended its incident does not cover other classes.
                let has_spread =
                    burst.incident.is_none() && failing >= threshold && burst.is_among(failing);
                if has_spread || burst.size >= burst.next_milestone() {
                    burst.news_since.get_or_insert(now);
                }
            }
            None if is_busy && size >= threshold => {
                self.burst = Some(Burst {
                    since: self.arrivals.keys().next().copied().unwrap_or(now),
                    size,
                    usual,
                    began_at: now,
                    grew_at: now,
                    busy_at: now,
                    news_since: Some(now),
                    ..Burst::default()
                });
            }
            None => {}
        }
    }

    /// What has been told of before a burst is no part of it.
    pub fn note_told(&mut self, classes: &[i64]) {
        if self.burst.is_none() {
            for &class in classes {
                self.share.forget(class);
            }
            self.drop_gone();
        }
    }

    /// Keeps as many of the newest `arrivals` as are still followed.
    fn drop_gone(&mut self) {
        if self.burst.is_none() {
            let mut left = self.share.waiting();
            for count in self.arrivals.values_mut().rev() {
                *count = left.min(*count);
                left -= *count;
            }
            self.arrivals.retain(|_, count| *count > 0);
        }
    }

    pub fn note_said(&mut self, incident: i64, look: &Look) {
        if let Some(burst) = &mut self.burst {
            burst.settled += u32::from(burst.news_since.take().is_none());
            burst.said = burst.size;
            burst.incident = Some(incident);
            burst.is_snoozed = !burst.is_among(self.share.failing(look));
        }
    }

    pub fn has_unsaid_burst(&self) -> bool {
        self.burst.as_ref().is_some_and(|burst| burst.said == 0)
    }

    /// Whether this incident tells of a burst that has yet to be dealt with.
    pub fn is_cause_of(&self, incident: i64, look: &Look) -> bool {
        self.burst.as_ref().is_some_and(|burst| {
            let messages = match burst.is_snoozed {
                true => self.share.waiting(),
                false => self.share.failing(look),
            };
            burst.incident == Some(incident) && burst.is_among(messages)
        })
    }

    /// A burst with no open incident is forgotten once its messages have gone. One that was snoozed goes on, so that
    /// it is no new surge a minute later.
    pub fn release(&mut self, is_open: impl Fn(i64) -> bool) {
        if let Some(burst) = &mut self.burst {
            burst.incident = burst.incident.filter(|&id| is_open(id));
            if burst.incident.is_none() && !burst.is_among(self.share.waiting()) {
                *self = Self::default();
            }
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
    }

    /// The size at which it is news again.
    fn next_milestone(&self) -> i64 {
        match self.incident {
            Some(_) if self.said < DEEP => DEEP.min(self.said * 10),
            _ => self.said * 10,
        }
    }

    /// It is said when it is new or at a milestone, and when it has stopped well beyond what was said. Each time
    /// for the last reason takes a longer stop and more growth, so a burst that stutters is said only a few times.
    pub fn is_due(&self, now: i64) -> bool {
        let still_for = now - self.grew_at;
        if let Some(at) = self.news_since {
            return still_for >= SETTLES_IN || now - at >= LONGEST_WAIT;
        }
        let ten_gaps = 10 * (self.grew_at - self.began_at) / self.size;
        self.incident.is_some()
            && still_for >= ten_gaps.max(SETTLES_IN * 3_i64.pow(self.settled))
            && self.size - self.said >= (self.said * 4_i64.pow(self.settled) / 20).max(50)
    }

    /// Whether so many of its messages are still a tenth of it.
    fn is_among(&self, messages: i64) -> bool {
        messages >= self.size / 10
    }
}
