//! Remembers which messages each request, trace and thread is working on, for the errors that name
//! none. An error is linked only if just one message can be meant.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
};

use super::{fields::Fields, wording::Progress};

const MAX_WORKS: usize = 512;
const MAX_EXPLAINED: usize = 256;
/// Longer than any invocation of Lambda.
const MAX_WORK_MILLIS: i64 = 20 * 60 * 1000;
/// An error that is logged apart from its failure's line follows it at once.
const MAX_ERROR_DELAY_MILLIS: i64 = 1000;

pub const REQUEST_KEYS: [&str; 7] = [
    "awsrequestid",
    "functionrequestid",
    "lambdarequestid",
    "faasinvocationid",
    "requestid",
    "reqid",
    "invocationid",
];
const TRACE_KEYS: [&str; 5] = [
    "traceid",
    "ddtraceid",
    "oteltraceid",
    "correlationid",
    "xraytraceid",
];
const THREAD_KEYS: [&str; 9] = [
    "threadid",
    "tid",
    "threadname",
    "thread",
    "processthreadid",
    "processthreadname",
    "loggerthreadname",
    "workerid",
    "worker",
];
const PROCESS_KEYS: [&str; 4] = ["pid", "process", "processid", "processpid"];

/// Where and when an entry was written. Names are kept as hashes, so that a link has a fixed size.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    request: Option<u64>,
    trace: Option<u64>,
    thread: Option<u64>,
    /// In milliseconds on the log's own clock.
    time: Option<i64>,
}

impl Origin {
    /// `invocation` is the one that the stream is in.
    pub fn of(fields: &Fields, stream: &str, invocation: Option<&str>, time: Option<i64>) -> Self {
        let is_set = |name: &str| !pattern!("^(?:[0x-]*|undefined|null|None|N/A)$").is_match(name);
        let name = |keys: &[&str]| fields.text(keys).filter(|name| is_set(name));
        let process = (stream, name(&["hostname", "host"]), name(&PROCESS_KEYS));
        Self {
            request: name(&REQUEST_KEYS).as_deref().or(invocation).map(hash),
            trace: name(&TRACE_KEYS).map(hash),
            thread: name(&THREAD_KEYS).map(|thread| hash((process, thread))),
            time,
        }
    }

    pub fn of_invocation(id: &str, time: Option<i64>) -> Self {
        Self {
            request: Some(hash(id)),
            time,
            ..Self::default()
        }
    }

    pub fn without_thread(self) -> Self {
        Self {
            thread: None,
            ..self
        }
    }

    fn names(self) -> [Option<u64>; 3] {
        [self.request, self.trace, self.thread]
    }

    fn is_known(self) -> bool {
        self.names() != [None; 3]
    }

    /// Whether they have a name in common, and none that differs.
    fn is_shared_with(self, other: Self) -> bool {
        let both = self.names().into_iter().zip(other.names());
        let mut agreements = both.filter_map(|(own, other)| Some(own? == other?));
        agreements.next() == Some(true) && agreements.all(|agrees| agrees)
    }
}

fn hash(name: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(name)
}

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

    /// As it is in a file that runs backwards.
    fn is_after(&self, time: Option<i64>) -> bool {
        // A time in whole seconds stands for all of that second.
        let latest = |time: i64| time.saturating_add(if time % 1000 == 0 { 999 } else { 0 });
        let times = self.origin.time.zip(time);
        times.is_some_and(|(own, time)| own > latest(time))
    }
}

#[derive(Default)]
pub struct Links {
    /// The oldest first.
    works: VecDeque<Work>,
    /// The messages whose latest try has had its error.
    explained: VecDeque<String>,
}

impl Links {
    /// Takes note of an entry that holds no error.
    pub fn follow(&mut self, ids: &[String], progress: Progress, origin: Origin) {
        if progress != Progress::Failed {
            self.works.retain(|work| {
                work.progress != Progress::Failed || !work.origin.is_shared_with(origin)
            });
        }
        match progress {
            Progress::Done if ids.is_empty() => {
                if let Some(index) = self.only_work(origin) {
                    self.works.remove(index);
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
                self.explained.retain(|explained| explained != id);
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
        let work = &self.works[index];
        let is_certain = work.progress != Progress::Unclear && !work.is_after(error.time);
        is_certain.then(|| work.id.clone())
    }

    /// Whether an entry has just said that a message failed there.
    pub fn awaits_error(&self, origin: Origin) -> bool {
        let mut works = self.works.iter();
        works.any(|work| work.progress == Progress::Failed && work.origin.is_shared_with(origin))
    }

    /// Ends the work on a message that failed. `is_explained` if its error is known for sure.
    pub fn end(&mut self, id: &str, is_explained: bool) {
        self.remove(id);
        if is_explained {
            self.explained.truncate(MAX_EXPLAINED - 1);
            self.explained.push_front(id.into());
        }
    }

    pub fn is_explained(&self, id: &str) -> bool {
        self.explained.iter().any(|explained| explained == id)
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
