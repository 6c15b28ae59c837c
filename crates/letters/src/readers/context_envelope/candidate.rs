//! The member that is most likely to be the original.

use super::{
    looks::{is_document, is_structured},
    role::Role,
    survey::{Member, Survey, Within},
    words::*,
};

/// How plainly a member's name says that it is the original.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// `order`
    Unknown,
    /// `data`, which events have too.
    Loose,
    /// `payload`, `body`, `event`, or `data` with JSON in a string.
    Carrier,
    /// `original`, `rawBody`, `failedRecord`
    Hinted,
    /// `originalMessage`, `failedEvent`
    Explicit,
    /// The documented envelope's `payload`.
    Documented,
}

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub member: Member<'a>,
    pub naming: Naming,
    pub has_rival: bool,
    /// How many other members an envelope would not need.
    pub foreign: usize,
}

impl<'a> Candidate<'a> {
    pub fn best(survey: &Survey<'a>) -> Option<Self> {
        let contents = survey.all(Role::Content);
        let mut all = Vec::from_iter(contents.map(|it| (Naming::of(it, survey), it)));
        all.sort_by_key(|(naming, it)| (*naming, it.name.has(BODY | PAYLOAD)));
        let Some((naming, member)) = all.pop() else {
            let unknown = survey.all(Role::Foreign);
            let unknown = unknown.filter(|it| it.within == Within::Top && is_structured(it.value));
            return Some(Self {
                member: unknown.max_by_key(|it| (is_document(it.value), it.value.raw().len()))?,
                naming: Naming::Unknown,
                has_rival: false,
                foreign: survey.foreign() - 1,
            });
        };
        let outranked = match naming >= Naming::Explicit {
            true => Naming::Loose,
            false => Naming::Unknown,
        };
        let others = all.iter().filter(|(_, it)| it.within == Within::Top);
        Some(Self {
            member,
            naming,
            has_rival: all.iter().any(|(other, _)| *other > outranked),
            foreign: survey.foreign() + others.filter(|(other, _)| *other <= outranked).count(),
        })
    }
}

impl Naming {
    fn of(member: Member, survey: &Survey) -> Self {
        let name = member.name;
        if survey.is_documented && name.all == PAYLOAD && member.within == Within::Top {
            return Self::Documented;
        }
        let is_message = name.ends_in(WHOLE_MESSAGE);
        let naming = if name.has(MANY) {
            Self::Loose
        } else if name.has(OTHER) || name.all == SOURCE {
            Self::Carrier
        } else if is_message && name.has(ORIGINAL | FAILED | DEAD) {
            Self::Explicit
        } else if name.has(ORIGINAL | FAILED | DEAD | RAW | SOURCE) {
            Self::Hinted
        } else if is_message || name.ends_in(RECORD) || is_document(member.value) {
            Self::Carrier
        } else {
            Self::Loose
        };
        // Plain text is more often a field of an event than a whole message.
        let is_body = name.ends_in(BODY | PAYLOAD) && name.is_only(MESSAGE | BODY | PAYLOAD);
        let is_plain = !is_structured(member.value) && !name.has(ENCODED) && !is_body;
        match naming {
            Self::Explicit if is_plain => Self::Hinted,
            Self::Hinted if is_plain && !is_message => Self::Carrier,
            Self::Carrier if is_plain && name.all != MESSAGE => Self::Loose,
            Self::Carrier | Self::Loose if is_plain => Self::Unknown,
            Self::Loose if member.within != Within::Top => Self::Unknown,
            // An error's `payload` can be the reply that it tells of.
            Self::Carrier if member.within == Within::Error => Self::Unknown,
            Self::Carrier if survey.is_documented => Self::Explicit,
            naming => naming,
        }
    }
}
