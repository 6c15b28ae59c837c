//! The error in an entry's fields, under the names of Powertools, pino, structlog, ECS and their like.

use std::borrow::Cow;

use crate::{
    Failure,
    json::Json,
    logs::{
        fields::Fields,
        streams::plain_text,
        traces::{self, Exception, MAX_CAUSES},
    },
};

pub const ERROR_KEYS: [&str; 9] = [
    "error",
    "err",
    "exception",
    "excinfo",
    "thrown",
    "throwable",
    "exc",
    "ex",
    "e",
];
/// These paths stand beside the error, or come from a logger that flattens it.
const TYPE_PATHS: [&str; 9] = [
    "errorname",
    "errortype",
    "errorclass",
    "errname",
    "errtype",
    "exceptionname",
    "exceptiontype",
    "exceptionclass",
    "errorkind",
];
const MESSAGE_PATHS: [&str; 7] = [
    "errormessage",
    "errormsg",
    "errmessage",
    "errmsg",
    "exceptionmessage",
    "exceptionvalue",
    "stacktracevalue",
];
const STACK_PATHS: [&str; 7] = [
    "errorstack",
    "errorstacktrace",
    "errstack",
    "exceptionstacktrace",
    "stack",
    "stacktrace",
    "traceback",
];
/// These keys stand inside the error's object.
const TYPE_KEYS: [&str; 7] = [
    "name",
    "type",
    "class",
    "errortype",
    "exctype",
    "exceptionclass",
    "classname",
];
const MESSAGE_KEYS: [&str; 5] = [
    "message",
    "errormessage",
    "msg",
    "excvalue",
    "exceptionmessage",
];
const STACK_KEYS: [&str; 4] = ["stack", "stacktrace", "trace", "extendedstacktrace"];
const CAUSE_KEYS: [&str; 3] = ["cause", "innerexception", "previous"];
const CODE_KEYS: [&str; 3] = ["statuscode", "status", "code"];

/// The value that the caller passed as the error, even if the logger reduced it to `{}`.
pub fn value<'a>(fields: &Fields<'a>) -> Option<Json<'a>> {
    let nested = fields.iter().filter(|(path, _)| ERROR_KEYS.contains(path));
    // Lambda's JSON format makes a lone argument the message.
    let lone = fields.all(&["message"]);
    let lone = lone.filter(|message| message.members().has("errorType"));
    let values = fields
        .all(&ERROR_KEYS)
        .chain(nested.map(|field| field.1))
        .chain(lone);
    let values =
        values.filter(|it| it.is_object() || it.is_string() || it.items().next().is_some());
    // Python's loggers put the traceback beside the `str` of an error that was also passed.
    values.min_by_key(|&value| printed_trace(value).is_none())
}

