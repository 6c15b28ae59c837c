//! An error that is written into the message's line, as in `could not handle message ID: no sku`.

use super::{Found, in_fields, unescape};
use crate::{
    Failure,
    json::Json,
    logs::{
        entry::Entry,
        fields::Fields,
        ids,
        level::Level,
        traces::{self, Exception, is_ruby_frame, unless_placeholder},
        wording::{
            clause_end, is_about_handling, is_label, is_next_step, is_routine, is_tally,
            mentions_failure, mentions_refusal, without_remark,
        },
    },
};

/// A name that can only be an exception's, or that is qualified as a type's is.
const TYPE: &str =
    r"(?:[[:word:]$]+(?:\.|\\|::))+[A-Z][[:word:]$]*|[[:word:]$]*(?:Error|Exception)";

pub fn find(entry: &Entry) -> Option<Found> {
    let has_failed = entry.level == Some(Level::Error) || mentions_failure(&entry.message);
    if let Some(text) = within_label(&entry.message).filter(|_| has_failed) {
        return failure(unquoted(text)).map(Found::Stated);
    }
    let start = start(&entry.message);
    let (label, text) = entry.message.split_at(start.unwrap_or(0));
    let text = match before_trailing_id(text) {
        Some(text) => text,
        None if start.is_none() && ids::subject(text).is_some() => {
            return failure(without_remark(unmarked(text)?)).map(Found::Assumed);
        }
        None => text,
    };
    let opens_with_failure = pattern!(format!(
        "^(?:(?:{TYPE})[: (]|(?i-u:failed|error|could not|cannot|unable))"
    ));
    let is_error = match (entry.level, start) {
        (Some(Level::Error), Some(_)) => true,
        (Some(Level::Error), None) => {
            text.contains(' ') && !is_label(text) || is_ruby_exception(text)
        }
        (_, Some(_)) => {
            mentions_failure(label)
                || mentions_refusal(label)
                || !is_routine(label) && opens_with_failure.is_match(text)
        }
        (_, None) => false,
    };
    if !is_error || is_next_step(text) || is_tally(text) || !text.contains(char::is_alphabetic) {
        return None;
    }

    let text = unquoted(without_remark(text));
    let mut failure = of_json(text).or_else(|| failure(without_location(text)))?;
    if entry.below().lines().next().is_some_and(is_ruby_frame) {
        failure.stack = Some(entry.below().into());
    }
    match start.is_some() || failure.error_type.is_some() {
        true => Some(Found::Stated(failure)),
        false => (!is_ruby_frame(text)).then_some(Found::Assumed(failure)),
    }
}

/// As in `Error no sku while processing ID`.
fn within_label(line: &str) -> Option<&str> {
    let label = pattern!(
        r"^(?i-u:(?:got |caught )?(?:error|exception)|got|caught) (.+) (?:while|when) (?:process|handl|consum)ing "
    );
    let text = label.captures(line)?.get(1)?;
    let end_of_id = ids::subject(line)?.span.end;
    // As in `Error saving the order while …` and `Got an exception while …`.
    let goes_on = pattern!(
        r"(?i-u)^(?:(?:[a-z]+ing|occurr?ed|thrown|raised|caught|encountered|happened|detected|was|has|in|on|at|from|for|during)\b|(?:an? )?(?:un[a-z]+ )?(?:error|exception)$)"
    );
    let is_error = text.as_str().starts_with("missing ") || !goes_on.is_match(text.as_str());
    let is_only_error = text.end() < end_of_id && after_id(line, end_of_id).is_none();
    (is_error && is_only_error).then_some(text.as_str())
}

