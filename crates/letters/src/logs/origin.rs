//! The request, trace and thread in which an entry was written.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::fields::Fields;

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
    pub time: Option<i64>,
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

    pub fn is_known(self) -> bool {
        self.names() != [None; 3]
    }

    /// Whether they have a name in common, and none that differs.
    pub fn is_shared_with(self, other: Self) -> bool {
        let both = self.names().into_iter().zip(other.names());
        let mut agreements = both.filter_map(|(own, other)| Some(own? == other?));
        agreements.next() == Some(true) && agreements.all(|agrees| agrees)
    }
}

pub fn hash(name: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(name)
}
