//! Lambda's event filtering, as an SQS event source mapping applies it to a message.
//!
//! Every answer is `None` where AWS documents no outcome, or where the letter lacks what is needed.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{AttributeValue, Letter, json::Json};

/// Numeric matching is only defined up to this size.
const MAX_NUMBER: f64 = 5e9;

/// Whether Lambda would hand `letter` to the function, given the patterns of the mapping's
/// `FilterCriteria`. `None` if that turns on something that cannot be judged.
pub fn passes_filters(patterns: &[String], letter: &Letter) -> Option<bool> {
    if patterns.is_empty() {
        return Some(true);
    }
    let (text, attributes) = (json!(letter.body).to_string(), attributes(letter));
    let record = SqsRecord {
        body: Json::parse(&letter.body),
        text: Json::parse(&text)?,
        attributes: Json::parse(&attributes)?,
    };
    any(patterns.iter().map(|pattern| {
        let pattern = Json::parse(pattern).filter(|it| !it.is_too_deep())?;
        each_field(pattern, &|name, rules| record.matches(name, rules))
    }))
}

struct SqsRecord<'a> {
    body: Option<Json<'a>>,
    /// The body as a JSON string.
    text: Json<'a>,
    attributes: Json<'a>,
}

impl SqsRecord<'_> {
    fn matches(&self, name: &str, rules: Json) -> Option<bool> {
        match (name, self.body) {
            ("body", Some(body)) if !body.is_object() || body.is_too_deep() => None,
            // Lambda drops a JSON body that meets rules for a plain string, and the reverse.
            ("body", body) if body.is_some() != rules.is_object() => Some(false),
            ("body", body) => matches(rules, &[body.unwrap_or(self.text)]),
            ("messageAttributes", _) => matches(rules, &[self.attributes]),
            ("eventSource", _) => matches(rules, &[Json::parse(r#""aws:sqs""#)?]),
            // The rest is only set when the message is sent or received.
            _ => None,
        }
    }
}

/// The message attributes as JSON, in the form of Lambda's event.
fn attributes(letter: &Letter) -> String {
    let members = letter.attributes.iter().map(|(name, attribute)| {
        let (field, value) = match &attribute.value {
            AttributeValue::Text(text) => ("stringValue", text.clone()),
            AttributeValue::Binary(bytes) => ("binaryValue", BASE64_STANDARD.encode(bytes)),
        };
        (
            name,
            json!({ field: value, "dataType": attribute.data_type }),
        )
    });
    Value::from_iter(members).to_string()
}

fn each_field(pattern: Json, holds: &dyn Fn(&str, Json) -> Option<bool>) -> Option<bool> {
    pattern.entries().next()?;
    all(pattern.entries().map(|(name, rules)| match &*name {
        "$or" => {
            rules.items().next()?;
            any(rules.items().map(|choice| each_field(choice, holds)))
        }
        name => holds(name, rules),
    }))
}

/// `values` are all that the event has at one path, with no array left among them.
fn matches(rules: Json, values: &[Json]) -> Option<bool> {
    if rules.is_array() {
        rules.items().next()?;
        let leaves = Vec::from_iter(values.iter().copied().filter(|it| !it.is_object()));
        return any(rules.items().map(|rule| match operator(rule, "exists") {
            Some(wanted) => Some(wanted.raw().parse::<bool>().ok()? != leaves.is_empty()),
            None => any(leaves.iter().map(|&leaf| leaf_matches(rule, leaf))),
        }));
    }
    let among = |objects: &[Json]| {
        each_field(rules, &|name, rules| {
            matches(rules, &members(objects, name)?)
        })
    };
    let together = among(values);
    // AWS does not say whether the fields must all match in one item of an array.
    together.filter(|_| values.len() < 2 || any(values.chunks(1).map(among)) == together)
}

/// `None` if the field may be there under a dotted name, since AWS joins a path's names with dots.
fn members<'a>(objects: &[Json<'a>], name: &str) -> Option<Vec<Json<'a>>> {
    let leads_to = |short: &str, long: &str| {
        long.strip_prefix(short)
            .is_some_and(|it| it.starts_with('.'))
    };
    let (mut found, mut may_be_dotted) = (Vec::new(), false);
    for (key, value) in objects.iter().flat_map(|object| object.entries()) {
        may_be_dotted |= leads_to(&key, name) || leads_to(name, &key);
        if key == name {
            flatten(value, &mut found);
        }
    }
    (!found.is_empty() || !may_be_dotted).then_some(found)
}

