//! An error whose key says nothing, found by how its value reads.

use super::{
    candidate::{Candidate, Naming},
    error::ErrorSource,
    looks::{is_complaint, is_document, is_exception},
    role::{ERROR_PARTS, Role},
    survey::{Member, Survey, Within},
    words::{ERROR, FAILED, Name, speaks_of_failure},
};
use crate::json::Json;

const UNREAD: [Role; 4] = [Role::Foreign, Role::Common, Role::Reason, Role::Message];

/// The survey with one such member as its error.
pub fn with_error(mut survey: Survey<'_>) -> Option<Survey<'_>> {
    if survey.has(ERROR_PARTS) {
        return None;
    }
    let candidate = Candidate::best(&survey)?;
    let is_wrapped = candidate.naming >= Naming::Carrier || is_document(candidate.member.value);
    let find = |by_text: fn(&str) -> bool, by_parts: &[Role]| {
        survey.members.iter().position(|it: &Member| {
            it.within <= Within::Notes
                && UNREAD.contains(&it.role)
                && reads_as(it.value, by_text, by_parts)
        })
    };
    // Many payloads mention a failure, so that counts only beside what looks like a whole message.
    let mention = || is_wrapped.then(|| find(is_complaint, &[Role::Error, Role::ErrorText]))?;
    let stated = || message_of_failure(&survey).filter(|_| candidate.naming >= Naming::Hinted);
    let at = find(is_exception, &[Role::Stack])
        .or_else(mention)
        .or_else(stated)?;

    let error = Survey::of_error(survey.members[at].value);
    survey.members[at].role = Role::Neutral;
    survey.members.extend(error.members);
    survey.error_source = ErrorSource::Guess;
    Some(survey)
}

/// Where the `message` is that stands beside `"status": "failed"` or the like.
fn message_of_failure(survey: &Survey) -> Option<usize> {
    let mut states = survey.all(Role::Common).chain(survey.all(Role::Kind));
    let has_failed = states.any(|it| matches!(it.value_words().all, ERROR | FAILED));
    let is_message = |it: &Member| it.role == Role::Message && it.within == Within::Top;
    survey
        .members
        .iter()
        .position(is_message)
        .filter(|_| has_failed)
}

fn reads_as(value: Json, by_text: fn(&str) -> bool, by_parts: &[Role]) -> bool {
    if value.is_string() {
        return !is_document(value) && by_text(&value.text());
    }
    let mut parts = value.entries();
    value.is_object()
        && speaks_of_failure(value.raw())
        && parts.any(|(key, part)| by_parts.contains(&Role::of(Name::of(&key), part)))
}
