//! When bursts and incidents end.

use nixie_domain::AlertKind::*;

use super::{
    DAY, Incident, Look, News, RECENT, Source, Step, Topic, Tracker,
    flow::{Burst, Flow},
    news::kind_of,
};

impl Tracker {
    pub(super) fn end(&mut self, look: &Look) -> Vec<News> {
        let mut news = Vec::from_iter(self.end_surge(look));
        self.take_if_over(Source::Late, look);
        for mut incident in std::mem::take(&mut self.incidents) {
            let clear_since = incident.clear_since.unwrap_or(look.now);
            incident.clear_since = (!self.has_cause(&incident, look)).then_some(clear_since);
            match incident.clear_since {
                Some(since) if look.now - since >= self.damping(incident.kind, look) => {
                    news.push(incident.news(Step::Ends, Topic::DealtWith));
                }
                _ => self.incidents.push(incident),
            }
        }
        if self.incidents.is_empty() {
            self.said_failing = 0;
        }
        let is_open = |id: i64| self.incidents.iter().any(|incident| incident.id == id);
        self.fresh.release(is_open);
        self.late.release(is_open);
        self.classes.retain(|_, told| match told.came_back {
            true => is_open(told.incident),
            false => !self.incidents.is_empty(),
        });
        news
    }

    fn end_surge(&mut self, look: &Look) -> Option<News> {
        let (burst, is_usual_now) = self.take_if_over(Source::Fresh, look)?;
        let topic = Topic::SurgeOver {
            size: burst.size,
            is_usual_now,
        };
        let is_its = |incident: &Incident| Some(incident.id) == burst.incident;
        let index = self.incidents.iter().position(is_its)?;
        let incident = &self.incidents[index];
        if incident.kind != Surge || self.has_failing_class(incident, look) {
            return Some(incident.news(Step::Updates, topic));
        }
        Some(self.incidents.remove(index).news(Step::Ends, topic))
    }

    /// Gives a burst that is over, and whether that is only because its rate has become usual. A calm that intake
    /// could not have seen the end of counts for nothing.
    fn take_if_over(&mut self, source: Source, look: &Look) -> Option<(Burst, bool)> {
        let calm = RECENT + self.damping(kind_of(source), look);
        let flow = self.flow(source);
        let is_over = |burst: &mut Burst| look.now - burst.busy_at >= calm && !look.is_behind;
        let burst = flow.burst.take_if(is_over)?;
        let goes_on = look.now - burst.began_at >= DAY
            && flow.is_busy(look.now, source.threshold(burst.usual));
        *flow = Flow::default();
        Some((burst, goes_on))
    }

    fn has_cause(&self, incident: &Incident, look: &Look) -> bool {
        let is_cause = |flow: &Flow| flow.is_cause_of(incident.id, look);
        self.has_failing_class(incident, look) || self.flows().into_iter().any(is_cause)
    }

    /// Whether a class keeps it open. A surge is about a rate, so there only one that came back does.
    fn has_failing_class(&self, incident: &Incident, look: &Look) -> bool {
        let mut own = look
            .failing_classes()
            .filter(|class| self.incident_of(class.id) == Some(incident.id));
        match incident.kind {
            Surge => own.any(|class| class.came_back),
            NewClass | CameBack => own.next().is_some() || self.have_messages_moved(look),
            _ => look.failing() > 0,
        }
    }
}

impl Incident {
    pub(super) fn news(&self, step: Step, topic: Topic) -> News {
        News {
            incident: self.id,
            kind: self.kind,
            step,
            topic,
            classes: vec![],
        }
    }
}
