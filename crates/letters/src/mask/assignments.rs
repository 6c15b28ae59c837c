//! Values after a secret's name in free text: `key=value`, `key: value`, reprs and broken JSON.

use super::{
    Secret,
    found::Found,
    keys::{MAX_KEY_BYTES, is_key_byte, is_secret_name},
    remarks,
    values::{Quote, bare_length, starts_with_key},
    words::{is_among, is_plain_word, is_prose},
};

const MAX_SETTING_BYTES: usize = 128;

/// Notes are Markdown.
const EMPHASIS: [char; 2] = ['*', '`'];
const NO_VALUE: [&str; 7] = ["", "null", "none", "nil", "undefined", "true", "false"];
const SOURCE_FILES: [&str; 8] = ["js", "ts", "py", "java", "go", "rb", "rs", "cs"];
#[rustfmt::skip]
const AUTH_SCHEMES: [&str; 9] = ["bearer", "basic", "digest", "oauth", "token", "apikey", "negotiate", "ntlm", "bot"];

pub fn find(text: &str, by_person: bool, secrets: &mut Found) {
    let mut position = 0;
    while !secrets.is_past_limit()
        && let Some(found) = text.as_bytes()[position..]
            .iter()
            .position(|byte| matches!(byte, b':' | b'='))
    {
        let separator = position + found;
        position = separator + 1;
        if let Some(secret) =
            Key::before(text, separator).and_then(|key| key.secret(text, separator, by_person))
        {
            position = secret.span.end;
            secrets.push(secret);
        }
    }
}

struct Key<'a> {
    /// In lower case.
    name: String,
    /// The quote that closes it, with any backslashes before that.
    quote: &'a str,
    text_before: &'a str,
}

impl<'a> Key<'a> {
    fn before(text: &'a str, separator: usize) -> Option<Self> {
        // Postgres writes `Key (token)=(abc) already exists`.
        let is_column = text[separator..].starts_with("=(");
        let quoted = text[..separator]
            .trim_end_matches([' ', '\t'])
            .trim_end_matches(EMPHASIS)
            .trim_end_matches(if is_column { ')' } else { ']' });
        let head = quoted.trim_end_matches(['"', '\'', '\\']);
        let word_start = |end: usize| {
            end - text[..end]
                .bytes()
                .rev()
                .take(MAX_KEY_BYTES)
                .take_while(|&byte| is_key_byte(byte))
                .count()
        };
        let mut start = word_start(head.len());
        let ends_a_phrase = ["key", "number", "code"]
            .iter()
            .any(|word| head[start..].eq_ignore_ascii_case(word));
        if ends_a_phrase && head[..start].ends_with(' ') {
            start = word_start(start - 1);
        }
        let (text_before, name) = head.split_at(start);
        is_secret_name(name).then(|| Self {
            name: name.to_ascii_lowercase(),
            quote: &quoted[head.len()..],
            text_before,
        })
    }

    fn secret(&self, text: &str, separator: usize, by_person: bool) -> Option<Secret> {
        let (sign, after) = text[separator..].split_at(1);
        let is_label = sign == ":" && self.quote.is_empty();
        if is_label && (after.starts_with(':') || self.is_only_mentioned()) {
            return None;
        }
        let after = after.strip_prefix(['>', '=']).unwrap_or(after);
        let after = match after.trim_start_matches(EMPHASIS) {
            closed if self.text_before.ends_with(EMPHASIS) && closed.starts_with(' ') => closed,
            _ => after,
        };
        let value = if self.quote.is_empty() {
            after.trim_start_matches([' ', '\t'])
        } else {
            after.trim_start()
        };
        let start = text.len() - value.len();
        if let Some(quote) = Quote::opening(value) {
            let content = &value[quote.len()..];
            let mut length = quote.content_length(content);
            // Connection strings and SQL write a quote inside quotes twice.
            while sign == "=" && content[length..].starts_with(&value[..quote.len()].repeat(2)) {
                length += 2 * quote.len();
                length += quote.content_length(&content[length..]);
            }
            return (length > 0)
                .then(|| (start + quote.len()..start + quote.len() + length).into());
        }

        let length = bare_length(value);
        let length = match sign {
            "=" => length.max(self.setting_length(value)),
            _ => length,
        };
        let (word, rest) = value.split_at(length);
        if is_among(word, &NO_VALUE)
            || sign == ":" && is_prose(word)
            || is_label && self.introduces_prose(word, rest)
        {
            return None;
        }
        if by_person && is_label && remarks::opens_one(word) {
            let value = remarks::value_after(word, rest)?;
            return Some(Secret::from(value).offset_by(start + length));
        }
        let quote = if sign == ":" && self.quote.ends_with('"') {
            self.quote
        } else {
            ""
        };
        Some(Secret {
            span: start..start + length + self.continuation(word, rest),
            quote: quote.into(),
        })
    }

