//! Takes the original out of the member that holds it, which can be a whole SQS record.

use super::{
    candidate::{Candidate, Naming},
    looks::is_structured,
    role::Role,
    survey::{Member, Survey, Within},
    words::*,
};
use crate::{
    Attribute, AttributeValue, Letter, Remark,
    encodings::{as_text, decode_base64},
    json::{Json, Object},
    logs::normalized_name,
    readers::{Original, Payload, Report, celery},
};

pub struct Inside {
    /// The original, its payload, and what a record around it says.
    pub report: Report,
    /// Whether the member turned out to be a record of a delivery.
    pub is_record: bool,
    /// Whether the original could be another form of what the member holds.
    pub is_in_doubt: bool,
}

/// What an object that was given as the original is.
enum Shape<'a> {
    Message,
    /// A message, or a record around its `body`.
    Unclear,
    Around(Member<'a>),
    /// As `Around`, with what only a broker adds.
    Record(Member<'a>),
    Position,
}

/// The exact text of a value, or a string's content.
pub fn exact(letter: &Letter, value: Option<Json>) -> Report {
    let body = value.and_then(Json::as_body);
    Report {
        original: Original::inside(letter, body.as_deref(), Remark::PayloadOnly),
        payload: Payload::of(body),
        ..Report::default()
    }
}

/// The original gets `letter`'s attributes, unless the envelope kept its own.
pub fn open(letter: Letter, candidate: Candidate, envelope: &Survey) -> Inside {
    let letter = as_delivered(letter, envelope);
    let text = candidate.member.value.text();
    let json = Json::parse_delimited(&text);
    let batch = json.map(first_sqs_records).unwrap_or_default();
    let json = if batch.len() == 1 {
        Some(batch[0])
    } else {
        json
    };
    let record = Survey::of(&json.map(Json::members).unwrap_or_default());
    let shape = shape(&record, candidate);
    let mut inside = match shape {
        Shape::Message | Shape::Unclear => decoded(&letter, candidate.member, envelope),
        Shape::Around(body) | Shape::Record(body) => {
            let mut inside = decoded(&as_delivered(letter, &record), body, &record);
            let mut facts = record.facts();
            if facts.message_id.is_none() {
                facts.message_id = record.string(&[Role::Id]);
                facts.aliases.extend(facts.message_id.clone());
            }
            inside.report.fill_from(facts);
            inside
        }
        Shape::Position => {
            let mut report = exact(&letter, None);
            report.kafka_position = record.kafka_position();
            report.fill_from(record.facts());
            Inside {
                report,
                is_record: candidate.foreign == 0,
                is_in_doubt: false,
            }
        }
    };
    inside.is_record |= matches!(shape, Shape::Record(_));
    inside.is_in_doubt |= matches!(shape, Shape::Unclear) || batch.len() > 1;
    inside
}

/// The first two, if this is a Lambda function's event from SQS or its list of records.
fn first_sqs_records(json: Json<'_>) -> Vec<Json<'_>> {
    let list = json.members().get("Records").unwrap_or(json);
    let is_record = |item: &Json| Survey::of(&item.members()).has(&[Role::Receipt]);
    list.items().take(2).filter(is_record).collect()
}

fn shape<'a>(record: &Survey<'a>, outer: Candidate) -> Shape<'a> {
    let is_held =
        |it: &Candidate| it.member.role == Role::Content && it.member.within == Within::Top;
    // An envelope that was replayed whole is itself what its consumer received.
    let has_error = (record.members.iter()).any(|it| {
        it.within == Within::Top
            && matches!(it.role, Role::Error | Role::ErrorGroup | Role::ErrorText)
    });
    let has_position = record.kafka_position().is_some();
    let Some(inner) = Candidate::best(record).filter(is_held) else {
        return match has_position && record.foreign() == 0 && !has_error {
            true => Shape::Position,
            false => Shape::Message,
        };
    };
    let (body, name) = (inner.member, outer.member.name);
    let is_body = body.name.ends_in(BODY);
    if is_body && record.has(&[Role::Receipt]) {
        return Shape::Record(body);
    }
    if has_error || inner.foreign > 0 || inner.has_rival {
        return Shape::Message;
    }
    if is_body && record.has(&[Role::Attributes]) && record.has(&[Role::MessageId, Role::Id]) {
        return Shape::Record(body);
    }
    // A string is the body as it came.
    if outer.member.value.is_string() {
        return Shape::Message;
    }
    if has_position || inner.naming >= Naming::Hinted && outer.naming < Naming::Hinted {
        return Shape::Record(body);
    }
    if matches!(name.all, ORIGINAL | SOURCE) && body.name.ends_in(BODY | PAYLOAD) {
        return Shape::Around(body);
    }
    if !is_body || name.ends_in(BODY | PAYLOAD | DATA) {
        return Shape::Message;
    }
    // A team's messages can have a header and a body, and a comment has an id and a body.
    let is_comment = !is_structured(body.value) && record.has(&[Role::Id]);
    match is_comment || record.has(&[Role::Notes]) {
        true => Shape::Unclear,
        false => Shape::Around(body),
    }
}

/// Base64 can be the envelope's doing, as with Go's `[]byte`, or the sender's.
fn decoded(letter: &Letter, content: Member, holder: &Survey) -> Inside {
    let mut inside = Inside {
        report: exact(letter, Some(content.value)),
        is_record: false,
        is_in_doubt: false,
    };
    let is_declared = content.name.has(ENCODED) || holder.has(&[Role::Base64]);
    let bytes = (content.value.is_string()).then(|| decode_base64(content.value.text().as_bytes()));
    let bytes = bytes.flatten();
    if let Some(text) = bytes.as_deref().and_then(as_text) {
        let is_senders = |json: Json| {
            holder.has(&[Role::Receipt]) || celery::read(letter, &json.members()).is_some()
        };
        if is_declared || Json::parse_delimited(text).is_some_and(|json| !is_senders(json)) {
            inside.report.original = Original::inside(letter, Some(text), Remark::PayloadOnly);
            inside.is_in_doubt = !is_declared;
        }
    }
    inside
}

/// With the attributes and the group that a record says it had.
fn as_delivered(mut letter: Letter, record: &Survey) -> Letter {
    for group in record.all(Role::Attributes) {
        let (members, is_messages) = (group.value.members(), group.name.has(MESSAGE | ORIGINAL));
        let attributes = members.pairs().filter_map(|(name, value)| {
            // Plain values under `attributes` are those that SQS sets.
            let attribute = match value.is_string() && group.name.has(MESSAGE) {
                true => Attribute::text(value.as_body()?),
                false => typed_attribute(&value.members())?,
            };
            Some((name.to_owned(), attribute))
        });
        let attributes = Vec::from_iter(attributes);
        if is_messages && members.keys().next().is_none() || !attributes.is_empty() {
            letter.attributes = attributes.into_iter().collect();
        }
        let group_id = members.string("MessageGroupId");
        (letter.system).extend(group_id.map(|id| ("MessageGroupId".to_owned(), id)));
    }
    letter
}

/// As an SDK or Lambda writes it.
fn typed_attribute(typed: &Object) -> Option<Attribute> {
    let field = |wanted: &str| {
        let (_, value) = (typed.pairs()).find(|(key, _)| normalized_name(key) == wanted)?;
        value.is_string().then(|| value.as_body())?
    };
    let value = match field("stringvalue") {
        Some(text) => AttributeValue::Text(text),
        None => AttributeValue::Binary(decode_base64(field("binaryvalue")?)?),
    };
    Some(Attribute {
        data_type: field("datatype")?,
        value,
    })
}
