//! The members of an object and of its groups, each with its role.

use std::borrow::Cow;

use super::{
    error::ErrorSource,
    looks::{is_nested, is_structured},
    role::{COUNTS, ERROR_PARTS, PLACES, Role},
    words::*,
};
use crate::{
    json::{Json, Object},
    logs::normalized_name,
    mask::names_a_secret,
};

const MAX_DEPTH: usize = 3;
const MAX_MEMBERS: usize = 1024;
const MAX_HOLDERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Within {
    Top,
    Notes,
    /// A group that says where the original was.
    Place,
    ErrorGroup,
    /// An error that is read whole.
    Error,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub role: Role,
    pub name: Name,
    pub value: Json<'a>,
    pub within: Within,
}

#[derive(Default)]
pub struct Survey<'a> {
    /// A group's members come after those of the object that holds it.
    pub members: Vec<Member<'a>>,
    /// Whether it has the marks of the envelope that Nixie's docs tell consumers to write.
    pub is_documented: bool,
    pub error_source: ErrorSource,
}

impl<'a> Survey<'a> {
    pub fn of(object: &Object<'a>) -> Self {
        let mut survey = Self::default();
        survey.add(object, Within::Top, 0, 0);
        let is_explained = survey.has(&[Role::Error, Role::ErrorGroup, Role::ErrorText]);
        if is_explained && !survey.has(&[Role::Content]) {
            let is_text = |it: &&mut Member| it.role == Role::Message && it.within == Within::Top;
            if let Some(message) = survey.members.iter_mut().find(is_text) {
                message.role = Role::Content;
            }
        }
        let is_mark = |it: &&Member| {
            it.within == Within::Place && it.name.has(ORIGINAL) && PLACES.contains(&it.role)
        };
        let marks = survey.members.iter().filter(is_mark).count()
            + usize::from(object.has("consumerVersion"));
        let is_backed = marks > 1 || survey.has(COUNTS) || object.has("payload");
        survey.is_documented = marks > 0 && is_backed && survey.has(ERROR_PARTS);
        survey
    }

    /// For a value that is known to be an error.
    pub fn of_error(value: Json<'a>) -> Self {
        let mut survey = Self::default();
        survey.members.push(Member {
            role: Role::Error,
            name: Name::default(),
            value,
            within: Within::Top,
        });
        survey.add_groups(0, 0, 0);
        survey
    }

