//! Splits an error's text into statements, and joins their templates.

use super::template;

/// An error that is longer than this is repeating its input.
const MAX_STATEMENTS: usize = 64;
const MAX_STATEMENT_BYTES: usize = 4096;

/// The template of each distinct statement, so that one bad array item or ten make one class.
pub fn summary(text: &str) -> String {
    let mut templates = Vec::new();
    for statement in paragraphs(text).iter().take(MAX_STATEMENTS) {
        let template = template(&statement[..statement.floor_char_boundary(MAX_STATEMENT_BYTES)]);
        if !template.is_empty() && !templates.contains(&template) {
            templates.push(template);
        }
    }
    templates.join("; ")
}

/// Each line, with the indented lines below it.
fn paragraphs(text: &str) -> Vec<String> {
    // What databases and parsers add below an error: the query, the row, the place in the input.
    let detail = verbose!(
        r"^ ( LINE\ [0-9]+: | HINT: | CONTEXT: | QUERY: | Hint: | Where: | Position: | \[SQL: | \[parameters:
        | \(Background\ on
        | (DETAIL|Detail):\ +(Key\ \( | Failing\ row | Process\ [0-9] | Token\ | Reason\ code) | Process\ [0-9]+\ waits
        | The\ statement\ has\ been\ terminated | Did\ you\ mean | Require\ stack: | -\ / | For\ more\ information
        | [-\^~]+ $ | >? \ * [0-9]+\ \| )"
    );
    // For a deadlock or a lock timeout, only these detail lines name the table.
    let table = verbose!(r#"in\ relation\ "[^"]+" $"#);
    let mut paragraphs: Vec<String> = Vec::new();
    let mut in_detail = false;
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let content = line.trim();
        let is_indented = line.starts_with([' ', '\t']);
        in_detail =
            !paragraphs.is_empty() && (detail.is_match(content) || in_detail && is_indented);
        let is_pointed_at =
            !paragraphs.is_empty() && lines.peek().is_some_and(|next| next.trim() == "^");
        if in_detail && let Some(table) = table.find(content) {
            paragraphs.push(table.as_str().into());
        }
        if in_detail || is_pointed_at || content.is_empty() {
            continue;
        }
        let continues =
            is_indented && !content.starts_with(['-', '*']) || content.starts_with(['}', ']']);
        match paragraphs.last_mut() {
            Some(paragraph) if continues => paragraph.extend([" ", content]),
            _ => paragraphs.push(content.into()),
        }
    }
    paragraphs
}
