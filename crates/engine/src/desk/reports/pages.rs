//! Reads a page of a log group together with the one before, since a trace or a link can span both.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Mutex, PoisonError},
};

use nixie_aws::LogEvent;
use nixie_letters::{Logged, read_log_events};

use super::store::cursors::Cursor;

/// For each cursor, the token of its next page and the last page that had any events.
#[derive(Default)]
pub struct LastPages(Mutex<HashMap<i32, (String, Vec<LogEvent>)>>);

impl LastPages {
    /// The failures that `events` add. `next` is the token of the page after them.
    pub fn read(&self, cursor: &Cursor, events: Vec<LogEvent>, next: Option<&str>) -> Vec<Logged> {
        let mut pages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Another process may have read the pages between.
        let last = pages.remove(&cursor.id);
        let last = last.filter(|(token, _)| cursor.token.as_ref() == Some(token));
        let last = last.map(|(_, events)| events).unwrap_or_default();
        let found = added_failures(&last, &events);
        if let Some(next) = next {
            let kept = if events.is_empty() { last } else { events };
            pages.insert(cursor.id, (next.to_owned(), kept));
        }
        found
    }
}

fn added_failures(last: &[LogEvent], events: &[LogEvent]) -> Vec<Logged> {
    let (mut earlier, mut added) = (by_stream(last), Vec::new());
    for (stream, events) in by_stream(events) {
        let earlier = earlier.remove(stream).unwrap_or_default();
        let known = read_log_events(earlier.iter().copied());
        let all = read_log_events(earlier.into_iter().chain(events));
        let same = all.iter().zip(&known).take_while(|(new, old)| new == old);
        let same = same.count();
        added.extend(all.into_iter().skip(same));
    }
    added
}

fn by_stream(events: &[LogEvent]) -> BTreeMap<&str, Vec<(i64, &str)>> {
    let mut streams = BTreeMap::<_, Vec<_>>::new();
    for event in events {
        let stream = streams.entry(event.stream.as_str()).or_default();
        stream.push((event.at, event.text.as_str()));
    }
    streams
}
