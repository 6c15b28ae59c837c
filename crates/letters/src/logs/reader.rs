//! Takes each entry through the steps, and gathers the failures and the counts.

use super::{
    LogSummary, Logged, context,
    entry::{Entry, Layout},
    errors::{self, Found},
    fields::Fields,
    ids,
    lambda::{self, Invocations, Notice},
    layouts::{self, UNNAMED_ID},
    level::Level,
    lines::Lines,
    links::Links,
    origin::Origin,
    streams::plain_text,
    timestamp,
    wording::{self, Progress},
};
use crate::{
    Failure,
    text::{bounded, is_uuid},
};

const MAX_ID_BYTES: usize = 128;
const MAX_TEXT_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct Reader {
    links: Links,
    /// The latest id that had an error, with nothing to say whose id it is.
    last_unnamed: String,
    pub found: Vec<Logged>,
    pub summary: LogSummary,
}

impl Reader {
    pub fn read(&mut self, lines: &Lines, stream: &str, invocations: &mut Invocations) {
        if lines.text.trim().is_empty() {
            return;
        }
        let entry = layouts::decode(&lines.text);
        let fields = entry.fields();
        let at = timestamp::of_value(&entry.time).or(lines.at);
        let logged = |failure: Failure| Logged {
            id: String::new(),
            is_invocation: false,
            failure: cut(failure),
            at,
            context: context::of(&lines.text),
        };
        self.summary.entries += 1;
        self.summary.broken_json += u64::from(entry.has_broken_json);

        let mut ids = ids::find(&entry, &fields);
        ids.retain(|id| is_storable(id));
        let notice = lambda::in_text(&lines.text)
            .or_else(|| ids.is_empty().then(|| lambda::in_fields(&entry, &fields))?);
        if let Some(notice) = notice {
            let is_json = entry.layout == Some(Layout::Json);
            let layout = if is_json {
                Layout::Json
            } else {
                Layout::Lambda
            };
            self.summary.layouts.insert(layout);
            return self.follow_invocations(notice, logged, invocations);
        }
        self.summary.layouts.extend(entry.layout);

        let time = at
            .or_else(|| timestamp::ignoring_zone(&entry.time))
            .or_else(|| timestamp::ignoring_zone(&lines.stamp));
        let origin = Origin::of(&fields, stream, invocations.only_running(), time);
        let (failure, is_stated) = match errors::find(&entry, &fields) {
            Some(Found::Stated(failure)) => (failure, true),
            Some(Found::Assumed(failure)) => (failure, false),
            Some(Found::Lost) => return self.count_lost(&ids, origin),
            None => return self.follow(&entry, &fields, &ids, origin),
        };
        if ids.is_empty() {
            ids.extend(self.linked(&entry, &failure, origin));
        }
        let logged = logged(failure);
        if ids.is_empty() {
            // It joins if it is a message's id, and does no harm if it is a request's.
            let unnamed = fields.text(&[UNNAMED_ID, "id"]).filter(|id| is_uuid(id));
            let unnamed = unnamed.filter(|id| {
                entry.level != Some(Level::Warning) && (is_stated || **id != *self.last_unnamed)
            });
            return match unnamed {
                Some(id) => {
                    self.report(&id, true, &logged);
                    self.last_unnamed = id.into_owned();
                }
                None => self.summary.without_id += 1,
            };
        }
        // What is logged after an error, such as what was done about it, must not replace it.
        let is_sure = is_stated && !wording::is_about_disposal(&entry.message);
        for id in &ids {
            if is_sure || !self.links.is_explained(id) {
                self.links
                    .end(id, origin, is_sure.then_some(&logged.failure));
                self.report(id, false, &logged);
            }
        }
    }

    /// A stream has ended, so nothing more will tell whose its last error was.
    pub fn finish(&mut self, mut invocations: Invocations) {
        let last = invocations.last.clone();
        self.assign_pending_error(last, &mut invocations);
    }