    /// In a connection string, a password runs to the next semicolon, whatever it has in it.
    fn setting_length(&self, value: &str) -> usize {
        if !self.is_password() {
            return 0;
        }
        let end = value
            .bytes()
            .take(MAX_SETTING_BYTES)
            .position(|byte| matches!(byte, b';' | b'=' | b'\n' | b'"'));
        let is_among_settings =
            |end| self.text_before.ends_with(';') || starts_with_key(&value[end + 1..]);
        match end {
            Some(end) if value[end..].starts_with(';') && is_among_settings(end) => end,
            None if value.len() < MAX_SETTING_BYTES && self.follows_only_settings() => value.len(),
            _ => 0,
        }
    }

    /// As after `Data Source=db;`, where no sentence can go on after the password.
    fn follows_only_settings(&self) -> bool {
        let first_key = self.text_before.split('=').next().unwrap_or_default();
        self.text_before.ends_with(';') && first_key.split(' ').count() <= 2
    }

    /// Whether the name is only part of a path, an ARN, a stack frame or a parser's error.
    fn is_only_mentioned(&self) -> bool {
        let extension = self.name.rsplit_once('.').map(|(_, extension)| extension);
        self.text_before.ends_with(['/', ':'])
            || self.text_before.ends_with("nexpected ")
            || extension.is_some_and(|extension| is_among(extension, &SOURCE_FILES))
    }

    /// As in `password: required` or `cannot refresh token: connection refused`.
    fn introduces_prose(&self, word: &str, rest: &str) -> bool {
        let goes_on = rest
            .strip_prefix(' ')
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        ["Exception", "Error"]
            .iter()
            .any(|end| word.trim_end_matches(':').ends_with(end))
            || is_plain_word(word)
                && goes_on
                && !self.is_password()
                && !is_among(word, &AUTH_SCHEMES)
    }

    /// How much of `rest` belongs to a value that can have spaces in it.
    fn continuation(&self, word: &str, rest: &str) -> usize {
        let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
        if self.name.contains("cookie") {
            let mut length = 0;
            while let Some(pair) = rest[length..]
                .strip_prefix(';')
                .map(str::trim_start)
                .filter(|pair| starts_with_key(pair))
            {
                length = rest.len() - pair.len() + bare_length(pair);
            }
            length
        } else if !rest.starts_with(' ') {
            0
        } else if is_among(word, &AUTH_SCHEMES) || word.starts_with("AWS4-") {
            let length = 1 + bare_length(&rest[1..]);
            let has_parameters = rest[..length].trim_end_matches('=').contains('=');
            if has_parameters { line() } else { length }
        } else if word.bytes().all(|byte| byte.is_ascii_digit()) {
            let digits = rest
                .find(|c: char| !c.is_ascii_digit() && c != ' ')
                .unwrap_or(rest.len());
            rest[..digits].trim_end().len()
        } else if self.starts_line() && self.is_password() && is_plain_word(word) {
            line()
        } else {
            0
        }
    }

    fn is_password(&self) -> bool {
        self.name.contains("pass") || self.name.ends_with("pwd")
    }

    fn starts_line(&self) -> bool {
        matches!(
            self.text_before
                .trim_end_matches([' ', '\t'])
                .bytes()
                .last(),
            None | Some(b'\n')
        )
    }
}
