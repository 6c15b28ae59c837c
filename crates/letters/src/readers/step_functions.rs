//! A state's input, to which a `Catch` of Step Functions added `Error` and `Cause`.

use super::{Original, Payload, Report, context_envelope};
use crate::{
    Letter, Remark,
    json::{Json, Object},
};

/// The most steps in a `ResultPath`.
const MAX_DEPTH: usize = 8;

/// A member that a `Catch` added.
struct Added<'a> {
    parent: Json<'a>,
    key: String,
    error: Json<'a>,
}

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    if body.keys().next().is_none() || !letter.body.contains("\"Cause\"") {
        return None;
    }
    let mut added = Vec::new();
    let (error, input) = match search(Json::of_valid(&letter.body), 0, &mut added) {
        Some(error) => (error, None),
        None => {
            let last = added.last()?;
            let input = (last.parent).remove_members(&letter.body, |key| key == last.key);
            (last.error, input)
        }
    };
    // A state can also build an envelope around its input, with the error as it was caught.
    let envelope = context_envelope::read(letter, body);
    if envelope.as_ref().is_some_and(|it| !it.is_tentative) {
        return None;
    }
    let could_be_envelope = envelope.as_ref().is_some_and(|it| {
        it.has_changed_original() && !it.remarks.contains(&Remark::OriginalInDoubt)
    });
    // An input does not know its execution, so a state put that beside it.
    let names_execution = |key: &str| key.to_ascii_lowercase().starts_with("execution");
    if could_be_envelope && body.keys().any(names_execution) {
        return envelope;
    }
    let is_in_doubt = input.is_some() && (could_be_envelope || added.len() > 1);

    let error = error.members();
    let cause = error.get("Cause");
    let cause = (cause.and_then(context_envelope::error_in_json_text)).unwrap_or_default();
    Some(Report {
        format: "step-functions",
        error_type: cause.error_type.or_else(|| error.string("Error")),
        error_text: cause.error_text.or_else(|| error.string("Cause")),
        stack: cause.stack,
        original: Original::inside(letter, input.as_deref(), Remark::DropsCaughtError),
        payload: Payload::of(input),
        remarks: Vec::from_iter(is_in_doubt.then_some(Remark::OriginalInDoubt)),
        ..Report::default()
    })
}

/// Gives the error if the object holds nothing else, because a `ResultPath` makes the objects on
/// its way.
fn search<'a>(object: Json<'a>, depth: usize, added: &mut Vec<Added<'a>>) -> Option<Json<'a>> {
    let members = object.members();
    let count = members.keys().count();
    let is_cause = |(key, value): (&str, Json)| {
        key == "Cause" && value.unless_null().is_none_or(Json::is_string)
    };
    if count == 2
        && members.get("Error").is_some_and(Json::is_string)
        && members.pairs().any(is_cause)
    {
        return Some(object);
    }
    let children = members.pairs();
    for (key, value) in children.filter(|(_, value)| depth < MAX_DEPTH && value.is_object()) {
        match search(value, depth + 1, added) {
            Some(error) if count == 1 => return Some(error),
            Some(error) => added.push(Added {
                parent: object,
                key: key.into(),
                error,
            }),
            None => {}
        }
    }
    None
}
