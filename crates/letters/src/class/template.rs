//! An error text with its variable parts marked.

use std::borrow::Cow;

use regex::NoExpand;

use super::{codes, context, ids, pattern, quotes, shapes};

pub fn template(text: &str) -> String {
    let text = shapes::mark(text);
    let text = quotes::mark(&text);
    mark_words(&text)
}

/// A template with all marks alike and each run of them as one. A hex id can happen to be all digits,
/// and a list can have any length, and neither is another cause.
pub fn skeleton(template: &str) -> Cow<'_, str> {
    let marks = pattern!(
        r#"( ["']? (<(id|n|time|email|ip|value)> | \[masked\]) ["']? )
           ( [-.,:/_+=\ ]{0,2} ["']? <(id|n|time|email|ip|value)> ["']? )*"#
    );
    marks.replace_all(template, NoExpand("<>"))
}

fn mark_words(text: &str) -> String {
    // Plain words, which are most, match nothing here.
    let candidates = pattern!(
        r"\b [A-Z]{2,6} (-[A-Z0-9]+)* -[A-Z]*[0-9][A-Z0-9]* (-[A-Z0-9]+)* \b
        | (?-u:\B) -[0-9]+ ([.,][0-9]+)* \b
        | \b ([0-9]+[hm])* [0-9]+ ([.,][0-9]+)* [0-9A-Za-z_µ]*
        | \b [A-Za-z]* [0-9_] [0-9A-Za-z_]*
        | \b [A-Za-z]{8,} \b"
    );
    let mut marked = String::with_capacity(text.len());
    let mut position = 0;
    for word in candidates.find_iter(text) {
        let (before, after) = context(text, word.range());
        if let Some(mark) =
            ids::mark(word.as_str()).filter(|_| !codes::is_code(word.as_str(), before, after))
        {
            marked.extend([&text[position..word.start()], &mark]);
            position = word.end();
        }
    }
    marked.push_str(&text[position..]);
    marked
}
