//! Describes a payload, which makes the class of a letter that has no error.

mod phrases;

use std::{borrow::Cow, collections::BTreeSet};

use super::template;
use crate::{
    Letter,
    json::{Json, Object},
    text::bounded,
};

const MAX_NAME_BYTES: usize = 128;
const MAX_KEY_BYTES: usize = 40;
/// What a message can be, as in `jobType`.
#[rustfmt::skip]
const NOUNS: [&str; 14] = [
    "event", "message", "job", "msg", "notification", "task", "command", "action", "operation", "worker", "evt", "cmd",
    "request", "webhook",
];
const GROUPS: [&str; 5] = ["header", "headers", "meta", "metadata", "envelope"];
/// The message itself can be one level down.
const CONTENTS: [&str; 6] = ["event", "message", "job", "payload", "data", "body"];
/// A type can be a short number, as an enum is.
const MAX_NUMBER_BYTES: usize = 3;
/// The rank of a key that can also hold a message's own data, as `task` and `class` can.
const LOOSE: u8 = 9;

/// A member or attribute that names the kind. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Label<'a> {
    rank: u8,
    key: &'a str,
    kind: String,
}

/// Its event type, else its JSON shape, else that it is not JSON.
pub fn kind_of(letter: &Letter, payload: Option<Json>) -> String {
    let members = payload.map(Json::members).unwrap_or_default();
    let subject = || {
        let subject = letter.text_attribute("Subject")?;
        let payload = payload.map_or("", Json::raw);
        match is_identifier(subject) && !phrases::is_name(subject) {
            true => without_values(subject),
            false => phrases::without_values(subject, payload),
        }
    };
    let inner = || {
        let content = first_object(&members, &CONTENTS);
        let label = best_label(&content)?;
        Some(label.kind)
    };
    match (
        named(letter, &members).or_else(subject).or_else(inner),
        payload,
    ) {
        (Some(name), Some(_)) => name,
        (Some(name), None) => format!("{name}, not JSON"),
        (None, Some(json)) if json.is_array() => {
            match json.items().next().filter(|first| first.is_object()) {
                Some(first) => format!("JSON array of {}", label_or_keys(&first.members())),
                None => "JSON array".into(),
            }
        }
        (None, Some(json)) if json.is_object() => format!("JSON {}", keys(&members)),
        (None, Some(_)) => "a single JSON value".into(),
        (None, None) => "not JSON".into(),
    }
}

fn named(letter: &Letter, members: &Object) -> Option<String> {
    let own = match best_label(members) {
        Some(label) if label.rank < LOOSE => {
            return Some(mailer(&label.kind, members).unwrap_or(label.kind));
        }
        loose => loose,
    };
    // A team's own `records` are rows, and say less than its other fields.
    let of_service = |it: &Json| it.raw().contains("ventSource\"");
    let records = (members.get("Records")).or_else(|| members.get("records").filter(of_service));
    if let Some(records) = records.and_then(of_records) {
        return Some(records);
    }
    let attributes = letter.attributes.keys();
    let attributes =
        attributes.filter_map(|key| label(key, || letter.text_attribute(key).map(Cow::from)));
    let group = first_object(members, &GROUPS);
    let labels = [own, attributes.min(), best_label(&group)].into_iter();
    let best = labels.flatten().min_by_key(|label| label.rank == LOOSE);
    best.map(|label| label.kind)
}

/// Empty unless there is an object under one of the names.
fn first_object<'a>(members: &Object<'a>, names: &[&str]) -> Object<'a> {
    let is_named = |key: &str| {
        let key = key.trim_start_matches('_');
        names.iter().any(|name| name.eq_ignore_ascii_case(key))
    };
    let mut pairs = members.pairs();
    let found = pairs.find(|(key, value)| value.is_object() && is_named(key));
    found.map(|(_, value)| value.members()).unwrap_or_default()
}

fn best_label<'a>(members: &'a Object) -> Option<Label<'a>> {
    let texts = (members.pairs()).filter(|(_, value)| value.is_string() || is_number(value.raw()));
    (texts.filter_map(|(key, value)| label(key, || Some(value.text())))).min()
}

fn label_or_keys(members: &Object) -> String {
    best_label(members).map_or_else(|| keys(members), |label| label.kind)
}

fn is_number(text: &str) -> bool {
    text.len() <= MAX_NUMBER_BYTES && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn label<'a, 'v>(key: &'a str, value: impl FnOnce() -> Option<Cow<'v, str>>) -> Option<Label<'a>> {
    let mut buffer = [0; MAX_KEY_BYTES];
    let name = squashed(key, &mut buffer)?;
    let mut suffixes = ["type", "class", "kind", "name"].into_iter();
    let (noun, suffix) =
        (suffixes.find_map(|it| Some((name.strip_suffix(it)?, it)))).unwrap_or((name, ""));
    let rank = rank(noun, suffix)?;
    let value = value().filter(|it| it.len() <= MAX_NAME_BYTES && !it.trim().is_empty())?;
    let (rank, kind) = match suffix {
        // `"type": "job"` leaves it to another key to say which job.
        _ if NOUNS.iter().any(|noun| noun.eq_ignore_ascii_case(&value)) => (LOOSE, value.into()),
        _ if is_identifier(&value) => (rank, without_values(&value)?),
        _ if rank == LOOSE => return None,
        "type" | "kind" if is_number(&value) => (LOOSE, format!("{suffix} {value}")),
        "name" => (LOOSE, phrases::without_values(&value, "")?),
        "" => (rank, phrases::without_values(&value, "")?),
        _ => (rank, without_values(&value)?),
    };
    Some(Label { rank, key, kind })
}

