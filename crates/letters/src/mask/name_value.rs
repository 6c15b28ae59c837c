//! JSON in which a secret's name is data: `{"name": "password", "value": …}` and `[["Cookie", …]]`.

use super::{keys::is_secret_name, words::is_among};
use crate::json::string_content;

#[rustfmt::skip]
const NAME_KEYS: [&str; 9] = [
    "name", "key", "field", "path", "param", "property", "header", "PropertyName", "ParameterKey",
];
#[rustfmt::skip]
const VALUE_KEYS: [&str; 7] = [
    "value", "values", "StringValue", "ParameterValue", "rejectedValue", "invalidValue", "AttemptedValue",
];

type TokenAndEnd<'a> = (&'a str, usize);

/// Tracks the members of one object, up to its next brace.
#[derive(Default)]
pub struct NameValuePairs<'a> {
    /// The latest token comes last.
    before: [&'a str; 4],
    end: usize,
    has_secret_name: bool,
    /// A value that came before its name.
    value: Option<TokenAndEnd<'a>>,
}

impl<'a> NameValuePairs<'a> {
    pub fn names_a_secret(&self, key: &str) -> bool {
        self.has_secret_name && is_one_of(key, &VALUE_KEYS)
    }

    /// Gives an earlier value if this token shows it to be a secret.
    pub fn push(&mut self, token: &'a str, is_key: bool, end: usize) -> Option<TokenAndEnd<'a>> {
        let (before, previous_end) = (self.before, self.end);
        self.before = [before[1], before[2], before[3], token];
        self.end = end;
        match (before, token) {
            _ if is_key => {}
            (_, "{" | "}") => (self.has_secret_name, self.value) = (false, None),
            (["[" | "]", "[", name, value], "]") if is_secret_name_token(name) => {
                return string_content(value).map(|_| (value, previous_end));
            }
            (_, "[" | "]") => {}
            ([.., key], _) if is_one_of(key, &VALUE_KEYS) => self.value = Some((token, end)),
            ([.., key], _) if is_one_of(key, &NAME_KEYS) && is_secret_name_token(token) => {
                self.has_secret_name = true;
                return self.value.take();
            }
            _ => {}
        }
        None
    }
}

fn is_one_of(token: &str, keys: &[&str]) -> bool {
    string_content(token).is_some_and(|key| is_among(key, keys))
}

/// A name with a space in it is more likely a product's.
fn is_secret_name_token(token: &str) -> bool {
    string_content(token).is_some_and(|name| is_secret_name(name) && !name.contains(' '))
}