fn flatten<'a>(value: Json<'a>, flat: &mut Vec<Json<'a>>) {
    if value.is_array() {
        value.items().for_each(|item| flatten(item, flat));
    } else {
        flat.push(value);
    }
}

fn leaf_matches(rule: Json, leaf: Json) -> Option<bool> {
    if !rule.is_object() {
        // Numbers are compared as they are written, so 300 is not 300.0.
        let is_same = rule.is_string() == leaf.is_string() && rule.text() == leaf.text();
        return (!rule.is_array()).then_some(is_same);
    }
    let (name, operand) = rule
        .entries()
        .next()
        .filter(|_| rule.entries().count() == 1)?;
    match &*name {
        "numeric" => is_in_range(operand, leaf),
        "anything-but" => excludes(operand, leaf).map(|is_excluded| !is_excluded),
        name => text_matches(name, operand, leaf),
    }
}

fn excludes(operand: Json, leaf: Json) -> Option<bool> {
    let choices = |operand| {
        let mut choices = Vec::new();
        flatten(operand, &mut choices);
        choices.into_iter()
    };
    match operand.entries().next() {
        Some((name, texts)) => any(choices(texts).map(|text| text_matches(&name, text, leaf))),
        None => any(choices(operand).map(|value| leaf_matches(value, leaf))),
    }
}

fn text_matches(name: &str, operand: Json, leaf: Json) -> Option<bool> {
    let any_case = operator(operand, "equals-ignore-case");
    let wanted = Some(any_case.unwrap_or(operand)).filter(|it| it.is_string())?;
    let [text, wanted] = [leaf, wanted].map(|json| {
        if any_case.is_some() || name == "equals-ignore-case" {
            json.text().to_lowercase()
        } else {
            json.text().into()
        }
    });
    let holds = match name {
        "prefix" => text.starts_with(&wanted),
        "suffix" => text.ends_with(&wanted),
        "equals-ignore-case" => text == wanted,
        _ => return None,
    };
    Some(holds && leaf.is_string())
}

fn is_in_range(bounds: Json, leaf: Json) -> Option<bool> {
    let bounds = Vec::from_iter(bounds.items());
    if !matches!(bounds.len(), 2 | 4) {
        return None;
    }
    let Ok(number) = leaf.raw().parse::<f64>() else {
        return Some(false);
    };
    if number.abs() > MAX_NUMBER {
        return None;
    }
    all(bounds.chunks(2).map(|pair| {
        let order = number.partial_cmp(&pair[1].raw().parse().ok()?)?;
        match &*pair[0].text() {
            "<" => Some(order.is_lt()),
            "<=" => Some(order.is_le()),
            "=" => Some(order.is_eq()),
            ">=" => Some(order.is_ge()),
            ">" => Some(order.is_gt()),
            _ => None,
        }
    }))
}

/// The operand, if `rule` has this operator.
fn operator<'a>(rule: Json<'a>, name: &str) -> Option<Json<'a>> {
    let (key, operand) = rule.entries().next()?;
    (key == name).then_some(operand)
}

/// One true answer settles it, whatever the unknown ones are.
fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => outcome = None,
        }
    }
    outcome
}

fn all(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    any(answers.map(|answer| answer.map(|holds| !holds))).map(|fails| !fails)
}
