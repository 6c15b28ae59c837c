//! Decides whether an object is an envelope, and how sure that is.

use super::{
    candidate::{Candidate, Naming},
    error::{self, ErrorSource},
    looks::{is_document, is_structured, is_trace},
    role::{COUNTS, ERROR_PARTS, Role},
    survey::{Member, Survey, Within},
    words::*,
};
use crate::Failure;

/// How many fields of their own, such as a customer, teams add to an envelope.
const OWN_FIELDS: usize = 3;
/// So many signs, such as a queue, a count and a trace, outweigh one such field.
const MANY_SIGNS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It could well be an event of the team's business.
    InDoubt,
    /// It has an envelope's shape and nothing else.
    Likely,
    /// Its names say so too.
    Certain,
}

pub struct Evidence {
    has_error: bool,
    error_source: ErrorSource,
    has_trace: bool,
    /// `JSON.stringify` writes an Error as `{}`.
    has_lost_error: bool,
    has_reason: bool,
    /// Whether a key says that something was rejected, as an order can be too.
    is_refused: bool,
    /// Whether it tells of a failure at all, with or without an error.
    pub has_failed: bool,
    /// Whether it names dead letters, or the queue, position or id that the original had.
    has_provenance: bool,
    /// How many different things it says of the failure or the delivery.
    signs: usize,
    /// How many members an event could have as well.
    common: usize,
    has_kind: bool,
    /// Whether its type is one such as `payment.failed`.
    is_failure_event: bool,
}

impl Evidence {
    pub fn of(survey: &Survey, failure: &Failure) -> Self {
        let kinds = survey.all(Role::Kind).map(Member::value_words);
        let (dead_kinds, kinds): (Vec<_>, Vec<_>) = kinds.partition(|kind| kind.has(DEAD));
        let names_dead = |it: &Member| it.name.has(DEAD) && !it.name.has(ADDRESS);
        let is_dead = !dead_kinds.is_empty() || survey.members.iter().any(names_dead);
        let has_failed_at = survey.has(&[Role::FailedAt]);
        let provenance = [
            is_dead,
            survey.is_documented,
            survey.has(&[Role::Queue]),
            survey.has(&[Role::OriginalId]),
            survey.has(&[Role::Receipt]),
            survey.has(&[Role::Topic]) && survey.has(&[Role::Offset]),
        ];
        let has_trace =
            failure.stack.is_some() || failure.error_text.as_deref().is_some_and(is_trace);
        let details = [survey.has(COUNTS), has_failed_at, has_trace];
        let signs = provenance.into_iter().chain(details);

        let has_reason = survey.has(&[Role::Reason]);
        let is_stated = survey.has(ERROR_PARTS) || has_reason && (is_dead || has_failed_at);
        let has_error = survey.is_documented || is_stated && error::says_something(failure);
        let has_lost_error = (survey.all(Role::ErrorGroup)).any(|it| it.value.raw() == "{}");
        let common = survey.members.iter().filter(|it| {
            it.within == Within::Top && matches!(it.role, Role::Common | Role::Id | Role::Source)
        });
        let has_own_notes = (survey.all(Role::Foreign)).any(|it| it.within == Within::Notes);
        Self {
            has_error,
            error_source: survey.error_source,
            has_trace,
            has_lost_error,
            has_reason,
            is_refused: survey.members.iter().any(|it| it.name.has(REFUSED)),
            has_failed: has_error || has_lost_error || has_reason || has_failed_at || is_dead,
            has_provenance: provenance.contains(&true),
            signs: signs.filter(|&sign| sign).count(),
            common: common.count() + usize::from(has_own_notes),
            has_kind: !kinds.is_empty(),
            is_failure_event: (kinds.iter())
                .any(|kind| kind.has(ERROR | FAILED | REFUSED) && kind.has(OTHER)),
        }
    }

