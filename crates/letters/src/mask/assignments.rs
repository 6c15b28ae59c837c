//! Values after a secret's name in free text: `key=value`, `key: value`, reprs and broken JSON.

use super::{
    Secret,
    causes::{AUTH_SCHEMES, Label, is_address},
    complaints::is_complaint,
    found::Found,
    known::KnownSecrets,
    names::{MAX_KEY_BYTES, Name, is_key_byte},
    remarks, shaped,
    values::{Quote, bare_length, starts_with_key},
    words::{is_among, is_plain_word, is_prose},
};

const MAX_SETTING_BYTES: usize = 128;

/// Notes are Markdown.
const EMPHASIS: [char; 2] = ['*', '`'];
const NO_VALUE: [&str; 7] = ["", "null", "none", "nil", "undefined", "true", "false"];
const SOURCE_FILES: [&str; 8] = ["js", "ts", "py", "java", "go", "rb", "rs", "cs"];
/// The word before one of these is part of the name.
#[rustfmt::skip]
const PHRASE_ENDS: [&str; 8] = ["key", "number", "code", "id", "no", "license", "licence", "phrase"];

pub fn find(known: &KnownSecrets, text: &str, by_person: bool, secrets: &mut Found) {
    let mut position = 0;
    while !secrets.is_past_limit()
        && let Some(found) = memchr::memchr2(b':', b'=', &text.as_bytes()[position..])
    {
        let separator = position + found;
        position = separator + 1;
        if let Some(secret) = Key::before(text, separator)
            .and_then(|key| key.secret(known, text, separator, by_person))
        {
            position = secret.span.end;
            secrets.push(secret);
        }
    }
}

struct Key<'a> {
    /// In lower case.
    name: String,
    kind: Name,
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
        let word = word_start(head.len());
        // The parts of a time have no more letters than this.
        head[word..]
            .bytes()
            .filter(u8::is_ascii_alphabetic)
            .nth(1)?;
        let ends_a_phrase = is_among(&head[word..], &PHRASE_ENDS) && head[..word].ends_with(' ');
        let phrase = ends_a_phrase.then(|| word_start(word - 1));
        let mut starts = phrase.into_iter().chain([word]);
        let (start, kind) = starts.find_map(|start| Some((start, Name::of(&head[start..])?)))?;
        let (text_before, name) = head.split_at(start);
        Some(Self {
            name: name.to_ascii_lowercase(),
            kind,
            quote: &quoted[head.len()..],
            text_before,
        })
    }

    fn secret(
        &self,
        known: &KnownSecrets,
        text: &str,
        separator: usize,
        by_person: bool,
    ) -> Option<Secret> {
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
        let label = Label {
            name: &self.name,
            text_before: self.text_before,
            is_password: self.is_password(),
            by_person,
        };
        // It keeps JSON that is quoted in a sentence valid.
        let quote = match sign == ":" && self.quote.ends_with('"') {
            true => self.quote,
            false => "",
        };
        if self.kind != Name::Credential {
            let span = shaped::secret(known, self.kind, &text[..separator], value)?;
            let is_cause = is_label
                && self.kind == Name::Code
                && label.explains_failure(&value[span.clone()], &value[span.end..]);
            let quote = if span.start == 0 { quote } else { "" }.into();
            return (!is_cause).then(|| Secret { span, quote }.offset_by(start));
        }
        if let Some(quote) = Quote::opening(value) {
            let content = &value[quote.len()..];
            let mut length = quote.content_length(content);
            // Connection strings and SQL write a quote inside quotes twice.
            while sign == "=" && content[length..].starts_with(&value[..quote.len()].repeat(2)) {
                length += 2 * quote.len();
                length += quote.content_length(&content[length..]);
            }
            let rest = content.get(length + quote.len()..).unwrap_or_default();
            let content = &content[..length];
            let is_cause =
                is_complaint(content) || is_label && label.explains_failure(content, rest);
            return (length > 0 && !is_cause)
                .then(|| (start + quote.len()..start + quote.len() + length).into());
        }

        let length = bare_length(value);
        let length = match sign {
            "=" => length.max(self.setting_length(value)),
            _ => length,
        };
        let (word, rest) = value.split_at(length);
        let is_remark = by_person && is_label && remarks::opens_one(word);
        // A remark on a password can go on to give it.
        let may_be_cause = is_label && !(is_remark && self.is_password());
        if may_be_cause && label.introduces_cause(word, rest)
            || is_among(word, &NO_VALUE)
            || sign == ":" && !is_remark && is_prose(word)
            || self.name.contains("secret") && is_address(word)
            || is_complaint(word)
        {
            return None;
        }
        if is_remark {
            let value = remarks::value_after(word, rest)?;
            return Some(Secret::from(value).offset_by(start + length));
        }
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
        self.name.contains("pass")
            || ["pwd", "phrase", "mnemonic"]
                .iter()
                .any(|end| self.name.ends_with(end))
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
