//! Splits an error text into the things it states, and leaves out its stack frames.

use std::collections::HashSet;

use super::{pattern, template};
use crate::json::Json;

/// The template of each distinct statement, so that one bad array item or ten make one class.
pub fn summary(text: &str) -> String {
    let mut seen = HashSet::new();
    let statements = validator_issues(text).unwrap_or_else(|| paragraphs(text));
    let mut templates: Vec<_> = statements
        .iter()
        .map(|statement| template(statement))
        .collect();
    templates.retain(|template| seen.insert(template.clone()));
    templates.join("; ")
}

/// Zod and Ajv write a JSON array of issues, each with a path.
fn validator_issues(text: &str) -> Option<Vec<String>> {
    let issues = Json::parse_delimited(text)?.items().map(|issue| {
        let issue = issue.members();
        let path = match issue.get("path").or(issue.get("instancePath"))? {
            steps if steps.is_array() => steps
                .items()
                .map(Json::text)
                .collect::<Vec<_>>()
                .join(".")
                .into(),
            path => path.text(),
        };
        Some(format!(
            "{path}: {} ({})",
            issue.text("message")?,
            issue.first_text(&["code", "keyword"])?
        ))
    });
    issues
        .collect::<Option<Vec<_>>>()
        .filter(|issues| !issues.is_empty())
}

/// Each line, with the indented lines below it.
fn paragraphs(text: &str) -> Vec<String> {
    let frame = pattern!(
        r#"^\s+ at\ .* ( \) | :[0-9]+ | :line\ [0-9]+ | \] ) \s*$
        | ^\s+ File\ ".*",\ line\ [0-9]+ | ^\s+ \.\.\.\ [0-9]+\ (more|common) | ^Traceback\ \(most
        | ^\s+ For\ further\ information\ visit\ "#
    );
    let mut paragraphs: Vec<String> = Vec::new();
    let mut after_python_frame = false;
    for line in text.lines() {
        let is_source_code = after_python_frame && line.starts_with("    ");
        let is_frame = frame.is_match(line);
        after_python_frame = is_source_code || is_frame && line.starts_with("  File");
        let words = line.split_whitespace().collect::<Vec<_>>().join(" ");
        match paragraphs.last_mut() {
            _ if is_frame || is_source_code || words.is_empty() => {}
            Some(paragraph) if line.starts_with([' ', '\t']) && !words.starts_with(['-', '*']) => {
                paragraph.extend([" ", &words])
            }
            _ => paragraphs.push(words),
        }
    }
    paragraphs
}
