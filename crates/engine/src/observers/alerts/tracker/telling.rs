//! What is news, and which incident it belongs to.

use nixie_domain::{
    AlertKind::{self, *},
    Urgency,
};

use super::{
    DAY, HOUR, Incident, LONGEST_WAIT, Look, MINUTE, News, RECENT, SETTLES_IN, Source, Step,
    ToldClass, Topic, Tracker, WaitingClass, flow::Flow, news::kind_of,
};

/// Whoever an incident woke is still looking for this long.
const YOUNG: i64 = 5 * MINUTE;
/// New classes are gathered for this long.
const BETWEEN_CLASSES: i64 = 5 * MINUTE;
/// Those that come back are gathered for this long, if they will only update an incident.
const BETWEEN_COMEBACKS: i64 = MINUTE;
/// A backlog is told of once intake has caught up, been still for the first of these, or gone on for the second.
const BACKLOG_SETTLES_IN: i64 = 20;
const LONGEST_BACKLOG_WAIT: i64 = 5 * MINUTE;

impl Tracker {
    pub(super) fn tell(&mut self, look: &Look) -> Vec<News> {
        let (still, longest) = match self.is_finding_backlog() {
            true => (BACKLOG_SETTLES_IN, LONGEST_BACKLOG_WAIT),
            false => (SETTLES_IN, LONGEST_WAIT),
        };
        if !look.is_behind || look.now - self.grew_at >= still {
            self.behind_since = None;
        } else if look.now - *self.behind_since.get_or_insert(look.now) < longest {
            return vec![];
        }
        let news = [
            self.tell_first(look),
            self.tell_came_back(look),
            self.tell_burst(Source::Fresh, look),
            self.tell_burst(Source::Late, look),
            self.tell_new_classes(look),
            self.tell_growth(look),
            self.remind(look),
        ];
        // What arrives while an incident is young is part of it, so a log that moves it later opens no other.
        if self.young_incident(look.now, Urgency::Calm).is_some()
            && self.untold(look, false).is_empty()
        {
            self.taken_in_when_told = look.taken_in;
        }
        news.into_iter().flatten().collect()
    }

    fn tell_first(&mut self, look: &Look) -> Option<News> {
        let classes = Vec::from_iter(look.failing_classes().filter(|class| !class.came_back));
        if classes.is_empty() || self.incidents.iter().any(|each| each.kind == FirstMessage) {
            return None;
        }
        let messages = failing_in(&classes);
        let recent: i64 = look.failures.iter().map(|(_, count)| count).sum();
        let has_burst = self.fresh.has_unsaid_burst();
        let is_old = (self.is_finding_backlog() || self.late.burst.is_some())
            && recent * 2 < messages
            && look.oldest_age() >= RECENT
            && !(has_burst && self.has_caught_up);
        let topic = Topic::First {
            messages,
            is_old,
            is_surge: has_burst && !is_old,
        };
        let mut news = self.say(FirstMessage, None, topic, look);
        // This is all that is said of a first start. An outage that goes on is a surge from here.
        if !self.has_caught_up {
            self.fresh = Flow::default();
        }
        for flow in [&mut self.fresh, &mut self.late] {
            if flow.has_unsaid_burst() {
                flow.note_said(news.incident, look);
            }
        }
        self.note_raised(FirstMessage, look);
        self.note_classes(&mut news, &classes, look);
        self.note_whole_queue(look);
        Some(news)
    }

    fn tell_came_back(&mut self, look: &Look) -> Option<News> {
        let classes = self.untold(look, true);
        let since = self.came_back_at.take().unwrap_or(look.now);
        if classes.is_empty() {
            return None;
        }
        let incident = self
            .young_incident(since, Urgency::Urgent)
            .or(self.surging_incident());
        let incident = incident.filter(|_| !look.is_drilling);
        let wait = incident.map_or(0, |_| BETWEEN_COMEBACKS) + self.damping(CameBack, look);
        let last = self.raised.iter().rfind(|(kind, _)| *kind == CameBack);
        if self.incidents.is_empty() {
            self.note_whole_queue(look);
        } else if last.is_some_and(|(_, at)| look.now - at < wait) {
            self.came_back_at = Some(since);
            return None;
        }
        let mut news = self.say(CameBack, incident, Topic::CameBack, look);
        self.note_raised(CameBack, look);
        self.note_classes(&mut news, &classes, look);
        Some(news)
    }

    fn tell_burst(&mut self, source: Source, look: &Look) -> Option<News> {
        let burst = self.flow(source).burst.clone();
        let burst = burst.filter(|burst| burst.is_due(look.now))?;
        let incident = burst
            .incident
            .or(self.young_incident(look.now, source.urgency()));
        let topic = Topic::Burst {
            source,
            size: burst.size,
            since: burst.since,
            usual: burst.usual,
            is_new: burst.said == 0,
        };
        let mut news = self.say(kind_of(source), incident, topic, look);
        if burst.incident.is_none() {
            self.note_raised(kind_of(source), look);
        }
        self.flow(source).note_said(news.incident, look);
        let classes = self.untold(look, false);
        self.note_classes(&mut news, &classes, look);
        self.said_failing = self.said_failing.max(look.failing());
        self.remind_at = look.now + DAY;
        Some(news)
    }

