//! Values in JSON that only their surroundings show to be secrets: a job's arguments, a link's token, and a
//! bare `code` or `answer`.
//!
//! This takes a walk of its own, so it is only for a text in which [`Naming`](super::naming::Naming) met such a value.

use std::cell::OnceCell;

use super::{
    Secret, arguments,
    found::Found,
    json::{end_in, in_string, is_number, whole_value},
    links,
    names::Name,
    shapes::{is_numeric_code, is_token},
    spared::SparedKeys,
    topics::Topic,
    words::{is_among, is_digits, parts},
};
use crate::{json::Json, text::key_end};

const MAX_DEPTH: usize = 12;
/// A shorter code beside one of `EXPLANATIONS` is an error's.
const USUAL_CODE_BYTES: usize = 6;
#[rustfmt::skip]
const EXPLANATIONS: [&str; 8] = ["message", "msg", "error", "errmsg", "detail", "description", "reason", "status"];

/// The spans are within `json`, which can be all arguments. `outside` gives the topic of the layers around it.
pub fn find(
    json: Json,
    is_arguments: bool,
    outside: &dyn Fn() -> Topic,
    spared: &SparedKeys,
) -> Vec<Secret> {
    let mut walk = Walk {
        root: json,
        outside,
        topic: OnceCell::new(),
        spared,
        found: Found::default(),
    };
    if is_arguments {
        walk.visit_arguments(json);
    }
    walk.visit(json, "", is_arguments, 0);
    walk.found.into_vec()
}

struct Walk<'a> {
    root: Json<'a>,
    outside: &'a dyn Fn() -> Topic,
    topic: OnceCell<Topic>,
    spared: &'a SparedKeys,
    found: Found,
}

impl Walk<'_> {
    fn topic(&self) -> Topic {
        *self.topic.get_or_init(|| match (self.outside)() {
            outside if outside.is_private() => outside,
            _ => Topic::of_json(self.root),
        })
    }

    fn visit(&mut self, json: Json, key: &str, is_argument: bool, depth: usize) {
        if depth > MAX_DEPTH {
            return;
        }
        for item in json.items() {
            self.visit(item, key, is_argument, depth + 1);
        }
        let neighbours = OnceCell::new();
        for (member, value) in json.entries() {
            let member = key_end(&member);
            let name = Name::of(member);
            if let Some(name) = name.filter(|name| name.needs_surroundings()) {
                for scalar in value.items().chain([value]).filter_map(scalar_in) {
                    let (raw, text) = (scalar.raw(), scalar.text());
                    if name == Name::Link {
                        self.visit_link(member, raw, &text);
                    } else if name.fits(&text)
                        && !self.spared.has(&text)
                        && self.is_code(
                            member,
                            &text,
                            neighbours.get_or_init(|| Neighbours::of(key, json)),
                        )
                    {
                        self.found.push(whole_value(raw, end_in(self.root, raw)));
                    }
                }
            }
            let is_arguments = !is_argument && name == Some(Name::Arguments);
            if is_arguments {
                self.visit_arguments(value);
            }
            self.visit(value, member, is_argument || is_arguments, depth + 1);
        }
    }

    fn visit_arguments(&mut self, json: Json) {
        let secrets = arguments::secrets(json, &|| self.topic());
        for text in secrets {
            if !self.spared.has(text) {
                let end = end_in(self.root, text);
                self.found.push((end - text.len()..end).into());
            }
        }
    }

    /// `raw` is the JSON string that has `link`.
    fn visit_link(&mut self, key: &str, raw: &str, link: &str) {
        if links::may_hold_token(link)
            && (Topic::of([key]).is_private() || self.topic().sends_secret)
        {
            let mut tokens = Found::default();
            links::find(self.spared, link, true, &mut tokens);
            let start = end_in(self.root, raw) - raw.len();
            let tokens = in_string(raw, tokens.into_vec());
            self.found
                .extend(tokens.map(|token| token.offset_by(start)));
        }
    }

    fn is_code(&self, key: &str, value: &str, neighbours: &Neighbours) -> bool {
        let parent = neighbours.parent;
        if (parent.goods || parent.public_code) && !parent.sign_in
            || neighbours.has_explanation && value.len() < USUAL_CODE_BYTES
        {
            return false;
        }
        let topic = self.topic().and(parent).and(neighbours.keys);
        // A booking's reference has letters too.
        let is_confirmation = key.starts_with("confirm") || key.starts_with("Confirm");
        if is_confirmation && !is_numeric_code(value) && !is_token(value) {
            return topic.sign_in;
        }
        let is_usual = value.len() == USUAL_CODE_BYTES && is_digits(value);
        let is_sent = parts(key).any(|part| is_among(part, &["email", "phone"]));
        topic.is_private() || is_usual && (is_sent || neighbours.has_expiry) && !topic.goods
    }
}

/// What the object that has a code says of it.
struct Neighbours {
    parent: Topic,
    keys: Topic,
    has_explanation: bool,
    has_expiry: bool,
}

impl Neighbours {
    fn of(parent: &str, object: Json) -> Self {
        let keys = Vec::from_iter(object.entries().map(|(key, _)| key));
        let keys = || keys.iter().map(|key| &**key);
        Self {
            parent: Topic::of([parent]),
            // Messages of every sort carry a token.
            keys: Topic::of(keys().filter(|key| !key.contains("oken"))),
            has_explanation: keys().any(|key| is_among(key, &EXPLANATIONS)),
            has_expiry: keys().any(|key| key.starts_with("expir") || key.starts_with("ttl")),
        }
    }
}

/// A string or a number, alone or as in `{"S": "482916"}`.
fn scalar_in(json: Json<'_>) -> Option<Json<'_>> {
    let typed = (json.entries()).find(|(key, _)| Name::of(key) == Some(Name::Value));
    let value = typed.map_or(json, |(_, value)| value);
    (value.is_string() || is_number(value.raw())).then_some(value)
}
