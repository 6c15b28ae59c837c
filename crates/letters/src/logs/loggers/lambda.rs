//! What Lambda and its runtimes log about an invocation, in the text and in the JSON format.

use super::{EntrySubject, ParsedEntry, error_fields, ids::UUID};
use crate::{
    Failure,
    json::Json,
    logs::{
        fields::Fields,
        traces::{self, Exception, PYTHON_OPENING},
    },
};

const TIMED_OUT: &str = "Sandbox.Timedout";
/// The labels under which the Node runtime logs an error that ended the invocation.
const NODE_LABELS: &str = "Invoke Error|Uncaught Exception|Unhandled Promise Rejection";

pub fn read_text(entry: &str) -> Option<ParsedEntry> {
    let readers = [platform_line, stopped, node_error, python_error];
    readers.iter().find_map(|read| read(entry))
}

pub fn read_json(fields: &Fields) -> Option<ParsedEntry> {
    let text = |path| fields.text(&[path]);
    if let Some(id) = text("recordrequestid") {
        let subject = match &*text("type")? {
            "platform.start" | "platform.runtimeDone" => {
                EntrySubject::InvocationBoundary(id.into())
            }
            "platform.report" => EntrySubject::InvocationReport(id.into()),
            _ => return None,
        };
        let (status, millis) = (text("recordstatus"), text("recordmetricsdurationms"));
        let error_type = text("recorderrortype");
        let failure = status.and_then(|it| outcome(&it, error_type.as_deref(), millis.as_deref()));
        return Some(ParsedEntry::new(subject, failure));
    }
    let id = text("requestid")?;
    let is_from_runtime = match text("message") {
        Some(label) => pattern!(format!("^(?:{NODE_LABELS})")).is_match(&label),
        None => fields.get(&["errortype", "messageerrortype"]).is_some(),
    };
    if !is_from_runtime || !super::ids::in_fields(fields).is_empty() {
        return None;
    }
    let failure = error_fields::failure(fields).or_else(|| error_after(&text("message")?));
    let subject = EntrySubject::Invocation(id.into());
    Some(ParsedEntry::new(subject, Some(failure?)))
}

fn platform_line(entry: &str) -> Option<ParsedEntry> {
    let line = pattern!(format!("^(START|END|REPORT) RequestId: ({UUID})"));
    let (_, [kind, id]) = line.captures(entry)?.extract();
    if kind != "REPORT" {
        return Some(ParsedEntry::new(
            EntrySubject::InvocationBoundary(id.into()),
            None,
        ));
    }
    let field = |name| entry.split_once(name)?.1.split_whitespace().next();
    let (error_type, millis) = (field("Error Type: "), field("Duration: "));
    let failure = field("Status: ").and_then(|status| outcome(status, error_type, millis));
    Some(ParsedEntry::new(
        EntrySubject::InvocationReport(id.into()),
        failure,
    ))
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

fn stopped(entry: &str) -> Option<ParsedEntry> {
    let line = pattern!(format!(
        r"^(?:[0-9TZ:.-]+ )?(?:RequestId: )?({UUID}) (?:Error: )?((?:Task timed out|Runtime exited|Process exited).*)"
    ));
    let (_, [id, text]) = line.captures(entry)?.extract();
    let is_timeout = text.starts_with("Task");
    let error_type = if is_timeout {
        TIMED_OUT
    } else {
        "Runtime.ExitError"
    };
    let failure = failure(error_type, Some(text.trim_end()));
    Some(ParsedEntry::new(
        EntrySubject::Invocation(id.into()),
        Some(failure),
    ))
}

fn node_error(entry: &str) -> Option<ParsedEntry> {
    let header = pattern!(format!(
        r"^(?:[0-9TZ:.-]+\s+)?({UUID}|undefined)\s+ERROR\s+(?:{NODE_LABELS})"
    ));
    let subject = match &header.captures(entry)?[1] {
        "undefined" => EntrySubject::CurrentInvocation,
        id => EntrySubject::Invocation(id.into()),
    };
    Some(ParsedEntry::new(subject, Some(error_after(entry)?)))
}

fn error_after(label: &str) -> Option<Failure> {
    let error = Json::parse(label[label.find('{')?..].lines().next()?)?;
    error_fields::failure_of(error)
}

/// The runtime puts a space after the level, where the logger that it sets up puts a tab.
fn python_error(entry: &str) -> Option<ParsedEntry> {
    let error = entry.strip_prefix("[ERROR] ")?;
    let (heading, _) = error.split_once(&format!("\n{PYTHON_OPENING}"))?;
    let exception = Some(Exception::of(heading)).filter(|exception| exception.name.is_some())?;
    let failure = traces::failure(vec![exception], Some(&error[heading.len() + 1..]));
    Some(ParsedEntry::new(EntrySubject::CurrentInvocation, failure))
}

fn failure(error_type: &str, error_text: Option<&str>) -> Failure {
    Failure {
        error_type: Some(error_type.into()),
        error_text: error_text.map(Into::into),
        stack: None,
    }
}
