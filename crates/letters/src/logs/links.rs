//! Remembers which messages each request, trace and thread is working on, for the errors that name
//! none. An error is linked only if just one message can be meant.

use std::collections::VecDeque;

use super::{
    origin::{Origin, hash},
    wording::Progress,
};
use crate::Failure;

const MAX_WORKS: usize = 512;
const MAX_EXPLAINED: usize = 256;
/// Longer than any invocation of Lambda.
const MAX_WORK_MILLIS: i64 = 20 * 60 * 1000;
/// An error that is logged apart from its failure's line follows it at once.
const MAX_ERROR_DELAY_MILLIS: i64 = 1000;

struct Work {
    id: String,
    origin: Origin,
    progress: Progress,
    /// Something was done with it since, so it is over once another message starts there.
    may_be_done: bool,
}

impl Work {
    fn is_over_at(&self, time: Option<i64>) -> bool {
        let limit = match self.progress {
            Progress::Failed => MAX_ERROR_DELAY_MILLIS,
            _ => MAX_WORK_MILLIS,
        };
        let times = self.origin.time.zip(time);
        times.is_some_and(|(own, time)| time.saturating_sub(own) > limit)
    }

    fn id_if_certain(&self, time_of_error: Option<i64>) -> Option<String> {
        let is_certain = self.progress != Progress::Unclear && !self.is_after(time_of_error);
        is_certain.then(|| self.id.clone())
    }

    /// As it is in a file that runs backwards.
    fn is_after(&self, time: Option<i64>) -> bool {
        // A time in whole seconds stands for all of that second.
        let latest = |time: i64| time.saturating_add(if time % 1000 == 0 { 999 } else { 0 });
        let times = self.origin.time.zip(time);
        times.is_some_and(|(own, time)| own > latest(time))
    }
}

/// A message whose latest try has had its error.
struct Explained {
    id: String,
    origin: Origin,
    /// The error's first line, if it came without a stack.
    bare_error: Option<u64>,
}

fn first_line(failure: &Failure) -> Option<u64> {
    failure.error_text.as_deref()?.lines().next().map(hash)
}

#[derive(Default)]
pub struct Links {
    /// The oldest first.
    works: VecDeque<Work>,
    /// The latest first.
    explained: VecDeque<Explained>,
    /// Ended by a success that named no message, which may have been only a step's.
    seemingly_done: Option<Work>,
}

impl Links {
    /// Takes note of an entry that holds no error.
    pub fn follow(&mut self, ids: &[String], progress: Progress, origin: Origin) {
        if progress != Progress::Failed {
            self.works.retain(|work| {
                work.progress != Progress::Failed || !work.origin.is_shared_with(origin)
            });
        }
        if !ids.is_empty() {
            self.take_seemingly_done(origin);
        }
        match progress {
            Progress::Done if ids.is_empty() => {
                if let Some(index) = self.only_work(origin) {
                    self.seemingly_done = self.works.remove(index);
                }
            }
            Progress::Unclear if ids.is_empty() => {
                if let Some(index) = self.only_work(origin) {
                    self.works[index].may_be_done = true;
                }
            }
            Progress::Started if !ids.is_empty() => {
                (self.works)
                    .retain(|work| !(work.may_be_done && work.origin.is_shared_with(origin)));
            }
            _ => {}
        }
        for id in ids {
            if progress == Progress::Started {
                self.explained.retain(|explained| explained.id != *id);
            }
            let known = self.remove(id);
            let progress = match (progress, &known) {
                (Progress::Done, _) | (Progress::Unclear, None) => continue,
                (Progress::Mentioned, Some(known)) => known.progress,
                _ => progress,
            };
            let origin = match known {
                Some(known) if !origin.is_known() => known.origin,
                _ => origin,
            };
            if origin.is_known() && !self.is_explained(id) {
                self.add(Work {
                    id: id.clone(),
                    origin,
                    progress,
                    may_be_done: false,
                });
            }
        }
    }

    /// The message of an error that names none.
    pub fn message_of(&mut self, error: Origin) -> Option<String> {
        let index = self.only_work(error)?;
        self.works[index].id_if_certain(error.time)
    }

    /// The message of an error that ended its invocation, and so undid any success there.
    pub fn message_of_invocation(&mut self, error: Origin) -> Option<String> {
        match self.take_seemingly_done(error) {
            Some(work) => work.id_if_certain(error.time),
            None => self.message_of(error),
        }
    }

    /// The message whose error this is again, now with its stack.
    pub fn message_with(&self, failure: &Failure, origin: Origin) -> Option<String> {
        let error = first_line(failure).filter(|_| failure.stack.is_some())?;
        let last = self.last_explained(origin)?;
        (last.bare_error == Some(error)).then(|| last.id.clone())
    }

    /// Whether an entry has just said that a message failed there.
    pub fn awaits_error(&self, origin: Origin) -> bool {
        let mut works = self.works.iter();
        works.any(|work| work.progress == Progress::Failed && work.origin.is_shared_with(origin))
    }

    /// Ends the work on a message that failed, with its error if that is known for sure.
    pub fn end(&mut self, id: &str, origin: Origin, failure: Option<&Failure>) {
        self.remove(id);
        // The next error there may be this one again, and not that of a message that is still open.
        self.doubt(origin);
        self.take_seemingly_done(origin);
        if let Some(failure) = failure {
            self.explained.truncate(MAX_EXPLAINED - 1);
            self.explained.push_front(Explained {
                id: id.into(),
                origin,
                bare_error: first_line(failure).filter(|_| failure.stack.is_none()),
            });
        }
    }

    pub fn is_explained(&self, id: &str) -> bool {
        self.explained.iter().any(|explained| explained.id == id)
    }

    pub fn has_explained(&self, origin: Origin) -> bool {
        self.last_explained(origin).is_some()
    }

    fn last_explained(&self, origin: Origin) -> Option<&Explained> {
        let mut explained = self.explained.iter();
        explained.find(|explained| explained.origin.is_shared_with(origin))
    }

    fn take_seemingly_done(&mut self, origin: Origin) -> Option<Work> {
        (self.seemingly_done).take_if(|work| work.origin.is_shared_with(origin))
    }

    /// The work that has ended there. If it could be one of several, none of them is certain any more.
    fn only_work(&mut self, origin: Origin) -> Option<usize> {
        let is_shared = |work: &Work| work.origin.is_shared_with(origin);
        self.works
            .retain(|work| !(is_shared(work) && work.is_over_at(origin.time)));
        let first = self.works.iter().position(is_shared)?;
        if self.works.iter().rposition(is_shared) == Some(first) {
            return Some(first);
        }
        self.doubt(origin);
        None
    }

    fn add(&mut self, work: Work) {
        self.works.push_back(work);
        if self.works.len() > MAX_WORKS
            && let Some(forgotten) = self.works.pop_front()
        {
            self.doubt(forgotten.origin);
        }
    }

    fn doubt(&mut self, origin: Origin) {
        for work in &mut self.works {
            if work.origin.is_shared_with(origin) {
                work.progress = Progress::Unclear;
            }
        }
    }

    fn remove(&mut self, id: &str) -> Option<Work> {
        let index = self.works.iter().rposition(|work| work.id == id)?;
        self.works.remove(index)
    }
}
