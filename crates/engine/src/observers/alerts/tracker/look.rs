//! What a tracker is shown of its queue. Times are Unix seconds.

use serde::Deserialize;

#[derive(Default)]
pub struct Look {
    pub now: i64,
    /// How many messages the queue has ever taken in.
    pub taken_in: i64,
    /// Each recent minute, with how many messages failed in it, or at the earliest in it.
    pub failures: Vec<(i64, i64)>,
    /// The classes that have waiting messages.
    pub classes: Vec<WaitingClass>,
    /// The classes with failing messages that nobody has taken, and how many. Needed only when a reminder is due.
    pub untaken: Vec<(i64, i64)>,
    /// When the oldest waiting message was first sent.
    pub oldest: Option<i64>,
    /// Intake is failing, or has yet to take in what it found when it started.
    pub is_behind: bool,
    pub is_drilling: bool,
    /// Stored messages are being read in a new way, so a class that looks new may be an old one.
    pub is_rereading: bool,
}

/// Read from a JSON array, in this order.
#[derive(Debug, Deserialize)]
pub struct WaitingClass {
    pub id: i64,
    pub waiting: i64,
    /// Those of `waiting` that no snooze or resolution covers.
    pub failing: i64,
    pub came_back: bool,
}

impl Look {
    pub fn waiting(&self) -> i64 {
        self.classes.iter().map(|class| class.waiting).sum()
    }

    pub fn failing(&self) -> i64 {
        self.classes.iter().map(|class| class.failing).sum()
    }

    pub fn failing_classes(&self) -> impl Iterator<Item = &WaitingClass> {
        self.classes.iter().filter(|class| class.failing > 0)
    }

    pub fn oldest_age(&self) -> i64 {
        self.oldest.map_or(0, |sent_at| self.now - sent_at)
    }
}