/// A key names the kind if it is a type, class, kind or name of what a message can be.
fn rank(noun: &str, suffix: &str) -> Option<u8> {
    let is_message = || {
        NOUNS.contains(&noun.strip_prefix('x').unwrap_or(noun))
            || ["event", "message", "job"]
                .iter()
                .any(|it| noun.ends_with(it))
    };
    Some(match (noun, suffix) {
        ("event" | "detail", "type") => 0,
        ("event", "name") => 1,
        ("message", "type") => 2,
        ("" | "ce", "type") => 3,
        ("event", "") => 4,
        ("action", "") => 5,
        ("", "kind") => 6,
        (_, "type" | "class" | "kind") if is_message() => 7,
        // Sidekiq's `class` is only the adapter where it has `wrapped`.
        ("xevent" | "command" | "action" | "operation", "name") | ("wrapped", "") => 8,
        ("", "class") | ("message" | "class" | "type", "name") => LOOSE,
        ("eventcode" | "eventkey" | "routingkey" | "topic" | "pattern", "") => LOOSE,
        ("task" | "job" | "command" | "cmd" | "operation", "name" | "") => LOOSE,
        _ => return None,
    })
}

/// In lower case and without punctuation.
fn squashed<'b>(key: &str, buffer: &'b mut [u8]) -> Option<&'b str> {
    let mut length = 0;
    for byte in key
        .bytes()
        .filter(|byte| !byte.is_ascii_punctuation() && *byte != b' ')
    {
        *buffer.get_mut(length)? = byte.to_ascii_lowercase();
        length += 1;
    }
    str::from_utf8(&buffer[..length]).ok()
}

/// ActiveJob sends every mail as one job, whose first arguments are the mailer and its method.
fn mailer(job: &str, members: &Object) -> Option<String> {
    let arguments = members
        .get("arguments")
        .filter(|_| job.ends_with("DeliveryJob"))?;
    let mut names = arguments
        .items()
        .map(|it| it.is_string().then(|| it.text()));
    let (mailer, method) = (names.next()??, names.next()??);
    let is_mailer = mailer.starts_with(|first: char| first.is_ascii_uppercase());
    (is_mailer && is_identifier(&mailer) && is_identifier(&method))
        .then(|| format!("{mailer}#{method}"))
}

/// The service and event of the first, such as `dynamodb:INSERT`.
fn of_records(records: Json) -> Option<String> {
    let first = records
        .items()
        .next()
        .filter(|it| it.is_object())?
        .members();
    let field = |keys: &[&str]| {
        let text = first.first_text(keys).filter(|text| is_identifier(text))?;
        Some(text.trim_start_matches("aws:").to_owned())
    };
    let source = field(&["eventSource", "EventSource"]);
    let service = source.as_deref().and_then(|it| it.rsplit(':').next());
    Some(match (service, field(&["eventName", "EventName"])) {
        (Some(service), Some(event)) if event.starts_with(&format!("{service}:")) => event,
        (Some(service), Some(event)) => format!("{service}:{event}"),
        (Some(service), None) => format!("Records of {service}"),
        (None, _) => format!("Records of {}", label_or_keys(&first)),
    })
}

/// Such as `order.placed` or `Shop::ChargeJob`, and not a sentence, an address or a path.
fn is_identifier(text: &str) -> bool {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"._-:\\/$+#".contains(&byte);
    text.len() <= MAX_NAME_BYTES
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(is_in_name)
        && !text.contains("://")
}

/// Only the top level, since optional fields further down would split one kind into many.
fn keys(members: &Object) -> String {
    let name = |key: &str| without_ids(&bounded(key, MAX_NAME_BYTES));
    let names: BTreeSet<_> = members.keys().map(name).collect();
    format!("{{{}}}", Vec::from_iter(names).join(", "))
}

/// `None` for a name that is nothing but an id.
fn without_values(name: &str) -> Option<String> {
    let is_mark = |kind: &str| kind.rfind('<') == Some(0) && kind.ends_with('>');
    Some(without_ids(name)).filter(|kind| !is_mark(kind))
}

/// A key or a type can hold an id. One without digits, such as `ORDER-PAID`, is kept whole.
fn without_ids(name: &str) -> String {
    match name.contains(|c: char| c.is_ascii_digit()) {
        true => template(name),
        false => name.into(),
    }
}
