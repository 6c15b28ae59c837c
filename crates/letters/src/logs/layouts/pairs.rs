//! Fields that are written as `key=value`, which are read as the JSON object that they would make.

use serde_json::json;

use super::structured::{LEVEL_KEYS, MESSAGE_KEYS};
use crate::{
    json::Json,
    logs::{
        errors::{ERROR_KEYS, unescape},
        fields::normalized_name,
    },
};

const MAX_PAIRS: usize = 200;
const QUOTED: &str = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#;

pub struct Split<'a> {
    /// The line without the pairs at its start and at its end.
    pub message: &'a str,
    pub pairs: Vec<(String, String)>,
}

impl Split<'_> {
    pub fn is_logfmt(&self) -> bool {
        let is_own = |key: &str| LEVEL_KEYS.contains(&key) || MESSAGE_KEYS.contains(&key);
        self.message.is_empty() && self.has_key(is_own)
    }

    pub fn has_id_or_error(&self) -> bool {
        let id = pattern!("(?:message|msg|job|^j)id$");
        self.has_key(|key| id.is_match(key) || ERROR_KEYS.contains(&key))
    }

    fn has_key(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut keys = self.pairs.iter();
        keys.any(|(key, _)| is_wanted(&normalized_name(key)))
    }
}

struct Pair<'a> {
    key: &'a str,
    start: usize,
    value_start: usize,
    end: usize,
}

pub fn split(line: &str) -> Split<'_> {
    let pairs = find(line);
    let is_blank = |from: usize, to: usize| line[from..to].trim().is_empty();
    let (mut start, mut end) = (0, line.len());
    let mut middle = &pairs[..];
    while let [first, rest @ ..] = middle
        && is_blank(start, first.start)
    {
        (start, middle) = (first.end, rest);
    }
    while let [rest @ .., last] = middle
        && is_blank(last.end, end)
    {
        (end, middle) = (last.start, rest);
    }
    let named = |pair: &Pair| {
        (
            pair.key.to_owned(),
            value(&line[pair.value_start..pair.end]),
        )
    };
    Split {
        message: line[start..end].trim_matches([' ', '\t', '-', '|', ',']),
        pairs: pairs.iter().map(named).collect(),
    }
}

fn find(line: &str) -> Vec<Pair<'_>> {
    let pair = pattern!(format!(
        r"(?:^|[ \t|])([A-Za-z_@][[:word:].@-]*)=((?:{QUOTED})[,;]?|[^ \t|]*)"
    ));
    let mut pairs: Vec<Pair> = Vec::new();
    // Where the text begins that is not yet any pair's.
    let mut loose = 0;
    let mut is_running_on = false;
    for parts in pair.captures_iter(line).take(MAX_PAIRS) {
        let (Some(whole), Some(key), Some(value)) = (parts.get(0), parts.get(1), parts.get(2))
        else {
            continue;
        };
        let is_text = holds_text(key.as_str());
        if !is_text && continues_sentence(&line[loose..whole.start()], key.as_str()) {
            continue;
        }
        if let Some(last) = pairs.last_mut().filter(|_| is_running_on) {
            last.end = whole.start();
        }
        // `tracing` and `printf` put no quotes around an error's words.
        is_running_on = is_text && !value.as_str().starts_with(['"', '\'']);
        loose = if is_running_on {
            value.start()
        } else {
            whole.end()
        };
        pairs.push(Pair {
            key: key.as_str(),
            start: whole.start(),
            value_start: value.start(),
            end: whole.end(),
        });
    }
    if let Some(last) = pairs.last_mut().filter(|_| is_running_on) {
        last.end = line.len();
    }
    pairs
}

fn holds_text(key: &str) -> bool {
    let key = normalized_name(key);
    let texts = pattern!("^(?:(?:error|err|exception)?(?:message|msg)|reason)$");
    ERROR_KEYS.contains(&key.as_str()) || texts.is_match(&key)
}

/// Whether a pair belongs to the words before it, as in `no rate for city=Oslo`. A status does,
/// since a 403 is not a 503.
fn continues_sentence(words: &str, key: &str) -> bool {
    let is_status = pattern!("^(?i-u:status|code|status_?code)$").is_match(key);
    surplus_of_openers(words) > 0
        || pattern!(" (?:of|for|with|to|by|at|from|where|and)$").is_match(words)
        || is_status && words.trim().contains(' ')
}

fn surplus_of_openers(text: &str) -> isize {
    let count = |brackets: [char; 3]| text.matches(brackets).count() as isize;
    count(['(', '[', '{']) - count([')', ']', '}'])
}

fn value(written: &str) -> String {
    let mut text = written.trim().trim_end_matches([',', ';', ':']);
    if pattern!(format!("^(?:{QUOTED})$")).is_match(text) {
        return unescape(&text[1..text.len() - 1]);
    }
    // The last of some pairs in brackets.
    if surplus_of_openers(text) < 0 {
        text = text.strip_suffix([')', ']', '}']).unwrap_or(text);
    }
    // The end of a sentence.
    let word = text.strip_suffix('.').filter(|word| !word.contains(' '));
    word.unwrap_or(text).into()
}

/// The strings that pino-pretty lists below its line.
pub fn listed_below(text: &str) -> Option<String> {
    let listed = pattern!(format!(r"(?m)\n {{4}}([[:word:].]+): ({QUOTED})$"));
    let pairs = listed.captures_iter(text).take(MAX_PAIRS);
    let pairs: Vec<_> = pairs
        .filter(|parts| parts[2].starts_with('"'))
        .map(|parts| (parts[1].to_owned(), value(&parts[2])))
        .collect();
    object(&pairs)
}

pub fn object(pairs: &[(String, String)]) -> Option<String> {
    let member = |(key, value): &(String, String)| {
        let is_object = value.starts_with('{') && Json::parse(value).is_some();
        let value = match value.as_str() {
            "true" | "True" => "true".to_owned(),
            _ if is_object => value.clone(),
            _ => json!(value).to_string(),
        };
        format!("{}:{value}", json!(key))
    };
    let members: Vec<_> = pairs.iter().map(member).collect();
    (!members.is_empty()).then(|| format!("{{{}}}", members.join(",")))
}
