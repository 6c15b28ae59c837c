//! Following some of a queue's messages from class to class, by the classes' counts alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Look;

/// How many of each class's waiting messages can be the ones followed. Counts do not say which messages left a class,
/// so this errs upward: an alert may end late, but not early.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share(BTreeMap<i64, i64>);

/// Each class's waiting messages at two looks, and how many were taken in between them.
pub struct Change<'a> {
    pub before: &'a BTreeMap<i64, i64>,
    pub after: &'a BTreeMap<i64, i64>,
    pub taken_in: i64,
}

impl Share {
    /// `arrived` of the messages that were taken in are to be followed too.
    pub fn follow(&mut self, change: &Change, arrived: i64) {
        let rise = |class: i64| count_in(change.after, class) - count_in(change.before, class);
        let fall = |(&class, &own): (&i64, &i64)| (-rise(class)).clamp(0, own);
        let may_have_moved: i64 = self.0.iter().map(fall).sum();
        // An arrival does not show in a class that lost as many, so it can be in any.
        let shown: i64 = change.after.keys().map(|&class| rise(class).max(0)).sum();
        let hidden = (change.taken_in - shown).max(0);
        let shares = change.after.iter().map(|(&class, &waiting)| {
            let gain = (rise(class).max(0) + hidden).min(arrived + may_have_moved);
            (class, waiting.min(count_in(&self.0, class) + gain))
        });
        self.0 = shares.filter(|&(_, own)| own > 0).collect();
    }

    pub fn limit_each_class(&mut self, most: i64) {
        for own in self.0.values_mut() {
            *own = most.min(*own);
        }
    }

    pub fn forget(&mut self, class: i64) {
        self.0.remove(&class);
    }

    pub fn waiting(&self) -> i64 {
        self.0.values().sum()
    }

    pub fn failing(&self, look: &Look) -> i64 {
        look.failing_classes()
            .map(|class| class.failing.min(count_in(&self.0, class.id)))
            .sum()
    }
}

fn count_in(counts: &BTreeMap<i64, i64>, class: i64) -> i64 {
    counts.get(&class).copied().unwrap_or(0)
}
