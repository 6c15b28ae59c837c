//! Runs the rules over a text, and over all that can be decoded from it.

use std::cmp::Reverse;

use super::{
    Secret, assignments, cards, credentials, encoded, escaped, found::Found, json,
    known::KnownSecrets, links, php, phrases, xml,
};
use crate::{
    encodings::{MAX_INFLATED_BYTES, MAX_WRAPPERS},
    json::Json,
};

/// Text that still has escapes after this many layers were removed is masked whole.
pub const MAX_ESCAPE_DEPTH: usize = 8;
/// Each layer of escapes takes another pass, so text past this total is masked whole too.
const MAX_UNESCAPED_BYTES: usize = 2 * MAX_INFLATED_BYTES;

/// A bit for each kind of byte that a rule needs, so that the rule is skipped for text without it.
const SEPARATOR: u8 = 1;
const SEMICOLON: u8 = 2;
const TAG: u8 = 4;
const ESCAPE: u8 = 8;
const DIGIT: u8 = 16;
const CAPITAL: u8 = 32;
const SLASH: u8 = 64;
const KINDS: [u8; 256] = {
    let (mut kinds, mut byte) = ([0; 256], 0);
    while byte < kinds.len() {
        kinds[byte] = match byte as u8 {
            b':' | b'=' => SEPARATOR,
            b';' => SEMICOLON,
            b'<' => TAG,
            b'/' => SLASH,
            b'\\' | b'%' | b'&' => ESCAPE,
            b'0'..=b'9' => DIGIT,
            b'A'..=b'Z' => CAPITAL,
            _ => 0,
        };
        byte += 1;
    }
    kinds
};

pub struct Scanner<'a> {
    pub known: &'a KnownSecrets,
    pub left_to_inflate: usize,
    left_to_unescape: usize,
    /// The layers of escapes removed since the latest wrapper.
    escape_depth: usize,
    wrappers: usize,
    decodes: bool,
    by_person: bool,
    /// Whether some text has had too many secrets to list.
    pub is_past_limit: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(known: &'a KnownSecrets) -> Self {
        Self {
            known,
            left_to_inflate: MAX_INFLATED_BYTES,
            left_to_unescape: MAX_UNESCAPED_BYTES,
            escape_depth: 0,
            wrappers: 0,
            decodes: true,
            by_person: false,
            is_past_limit: false,
        }
    }

    /// For a note or a reason.
    pub fn of_prose(known: &'a KnownSecrets) -> Self {
        Self {
            by_person: true,
            ..Self::new(known)
        }
    }

    /// Leaves base64 and hex unread.
    pub fn without_decoding(known: &'a KnownSecrets) -> Self {
        Self {
            decodes: false,
            ..Self::new(known)
        }
    }

    /// For a text that is a whole value, which is masked if it equals a configured value, however
    /// short.
    pub fn find_standalone(&mut self, text: &str) -> Vec<Secret> {
        if self.known.is_configured_value(text) && Json::parse_delimited(text).is_none() {
            return vec![(0..text.len()).into()];
        }
        self.find(text)
    }

    /// In order and without overlap. Past the limit on their number, the whole text is one.
    pub fn find(&mut self, text: &str) -> Vec<Secret> {
        let secrets = self.find_up_to_limit(text);
        if !self.is_past_limit {
            return secrets;
        }
        let quote = Json::parse_delimited(text).map_or("", |_| "\"");
        vec![Secret {
            span: 0..text.len(),
            quote: quote.into(),
        }]
    }

    /// Past the limit this misses some, so it is not for masking.
    pub fn find_up_to_limit(&mut self, text: &str) -> Vec<Secret> {
        let mut secrets = Found::default();
        if self.known.encoded.has_text(text) {
            secrets.push((0..text.len()).into());
        } else if let Some(json) = Json::parse_delimited(text) {
            let indent = text.len() - text.trim_ascii_start().len();
            json::find(self, json, indent, &mut secrets);
            let pointer_matches = self.known.pointer_matches(json).into_iter();
            secrets.extend(pointer_matches.map(|pointed| pointed.secret.offset_by(indent)));
        } else {
            self.find_in_text(text, &mut secrets);
        }
        self.is_past_limit |= secrets.is_past_limit();
        let mut secrets = secrets.into_vec();
        if secrets.len() > 1 {
            merge(&mut secrets);
        }
        secrets
    }

    /// The secrets in a text that has had its escapes taken off, or `None` past the limit.
    pub fn unescaped(&mut self, text: &str) -> Option<Vec<Secret>> {
        if self.escape_depth == MAX_ESCAPE_DEPTH {
            return None;
        }
        self.left_to_unescape = self.left_to_unescape.checked_sub(text.len())?;
        self.escape_depth += 1;
        let secrets = self.find(text);
        self.escape_depth -= 1;
        Some(secrets)
    }

    /// Looks into one more wrapper. Past the limit, it is taken to hold a secret.
    pub fn unwrapped(&mut self, holds_secret: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.wrappers == MAX_WRAPPERS {
            return true;
        }
        let outside = (self.escape_depth, self.wrappers);
        (self.escape_depth, self.wrappers) = (0, self.wrappers + 1);
        let found = holds_secret(self);
        (self.escape_depth, self.wrappers) = outside;
        found
    }

    fn find_in_text(&mut self, text: &str, secrets: &mut Found) {
        let kinds = text
            .bytes()
            .fold(0, |kinds, byte| kinds | KINDS[usize::from(byte)]);
        let has = |kind| kinds & kind != 0;
        if has(SEPARATOR) {
            assignments::find(self.known, text, self.by_person, secrets);
        }
        if has(SEMICOLON) {
            php::find(self.known, text, secrets);
        }
        if has(TAG) {
            xml::find(self.known, text, secrets);
        }
        if has(DIGIT) {
            cards::find(&self.known.spared, text, secrets);
        }
        if has(SLASH) {
            links::find(&self.known.spared, text, false, secrets);
        }
        if credentials::may_match(text) {
            credentials::find(text, secrets);
            phrases::find(&self.known.spared, text, secrets);
        }
        self.known.repeats.find(text, secrets);
        // Base64 is decoded once, where no escapes are left to break it up.
        let had_escapes = has(ESCAPE) && escaped::find(self, text, secrets);
        if has(CAPITAL | DIGIT) && !had_escapes && self.decodes {
            encoded::find(self, text, secrets);
        }
    }
}

fn merge(secrets: &mut Vec<Secret>) {
    secrets.sort_unstable_by_key(|it| (it.span.start, Reverse((it.span.end, it.quote.len()))));
    secrets.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
}
