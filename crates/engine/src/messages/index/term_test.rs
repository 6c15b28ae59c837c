//! Conditions on the terms of one arrival.

use std::ops::Not;

use nixie_letters::MORE_FIELDS;

use super::terms::{Term, facet_term, pointers_to, readable_term, value_term, within_term};

/// A `tsquery` with the terms that it names, as the schema's type of this name.
#[derive(Clone, sqlx::Type)]
#[sqlx(type_name = "term_test")]
pub struct TermTest {
    terms: Vec<Term>,
    query: String,
}

impl From<Term> for TermTest {
    fn from(term: Term) -> Self {
        Self {
            terms: vec![term],
            query: format!("'{term}'"),
        }
    }
}

impl Not for TermTest {
    type Output = Self;

    fn not(self) -> Self {
        Self {
            query: format!("!{}", self.query),
            ..self
        }
    }
}

impl TermTest {
    /// There must be at least one.
    pub fn all(tests: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::joined("&", tests.into_iter().map(Into::into).collect())
    }

    fn any(tests: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::joined("|", tests.into_iter().map(Into::into).collect())
    }

    /// As a balanced tree, because Postgres would run out of stack on a chain of thousands.
    fn joined(operator: &str, mut tests: Vec<Self>) -> Self {
        if tests.len() == 1 {
            return tests.remove(0);
        }
        let later = tests.split_off(tests.len() / 2);
        assert!(!later.is_empty(), "a test needs a term");
        let [first, second] = [tests, later].map(|half| Self::joined(operator, half));
        Self {
            terms: [first.terms, second.terms].concat(),
            query: format!("({}{operator}{})", first.query, second.query),
        }
    }

    /// Only an arrival whose text is indexed is known to be without these, so a negation never widens a discard.
    pub fn without(terms: Vec<Term>) -> Self {
        Self::all([readable_term().into(), !Self::all(terms)])
    }

    /// `facet` is `NAME=VALUE`, or else a field with any value.
    pub fn has(facet: &str) -> Self {
        let (name, value) = name_and_value(facet);
        Self::any([name, &with_any_index(name)].map(|name| match value {
            "" => within_term(name),
            _ => facet_term(&format!("{name}{value}")),
        }))
    }

    pub fn lacks(field: &str) -> Self {
        Self::all([Self::does_not_list(field), Self::lists_all_fields()])
    }

    /// Where not all fields are listed, this still holds for a label, and for a field that has its one value.
    pub fn rules_out(facet: &str) -> Self {
        let (name, _) = name_and_value(facet);
        if !name.starts_with('/') {
            return Self::does_not_list(facet);
        }
        let has_no_fields = !Self::from(within_term(""));
        let has_its_value = (!with_any_index(name).contains('*')).then(|| value_term(name).into());
        let is_sure = [Self::lists_all_fields(), has_no_fields].into_iter();
        Self::all([
            Self::does_not_list(facet),
            Self::any(is_sure.chain(has_its_value)),
        ])
    }

    fn lists_all_fields() -> Self {
        !Self::from(facet_term(MORE_FIELDS))
    }

    /// A field that is masked or long is listed without a value, and anything may be inside it.
    fn does_not_list(facet: &str) -> Self {
        let (name, _) = name_and_value(facet);
        let any_index = with_any_index(name);
        let hidden = pointers_to(name).chain(pointers_to(&any_index));
        Self::all([
            readable_term().into(),
            !Self::has(facet),
            !Self::any(hidden.map(facet_term)),
        ])
    }
}

/// The value keeps its `=`.
fn name_and_value(facet: &str) -> (&str, &str) {
    facet.split_at(facet.find('=').unwrap_or(facet.len()))
}

/// Fields are listed without array indexes.
fn with_any_index(pointer: &str) -> String {
    let is_index = |step: &str| !step.is_empty() && step.bytes().all(|byte| byte.is_ascii_digit());
    let steps = pointer.split('/');
    Vec::from_iter(steps.map(|step| if is_index(step) { "*" } else { step })).join("/")
}
