//! Reads SQS messages out of a file, as the AWS CLI, an SDK or a Lambda event writes them.

use std::io::{self, Read};

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::{
    Attribute, AttributeValue, Letter,
    json::{Json, Object},
    segments::{Content, MAX_SEGMENT_BYTES, Segments},
};

/// The only keys in the response to a receive that found no messages.
const EMPTY_ANSWER_KEYS: [&str; 3] = ["Messages", "ResponseMetadata", "$metadata"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    /// Counted from 1.
    pub line: u64,
    /// One sentence, which holds none of the file's text.
    pub why: String,
}

/// Calls `each` once for every message, in order, and once for whatever is not a message.
pub fn read_dump(
    file: impl Read,
    mut each: impl FnMut(Result<Letter, Unreadable>),
) -> io::Result<()> {
    let unreadable = |line, why: &str| {
        let why = why.into();
        Err(Unreadable { line, why })
    };
    let Some(mut segments) = Segments::open(file, false)? else {
        let why = "This is not a text file: unpack it, or save it as JSON in UTF-8.";
        each(unreadable(1, why));
        return Ok(());
    };
    // A broken message that spans lines is reported once, at the line that opens it.
    let mut broken_indent = None;
    let (mut last_line, mut has_broken_json) = (1, false);
    while let Some(segment) = segments.next_segment()? {
        let is_within_broken = broken_indent.is_some_and(|indent| segment.indent > indent);
        let read = match &segment.content {
            Content::Record(text) => match Json::parse(text) {
                Some(json) if !is_empty_answer(json) => letter(json),
                _ => continue,
            },
            Content::Text(text) => {
                let text = text.trim();
                let only_closes = text.chars().all(|char| "}], ".contains(char));
                if matches!(text, "" | "null") || has_broken_json && only_closes {
                    continue;
                }
                if !is_within_broken {
                    broken_indent = text.ends_with(['{', '[']).then_some(segment.indent);
                }
                has_broken_json = true;
                Err(why_not_json(text).into())
            }
            Content::TooLong => Err(format!(
                "This line is longer than {} MiB, which no SQS message is.",
                MAX_SEGMENT_BYTES >> 20
            )),
        };
        last_line = segment.line;
        match read {
            Ok(letter) => {
                broken_indent = None;
                each(Ok(letter));
            }
            Err(_) if is_within_broken => {}
            Err(why) => each(unreadable(segment.line, &why)),
        }
    }
    if segments.is_in_list() && !has_broken_json {
        let why = "A list of messages is never closed, so the file may have been cut short.";
        each(unreadable(last_line, why));
    }
    Ok(())
}

fn why_not_json(text: &str) -> &'static str {
    if text.starts_with(['{', '[']) {
        "The JSON that starts here is broken or cut short."
    } else {
        "This is not a JSON object: give one message on each line, or the AWS CLI's JSON output."
    }
}

fn is_empty_answer(json: Json) -> bool {
    let says_nothing = |key: &str| EMPTY_ANSWER_KEYS.contains(&key);
    let members = json.members();
    json.is_object() && members.keys().all(says_nothing) && !members.has("Messages")
}

fn letter(json: Json) -> Result<Letter, String> {
    let message = json.members();
    let body = member(&message, "Body").ok_or("This is not an SQS message: it has no Body.")?;
    if !body.is_string() {
        return Err("This message's Body is not a string, as it always is in SQS.".into());
    }
    let entries = |key| match member(&message, key) {
        Some(map) if !map.is_object() => Err(format!("This message's {key} is not an object.")),
        map => Ok(map.into_iter().flat_map(Json::entries)),
    };
    Ok(Letter {
        body: body.text().into(),
        attributes: entries("MessageAttributes")?
            .map(|(name, value)| Ok((name.into(), attribute(&value.members())?)))
            .collect::<Result<_, String>>()?,
        system: entries("Attributes")?
            .map(|(name, value)| (name.into(), value.text().into()))
            .collect(),
        fetched: None,
    })
}

fn attribute(fields: &Object) -> Result<Attribute, &'static str> {
    let text = |key| member(fields, key).map(Json::text);
    let (usual_type, value) = match (text("StringValue"), text("BinaryValue")) {
        (Some(text), _) => ("String", AttributeValue::Text(text.into())),
        (None, Some(encoded)) => {
            let bytes = STANDARD.decode(encoded.as_bytes());
            let bytes = bytes.or(Err("A message attribute's BinaryValue is not base64."))?;
            ("Binary", AttributeValue::Binary(bytes))
        }
        (None, None) => return Err("A message attribute has no StringValue or BinaryValue."),
    };
    let data_type = text("DataType").unwrap_or(usual_type.into()).into();
    Ok(Attribute { data_type, value })
}

/// Ignores letter case, because Lambda starts every key in lower case.
fn member<'a>(object: &Object<'a>, key: &str) -> Option<Json<'a>> {
    let respelled = || object.keys().find(|name| name.eq_ignore_ascii_case(key));
    object.get(key).or_else(|| object.get(respelled()?))
}
