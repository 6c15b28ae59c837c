//! The message ids that an entry names.

use crate::{json::Json, logs::fields::Fields};

/// SQS's largest batch without a batching window is 10, and Spring names a batch whole.
const MAX_IDS: usize = 100;
pub const UUID: &str = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
/// The endings of field paths that hold an id, the most reliable first.
const KEYS: [&str; 4] = ["sqsmessageid", "messageid", "msgid", "messageids"];

pub fn in_fields(fields: &Fields) -> Vec<String> {
    let exact = || fields.get(&KEYS);
    let nested = || {
        let ending_in = |key| fields.iter().find(|(path, _)| path.ends_with(key));
        Some(KEYS.into_iter().find_map(ending_in)?.1)
    };
    // A row of Laravel's `failed_jobs`.
    let job = || fields.get(&["exception"]).and(fields.get(&["uuid"]));
    let Some(value) = exact().or_else(nested).or_else(job) else {
        return Vec::new();
    };
    let is_id = |id: &Json| id.is_string() || id.raw().bytes().all(|byte| byte.is_ascii_digit());
    let ids = std::iter::once(value).chain(value.items()).filter(is_id);
    let ids = ids.map(|id| id.text().trim().to_owned());
    ids.filter(|id| !id.is_empty()).take(MAX_IDS).collect()
}

/// As in `messageId: 'x'` or `message_id=x`, or UUIDs after the word `message`, as Spring has them.
pub fn in_text(text: &str) -> Vec<String> {
    let keyed = pattern!(
        r#"(?i-u:(?:message|msg)[_. -]?id)["']?(?: ?[:=] ?)["']?([A-Za-z0-9][A-Za-z0-9_-]*)"#
    );
    if let Some(found) = keyed.captures(text) {
        let is_id = !matches!(&found[1], "undefined" | "null" | "None");
        return Vec::from_iter(is_id.then(|| found[1].into()));
    }
    let worded = pattern!(format!(
        r#"(?i-u:messages?(?:[. ](?:with|id|failed))*):? ["'\[]?{UUID}(?:[;,] ?{UUID})*"#
    ));
    let list = worded.find(text).map_or("", |list| list.as_str());
    let ids = pattern!(UUID).find_iter(list).take(MAX_IDS);
    ids.map(|id| id.as_str().into()).collect()
}
