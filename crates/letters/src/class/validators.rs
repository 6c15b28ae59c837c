//! Reads the errors of Zod, Ajv, pydantic and jsonschema as a set of codes and paths.

use std::collections::BTreeSet;

use serde::de::IgnoredAny;

use super::{pattern, template};
use crate::json::Json;

/// Each distinct `path: code`, sorted. `None` if `text` is from no known validator.
pub fn summary(text: &str) -> Option<String> {
    let (subject, issues) = issue_array(text)
        .or_else(|| pydantic(text))
        .or_else(|| jsonschema(text))?;
    let issues: BTreeSet<_> = issues.iter().map(Issue::describe).collect();
    let issues = Vec::from_iter(issues).join("; ");
    match subject {
        _ if issues.is_empty() => None,
        "" => Some(issues),
        _ => Some(format!("{subject}: {issues}")),
    }
}

struct Issue {
    /// In any notation: `lines.0.sku`, `/lines/0/sku`, `['lines'][0]['sku']`.
    path: String,
    code: String,
}

impl Issue {
    fn describe(&self) -> String {
        let steps = pattern!(r#"[^\s./\[\]'",>]+"#)
            .find_iter(&self.path)
            .map(|step| step.as_str());
        let steps: Vec<_> = steps.filter(|&step| step != "-").map(template).collect();
        if steps.is_empty() {
            self.code.clone()
        } else {
            format!("{}: {}", steps.join("."), self.code)
        }
    }
}

/// Zod and Ajv write a JSON array, which may have words before it and may be cut short.
fn issue_array(text: &str) -> Option<(&str, Vec<Issue>)> {
    let start = pattern!(r#"\[ \s* \{ \s* ""#).find(text)?.start();
    let mut rest = &text[start + 1..];
    let issues = std::iter::from_fn(|| {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (item, after) = rest.split_at(values.byte_offset());
        rest = after.trim_start().trim_start_matches(',');
        let item = Json::parse(item)?.members();
        let path = ["path", "instancePath", "dataPath", "loc"]
            .iter()
            .find_map(|key| item.get(key))?;
        let missing = item
            .object("params")
            .text("missingProperty")
            .unwrap_or_default();
        Some(Issue {
            path: format!("{}/{missing}", path.text()),
            code: item.first_text(&["code", "keyword", "type"])?.into(),
        })
    });
    Some(("", issues.collect())).filter(|(_, issues): &(_, Vec<_>)| !issues.is_empty())
}

/// A heading, then for each issue a line with its path and an indented one with its type.
fn pydantic(text: &str) -> Option<(&str, Vec<Issue>)> {
    let heading = pattern!(r"[0-9]\ validation\ errors?\ for\ (\S+) \s*\n").captures(text)?;
    let mut path = "";
    let issues = text[heading.get(0)?.end()..].lines().filter_map(|line| {
        let Some((_, code)) = line
            .split_once(" [type=")
            .or_else(|| line.split_once(" (type="))
        else {
            if !line.starts_with(' ') {
                path = line;
            }
            return None;
        };
        Some(Issue {
            path: std::mem::take(&mut path).into(),
            code: code.split([',', ';', ']', ')']).next()?.into(),
        })
    });
    Some((heading.get(1)?.as_str(), issues.collect()))
}

fn jsonschema(text: &str) -> Option<(&str, Vec<Issue>)> {
    let (message, rest) = text.split_once("Failed validating '")?;
    let (code, rest) = rest.split_once('\'')?;
    let place = rest.split_once("On instance").unwrap_or(("", rest)).1;
    let missing = message
        .split_once(" is a required property")
        .unwrap_or_default()
        .0;
    let path = format!("{}/{missing}", place.split(':').next()?);
    Some((
        "",
        vec![Issue {
            path,
            code: code.into(),
        }],
    ))
}