    /// That the candidate is the original. `None` for an ordinary payload.
    pub fn for_original(&self, candidate: Candidate, is_nested: bool) -> Option<Certainty> {
        let Candidate {
            member,
            naming,
            has_rival,
            foreign,
        } = candidate;
        let (is_named, has_signs) = (naming >= Naming::Hinted, self.signs > 0);
        let has_error = self.has_error || self.has_lost_error && (is_named || has_signs);
        let (is_explicit, is_document) = (naming == Naming::Explicit, is_document(member.value));
        // Whatever the names, few events have a document in a string, or a trace and no type.
        let looks_parked = foreign <= OWN_FIELDS
            && (is_document || self.has_trace && !self.has_kind && is_structured(member.value));
        let is_alone = foreign == 0 && (has_signs || self.common == 0);
        let is_possible = match naming {
            Naming::Documented => return Some(Certainty::Certain),
            Naming::Unknown => has_error && !is_nested && (is_alone || looks_parked),
            // Deep in an event, an error beside some data is too common to ask about.
            _ if has_error && is_nested => is_named || is_document || foreign == 0,
            _ if self.error_source == ErrorSource::Guess => {
                is_named || foreign == 0 || looks_parked
            }
            _ if has_error => is_named || has_signs || foreign == 0 || is_structured(member.value),
            Naming::Explicit => has_signs || foreign == 0 || is_document || self.has_reason,
            _ => {
                foreign == 0
                    && (is_named
                        || self.has_reason && (has_signs || is_document || self.is_refused))
            }
        };
        let is_failure = match self.error_source {
            ErrorSource::Key => {
                has_error
                    || self.has_failed && is_named && has_signs && foreign == 0
                    || self.has_reason && is_explicit && (foreign == 0 || is_document)
            }
            ErrorSource::Guess => is_explicit || self.has_trace,
            ErrorSource::Attributes => is_explicit && (foreign == 0 || is_document),
        };
        // Deep in an event, `rawData` beside an error is most often that event's own.
        let is_part = is_nested && foreign > 0 && !is_explicit;
        is_possible.then_some(
            if has_rival || is_part || !is_failure || !self.fits(candidate) {
                Certainty::InDoubt
            } else if is_named || self.has_provenance {
                Certainty::Certain
            } else {
                Certainty::Likely
            },
        )
    }

    /// The plainer the original's name, the more may stand beside it.
    fn fits(&self, candidate: Candidate) -> bool {
        let (name, foreign, signs) = (candidate.member.name, candidate.foreign, self.signs);
        let names_a_message =
            name.ends_in(WHOLE_MESSAGE) || name.has(ORIGINAL) && name.all != ORIGINAL;
        let is_document = is_document(candidate.member.value);
        let is_caught =
            is_document && name.ends_in(BODY | PAYLOAD) && self.has_trace && !self.has_kind;
        let is_bare = foreign <= usize::from(signs >= MANY_SIGNS && !self.has_kind);
        match candidate.naming {
            Naming::Documented | Naming::Explicit if self.has_provenance => true,
            _ if self.is_failure_event => false,
            Naming::Documented | Naming::Explicit => is_document || foreign <= signs + OWN_FIELDS,
            Naming::Hinted | Naming::Carrier if is_caught && foreign <= OWN_FIELDS => true,
            Naming::Hinted => foreign <= signs + usize::from(names_a_message),
            Naming::Carrier => is_bare && (self.has_provenance || signs >= self.common),
            Naming::Loose => is_bare && (self.has_provenance || signs > self.common),
            Naming::Unknown => false,
        }
    }

    /// That it is an envelope with no original. That cannot be replayed, so a doubt counts against it.
    pub fn for_no_original(&self, survey: &Survey, is_nested: bool) -> Option<Certainty> {
        if survey.is_documented {
            return Some(Certainty::Certain);
        }
        if !self.has_error || survey.foreign() > 0 || survey.has(&[Role::Content]) {
            return None;
        }
        let has_position = survey.kafka_position().is_some();
        if has_position || self.has_provenance && self.signs > 1 {
            return Some(Certainty::Certain);
        }
        (self.signs > 0 && self.common == 0 && !is_nested).then_some(Certainty::Likely)
    }

    /// That a message's attributes tell why it failed.
    pub fn for_attributes(&self, survey: &Survey) -> Option<Certainty> {
        if !self.has_error {
            return (self.has_reason && self.has_provenance).then_some(Certainty::InDoubt);
        }
        let members = survey.members.iter();
        let parts = Vec::from_iter(members.filter(|it| ERROR_PARTS.contains(&it.role)));
        Some(match parts[..] {
            _ if self.signs > 0 => Certainty::Certain,
            // A sender may have set `errorCode` or `paymentError` for a subscriber's filter.
            [only] if only.role == Role::ErrorCode || only.name.has(OTHER) => Certainty::InDoubt,
            _ => Certainty::Likely,
        })
    }
}
