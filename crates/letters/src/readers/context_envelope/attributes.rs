//! A message that a consumer forwarded as it was, with the error in its attributes.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    candidate::{Candidate, Naming},
    error::{self, ErrorSource},
    evidence::{Certainty, Evidence},
    find, finished,
    looks::is_structured,
    role::{COUNTS, ERROR_PARTS, PLACES, Role},
    survey::Survey,
    words::*,
};
use crate::{
    Letter, Remark,
    json::{Json, Object},
    readers::{Original, Report},
};

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    if !letter.attributes.keys().any(|key| speaks_of_failure(key)) {
        return None;
    }
    let text = as_json(letter);
    let survey = Survey::of(&Json::of_valid(&text).members());
    let failure = error::read(&survey);
    let certainty = Evidence::of(&survey, &failure).for_attributes(&survey)?;
    let forwarded = Report {
        original: Original::without_headers(
            Some(without_failure(letter)),
            Remark::DropsFailureAttributes,
        ),
        ..survey.facts()
    };
    let forwarded = finished(forwarded, failure, certainty);

    // An envelope can repeat its error in attributes, or leave it to them.
    let mut members = Survey::of(body);
    let lacks_error = is_wrapper_without_error(&members);
    if lacks_error {
        if !members.has(&[Role::FailedAt, Role::Receipt]) {
            members.error_source = ErrorSource::Attributes;
        }
        let parts = survey.members.iter().copied();
        (members.members).extend(parts.filter(|it| ERROR_PARTS.contains(&it.role)));
    }
    match find(letter, &members, 0) {
        Some((mut envelope, sure))
            if lacks_error || sure > Certainty::InDoubt || sure == certainty =>
        {
            envelope.fill_from(forwarded);
            Some(envelope)
        }
        _ => Some(forwarded),
    }
}

/// Whether it names an original, is an SQS record, or holds a message and nothing that an event
/// would have beside it.
fn is_wrapper_without_error(body: &Survey) -> bool {
    let is_alone = |it: Candidate| {
        it.naming >= Naming::Carrier
            && it.foreign == 0
            && is_structured(it.member.value)
            && !body.has(&[Role::Common, Role::Id, Role::Source])
    };
    let is_record = |it: Candidate| it.member.name.ends_in(BODY) && body.has(&[Role::Receipt]);
    !body.has(ERROR_PARTS)
        && Candidate::best(body)
            .is_some_and(|it| it.naming == Naming::Explicit || is_record(it) || is_alone(it))
}

pub fn tell_of_failure(letter: &Letter) -> bool {
    (letter.attributes.keys()).any(|key| Name::of(key).has(FAILURE))
}

/// Without the attributes that were added when it failed.
pub fn without_failure(letter: &Letter) -> Letter {
    let text = as_json(letter);
    let attributes = Vec::from_iter(Json::of_valid(&text).entries().map(|(key, value)| {
        let name = Name::of(&key);
        (key, name, Role::of(name, value))
    }));
    let has_error = attributes.iter().any(|it| ERROR_PARTS.contains(&it.2));
    let added = attributes.iter().filter(|&&(_, name, role)| match role {
        Role::Reason => name.all == REASON && !has_error,
        Role::Version => !name.has(HOST),
        _ if PLACES.contains(&role) => name.has(ORIGINAL | SOURCE | FAILURE),
        _ if ERROR_PARTS.contains(&role) || COUNTS.contains(&role) => true,
        // `errorQueue` and `failurePolicy` are the sender's settings.
        _ if name.has(ADDRESS) => false,
        _ => name.has(DEAD) || name.has(FAILURE) && (!name.has(OTHER) || name.ends_in(TIME)),
    });
    let added: BTreeSet<&str> = added.map(|it| &*it.0).collect();
    letter.without_attributes(|key| added.contains(key))
}

/// So that they are read as an envelope's members are.
fn as_json(letter: &Letter) -> String {
    let keys = letter.attributes.keys();
    let texts = BTreeMap::from_iter(keys.filter_map(|key| Some((key, letter.header(key)?))));
    serde_json::to_string(&texts).expect("texts by name are JSON")
}
