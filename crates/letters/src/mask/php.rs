//! Values after a secret's name in PHP's `serialize` format: `s:8:"password";s:7:"hunter2";`.

use std::ops::Range;

use super::{
    MASKED, Secret,
    found::Found,
    known::KnownSecrets,
    names::{Name, is_key_byte},
};

const STRING_END: &str = "\";";

pub fn find(known: &KnownSecrets, text: &str, secrets: &mut Found) {
    let mut position = 0;
    while let Some(found) = text[position..].find(STRING_END) {
        let head = &text[..position + found];
        position = head.len() + STRING_END.len();
        let name_length = head.bytes().rev().take_while(|&byte| is_key_byte(byte));
        let (before, name) = head.split_at(head.len() - name_length.count());
        // The name of a private or protected property follows a NUL.
        if (before.ends_with(":\"") || before.ends_with('\0'))
            && let Some(span) = secret_content(known, name, &text[position..])
        {
            secrets.push(Secret::from(span.clone()).offset_by(position));
            // Stop before the closing quote, because this may itself be a key that follows a value
            // which looked like one.
            position += span.end;
        }
    }
}

fn secret_content(known: &KnownSecrets, key: &str, text: &str) -> Option<Range<usize>> {
    let name = Name::of(key);
    if name == Some(Name::Credential) || known.ends_a_pointer(key) {
        return content(text).filter(|span| !span.is_empty());
    }
    let name = name.filter(|_| text.starts_with("s:") || text.starts_with("i:"))?;
    content(text).filter(|span| known.hides(name, &text[span.clone()]))
}

/// The span of the value that `text` starts with, without its type, length, quotes and braces.
fn content(text: &str) -> Option<Range<usize>> {
    match text.get(..2)? {
        "s:" => string(text),
        "i:" | "d:" => Some(2..text.find(';').unwrap_or(text.len())),
        "a:" | "O:" | "C:" => {
            let start = text.find('{').map_or(2, |brace| brace + 1);
            Some(start..start + members_length(&text[start..]))
        }
        _ => None,
    }
}

fn string(text: &str) -> Option<Range<usize>> {
    let digits = text.strip_prefix("s:")?;
    let rest = digits.trim_start_matches(|char: char| char.is_ascii_digit());
    let declared = digits[..digits.len() - rest.len()].parse().ok()?;
    let rest = rest.strip_prefix(":\"")?;
    let ends_at = |length: &usize| {
        rest.get(*length..)
            .is_some_and(|after| after.starts_with(STRING_END))
    };
    // The declared length is wrong once the text is cut short, recoded or masked.
    let masked = rest.starts_with(MASKED).then_some(MASKED.len());
    let length = (masked.into_iter().chain([declared]).find(ends_at))
        .or_else(|| rest.find(STRING_END))
        .unwrap_or(rest.len());
    let start = text.len() - rest.len();
    Some(start..start + length)
}

/// Up to the brace that closes an array or object, or all of a text that was cut short.
fn members_length(text: &str) -> usize {
    let (mut position, mut depth) = (0, 0_usize);
    while let Some(byte) = text.as_bytes().get(position) {
        match byte {
            b'}' if depth == 0 => return position,
            b'}' => depth -= 1,
            b'{' => depth += 1,
            b's' => position += string(&text[position..]).map_or(0, |content| content.end),
            _ => {}
        }
        position += 1;
    }
    text.len()
}
