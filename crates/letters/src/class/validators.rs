//! Reads the errors of Zod, Ajv, pydantic and jsonschema as a set of codes and paths.

use std::collections::BTreeSet;

use serde::de::IgnoredAny;

use super::template;
use crate::{json::Json, text::bounded};

const MAX_ISSUES: usize = 256;
const MAX_PART_BYTES: usize = 512;

/// Each distinct `path: code`, sorted. `None` if `text` is from no known validator.
pub fn summary(text: &str) -> Option<String> {
    let (subject, issues) = issue_array(text)
        .or_else(|| pydantic(text))
        .or_else(|| jsonschema(text))?;
    let issues: BTreeSet<_> = issues
        .iter()
        .take(MAX_ISSUES)
        .map(Issue::describe)
        .collect();
    let issues = Vec::from_iter(issues).join(", ");
    (!issues.is_empty()).then(|| format!("invalid {}: {issues}", bounded(subject, MAX_PART_BYTES)))
}

struct Issue {
    /// In any notation: `lines.0.sku`, `/lines/0/sku`, `['lines'][0]['sku']`.
    path: String,
    code: String,
}

impl Issue {
    fn describe(&self) -> String {
        let path = bounded(&self.path, MAX_PART_BYTES);
        let steps = verbose!(r#"[^\s./\[\]'",>]+"#)
            .find_iter(&path)
            .map(|step| step.as_str());
        let steps: Vec<_> = steps.filter(|&step| step != "-").map(template).collect();
        let code = template(&bounded(&self.code, MAX_PART_BYTES));
        match steps.is_empty() {
            true => code,
            false => format!("{} ({code})", steps.join(".")),
        }
    }
}

/// Zod and Ajv write a JSON array, which may have words before it and may be cut short.
fn issue_array(text: &str) -> Option<(&str, Vec<Issue>)> {
    let start = verbose!(r#"\[ \s* \{ \s* ""#).find(text)?.start();
    let mut rest = &text[start + 1..];
    let issues = std::iter::from_fn(|| {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (item, after) = rest.split_at(values.byte_offset());
        rest = after.trim_start().trim_start_matches(',');
        json_issue(Json::parse(item)?)
    });
    let issues: Vec<_> = issues.collect();
    (!issues.is_empty()).then_some(("input", issues))
}

fn json_issue(item: Json) -> Option<Issue> {
    let item = item.members();
    let path = ["path", "instancePath", "dataPath", "loc"]
        .iter()
        .find_map(|key| item.get(key))?;
    // The path of a missing or unknown field ends at its object.
    let field = item
        .object("params")
        .first_text(&["missingProperty", "additionalProperty"]);
    let field = field
        .or_else(|| item.get("keys").map(Json::text))
        .unwrap_or_default();
    let code = item.first_text(&["code", "keyword", "type"])?;
    // Zod gives all of an application's own checks the code `custom`, so the message must tell them
    // apart.
    let own_check = item.text("message").filter(|_| code == "custom");
    Some(Issue {
        path: format!("{}/{field}", path.text()),
        code: own_check.unwrap_or(code).into(),
    })
}

/// A heading, then for each issue a line with its path and an indented one with its type.
fn pydantic(text: &str) -> Option<(&str, Vec<Issue>)> {
    let heading = verbose!(r"[0-9]\ validation\ errors?\ for\ \S+ \s*\n").find(text)?;
    let mut path = "";
    let issues = text[heading.end()..].lines().filter_map(|line| {
        let Some((message, code)) = line
            .split_once(" [type=")
            .or_else(|| line.split_once(" (type="))
        else {
            if !line.starts_with(' ') {
                path = line;
            }
            return None;
        };
        let own_check = ["Value error, ", "Assertion failed, "]
            .iter()
            .find_map(|lead| message.trim_start().strip_prefix(lead));
        Some(Issue {
            path: std::mem::take(&mut path).into(),
            code: own_check
                .or(code.split([',', ';', ']', ')']).next())?
                .into(),
        })
    });
    Some((
        heading.as_str().split_whitespace().last()?,
        issues.collect(),
    ))
}

fn jsonschema(text: &str) -> Option<(&str, Vec<Issue>)> {
    let (message, rest) = text.split_once("Failed validating '")?;
    let (code, rest) = rest.split_once('\'')?;
    let instance = rest.split_once("On instance").unwrap_or(("", rest)).1;
    let field = verbose!(r"'[^']*' \ (is\ a\ required\ property|was\ unexpected|were\ unexpected)")
        .find(message);
    let field = field
        .and_then(|field| field.as_str().split('\'').nth(1))
        .unwrap_or_default();
    let path = format!("{}/{field}", instance.split(':').next()?);
    Some((
        "input",
        vec![Issue {
            path,
            code: code.into(),
        }],
    ))
}
