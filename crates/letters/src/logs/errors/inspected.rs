//! `console.error(label, { messageId, error })`, which Node prints as an inspected object, and a
//! Python `dict`.

use regex::{Captures, Match};

use crate::{
    Failure,
    logs::traces::{self, Exception, dedent, indent, is_frame},
};

const MAX_KEYS: usize = 16;
const STRING: &str = r#"'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\\n]|\\.)*`"#;

pub fn failure(entry: &str) -> Option<Failure> {
    let object = &entry[entry.lines().next()?.find('{')?..];
    // As after `console.error(label, { messageId }, error)`.
    let after = || traces::read(object.split_once("\n} ")?.1);
    after().or_else(|| within(object))
}

fn within(object: &str) -> Option<Failure> {
    let keys = pattern!(
        r"[{,](?:\s+(?:error|err|e|exception|reason|errorMessage)|\s*'(?:error|err|exception)'): "
    );
    let line_up_to = |key: &Match| object[..key.end()].lines().next_back().unwrap_or_default();
    // The outermost, since a payload that was logged too can have an `error` of its own.
    let rank = |key: &Match| {
        let line = line_up_to(key);
        let opened = line
            .matches('{')
            .count()
            .saturating_sub(line.matches('}').count());
        (indent(line) / 2 + opened, line.ends_with(" reason: "))
    };
    let key = keys.find_iter(object).take(MAX_KEYS).min_by_key(rank)?;
    let (value, spaces) = (&object[key.end()..], indent(line_up_to(&key)));
    let stated = |name, message, within| {
        let stack = member(within, "stack");
        let traced = stack.as_deref().map(traces::chain).unwrap_or_default();
        let name = Option::or(name, traced.into_iter().next().and_then(|top| top.name));
        traces::failure(vec![Exception { name, message }], stack.as_deref())
    };
    if let Some(text) = string(value) {
        return traces::read(&text).or_else(|| {
            stated(
                None,
                Some(traces::unless_placeholder(&text)?.into()),
                object,
            )
        });
    }
    if value.starts_with('{') {
        let itself =
            || Some(traces::unless_placeholder(value.split_inclusive('}').next()?)?.into());
        return stated(
            member(value, "name"),
            member(value, "message").or_else(itself),
            value,
        );
    }
    // An Error without frames is put in brackets.
    if let Some(bare) =
        pattern!(r"(?s)^\[([A-Za-z]*Error.*?)\](?: \{| \}|,\n|, [a-z]|\n\})").captures(value)
    {
        return traces::failure(vec![Exception::of(&dedent(bare[1].lines(), spaces))], None);
    }
    let mut is_past_heading = false;
    let own_lines = value.lines().take_while(|line| {
        is_past_heading |= is_frame(line);
        !is_past_heading || indent(line) > spaces
    });
    traces::read(dedent(own_lines, spaces).trim_end_matches(','))
}

fn member(object: &str, key: &str) -> Option<String> {
    let (_, value) = object.split_once(&format!(" {key}: "))?;
    string(value)
}

/// The string that `text` starts with. Node splits a long one at its line breaks, with `+`.
fn string(text: &str) -> Option<String> {
    let whole = pattern!(format!(r"^(?:{STRING})(?: \+\n *(?:{STRING}))*")).find(text)?;
    let parts = pattern!(STRING).find_iter(whole.as_str());
    let escaped: String = parts
        .map(|part| &part.as_str()[1..part.len() - 1])
        .collect();
    Some(unescape(&escaped))
}

/// Undoes the escapes that JavaScript, Python and MySQL share.
pub fn unescape(text: &str) -> String {
    let unescaped = pattern!(r#"\\[nrt'"`\\]"#).replace_all(text, |escape: &Captures| {
        match &escape[0][1..] {
            "n" => "\n",
            "r" => "\r",
            "t" => "\t",
            itself => itself,
        }
        .to_owned()
    });
    unescaped.into()
}
