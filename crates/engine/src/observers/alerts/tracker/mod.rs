//! Deciding what a queue's owner is told of its dead letters, and when. It has no clock and does no I/O.
//!
//! An incident is one alert with its updates. News that should wake someone opens its own, because PagerDuty pages
//! nobody for an update, unless it is part of one that has only just opened.

mod ending;
mod flow;
mod look;
mod news;
mod share;
mod telling;
#[cfg(test)]
mod tests;
mod usual;

use std::collections::BTreeMap;

use nixie_domain::AlertKind;
use serde::{Deserialize, Serialize};

use self::{flow::Flow, share::Change, usual::History};
pub use self::{
    flow::Source,
    look::{Look, WaitingClass},
    news::{News, Step, Topic},
};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A message that failed longer ago than this is no part of a surge, and a surge is over after this long a calm.
pub const RECENT: i64 = 15 * MINUTE;
/// News of a number waits until that has been still for this long, but no longer than `LONGEST_WAIT`.
const SETTLES_IN: i64 = 6;
const LONGEST_WAIT: i64 = 15;
/// A burst of this many also stands for `depth`.
const DEEP: i64 = 1000;

/// The kinds of alert that a tracker opens and ends.
pub const INCIDENT_KINDS: [AlertKind; 5] = [
    AlertKind::FirstMessage,
    AlertKind::NewClass,
    AlertKind::CameBack,
    AlertKind::Surge,
    AlertKind::Backlog,
];

/// What is remembered of one queue. It is stored as JSON, so a field keeps its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracker {
    /// These two are those of the last look that saw new messages, at `grew_at`.
    taken_in: i64,
    failures: BTreeMap<i64, i64>,
    grew_at: i64,
    /// Whether most of those messages had failed earlier.
    was_late: bool,
    /// Whether intake has ever taken in all that it found. Until then, this is the queue's first start.
    has_caught_up: bool,
    /// Each class's waiting messages at the last look.
    waiting: BTreeMap<i64, i64>,
    history: History,
    fresh: Flow,
    late: Flow,
    /// The open ones, oldest first.
    incidents: Vec<Incident>,
    last_incident: i64,
    /// The last day's alerts, for `damping`.
    raised: Vec<(AlertKind, i64)>,
    classes: BTreeMap<i64, ToldClass>,
    /// When a class was last told of, and `taken_in` when none was left untold.
    classes_told_at: i64,
    taken_in_when_told: i64,
    /// How many messages were failing when the whole queue was last spoken of.
    said_failing: i64,
    remind_at: i64,
    /// Since when news has waited for intake to catch up, and for a number that has grown tenfold to settle.
    behind_since: Option<i64>,
    grown_at: Option<i64>,
    /// Since when a class that came back has been untold.
    came_back_at: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Incident {
    id: i64,
    kind: AlertKind,
    opened_at: i64,
    /// It was opened by news that wakes nobody.
    is_calm: bool,
    /// Since when it has had no cause.
    clear_since: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ToldClass {
    incident: i64,
    came_back: bool,
    empty_since: Option<i64>,
}

impl Tracker {
    pub fn step(&mut self, look: &Look) -> Vec<News> {
        self.count_arrivals(look);
        self.forget_classes(look);
        let mut news = self.end(look);
        news.extend(self.tell(look));
        self.has_caught_up |= !look.is_behind;
        news
    }

    /// Whether the next look needs `untaken`.
    pub fn is_reminder_due(&self, now: i64) -> bool {
        now >= self.remind_at && !self.incidents.is_empty()
    }

    /// The incident that told of a class.
    pub fn incident_of(&self, class: i64) -> Option<i64> {
        self.classes.get(&class).map(|told| told.incident)
    }

    /// What was told of a class counts as told of one to which a new reading has moved its messages.
    pub fn pass_on(&mut self, class: i64, successor: i64, came_back: bool) {
        if let Some(incident) = self.incident_of(class) {
            self.classes.entry(successor).or_insert(ToldClass {
                incident,
                came_back,
                empty_since: None,
            });
        }
    }

    /// Forgets the incidents whose alerts something else has resolved.
    pub fn keep_incidents(&mut self, is_firing: impl Fn(i64) -> bool) {
        self.incidents.retain(|incident| is_firing(incident.id));
    }

    fn count_arrivals(&mut self, look: &Look) {
        let new = (look.taken_in - self.taken_in).max(0);
        let rise = |&(minute, count): &(i64, i64)| {
            (count - self.failures.get(&minute).copied().unwrap_or(0)).max(0)
        };
        let fresh = look.failures.iter().map(rise).sum::<i64>().min(new);
        let waiting =
            BTreeMap::from_iter(look.classes.iter().map(|class| (class.id, class.waiting)));
        let change = Change {
            before: &self.waiting,
            after: &waiting,
            taken_in: new,
        };
        let usual = self.history.usual(look.now);
        self.fresh
            .follow(Source::Fresh, look, &change, fresh, usual);
        self.late
            .follow(Source::Late, look, &change, new - fresh, usual);
        self.waiting = waiting;
        if new > 0 {
            self.history.add(look.now, new);
            self.failures = look.failures.iter().copied().collect();
            self.taken_in = look.taken_in;
            self.grew_at = look.now;
            self.was_late = fresh * 2 < new;
        }
    }

    /// A class is news again after a change of status, or once it has been empty for a while. A drill needs its
    /// poison to be news at once.
    fn forget_classes(&mut self, look: &Look) {
        let waiting = BTreeMap::from_iter(look.classes.iter().map(|class| (class.id, class)));
        let memory = HOUR.max(self.damping(AlertKind::FirstMessage, look));
        self.classes.retain(|id, told| {
            if look.is_drilling && told.empty_since.is_some() {
                return false;
            }
            match waiting.get(id) {
                Some(class) => {
                    told.empty_since = None;
                    class.failing > 0 && class.came_back == told.came_back
                }
                None => look.now - *told.empty_since.get_or_insert(look.now) < memory,
            }
        });
    }

    /// How much longer this kind of alert waits to end or to be raised again. It grows from the fourth in a day, so
    /// that a consumer which comes and goes stays one incident.
    fn damping(&self, kind: AlertKind, look: &Look) -> i64 {
        let is_counted = |&&(each, at): &&(AlertKind, i64)| each == kind && look.now - at < DAY;
        match self.raised.iter().filter(is_counted).count() {
            times if times < 4 || look.is_drilling => 0,
            times => RECENT << (times - 4).min(4),
        }
    }

    fn flow(&mut self, source: Source) -> &mut Flow {
        match source {
            Source::Fresh => &mut self.fresh,
            Source::Late => &mut self.late,
        }
    }

    fn flows(&self) -> [&Flow; 2] {
        [&self.fresh, &self.late]
    }

    fn untold<'a>(&self, look: &'a Look, came_back: bool) -> Vec<&'a WaitingClass> {
        look.failing_classes()
            .filter(|class| class.came_back == came_back && !self.classes.contains_key(&class.id))
            .collect()
    }

    /// Whether there are new classes, and no new messages to explain them.
    fn have_messages_moved(&self, look: &Look) -> bool {
        look.taken_in == self.taken_in_when_told && !self.untold(look, false).is_empty()
    }
}
