//! A Celery worker's line for a task that raised. It names the task's id, and not the message's.

use super::{EntrySubject, ParsedEntry, inspect::unescape};
use crate::logs::traces::{self, Exception};

pub fn read(line: &str, below: &str) -> Option<ParsedEntry> {
    let (id, raised) = parts(line)?;
    let failure = traces::find(below).or_else(|| traces::failure(vec![of_repr(raised)], None));
    Some(ParsedEntry::new(
        EntrySubject::Messages(vec![id.into()]),
        failure,
    ))
}

pub fn task_id(line: &str) -> Option<String> {
    Some(parts(line)?.0.into())
}

fn parts(line: &str) -> Option<(&str, &str)> {
    let raised = pattern!(r"Task [^ \[]+\[([^ \]]+)\] raised (?:un)?expected: (.*)");
    let (_, [id, raised]) = raised.captures(line)?.extract();
    Some((id, raised))
}

/// From `ValueError('no such order')`.
fn of_repr(repr: &str) -> Exception {
    let call = repr.strip_suffix(')').and_then(|call| call.split_once('('));
    let Some((name, arguments)) = call else {
        return Exception::of(repr);
    };
    let string = pattern!(r#"^(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")$"#);
    // A KeyError's message is the repr of its key.
    let message = if string.is_match(arguments) && name != "KeyError" {
        unescape(&arguments[1..arguments.len() - 1])
    } else {
        arguments.into()
    };
    Exception {
        name: Some(name.into()),
        message: Some(message).filter(|message| !message.is_empty()),
    }
}
