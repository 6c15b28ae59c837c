//! Walks the string values of a JSON text, in one pass and without recursion.

use std::fmt::Write;

use crate::{
    encodings::quoted,
    json::{Json, escape_step, string_content, unescape},
};

/// `replace` gets each string's content, still escaped. `None` if it replaced none.
pub fn replace_strings<'a>(
    json: Json<'a>,
    mut replace: impl FnMut(&'a str) -> Option<String>,
) -> Option<String> {
    let (mut tokens, mut replaced, mut end) = (json.tokens(), String::new(), 0);
    while let Some(token) = tokens.next() {
        if let Some(content) = string_content(token)
            && !tokens.is_after_key()
            && let Some(text) = replace(content)
        {
            replaced.push_str(&json.raw()[end..tokens.position() - token.len()]);
            replaced.push_str(&quoted(&text));
            end = tokens.position();
        }
    }
    (end > 0).then(|| replaced + &json.raw()[end..])
}

/// `take` gets each string's JSON Pointer, and its content, still escaped.
pub fn for_each_string<'a>(json: Json<'a>, mut take: impl FnMut(&str, &'a str)) {
    let (mut tokens, mut pointer) = (json.tokens(), String::new());
    // The length of each open value's own pointer, and an array's next index.
    let mut parents: Vec<(usize, Option<usize>)> = Vec::new();
    while let Some(token) = tokens.next() {
        if matches!(token, "}" | "]") {
            parents.pop();
            continue;
        }
        match parents.last_mut() {
            Some((length, Some(index))) => {
                pointer.truncate(*length);
                _ = write!(pointer, "/{index}");
                *index += 1;
            }
            Some((length, None)) if tokens.is_after_key() => {
                let key = unescape(string_content(token).unwrap_or_default());
                pointer.truncate(*length);
                pointer.push('/');
                pointer.push_str(&escape_step(&key));
                continue;
            }
            _ => {}
        }
        if let Some(content) = string_content(token) {
            take(&pointer, content);
        } else if matches!(token, "{" | "[") {
            parents.push((pointer.len(), (token == "[").then_some(0)));
        }
    }
}
