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
                    self.release_bursts(incident.id, look);
                    news.push(incident.news(Step::Ends, Topic::DealtWith));
                }
                _ => self.incidents.push(incident),
            }
        }
        if self.incidents.is_empty() {
            self.said_failing = 0;
        }
        let open = &self.incidents;
        self.classes.retain(|_, told| match told.came_back {
            true => open.iter().any(|incident| incident.id == told.incident),
            false => !open.is_empty(),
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
        if self.incidents[index].kind != Surge {
            return Some(self.incidents[index].news(Step::Updates, topic));
        }
        self.release_bursts(self.incidents[index].id, look);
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
        let has_own_class = || {
            look.failing_classes()
                .any(|class| self.incident_of(class.id) == Some(incident.id))
        };
        let by_classes = match incident.kind {
            Surge => false,
            NewClass | CameBack => has_own_class() || self.have_messages_moved(look),
            _ => look.failing() > 0,
        };
        by_classes
            || self.bursts().any(|burst| {
                let messages = match burst.is_snoozed {
                    true => look.waiting(),
                    false => look.failing(),
                };
                burst.incident == Some(incident.id) && burst.is_among(messages)
            })
    }

    /// A burst whose messages have gone is forgotten. One that was snoozed goes on, so that it is no new surge a
    /// minute later, and is said again only at ten times its size.
    fn release_bursts(&mut self, incident: i64, look: &Look) {
        for flow in [&mut self.fresh, &mut self.late] {
            match &mut flow.burst {
                Some(burst) if burst.incident != Some(incident) => {}
                Some(burst) if burst.is_among(look.waiting()) => burst.incident = None,
                Some(_) => *flow = Flow::default(),
                None => {}
            }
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
