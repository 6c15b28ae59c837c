//! Follows the tokens of a JSON text, and says under which name each value stands.
//!
//! A name can be a key, the key of an object around the value as in `{"ssn": {"S": …}}`, or data, as in
//! `{"name": "password", "value": …}`, `[["Cookie", …]]` and `["--password", …]`.

use super::{arguments, names::Name, words::is_among};
use crate::json::{string_content, unescape};

/// As JSON strings. In a command's list of arguments, a credential follows each.
#[rustfmt::skip]
const FLAGS: [&str; 4] = [r#""--password""#, r#""--token""#, r#""--secret""#, r#""--api-key""#];

#[derive(Default)]
pub struct Naming<'a> {
    /// The latest token comes last.
    before: [&'a str; 4],
    depth: usize,
    /// What the latest key says by itself, and what it comes to here.
    key: Option<Name>,
    name: Option<Name>,
    /// The name of an object or a list around here, and the depth right inside it.
    outer: Option<(Name, usize)>,
    /// The name that this object has given as data.
    given: Option<Name>,
    /// Whether this object has had an `Identity`, such as a sort code, which makes its `account` a bank's.
    has_identity: bool,
    /// A value that may yet be given a name, with its key.
    unnamed: Option<(Name, &'a str)>,
    /// The depth of the key under which a job's arguments are being read.
    arguments: Option<usize>,
    pub names_job: bool,
    /// Whether some value is a secret if its surroundings say so.
    pub needs_surroundings: bool,
}

impl<'a> Naming<'a> {
    pub fn new(is_arguments: bool) -> Self {
        Self {
            arguments: is_arguments.then_some(0),
            ..Self::default()
        }
    }

    /// The name of the value that follows.
    pub fn push_key(&mut self, token: &'a str) -> Option<Name> {
        self.remember(token);
        self.key = Name::of(&unescape(string_content(token).unwrap_or(token)));
        if self.arguments.is_none_or(|depth| self.depth <= depth) {
            self.arguments = (self.key == Some(Name::Arguments)).then_some(self.depth);
        }
        self.names_job |= self.key == Some(Name::Job);
        self.has_identity |= self.key == Some(Name::Identity);
        self.name = match self.key {
            Some(Name::Number) if self.has_identity && is_among(token, &[r#""account""#]) => {
                Some(Name::Identity)
            }
            Some(key @ (Name::Value | Name::Number)) => {
                // A list of cookies has ordinary values too.
                let outer = self.outer.filter(|&(name, depth)| {
                    self.depth <= depth + usize::from(name != Name::Credential)
                });
                let name = self.given.or(outer.map(|(name, _)| name));
                name.filter(|&name| carries(key, name))
            }
            Some(Name::Label | Name::Type | Name::Arguments | Name::Job) => None,
            Some(Name::Bank) => Some(Name::Identity),
            key => key,
        };
        self.name
    }

    /// For any other token. Gives it with its name, or else an earlier value that this token names.
    pub fn push(&mut self, token: &'a str) -> Option<(Name, &'a str)> {
        let before = self.before;
        self.remember(token);
        if matches!(token, "{" | "}") {
            (self.given, self.unnamed, self.has_identity) = (None, None, false);
        }
        match token {
            "{" | "[" => {
                self.depth += 1;
                if let Some(name) = self.name
                    && self.outer.is_none_or(|(outer, _)| outer != name)
                {
                    self.outer = Some((name, self.depth));
                }
                None
            }
            "}" | "]" => {
                self.outer = self.outer.filter(|&(_, depth)| depth < self.depth);
                self.depth = self.depth.saturating_sub(1);
                (self.key, self.name) = (None, None);
                match before {
                    ["[" | "]", "[", name, value] if value.starts_with('"') => {
                        Some((name_in(Name::Label, name)?, value))
                    }
                    _ => None,
                }
            }
            _ if FLAGS.contains(&before[3]) && !token.starts_with("\"--") => {
                Some((Name::Credential, token))
            }
            _ => self.scalar(token),
        }
    }

    fn scalar(&mut self, token: &'a str) -> Option<(Name, &'a str)> {
        let content = string_content(token).unwrap_or(token);
        self.needs_surroundings = self.needs_surroundings
            || (self.name).is_some_and(|name| name.needs_surroundings() && name.fits(content))
            || self.arguments.is_some() && arguments::may_hold_secret(token);
        match (self.name, self.key?) {
            (Some(name), _) => Some((name, token)),
            (None, key @ (Name::Value | Name::Number)) => {
                self.unnamed = Some((key, token));
                None
            }
            (None, key @ (Name::Label | Name::Type)) => {
                let name = name_in(key, token)?;
                self.given = Some(name);
                let (key, value) = self.unnamed.take()?;
                carries(key, name).then_some((name, value))
            }
            _ => None,
        }
    }

    fn remember(&mut self, token: &'a str) {
        self.before = [self.before[1], self.before[2], self.before[3], token];
    }
}

fn carries(key: Name, name: Name) -> bool {
    key == Name::Value || name == Name::Identity
}

/// The secret's name that the value of a `Label` or a `Type` gives. One with a space is more likely a product's.
fn name_in(key: Name, token: &str) -> Option<Name> {
    let text = string_content(token).filter(|text| key == Name::Type || !text.contains(' '))?;
    Name::of(text).filter(|name| match name {
        Name::Identity => true,
        Name::Credential | Name::Code | Name::Signature => key == Name::Label,
        _ => false,
    })
}
