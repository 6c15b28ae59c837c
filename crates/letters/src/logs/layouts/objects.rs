//! The JSON objects that a text layout puts beside its message, as Monolog, winston and zap do.

use serde_json::value::RawValue;

use crate::{
    json::Json,
    logs::{
        entry::{Entry, split_line},
        ids,
        traces::is_frame,
    },
};

const MAX_OBJECTS: usize = 4;

/// The object that `text` starts with, as valid JSON, and what follows it.
pub fn at_start(text: &str) -> Option<(String, String)> {
    let split = |text: &str| {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
        let (object, after) = text.split_at_checked(values.next()?.ok()?.get().len())?;
        Some((object.to_owned(), after.to_owned()))
    };
    split(text).or_else(|| {
        // Python writes numbers that JSON has not, and Laravel leaves line breaks in its strings.
        let infinite = pattern!(r#"(": ?)(?:NaN|-?Infinity)([,}])"#);
        let finite = infinite.replace_all(text, "${1}null${2}");
        split(&finite).or_else(|| split(&finite.replace('\n', r"\n")))
    })
}

/// The text without the objects that are its context, which go to `entry`.
pub fn take(text: &str, entry: &mut Entry) -> String {
    let (mut kept, mut rest) = (String::new(), text.to_owned());
    for _ in 0..MAX_OBJECTS {
        let opening = pattern!(r#"\{\s*""#).find(&rest).map(|it| it.start());
        let Some(start) = opening.filter(|&start| start < split_line(&rest).0.len()) else {
            break;
        };
        let Some((object, after)) = at_start(&rest[start..]) else {
            // Ruby's hashes begin alike, but have no colon.
            entry.has_broken_json |= pattern!(r#"^\{\s*"[^"]*" ?:"#).is_match(&rest[start..]);
            break;
        };
        kept += &rest[..start];
        if is_quoted(&kept, &after) {
            kept += &object;
        } else {
            let as_error = is_error(&object).then(|| format!(r#"{{"error":{object}}}"#));
            entry.objects.push(object);
            entry.objects.extend(as_error);
        }
        rest = after;
    }
    kept += &rest;
    entry.objects.extend(after_last_frame(&kept));

    // Monolog writes a context that is empty as `[]`.
    let (line, below) = split_line(&kept);
    let line = pattern!(r"(?: +\[\])* *$").replace(line, "");
    format!("{line}\n{below}").trim_end().into()
}

/// Whether an object is a pair's value or a part of the error's text.
fn is_quoted(before: &str, after: &str) -> bool {
    let is_in_exception = pattern!("[[:word:]](?:Error|Exception): |: Error: ").is_match(before);
    let is_last = pattern!(r#"^[ \t]*(?:\[\] *)*(?:$|\{")"#).is_match(after)
        || !is_in_exception && split_line(after).0.trim().is_empty();
    let may_be_error = is_in_exception || ids::subject(before).is_some();
    may_be_error && (!is_last || before.ends_with(": "))
        || pattern!(r#"[[:word:]]=(?:'[^']*|"[^"]*)?$"#).is_match(before)
}

/// Whether the object is itself an error, as after Lambda's `Invoke Error`.
fn is_error(object: &str) -> bool {
    let members = Json::of_valid(object).members();
    let has = |key: &str| members.has(key);
    has("errorType") && has("errorMessage") || has("message") && has("name") && has("stack")
}

/// A format that prints the stack first leaves the context on its last line.
fn after_last_frame(text: &str) -> Option<String> {
    let (_, last) = text.trim_end().rsplit_once('\n')?;
    let start = last.find("{\"").filter(|_| is_frame(last))?;
    Some(at_start(&last[start..])?.0)
}
