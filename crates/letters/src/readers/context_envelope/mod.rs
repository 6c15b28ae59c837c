//! The envelope in which a consumer parks a message itself: an original beside an error, whatever
//! their names.
//!
//! `words` reads a key, `looks` a value, `role` a member and `survey` an object. `guess` finds an
//! error that no key names. `candidate` picks the original and `evidence` decides how sure that is.
//! `error` and `inside` then take the two out.

mod attributes;
mod candidate;
mod error;
mod evidence;
mod facts;
mod guess;
mod inside;
mod looks;
mod role;
mod survey;
mod words;

pub use attributes::read as read_attributes;
use candidate::{Candidate, Naming};
pub use error::of_json_text as error_in_json_text;
use evidence::{Certainty, Evidence};
use looks::is_document;
use role::Role;
use survey::{Survey, Within};
pub use words::speaks_of_failure;

use super::{Original, Report};
use crate::{Failure, Letter, Remark, json::Object};

/// How far down a whole envelope is looked for, as under `data`.
const MAX_DEPTH: usize = 2;

pub fn read(letter: &Letter, body: &Object) -> Option<Report> {
    let survey = Survey::of(body);
    let found = find(letter, &survey, 0);
    let is_settled = (found.as_ref())
        .is_some_and(|(report, certainty)| report.has_error() || *certainty > Certainty::InDoubt);
    let guessed = match is_settled {
        true => None,
        false => guess::with_error(survey).and_then(|survey| judge(letter, &survey, false)),
    };
    let guessed = guessed.filter(|(report, _)| report.has_error() && report.has_changed_original());
    guessed.or(found).map(|(report, _)| report)
}

fn find(letter: &Letter, survey: &Survey, depth: usize) -> Option<(Report, Certainty)> {
    let own = judge(letter, survey, depth > 0);
    let has_original = |(report, _): &(Report, Certainty)| report.has_changed_original();
    if depth == MAX_DEPTH || survey.is_documented || own.as_ref().is_some_and(has_original) {
        return own;
    }
    let mut holders = survey.holders();
    let nested = holders.find_map(|inner| find(letter, &inner, depth + 1));
    match nested {
        Some(nested) if own.is_none() || has_original(&nested) => Some(nested),
        _ => own,
    }
}

fn judge(letter: &Letter, survey: &Survey, is_nested: bool) -> Option<(Report, Certainty)> {
    let failure = error::read(survey);
    let evidence = Evidence::of(survey, &failure);
    let is_eligible = |it: &Candidate| !survey.is_documented || it.naming > Naming::Unknown;
    let candidate = Candidate::best(survey).filter(is_eligible);
    let is_wrapped = |it: Candidate| it.naming == Naming::Explicit && is_document(it.member.value);
    if !evidence.has_failed && !candidate.is_some_and(is_wrapped) {
        return pointer(survey).map(|report| (report, Certainty::Certain));
    }
    let (mut report, certainty) = match candidate {
        Some(candidate) => with_original(letter, survey, &evidence, candidate, is_nested)?,
        None => {
            let Some(certainty) = evidence.for_no_original(survey, is_nested) else {
                return pointer(survey).map(|report| (report, Certainty::Certain));
            };
            (inside::exact(letter, None), certainty)
        }
    };
    if !report.has_changed_original() && report.kafka_position.is_none() {
        report.kafka_position = survey.kafka_position();
    }
    // A record's own id goes before the envelope's, and the envelope's count before the record's.
    let facts = survey.facts();
    report.attempts = facts.attempts.or(report.attempts);
    report.fill_from(facts);
    Some((finished(report, failure, certainty), certainty))
}

fn with_original(
    letter: &Letter,
    survey: &Survey,
    evidence: &Evidence,
    mut candidate: Candidate,
    is_nested: bool,
) -> Option<(Report, Certainty)> {
    if candidate.naming == Naming::Documented {
        let report = inside::exact(letter, Some(candidate.member.value));
        return Some((report, Certainty::Certain));
    }
    let kept = match attributes::tell_of_failure(letter) {
        true => attributes::without_failure(letter),
        false => letter.clone(),
    };
    let drops_attributes = kept.attributes.len() < letter.attributes.len();
    let inside = inside::open(kept, candidate, survey);
    if inside.is_record {
        candidate.naming = Naming::Explicit;
    }
    let (mut report, certainty) = (inside.report, evidence.for_original(candidate, is_nested)?);
    if !report.has_changed_original() {
        return (certainty == Certainty::Certain).then_some((report, certainty));
    }
    if drops_attributes {
        report.remarks.push(Remark::DropsFailureAttributes);
    }
    if inside.is_in_doubt && certainty > Certainty::InDoubt {
        report.remarks.push(Remark::OriginalInDoubt);
    }
    Some((report, certainty))
}

fn finished(mut report: Report, failure: Failure, certainty: Certainty) -> Report {
    if certainty == Certainty::InDoubt {
        report.remarks.push(Remark::OriginalInDoubt);
    }
    Report {
        format: "context-envelope",
        is_tentative: certainty < Certainty::Certain,
        error_type: failure.error_type,
        error_text: failure.error_text,
        stack: failure.stack,
        ..report
    }
}

/// A position in Kafka, with neither a payload nor an error.
fn pointer(survey: &Survey) -> Option<Report> {
    let position = survey.kafka_position()?;
    let holds_more = survey.has(&[
        Role::Content,
        Role::Message,
        Role::Kind,
        Role::Reason,
        Role::Secret,
    ]) || (survey.all(Role::Foreign)).any(|it| it.within <= Within::Notes);
    (!holds_more).then(|| Report {
        format: "kafka-pointer",
        kind: Some(format!("a pointer to a record in {}", position.topic)),
        kafka_position: Some(position),
        original: Original::Unavailable([Remark::StreamPointer, Remark::KeepsEnvelope]),
        ..survey.facts()
    })
}
