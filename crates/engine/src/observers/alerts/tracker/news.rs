//! What a tracker has to say, and in which words.

use nixie_domain::{
    AlertKind::{self, *},
    Urgency, count, number, span,
};

use super::{DAY, DEEP, MINUTE, flow::Source, look::Look};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Opens,
    Updates,
    Ends,
}

pub struct News {
    pub incident: i64,
    /// The incident's own kind, which is that of the news that opened it.
    pub kind: AlertKind,
    pub step: Step,
    pub topic: Topic,
    /// The classes that it is the first to tell of, or that a reminder is about.
    pub classes: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    First {
        messages: i64,
        is_old: bool,
        is_surge: bool,
    },
    NewClasses {
        messages: i64,
        have_moved: bool,
    },
    CameBack,
    Burst {
        source: Source,
        size: i64,
        since: i64,
        usual: i64,
        is_new: bool,
    },
    Grown,
    Untaken {
        messages: i64,
    },
    SurgeOver {
        size: i64,
        is_usual_now: bool,
    },
    DealtWith,
}

impl News {
    /// The kinds of alert that it stands for. `depth` and `oldest_age` count only where they have no threshold.
    pub fn kinds(&self, look: &Look) -> Vec<AlertKind> {
        let mut others = match self.topic {
            Topic::First { is_surge: true, .. } => vec![Surge],
            Topic::First { is_old: true, .. } if look.oldest_age() >= DAY => {
                vec![Backlog, OldestAge]
            }
            Topic::First { is_old: true, .. } => vec![Backlog],
            Topic::NewClasses { .. } => vec![NewClass],
            Topic::CameBack => vec![CameBack],
            Topic::Burst { source, .. } if self.classes.is_empty() => {
                vec![kind_of(source), FirstMessage]
            }
            Topic::Burst { source, .. } => vec![kind_of(source), FirstMessage, NewClass],
            Topic::Untaken { .. } if look.oldest_age() >= DAY => vec![OldestAge],
            Topic::SurgeOver { .. } => vec![Surge, FirstMessage],
            _ => vec![],
        };
        if let Topic::First {
            is_surge: true,
            messages: DEEP..,
            ..
        }
        | Topic::Burst { size: DEEP.., .. }
        | Topic::SurgeOver { size: DEEP.., .. } = self.topic
        {
            others.push(Depth);
        }
        let others = others.into_iter().filter(|&kind| kind != self.kind);
        [self.kind].into_iter().chain(others).collect()
    }

    pub fn urgency(&self) -> Urgency {
        match self.topic {
            Topic::SurgeOver { .. } | Topic::DealtWith => Urgency::Relief,
            Topic::First { is_old: true, .. } | Topic::Untaken { .. } => Urgency::Calm,
            Topic::Burst { source, .. } => source.urgency(),
            _ => Urgency::Urgent,
        }
    }

    /// A FIFO queue resets the time at which a message was sent, so its age is only the least possible.
    pub fn words(&self, look: &Look, is_fifo: bool) -> String {
        let letters = |messages| count(messages, "dead letter");
        let at_least = if is_fifo { "at least " } else { "" };
        let oldest = format!("oldest is {at_least}{} old", span(look.oldest_age()));
        let waiting = format!("; {} waiting in all", number(look.waiting()));
        let classes = self.classes.len() as i64;
        match self.topic {
            Topic::First {
                messages,
                is_old: true,
                ..
            } => format!(
                "Nixie found a backlog of {}; the {oldest}",
                letters(messages)
            ),
            Topic::First { messages, .. } => format!("{} arrived", letters(messages)),
            Topic::NewClasses {
                messages,
                have_moved,
            } => format!(
                "{} {} {}",
                letters(messages),
                if have_moved {
                    "now listed under"
                } else {
                    "arrived with"
                },
                count(classes, "new error")
            ),
            Topic::CameBack if classes == 1 => "a resolved error came back".into(),
            Topic::CameBack => format!("{} came back", count(classes, "resolved error")),
            Topic::Burst {
                source,
                size,
                since,
                usual,
                is_new,
            } => {
                let within = match (look.now - since + MINUTE - 1) / MINUTE {
                    ..=1 => "a minute".into(),
                    minutes => span(minutes * MINUTE),
                };
                let (start, end) = match source {
                    Source::Late => ("Nixie found", "that had failed earlier".into()),
                    Source::Fresh if is_new => ("a surge of", format!("within {within}")),
                    Source::Fresh => ("the surge has grown to", format!("within {within}")),
                };
                let mut words = format!("{start} {} {end}", letters(size));
                if source == Source::Fresh && usual > 0 {
                    words += &format!(", against a usual {} an hour", number(usual));
                }
                if look.waiting() != size {
                    words += &waiting;
                }
                words
            }
            Topic::Grown => format!("{} are waiting now", letters(look.waiting())),
            Topic::Untaken { messages } => format!(
                "nobody has taken {}; the queue's {oldest}",
                letters(messages)
            ),
            Topic::SurgeOver {
                size,
                is_usual_now: true,
            } => format!(
                "the surge has gone on for a day and {}, so its rate now counts as usual{waiting}",
                letters(size)
            ),
            Topic::SurgeOver { size, .. } => {
                format!("the surge is over after {}{waiting}", letters(size))
            }
            Topic::DealtWith => match self.kind {
                NewClass => "the new errors have been dealt with",
                CameBack => "the errors that came back have been dealt with",
                Surge => "the surge has been dealt with",
                _ => "no class is failing any more",
            }
            .into(),
        }
    }
}

pub fn kind_of(source: Source) -> AlertKind {
    match source {
        Source::Fresh => Surge,
        Source::Late => Backlog,
    }
}
