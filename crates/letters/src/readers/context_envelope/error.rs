//! The error in an envelope, as a text, an object, a list or separate fields.

use super::{
    looks::is_nested,
    role::Role,
    survey::{Survey, Within},
    words::DETAIL,
};
use crate::{Failure, json::Json, logs};

const MAX_DEPTH: usize = 2;
const MAX_ERRORS: usize = 8;
const MAX_TYPE_BYTES: usize = 128;
/// What a field for an error holds when there was none, or when it is a switch.
#[rustfmt::skip]
const NO_ERROR: [&str; 15] = [
    "0", "200", "-", "n/a", "none", "null", "nil", "undefined", "ok", "success", "no error", "false", "true", "no", "yes",
];

/// How a survey came by its error.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ErrorSource {
    #[default]
    Key,
    /// A value reads like one.
    Guess,
    /// The body has none, so it could also be a message that was forwarded as it was.
    Attributes,
}

pub fn read(survey: &Survey) -> Failure {
    at_depth(survey, 0)
}

/// The error in a string that holds it as a JSON object.
pub fn of_json_text(text: Json) -> Option<Failure> {
    parsed(text, 0)
}

pub fn says_something(failure: &Failure) -> bool {
    let parts = [&failure.error_type, &failure.error_text];
    parts.into_iter().flatten().any(|part| !is_no_error(part))
}

fn is_no_error(text: &str) -> bool {
    let text = text.trim();
    NO_ERROR.iter().any(|none| none.eq_ignore_ascii_case(text))
}

fn at_depth(survey: &Survey, depth: usize) -> Failure {
    let values = |role: Role| survey.all(role).take(MAX_ERRORS).map(|it| it.value);
    let mut nested = values(Role::Error).filter(|&error| is_nested(error));
    let whole = nested.find_map(|error| match error.is_array() {
        true => of_list(error, depth),
        // As in a log, so that an error has the same class whether it was logged or parked.
        false => logs::failure_of(error),
    });
    let written = || {
        // An error that is only a name is explained by the cause beside it.
        let name = survey.string(&[Role::Error]).filter(|it| is_type_name(it));
        let cause = (name.is_some() && !survey.has(&[Role::ErrorText])).then_some(Role::Reason);
        let roles = [Role::Error, Role::ErrorText, Role::ErrorReason]
            .into_iter()
            .chain(cause);
        let mut texts = roles.flat_map(values).filter(|_| !survey.is_documented);
        let mut failure = texts.find_map(|text| parsed(text, depth))?;
        failure.error_type = failure.error_type.or(name);
        Some(failure)
    };
    let failure = whole.or_else(written).unwrap_or_else(|| of_fields(survey));
    let mut types = survey.all(Role::ErrorType);
    let beside = types.find_map(|it| it.text().filter(|_| it.within == Within::Top));
    Failure {
        error_type: (beside.map(String::from))
            .or(failure.error_type)
            .or_else(|| survey.string(&[Role::ErrorType])),
        error_text: failure.error_text,
        stack: (failure.stack).or_else(|| values(Role::Stack).find_map(lines)),
    }
}

fn parsed(text: Json, depth: usize) -> Option<Failure> {
    if depth == MAX_DEPTH || !text.raw().starts_with("\"{") {
        return None;
    }
    let text = text.text();
    let survey = Survey::of_error(Json::parse(&text)?);
    let texts = [
        Role::Error,
        Role::ErrorText,
        Role::ErrorReason,
        Role::Reason,
    ];
    survey.has(&texts).then(|| at_depth(&survey, depth + 1))
}

/// One error for each attempt, or for each thing that was wrong.
fn of_list(list: Json, depth: usize) -> Option<Failure> {
    let items = Vec::from_iter(list.items().take(MAX_ERRORS).map(Survey::of_error));
    // A validator's message can be the same for every field, which it names beside it.
    let says_more = |item: &Survey| item.has(&[Role::Foreign]);
    if !items.is_empty() && (depth == MAX_DEPTH || items.iter().any(says_more)) {
        return Some(Failure {
            error_text: Some(list.compact()),
            ..Failure::default()
        });
    }
    let failures = items.iter().map(|item| at_depth(item, depth + 1));
    failures.filter(says_something).reduce(|mut all, next| {
        all.error_text = joined(all.error_text, next.error_text, "; ");
        all
    })
}

fn of_fields(survey: &Survey) -> Failure {
    let stated = survey.all(Role::Error).take(MAX_ERRORS);
    let stated = stated.filter_map(|error| error.text().map(String::from));
    let (names, prose): (Vec<_>, Vec<_>) = stated.partition(|text| is_type_name(text));
    let details = survey.all(Role::ErrorText).filter(|it| it.text().is_some());
    let detail = details.min_by_key(|it| it.name.ends_in(DETAIL));
    let detail = detail.map(|it| it.value.text().into_owned());
    let text = joined(prose.into_iter().next(), detail, ": ")
        .or_else(|| survey.string(&[Role::ErrorReason, Role::Reason, Role::Message]));
    let (error_type, text) = match (names.into_iter().next(), text) {
        (name, None) => (None, name),
        both => both,
    };
    let whole = || {
        let mut wholes = survey.all(Role::ErrorGroup).chain(survey.all(Role::Stack));
        logs::failure_of(wholes.find(|it| !it.value.is_array())?.value)
    };
    if text.is_none()
        && let Some(failure) = whole()
    {
        return failure;
    }
    // A 403 is not a 503.
    let code = survey.string(&[Role::ErrorCode]);
    let error_text = match (text, code.filter(|code| !is_no_error(code))) {
        (Some(text), Some(code)) if !text.contains(&code) => Some(format!("{text} (code {code})")),
        (text, code) => text.or(code),
    };
    Failure {
        error_type,
        error_text,
        stack: None,
    }
}

/// Without saying anything twice.
fn joined(one: Option<String>, other: Option<String>, separator: &str) -> Option<String> {
    match (one, other) {
        (Some(one), Some(other)) if one.contains(&other) => Some(one),
        (Some(one), Some(other)) if !other.contains(&one) => Some(one + separator + &other),
        (one, other) => other.or(one),
    }
}

fn is_type_name(text: &str) -> bool {
    let is_in_name = |char: char| char.is_ascii_alphabetic() || "._:\\$".contains(char);
    text.len() <= MAX_TYPE_BYTES
        && text.chars().all(is_in_name)
        && text.contains(|char: char| char.is_ascii_uppercase())
}

/// A string, or an array of its lines.
fn lines(stack: Json) -> Option<String> {
    let text = match stack.is_array() {
        true => Vec::from_iter(stack.items().map(|it| it.text().trim_end().to_owned())).join("\n"),
        false => stack.text().into_owned(),
    };
    Some(text).filter(|text| !text.trim().is_empty())
}