    /// A drill waits for nothing, and joins nothing.
    fn tell_new_classes(&mut self, look: &Look) -> Option<News> {
        let classes = self.untold(look, false);
        let must_wait = self.is_burst_coming_up()
            || look.is_rereading
            || look.now - self.classes_told_at < BETWEEN_CLASSES + self.damping(NewClass, look);
        if classes.is_empty() || (must_wait && !look.is_drilling) {
            return None;
        }
        let have_moved = self.have_messages_moved(look);
        let incident = match have_moved {
            true => self.incidents.last().map(|incident| incident.id),
            false => self.surging_incident(),
        };
        let topic = Topic::NewClasses {
            messages: failing_in(&classes),
            have_moved,
        };
        let incident = incident.filter(|_| !look.is_drilling);
        let mut news = self.say(NewClass, incident, topic, look);
        self.note_raised(NewClass, look);
        self.note_classes(&mut news, &classes, look);
        Some(news)
    }

    /// Tenfold growth that no burst tells of, such as what came slowly or as usual.
    fn tell_growth(&mut self, look: &Look) -> Option<News> {
        let has_grown = look.failing() >= (self.said_failing * 10).max(Source::Fresh.threshold(0));
        let incident = self
            .main_incident()
            .filter(|_| has_grown && !self.is_burst_coming_up());
        let Some((id, kind)) = incident else {
            self.grown_at = None;
            return None;
        };
        let grown_at = *self.grown_at.get_or_insert(look.now);
        if look.now - self.grew_at < SETTLES_IN && look.now - grown_at < LONGEST_WAIT {
            return None;
        }
        self.note_whole_queue(look);
        Some(self.say(kind, Some(id), Topic::Grown, look))
    }

    fn remind(&mut self, look: &Look) -> Option<News> {
        let (id, kind) = self
            .main_incident()
            .filter(|_| self.is_reminder_due(look.now) && !self.is_burst_coming_up())?;
        let messages = look.untaken.iter().map(|(_, messages)| messages).sum();
        if messages == 0 {
            self.remind_at = look.now + HOUR;
            return None;
        }
        self.note_whole_queue(look);
        Some(News {
            classes: look.untaken.iter().map(|&(class, _)| class).collect(),
            ..self.say(kind, Some(id), Topic::Untaken { messages }, look)
        })
    }

    /// Whether a burst will be said within seconds, which makes other news needless.
    fn is_burst_coming_up(&self) -> bool {
        let mut bursts = self.flows().into_iter().flat_map(|flow| &flow.burst);
        bursts.any(|burst| burst.news_since.is_some())
    }

    fn is_finding_backlog(&self) -> bool {
        self.was_late || !self.has_caught_up
    }

    /// The newest that was young at this time, and that woke someone if this news should.
    fn young_incident(&self, at: i64, urgency: Urgency) -> Option<i64> {
        let is_joinable = |incident: &&Incident| {
            at - incident.opened_at < YOUNG && (urgency != Urgency::Urgent || !incident.is_calm)
        };
        Some(self.incidents.iter().rfind(is_joinable)?.id)
    }

    fn surging_incident(&self) -> Option<i64> {
        self.fresh.burst.as_ref()?.incident
    }

    /// The one that speaks for the whole queue.
    fn main_incident(&self) -> Option<(i64, AlertKind)> {
        let first = self.incidents.iter().find(|each| each.kind == FirstMessage);
        let incident = first.or(self.incidents.first())?;
        Some((incident.id, incident.kind))
    }

    /// Updates the incident, or with none opens one of this kind.
    fn say(&mut self, kind: AlertKind, incident: Option<i64>, topic: Topic, look: &Look) -> News {
        if let Some(open) = self.incidents.iter().find(|each| Some(each.id) == incident) {
            return open.news(Step::Updates, topic);
        }
        self.last_incident += 1;
        let mut opened = Incident {
            id: self.last_incident,
            kind,
            opened_at: look.now,
            is_calm: false,
            clear_since: None,
        };
        let news = opened.news(Step::Opens, topic);
        opened.is_calm = news.urgency() != Urgency::Urgent;
        self.incidents.push(opened);
        news
    }

    fn note_raised(&mut self, kind: AlertKind, look: &Look) {
        self.raised.retain(|(_, at)| look.now - at < DAY);
        self.raised
            .extend((!look.is_drilling).then_some((kind, look.now)));
    }

    fn note_classes(&mut self, news: &mut News, classes: &[&WaitingClass], look: &Look) {
        for class in classes {
            let told = ToldClass {
                incident: news.incident,
                came_back: class.came_back,
                empty_since: None,
            };
            self.classes.insert(class.id, told);
            news.classes.push(class.id);
            self.classes_told_at = look.now;
        }
        self.fresh.note_told(&news.classes);
        self.late.note_told(&news.classes);
        if self.untold(look, false).is_empty() {
            self.taken_in_when_told = look.taken_in;
        }
    }

    fn note_whole_queue(&mut self, look: &Look) {
        self.said_failing = look.failing();
        self.remind_at = look.now + DAY;
    }
}

fn failing_in(classes: &[&WaitingClass]) -> i64 {
    classes.iter().map(|class| class.failing).sum()
}