/// As in `Could not handle message ID no sku`, from a call that was given the error as an argument.
fn unmarked(line: &str) -> Option<&str> {
    let (label, rest) = line.split_at(ids::subject(line)?.span.end);
    if let Some(with) = pattern!(r#"^["'\])]* failed with ([A-Za-z]+ .+)"#).captures(rest) {
        let text = with.get(1)?.as_str();
        let is_vague = pattern!("^(?:an?|the) ").is_match(text) || is_label(text) || is_tally(text);
        return (!is_vague).then_some(text);
    }
    let words = pattern!(r#"^["'\])]*[,.;]? ([A-Za-z]+ .+)"#).captures(rest)?;
    let text = words.get(1)?.as_str();
    // More often, the sentence goes on to say where or what next.
    let goes_on = pattern!(
        r"(?i-u)^(?:(?:a[st]|after|and|but|by|check|for|from|has|i[nst]|message|o[fnr]|please|see|so|this|to|via|was|while|will|with|[a-z]+ing) |[a-z]+ [[:word:]/#-]*[0-9])"
    );
    let is_error = text.starts_with("missing ") || !goes_on.is_match(text) && !is_next_step(text);
    let has_failed = is_about_handling(label) && mentions_failure(label) && mentions_failure(line);
    (has_failed && is_error).then_some(text)
}

/// Where the error begins, if a label or its own type marks that.
pub fn start(line: &str) -> Option<usize> {
    let after_id = ids::subject(line).and_then(|mention| after_id(line, mention.span.end));
    let from = after_id.unwrap_or(0);
    // An error can begin as a label does, so only one clause that tells of a failure is dropped.
    let is_labelled = mentions_failure(&line[..from]);
    let after_label = clause_end(line, from).filter(|end| {
        let clause = &line[from..end.start];
        is_next_step(clause) || !is_labelled && is_label(clause)
    });
    let is_thrown = |at: usize| line[..at].ends_with("raised ") || line[..at].ends_with("threw ");
    let heading =
        heading(line, from).filter(|&at| after_id.is_none() || at == from || is_thrown(at));
    let starts = heading.into_iter().chain(after_label.map(|end| end.end));
    starts.min().or(after_id)
}

fn after_id(line: &str, end_of_id: usize) -> Option<usize> {
    // As in `MessageId: ID, Attempt: 3, Error: no sku`.
    let listed = pattern!(
        r#"^["']?(?:(?:[,;.]| \|) [[:word:]]+: [^ ,;]+)+(?:[,;.]| \|) (?i-u:error|err|reason|exception|cause): "#
    );
    if let Some(listed) = listed.find(&line[end_of_id..]) {
        return Some(end_of_id + listed.end());
    }
    let after_clause = clause_end(line, end_of_id).map(|end| end.end);
    after_clause
        .into_iter()
        .chain(heading(line, end_of_id))
        .min()
}

/// Where an exception's name and its colon or arguments, or a traceback, begin at or after `from`.
pub fn heading(line: &str, from: usize) -> Option<usize> {
    let heading = pattern!(
        r"(?:^|[ \t|])((?:[[:word:]$.\\]+::)*[[:word:]$.\\]*(?:Error|Exception)(?: \[[[:word:]]+\]| \([0-9A-Fa-fx]+\))?: |Traceback \(most)|^([A-Z][[:word:]]*(?:::[A-Z][[:word:]]*)+: )|(?:raised|threw) ([A-Z][[:word:]]*\()"
    );
    let parts = heading.captures(&line[from..])?;
    Some(from + parts.iter().skip(1).flatten().next()?.start())
}

/// As in `no sku (message ID)` or `no sku for message ID`.
fn before_trailing_id(text: &str) -> Option<&str> {
    let mention = ids::subject(text)?;
    let lead = pattern!(
        r#"(?: *[(\[{][^)\]}]*|[,;.] | - | (?:for|in|on|while [a-z]+) )(?i-u:sqs[ _.]?)?["']?$"#
    );
    let lead = lead.find(&text[..mention.span.start])?;
    Some(&text[..lead.start()])
}

/// Go code wraps an error in the id, as in `handle message ID: no sku`.
pub fn without_own_id(text: &str) -> &str {
    let after = ids::subject(text).and_then(|mention| {
        let is_own = mention.span.start == 0 || is_about_handling(&text[..mention.span.end]);
        text[mention.span.end..]
            .strip_prefix(": ")
            .filter(|_| is_own)
    });
    after.unwrap_or(text)
}

/// Go's `%q` quotes it. Python's single quotes are a part of a KeyError's text.
fn unquoted(text: &str) -> &str {
    match pattern!(r#"^"[^"]+"$"#).is_match(text) {
        true => text.trim_matches('"'),
        false => text,
    }
}

fn without_location(text: &str) -> &str {
    let location = pattern!(
        r" (?:in|at) [^ ]+\.(?:php|rb|js|mjs|ts|py|go|java|cs|rs):[0-9][0-9:]*(?: Stack trace:.*)?$"
    );
    location.find(text).map_or(text, |it| &text[..it.start()])
}

fn of_json(text: &str) -> Option<Failure> {
    let object = Json::parse_delimited(text).filter(|json| json.is_object())?;
    in_fields::failure(&Fields::of(object)).or_else(|| in_fields::failure_of(object))
}

/// From an error's text, which may hold its type in any language's way.
pub fn failure(text: &str) -> Option<Failure> {
    let text = unless_placeholder(text)?;
    let exception = of_repr(text).or_else(|| of_typed(text));
    let exception = exception.unwrap_or_else(|| Exception {
        name: None,
        message: Some(text.into()),
    });
    traces::failure(vec![exception], None)
}

/// Its name alone can read as a label, as in `no user (ActiveRecord::RecordNotFound)`.
fn is_ruby_exception(text: &str) -> bool {
    let name = of_typed(text).and_then(|exception| exception.name);
    name.is_some_and(|name| !name.contains(['.', '\\']))
}

fn of_typed(text: &str) -> Option<Exception> {
    let forms = [
        pattern!(format!(r"(?s)^(?<name>{TYPE})(?::| -) (?<message>.+)$")),
        // The rest are Ruby's.
        pattern!(r"(?s)^#<(?<name>[A-Z][[:word:]:]*): (?<message>.+)>$"),
        pattern!(r"^(?<name>[A-Z][[:word:]:]*) \((?<message>.+)\)(?::|, which .*)$"),
        pattern!(format!(r"^(?<name>{TYPE}) \((?<message>.+)\)\.?$")),
        pattern!(format!(
            r"^(?:[^ ]+:[0-9]+:in [`'][^']*': )?(?<message>.+) \((?<name>{TYPE})\)$"
        )),
    ];
    let parts = forms.iter().find_map(|form| form.captures(text))?;
    Some(Exception {
        name: Some(parts["name"].into()),
        message: Some(parts["message"].into()),
    })
}

/// From Python's `ValueError('no such order')`.
fn of_repr(repr: &str) -> Option<Exception> {
    let call = pattern!(r"(?s)^([A-Z][[:word:]]*)\((.*)\)$").captures(repr)?;
    let (_, [name, arguments]) = call.extract();
    let is_string = pattern!(r#"^(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")$"#).is_match(arguments);
    // A KeyError's message is the repr of its key.
    let message: String = if is_string && name != "KeyError" {
        unescape(&arguments[1..arguments.len() - 1])
    } else {
        arguments.into()
    };
    let is_exception = is_string || arguments.is_empty() || traces::is_heading(name);
    is_exception.then(|| Exception {
        name: Some(name.into()),
        message: Some(message).filter(|message| !message.is_empty()),
    })
}