    fn follow(&mut self, entry: &Entry, fields: &Fields, ids: &[String], origin: Origin) {
        let outcome = fields.text(&["status", "outcome", "result"]);
        let outcome = outcome.unwrap_or_default();
        let progress = match ids.is_empty() && wording::is_about_polling(&entry.message) {
            true => Progress::Done,
            false => wording::progress(&format!("{outcome} {}", entry.message)),
        };
        if entry.level != Some(Level::Warning) {
            self.links.follow(ids, progress, origin);
        } else if progress == Progress::Failed || entry.message.is_empty() {
            self.links.follow(ids, Progress::Failed, origin);
        } else if !ids.is_empty() {
            self.links.follow(ids, progress, origin);
        }
    }

    fn count_lost(&mut self, ids: &[String], origin: Origin) {
        let unexplained = ids.iter().filter(|id| !self.links.is_explained(id));
        self.summary.without_error += unexplained.count() as u64;
        self.summary.without_id += u64::from(ids.is_empty());
        self.links.follow(ids, Progress::Failed, origin);
    }

    fn linked(&mut self, entry: &Entry, failure: &Failure, origin: Origin) -> Option<String> {
        if wording::is_about_polling(&entry.message) {
            return None;
        }
        // After an `await`, .NET goes on in any thread.
        let resumed = pattern!(r"End of stack trace from previous|\.MoveNext\(\)");
        let stack = failure.stack.as_deref().unwrap_or_default();
        let origin = match resumed.is_match(stack) {
            true => origin.without_thread(),
            false => origin,
        };
        // Work goes on after a warning, unless the warning says otherwise.
        let has_ended = entry.level != Some(Level::Warning)
            || wording::ends_work(&entry.message)
            || self.links.awaits_error(origin);
        let message = has_ended.then(|| self.links.message_of(origin))?;
        message.or_else(|| self.links.message_with(failure, origin))
    }

    fn follow_invocations(
        &mut self,
        notice: Notice,
        logged: impl Fn(Failure) -> Logged,
        invocations: &mut Invocations,
    ) {
        match notice {
            Notice::Boundary { id, is_start } => {
                let agrees = invocations.last.as_ref().is_none_or(|last| *last == id);
                self.assign_pending_error(agrees.then(|| id.clone()), invocations);
                invocations.pass(id, is_start);
            }
            Notice::Report(id, failure) => {
                invocations.end(&id);
                let is_known = invocations.last_failed.as_ref() == Some(&id);
                if let Some(failure) = failure.filter(|_| !is_known) {
                    self.fail_invocation(id, &logged(failure), invocations);
                }
            }
            Notice::Failed(Some(id), failure) => {
                self.fail_invocation(id, &logged(failure), invocations);
            }
            Notice::Failed(None, failure) => {
                let displaced = invocations.pending_error.replace(logged(failure));
                self.summary.without_id += u64::from(displaced.is_some());
            }
        }
    }

    fn assign_pending_error(&mut self, id: Option<String>, invocations: &mut Invocations) {
        match (invocations.pending_error.take(), id) {
            (Some(logged), Some(id)) => self.fail_invocation(id, &logged, invocations),
            (pending_error, _) => self.summary.without_id += u64::from(pending_error.is_some()),
        }
    }

    /// A dead letter that Lambda wrote names the request, and one that SQS moved does not.
    fn fail_invocation(&mut self, id: String, logged: &Logged, invocations: &mut Invocations) {
        let origin = Origin::of_invocation(&id, logged.at);
        if let Some(message) = self.links.message_of_invocation(origin) {
            self.links.end(&message, origin, Some(&logged.failure));
            self.report(&message, false, logged);
        }
        let is_repeated = is_storable(&id) && self.links.has_explained(origin);
        self.summary.repeated_by_requests += u64::from(is_repeated);
        match is_storable(&id) {
            true => self.report(&id, true, logged),
            false => self.summary.without_id += 1,
        }
        invocations.last_failed = Some(id);
    }

    fn report(&mut self, id: &str, is_invocation: bool, logged: &Logged) {
        self.summary.failures += 1;
        self.found.push(Logged {
            id: id.into(),
            is_invocation,
            ..logged.clone()
        });
    }
}

fn is_storable(id: &str) -> bool {
    id.len() <= MAX_ID_BYTES && !id.contains(char::is_control)
}

fn cut(failure: Failure) -> Failure {
    let cut = |text: Option<String>| text.map(|text| bounded(&plain_text(&text), MAX_TEXT_BYTES));
    Failure {
        error_type: cut(failure.error_type),
        error_text: cut(failure.error_text),
        stack: cut(failure.stack),
    }
}