    /// Of each object that could hold a whole envelope, together with what stands beside it.
    pub fn holders(&self) -> impl Iterator<Item = Survey<'a>> {
        let top = self.members.iter().filter(|it| it.within == Within::Top);
        let is_alone = top.count() == 1;
        let has_error = self.has(ERROR_PARTS);
        let holders = self.members.iter().enumerate().filter(move |(_, it)| {
            it.within == Within::Top
                && it.value.is_object()
                && (is_alone
                    || it.role == Role::ErrorGroup
                    || matches!(it.role, Role::Content | Role::Foreign)
                        && !has_error
                        && speaks_of_failure(it.value.raw()))
        });
        holders.take(MAX_HOLDERS).map(move |(at, holder)| {
            let mut inner = Survey::of(&holder.value.members());
            for (other, &member) in self.members.iter().enumerate() {
                let is_beside = other != at && !is_alone && member.within < Within::ErrorGroup;
                if is_beside || other == at && member.role == Role::Foreign {
                    let role = match member.role {
                        Role::Content => Role::Foreign,
                        role => role,
                    };
                    inner.members.push(Member { role, ..member });
                }
            }
            inner
        })
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = Member<'a>> {
        let members = self.members.iter().copied();
        members.filter(move |member| member.role == role)
    }

    pub fn has(&self, roles: &[Role]) -> bool {
        self.members.iter().any(|it| roles.contains(&it.role))
    }

    /// Of the first role that has one. `originalQueue` goes before `queue`.
    pub fn text(&self, roles: &[Role]) -> Option<Cow<'a, str>> {
        roles.iter().find_map(|&role| {
            let texts = self.all(role).filter_map(|it| Some((it.name, it.text()?)));
            let best = texts.min_by_key(|(name, _)| !name.has(ORIGINAL | SOURCE));
            best.map(|(_, text)| text)
        })
    }

    pub fn string(&self, roles: &[Role]) -> Option<String> {
        self.text(roles).map(Cow::into_owned)
    }

    /// How many members only an event of the team's business would have.
    pub fn foreign(&self) -> usize {
        let is_foreign = |it: &&Member| match it.role {
            Role::Foreign | Role::Secret => it.within == Within::Top,
            Role::Kind => it.within <= Within::Notes && !it.value_words().has(DEAD),
            _ => false,
        };
        self.members.iter().filter(is_foreign).count()
    }

    fn add(&mut self, object: &Object<'a>, within: Within, group: Words, depth: usize) {
        let start = self.members.len();
        for (key, value) in object.pairs().take(MAX_MEMBERS.saturating_sub(start)) {
            let name = Name::of(key).within(group);
            let role = match within.role_of(name, value) {
                Role::Foreign | Role::Content
                    if name.has(OTHER) && is_structured(value) && names_a_secret(key) =>
                {
                    Role::Secret
                }
                role => role,
            };
            self.members.push(Member {
                role,
                name,
                value,
                within,
            });
        }
        if depth < MAX_DEPTH {
            self.add_groups(start, group, depth);
        }
    }

    fn add_groups(&mut self, start: usize, group: Words, depth: usize) {
        let end = self.members.len();
        let is_payload = |it: &Member| it.role == Role::Content && it.name.all == PAYLOAD;
        let has_payload = self.members[start..].iter().any(is_payload);
        for at in start..end {
            let Member {
                role,
                name,
                value,
                within,
            } = self.members[at];
            let can_be_place = within == Within::Top && matches!(name.all, ORIGINAL | SOURCE);
            let is_group = match role {
                Role::Error | Role::Notes => true,
                Role::Attributes => !name.has(MESSAGE),
                Role::Content => can_be_place,
                _ => false,
            };
            if !is_group || !value.is_object() {
                continue;
            }
            let inner = value.members();
            let (role, within, group) = match role {
                Role::Error if is_whole_error(&inner) => (role, Within::Error, ERROR),
                Role::Error => (Role::ErrorGroup, Within::ErrorGroup, ERROR),
                Role::Content if is_place(&inner, has_payload) => {
                    (Role::Notes, Within::Place, name.all)
                }
                Role::Content => continue,
                _ => {
                    let passed_on = name.all & (DEAD | FAILED | CONSUMER | RECEIVE | RETRY);
                    (role, within.max(Within::Notes), group | passed_on)
                }
            };
            self.members[at].role = role;
            self.add(&inner, within, group, depth + 1);
        }
    }
}

impl<'a> Member<'a> {
    /// Unless it is blank, an object or a list.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let text = (!is_nested(self.value)).then(|| self.value.text());
        text.filter(|text| !text.trim().is_empty())
    }

    pub fn value_words(self) -> Name {
        Name::of(&self.value.text())
    }
}

impl Within {
    fn role_of(self, name: Name, value: Json) -> Role {
        let role = Role::of(name, value);
        let explains = ERROR_PARTS.contains(&role) || matches!(role, Role::Reason | Role::Message);
        // An error's `original` or `originalMessage` is most often its cause.
        let is_message = || name.ends_in(WHOLE_MESSAGE) && is_structured(value);
        match (self, role) {
            (Self::Place | Self::Error, _) if explains => Role::Neutral,
            (Self::Place, Role::Content) | (Self::Error, Role::Offset) => Role::Neutral,
            (Self::ErrorGroup | Self::Error, Role::Content) if !is_message() => Role::Neutral,
            (Self::Notes, Role::Content) if !is_structured(value) && !name.has(ORIGINAL | RAW) => {
                Role::Foreign
            }
            _ => role,
        }
    }
}

/// As a logger would write it.
fn is_whole_error(error: &Object) -> bool {
    let mut members = error.pairs();
    members.any(|(key, value)| match normalized_name(key).as_str() {
        "message" | "msg" | "errormessage" | "exceptionmessage" => value.is_string(),
        "cause" => value.is_object(),
        _ => false,
    })
}

/// Whether an object under `original` says where the original was, and is not that message.
fn is_place(object: &Object, is_beside_payload: bool) -> bool {
    let members = object.pairs().take(MAX_MEMBERS);
    let roles = Vec::from_iter(members.map(|(key, value)| Role::of(Name::of(key), value)));
    let has = |wanted: &[Role]| roles.iter().any(|role| wanted.contains(role));
    let is_position = has(&[Role::Topic]) && has(&[Role::Offset]);
    let holds_more = has(&[Role::Content, Role::Message])
        || !is_position && has(&[Role::Foreign, Role::Kind, Role::Notes]);
    has(PLACES) && (is_beside_payload || !holds_more)
}
