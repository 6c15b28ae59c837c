//! A role, held in one queue or in all.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Problem, keyword};

keyword! {
    /// Roles are no ladder: an account has the union of its roles, and an admin cannot approve.
    /// A reporter is a consumer's script, which reports failures and reads nothing.
    pub enum Role { Viewer, Support, Triager, Approver, Auditor, Admin, Reporter }
}

impl Role {
    pub const PEOPLE: &[Self] = &[
        Self::Viewer,
        Self::Support,
        Self::Triager,
        Self::Approver,
        Self::Auditor,
        Self::Admin,
    ];

    fn includes(self, other: Self) -> bool {
        match other {
            Self::Viewer => self != Self::Reporter,
            Self::Support | Self::Reporter => self == other || self == Self::Triager,
            _ => self == other,
        }
    }
}

/// Written `approver`, or `approver:payments` for one queue.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Grant {
    pub role: Role,
    pub queue: Option<String>,
}

#[cfg(feature = "server")]
impl utoipa::PartialSchema for Grant {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}

#[cfg(feature = "server")]
impl utoipa::ToSchema for Grant {}

impl Grant {
    pub fn holds_in(&self, queue: &str) -> bool {
        self.queue.as_deref().is_none_or(|own| own == queue)
    }

    fn includes(&self, other: &Self) -> bool {
        self.role.includes(other.role) && (self.queue.is_none() || self.queue == other.queue)
    }

    /// The part of `wanted` that `held` covers.
    pub fn narrowed(wanted: &[Self], held: &[Self]) -> Vec<Self> {
        let common = |wanted: &Self, held: &Self| {
            let both = Self {
                role: wanted.role,
                queue: wanted.queue.clone().or(held.queue.clone()),
            };
            held.includes(&both).then_some(both)
        };
        Self::tidied(
            wanted
                .iter()
                .flat_map(|wanted| held.iter().filter_map(move |held| common(wanted, held))),
        )
    }

    /// Sorts the grants and removes duplicates.
    pub fn tidied(grants: impl IntoIterator<Item = Self>) -> Vec<Self> {
        Vec::from_iter(std::collections::BTreeSet::from_iter(grants))
    }

    /// "triager, approver for payments".
    pub fn words(grants: &[Self]) -> String {
        let words = |grant: &Self| match &grant.queue {
            Some(queue) => format!("{} for {queue}", grant.role),
            None => grant.role.to_string(),
        };
        match grants {
            [] => "no role".into(),
            _ => Vec::from_iter(grants.iter().map(words)).join(", "),
        }
    }
}

impl From<Role> for Grant {
    fn from(role: Role) -> Self {
        Self { role, queue: None }
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.queue {
            Some(queue) => write!(f, "{}:{queue}", self.role),
            None => self.role.fmt(f),
        }
    }
}

impl FromStr for Grant {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let (role, queue) = text
            .split_once(':')
            .map_or((text, None), |(role, queue)| (role, Some(queue)));
        match (role.trim().to_lowercase().parse(), queue) {
            (Ok(Role::Admin), Some(_)) => Err(Problem::invalid(
                "An admin manages everyone's roles, so that role cannot be for one queue.",
            )),
            (Ok(role), queue)
                if queue
                    .is_none_or(|queue| !queue.is_empty() && !queue.contains(char::is_control)) =>
            {
                Ok(Self {
                    role,
                    queue: queue.map(String::from),
                })
            }
            _ => Err(Problem::Invalid(format!(
                "A role is viewer, support, triager, approver, auditor, admin or reporter, or one of those for a queue, as in approver:payments. “{text}” is not."
            ))),
        }
    }
}

impl TryFrom<String> for Grant {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        text.parse()
    }
}

impl From<Grant> for String {
    fn from(grant: Grant) -> Self {
        grant.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grants(text: &str) -> Vec<Grant> {
        text.split_whitespace()
            .map(|grant| grant.parse().unwrap())
            .collect()
    }

    #[test]
    fn narrowing_never_gives_more_than_is_held() {
        for (wanted, held, left) in [
            (
                "viewer",
                "approver:payments triager:hr",
                "viewer:hr viewer:payments",
            ),
            ("reporter:hr", "triager", "reporter:hr"),
            ("reporter", "approver", ""),
            ("support", "triager:hr approver", "support:hr"),
            ("triager reporter", "support", ""),
            ("viewer", "reporter", ""),
            ("approver:hr", "approver:payments admin", ""),
            ("triager:a:b", "Triager:a:b", "triager:a:b"),
        ] {
            assert_eq!(
                Grant::narrowed(&grants(wanted), &grants(held)),
                grants(left),
                "{wanted} of {held}"
            );
        }
    }

    #[test]
    fn a_role_that_could_mean_too_much_is_refused() {
        for text in ["admin:hr", "approver:", "boss", ""] {
            assert!(text.parse::<Grant>().is_err(), "{text}");
        }
    }
}
