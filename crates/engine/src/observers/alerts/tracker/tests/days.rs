//! A queue that lives through simulated days, with a tracker on it.

use std::collections::BTreeMap;

use super::super::*;

/// Midnight of day 0.
const START: i64 = 20_000 * DAY;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// So many messages of a class fail now.
    Fail(i64, i64),
    /// So many of a class are taken in, which were sent and failed this long ago.
    Late(i64, i64, i64),
    /// Whatever waits is replayed or discarded.
    Clear,
    /// Up to so many of a class are.
    Discard(i64, i64),
    Assign(i64),
    Snooze(i64),
    Resolve(i64),
    /// A log moves the messages of one class to another.
    Move(i64, i64),
    /// Nixie sees the queue for the first time, and needs this long to catch up.
    FirstStart(i64),
    /// Nixie does not run for this long.
    Down(i64),
    /// Intake is behind for this long.
    Behind(i64),
    Drill(i64),
}

/// Events, each with its seconds since the start.
pub type Script = Vec<(i64, Event)>;

/// `times` events, `gap` seconds apart.
pub fn every(gap: i64, from: i64, times: i64, event: Event) -> Script {
    (0..times).map(|nth| (from + nth * gap, event)).collect()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Open,
    Snoozed,
    Resolved,
    CameBack,
}

#[derive(Default)]
struct Class {
    waiting: i64,
    status: Status,
    is_assigned: bool,
}

#[derive(Default)]
struct Queue {
    classes: BTreeMap<i64, Class>,
    failures: BTreeMap<i64, i64>,
    taken_in: i64,
    oldest: Option<i64>,
    down_until: i64,
    behind_until: i64,
    drill_until: i64,
}

impl Queue {
    fn class(&mut self, id: i64) -> &mut Class {
        self.classes.entry(id).or_default()
    }

    fn take_in(&mut self, class: i64, messages: i64, sent_at: i64) {
        self.class(class).waiting += messages;
        self.taken_in += messages;
        *self.failures.entry(sent_at - sent_at % MINUTE).or_default() += messages;
        self.oldest = Some(self.oldest.unwrap_or(sent_at).min(sent_at));
    }

    fn apply(&mut self, now: i64, event: Event) {
        match event {
            Event::Fail(class, messages) => {
                self.take_in(class, messages, now);
                if self.class(class).status == Status::Resolved {
                    self.class(class).status = Status::CameBack;
                }
            }
            Event::Late(class, messages, age) => self.take_in(class, messages, now - age),
            Event::Clear => {
                for class in self.classes.values_mut() {
                    class.waiting = 0;
                }
                self.oldest = None;
            }
            Event::Discard(class, messages) => {
                self.class(class).waiting -= messages.min(self.class(class).waiting);
            }
            Event::Assign(class) => self.class(class).is_assigned = true,
            Event::Snooze(class) => self.class(class).status = Status::Snoozed,
            Event::Resolve(class) => self.class(class).status = Status::Resolved,
            Event::Move(from, to) => {
                let moved = std::mem::take(&mut self.class(from).waiting);
                self.class(to).waiting += moved;
            }
            Event::Down(seconds) => self.down_until = now + seconds,
            Event::FirstStart(seconds) | Event::Behind(seconds) => {
                self.behind_until = now + seconds
            }
            Event::Drill(seconds) => self.drill_until = now + seconds,
        }
    }

    fn look(&self, now: i64) -> Look {
        let mut look = Look {
            now,
            taken_in: self.taken_in,
            oldest: self.oldest,
            is_behind: now < self.behind_until,
            is_drilling: now < self.drill_until,
            ..Look::default()
        };
        let recent = self.failures.range(now - RECENT..);
        look.failures
            .extend(recent.map(|(&at, &count)| (at, count)));
        for (&id, class) in self.classes.iter().filter(|(_, class)| class.waiting > 0) {
            let is_failing = [Status::Open, Status::CameBack].contains(&class.status);
            look.classes.push(WaitingClass {
                id,
                waiting: class.waiting,
                failing: if is_failing { class.waiting } else { 0 },
                came_back: class.status == Status::CameBack,
            });
            if is_failing && !class.is_assigned {
                look.untaken.push((id, class.waiting));
            }
        }
        look
    }
}

/// Shows `see` each look with its seconds since the start and its news. Looks are two seconds apart after an
/// event, and otherwise at each full minute.
pub fn live(mut script: Script, seconds: i64, mut see: impl FnMut(i64, &Look, Vec<News>)) {
    script.sort_by_key(|&(at, _)| at);
    let mut events = script.into_iter().peekable();
    let (mut queue, mut tracker) = (Queue::default(), Tracker::default());
    tracker.step(&queue.look(START - 2));
    let (mut at, mut busy_until) = (0, 0);
    while at <= seconds {
        while let Some((_, event)) = events.next_if(|&(due, _)| due <= at) {
            if let Event::FirstStart(_) = event {
                tracker = Tracker::default();
            }
            queue.apply(START + at, event);
            busy_until = at + 20;
        }
        if START + at >= queue.down_until {
            let look = queue.look(START + at);
            see(at, &look, tracker.step(&look));
        }
        let next_event = events.peek().map_or(i64::MAX, |&(due, _)| due);
        at = match at < busy_until {
            true => at + 2,
            false => next_event.min(at - at % MINUTE + MINUTE),
        };
    }
}

/// The words of each message that a route which lists only this kind hears, apart from those that end an incident.
pub fn heard(script: &[Script], kind: AlertKind) -> Vec<String> {
    let mut lines = vec![];
    live(script.concat(), DAY - HOUR, |_, look, news| {
        let is_heard = |news: &&News| news.step != Step::Ends && news.kinds(look).contains(&kind);
        lines.extend(
            news.iter()
                .filter(is_heard)
                .map(|news| news.words(look, false)),
        );
    });
    lines
}

/// Each message as "DAY TIME #INCIDENT WHAT: WORDS". An incident opens under its kind.
pub fn told(script: &[Script], days: i64) -> Vec<String> {
    let mut lines = vec![];
    live(script.concat(), days * DAY, |at, look, news| {
        let (hour, minute, second) = (at % DAY / HOUR, at % HOUR / MINUTE, at % MINUTE);
        for news in news {
            let what = match news.step {
                Step::Opens => news.kind.to_string(),
                Step::Updates => "update".into(),
                Step::Ends => "resolved".into(),
            };
            lines.push(format!(
                "{} {hour:02}:{minute:02}:{second:02} #{} {what}: {}",
                at / DAY,
                news.incident,
                news.words(look, false)
            ));
        }
    });
    lines
}
