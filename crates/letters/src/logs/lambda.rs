//! What Lambda and its runtimes log about an invocation, in the text and in the JSON format.

use super::{
    Logged,
    entry::{Entry, Layout},
    errors,
    fields::Fields,
    ids::UUID,
    origin::REQUEST_KEYS,
    traces::{self, Exception, PYTHON_OPENING},
};
use crate::Failure;

const TIMED_OUT: &str = "Sandbox.Timedout";
const MAX_RUNNING: usize = 16;

pub enum Notice {
    Boundary {
        id: String,
        is_start: bool,
    },
    /// The REPORT line, which has less detail than an error logged before it.
    Report(String, Option<Failure>),
    /// An error that ended the invocation. With no id, it is whichever one was running.
    Failed(Option<String>, Failure),
}

/// What one stream has said of its invocations.
#[derive(Default)]
pub struct Invocations {
    /// The request id of the last START or END. Either can come first, as a file can run backwards.
    pub last: Option<String>,
    /// An error that the runtime logged without an id, until the next START or END confirms one.
    pub pending_error: Option<Logged>,
    /// Its error is known already, so its REPORT line is skipped.
    pub last_failed: Option<String>,
    /// Several, where a file mixes streams and does not name them.
    running: Vec<String>,
}

impl Invocations {
    pub fn only_running(&self) -> Option<&str> {
        match &self.running[..] {
            [only] => Some(only.as_str()),
            _ => None,
        }
    }

    pub fn pass(&mut self, id: String, is_start: bool) {
        if !is_start && !self.running.contains(&id) {
            // Lines are missing or out of order.
            self.running.clear();
        }
        self.end(&id);
        if is_start {
            self.running.truncate(MAX_RUNNING - 1);
            self.running.insert(0, id.clone());
        }
        self.last = Some(id);
    }

    pub fn end(&mut self, id: &str) {
        self.running.retain(|running| running != id);
    }
}

pub fn in_text(text: &str) -> Option<Notice> {
    let readers = [platform_line, stopped, python_error];
    readers.iter().find_map(|read| read(text))
}

pub fn in_fields(entry: &Entry, fields: &Fields) -> Option<Notice> {
    platform_event(fields).or_else(|| runtime_error(entry, fields))
}

fn platform_event(fields: &Fields) -> Option<Notice> {
    let text = |path: &str| fields.text(&[path]);
    let (id, kind) = (text("recordrequestid")?.into_owned(), text("type")?);
    let is_start = kind == "platform.start";
    if is_start || kind == "platform.runtimeDone" {
        return Some(Notice::Boundary { id, is_start });
    }
    let (status, millis) = (text("recordstatus"), text("recordmetricsdurationms"));
    let error_type = text("recorderrortype");
    let failure = status.and_then(|it| outcome(&it, error_type.as_deref(), millis.as_deref()));
    (kind == "platform.report").then_some(Notice::Report(id, failure))
}

/// Node labels the error, and the JSON format has it in place of a message.
fn runtime_error(entry: &Entry, fields: &Fields) -> Option<Notice> {
    let labels = pattern!("^(?:Invoke Error|Uncaught Exception|Unhandled Promise Rejection)");
    let id = fields.text(&REQUEST_KEYS).map(String::from);
    let is_labelled = labels.is_match(&entry.message) && fields.get(&["errortype"]).is_some();
    let is_lone = entry.layout == Some(Layout::Json)
        && id.is_some()
        && (fields.get(&["messageerrortype"]).is_some()
            || entry.message.is_empty() && fields.get(&["errortype"]).is_some());
    let failure = (is_labelled || is_lone).then(|| errors::stated(fields))?;
    Some(Notice::Failed(id, failure?))
}

fn platform_line(text: &str) -> Option<Notice> {
    let line = pattern!(format!("^(START|END|REPORT) RequestId: ({UUID})"));
    let (_, [kind, id]) = line.captures(text)?.extract();
    let id = id.to_owned();
    if kind != "REPORT" {
        let is_start = kind == "START";
        return Some(Notice::Boundary { id, is_start });
    }
    let field = |name| text.split_once(name)?.1.split_whitespace().next();
    let (error_type, millis) = (field("Error Type: "), field("Duration: "));
    let failure = field("Status: ").and_then(|status| outcome(status, error_type, millis));
    Some(Notice::Report(id, failure))
}

fn outcome(status: &str, error_type: Option<&str>, millis: Option<&str>) -> Option<Failure> {
    if status != "timeout" {
        return Some(failure(error_type?, None));
    }
    let millis = millis.and_then(|millis| millis.parse::<f64>().ok());
    let after = millis.map(|millis| format!(" after {:.2} seconds", millis / 1000.0));
    let text = format!("Task timed out{}", after.unwrap_or_default());
    Some(failure(TIMED_OUT, Some(&text)))
}

fn stopped(text: &str) -> Option<Notice> {
    let line = pattern!(format!(
        r"^(?:[0-9TZ:.-]+ )?(?:RequestId: )?({UUID}) (?:Error: )?((?:Task timed out|Runtime exited|Process exited).*)"
    ));
    let (_, [id, text]) = line.captures(text)?.extract();
    let is_timeout = text.starts_with("Task");
    let error_type = if is_timeout {
        TIMED_OUT
    } else {
        "Runtime.ExitError"
    };
    let failure = failure(error_type, Some(text.trim_end()));
    Some(Notice::Failed(Some(id.into()), failure))
}

/// The runtime puts the exception above its traceback, where a logger puts a message.
fn python_error(text: &str) -> Option<Notice> {
    let error = text.strip_prefix("[ERROR] ")?;
    let (heading, _) = error.split_once(&format!("\n{PYTHON_OPENING}"))?;
    let (exception, stack) = (Exception::of(heading), &error[heading.len() + 1..]);
    let is_exception = traces::is_heading(heading) || traces::chain(stack).is_empty();
    if !is_exception || exception.name.is_none() {
        return None;
    }
    let failure = traces::failure(vec![exception], Some(stack))?;
    Some(Notice::Failed(None, failure))
}

fn failure(error_type: &str, error_text: Option<&str>) -> Failure {
    Failure {
        error_type: Some(error_type.into()),
        error_text: error_text.map(Into::into),
        stack: None,
    }
}