fn printed_trace(value: Json<'_>) -> Option<Cow<'_, str>> {
    let text = value.is_string().then(|| value.text());
    text.filter(|text| !traces::chain(&plain_text(text)).is_empty())
}

pub fn failure(fields: &Fields) -> Option<Failure> {
    failure_among(value(fields), fields)
}

/// For a value that is known to be an error.
pub fn failure_of(error: Json) -> Option<Failure> {
    failure_among(Some(error), &Fields::of(error))
}

fn failure_among(value: Option<Json>, fields: &Fields) -> Option<Failure> {
    let printed = value.and_then(printed_trace);
    let errors = value.filter(|_| printed.is_none()).map(with_causes);
    let errors = errors.unwrap_or_default();
    let stack = printed
        .or_else(|| own_stack(*errors.first()?))
        .or_else(|| fields.all(&STACK_PATHS).find_map(lines));
    let mut stack = stack.map(|stack| plain_text(&stack).into_owned());
    let traced = traces::chain(stack.as_deref().unwrap_or_default());

    let mut top = errors.first().copied().map(exception).unwrap_or_default();
    let text = |paths| fields.text(paths).map(Cow::into_owned);
    top.name = top.name.or_else(|| text(&TYPE_PATHS));
    top.message = top.message.or_else(|| text(&MESSAGE_PATHS));
    let mut chain = if traced.len() > errors.len().max(1) || is_unwrapped(&top, &traced) {
        // The stack is the better source: pino, for one, runs the causes into the message.
        traced
    } else {
        let Exception { name, message } = traced.into_iter().next().unwrap_or_default();
        (top.name, top.message) = (top.name.or(name), top.message.or(message));
        let causes = errors.iter().skip(1).copied();
        if let Some(stack) = &mut stack {
            let stacks = causes.clone().filter_map(own_stack);
            stack.extend(stacks.map(|cause| format!("\nCaused by: {cause}")));
        }
        std::iter::once(top).chain(causes.map(cause)).collect()
    };
    if let Some(&error) = errors.first() {
        let own = Fields::of(error);
        // An error object with unknown keys is used whole as the error's text.
        let known = [
            &TYPE_KEYS[..],
            &MESSAGE_KEYS,
            &STACK_KEYS,
            &CODE_KEYS,
            &["location"],
        ]
        .concat();
        let says_more = own.iter().any(|(path, _)| !known.contains(&path));
        if chain[0].message.is_none() && stack.is_none() && says_more {
            chain[0].message = Some(error.compact());
        }
        // Monolog gives every exception a code, which is usually 0.
        if let Some(code) = own
            .text(&CODE_KEYS)
            .as_deref()
            .and_then(traces::unless_placeholder)
        {
            chain[0].add_code(code);
        }
    }
    traces::failure(chain, stack.as_deref())
}

/// Whether reading the stack has taken a Java wrapper or a Python group off the stated error.
fn is_unwrapped(stated: &Exception, traced: &[Exception]) -> bool {
    let traced = traced.first().and_then(|top| top.name.as_ref());
    let names = stated.name.as_ref().zip(traced);
    names.is_some_and(|(stated, traced)| {
        stated != traced && (traced.contains('.') || stated.ends_with("ExceptionGroup"))
    })
}

fn with_causes(error: Json) -> Vec<Json> {
    if error.is_array() {
        // structlog lists the exception and then what led to it.
        let is_cause = |item: &Json| item.members().text("is_cause").as_deref() == Some("true");
        let causes = error.items().skip(1).take_while(is_cause);
        return error
            .items()
            .take(1)
            .chain(causes.take(MAX_CAUSES))
            .collect();
    }
    let chain = std::iter::successors(Some(error), |&error| Fields::of(error).get(&CAUSE_KEYS));
    chain.take(1 + MAX_CAUSES).collect()
}

fn exception(error: Json) -> Exception {
    let fields = Fields::of(error);
    let itself = || (!error.is_object()).then(|| error.text());
    let message = fields.text(&MESSAGE_KEYS).or_else(itself);
    Exception {
        name: fields.text(&TYPE_KEYS).map(Cow::into_owned),
        message: message
            .as_deref()
            .and_then(traces::unless_placeholder)
            .map(Into::into),
    }
}

/// Node's AggregateError has a code and no message.
fn cause(error: Json) -> Exception {
    let Exception { name, message } = exception(error);
    let code = || Some(Fields::of(error).text(&CODE_KEYS)?.into());
    Exception {
        name,
        message: message.or_else(code),
    }
}

fn own_stack(error: Json<'_>) -> Option<Cow<'_, str>> {
    Fields::of(error).all(&STACK_KEYS).find_map(lines)
}

/// A string, or an array of its lines.
fn lines(stack: Json<'_>) -> Option<Cow<'_, str>> {
    if stack.is_string() {
        return Some(stack.text());
    }
    let lines = stack.items().filter(|line| line.is_string());
    let lines: Vec<_> = lines
        .map(|line| line.text().trim_end().to_owned())
        .collect();
    (!lines.is_empty()).then(|| lines.join("\n").into())
}
