//! A queue's usual rate, learnt from its last week.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::HOUR;

/// How many messages arrived in each hour since 1970. An hour with none is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History(BTreeMap<i64, i64>);

impl History {
    pub fn add(&mut self, now: i64, messages: i64) {
        *self.0.entry(now / HOUR).or_default() += messages;
        self.0.retain(|&hour, _| hour >= now / HOUR - 7 * 24 - 1);
    }

    /// Messages an hour: the median of the last day, or what about this time of day has brought on three days of
    /// the last seven. So a nightly spike becomes usual, and an outage or two does not.
    pub fn usual(&self, now: i64) -> i64 {
        let ago = |hours: i64| self.0.get(&(now / HOUR - hours)).copied().unwrap_or(0);
        let around = |hours: i64| ago(hours - 1).max(ago(hours)).max(ago(hours + 1));
        let steady = nth_largest(13, (1..=24).map(ago));
        steady.max(nth_largest(3, (1..=7).map(|days| around(days * 24))))
    }
}

fn nth_largest(nth: usize, counts: impl Iterator<Item = i64>) -> i64 {
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable();
    counts[counts.len() - nth]
}
