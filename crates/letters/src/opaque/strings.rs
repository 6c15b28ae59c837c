//! Walks the string values of a JSON text, and those of JSON that is held in one.

use std::fmt::Write;

use crate::{
    encodings::quoted,
    json::{Json, escape_step, string_content, unescape},
};

/// How many strings can be around a string. Each takes another pass over what it holds.
const MAX_DEPTH: usize = 3;

/// `replace` gets each string's content, still escaped, and how many strings are around it. `None` if it replaced none.
pub fn replace_strings(
    json: Json,
    mut replace: impl FnMut(&str, usize) -> Option<String>,
) -> Option<String> {
    replace_at(json, 0, &mut replace)
}

fn replace_at<F: FnMut(&str, usize) -> Option<String>>(
    json: Json,
    depth: usize,
    replace: &mut F,
) -> Option<String> {
    let (mut tokens, mut replaced, mut end) = (json.tokens(), String::new(), 0);
    while let Some(token) = tokens.next() {
        if let Some(content) = string_content(token)
            && !tokens.is_after_key()
            && let Some(text) = replace(content, depth).or_else(|| {
                let held = held_json(content, depth)?;
                replace_at(Json::of_valid(&held), depth + 1, replace)
            })
        {
            replaced.push_str(&json.raw()[end..tokens.position() - token.len()]);
            replaced.push_str(&quoted(&text));
            end = tokens.position();
        }
    }
    (end > 0).then(|| replaced + &json.raw()[end..])
}

/// `take` gets each string's JSON Pointer, and its content, still escaped. A string that it takes is not looked into.
pub fn for_each_string(json: Json, mut take: impl FnMut(&str, &str) -> bool) {
    for_each_at(json, &mut String::new(), 0, &mut take);
}

/// It may leave more steps on `pointer`.
fn for_each_at<F: FnMut(&str, &str) -> bool>(
    json: Json,
    pointer: &mut String,
    depth: usize,
    take: &mut F,
) {
    let mut tokens = json.tokens();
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
            if !take(pointer.as_str(), content)
                && let Some(held) = held_json(content, depth)
            {
                for_each_at(Json::of_valid(&held), pointer, depth + 1, take);
            }
        } else if matches!(token, "{" | "[") {
            parents.push((pointer.len(), (token == "[").then_some(0)));
        }
    }
}

#[inline]
fn held_json(content: &str, depth: usize) -> Option<String> {
    if depth == MAX_DEPTH || !matches!(content.as_bytes(), [b'{' | b'[', ..]) {
        return None;
    }
    let text = unescape(content).into_owned();
    Json::parse(&text).is_some().then_some(text)
}
