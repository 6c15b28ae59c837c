//! Tokens that only their place in a link gives away. Those under a secret's name are found as any assignment is.

use super::{
    MASKED,
    found::Found,
    names::names_an_id,
    shapes::{could_be_token, is_file, is_generated_code, is_id, is_random, is_token},
    spared::SparedKeys,
    topics::Topic,
    words::{is_among, is_digits, is_plain_word},
};
use crate::text::{is_uuid, offset_in};

/// A longer path is base64.
const MAX_PATH_BYTES: usize = 2048;
const MAX_SEGMENTS: usize = 16;
const MIN_SHORT_TOKEN_BYTES: usize = 8;
const MIN_CODE_BYTES: usize = 6;
/// What these address is no page.
const STORES: [&str; 4] = ["gid", "s3", "gs", "file"];
/// A host that starts with one of these serves nothing else, unlike `login` or `auth`.
#[rustfmt::skip]
const PRIVATE_HOSTS: [&str; 8] = ["hook", "hooks", "webhook", "unsubscribe", "verify", "reset", "invite", "magic"];
/// In any link, a token under one of these opens it.
const KEY_PARAMETERS: [&str; 6] = ["key", "rlkey", "ticket", "auth", "s", "hm"];
/// In a link that expires, a token under one of these signs it.
const DIGEST_PARAMETERS: [&str; 5] = ["s", "h", "st", "md5", "hash"];
/// They can stand between an action and its token.
const STEPS: [&str; 4] = ["accept", "callback", "complete", "redeem"];
/// A digest follows them.
const DIGESTED: [&str; 4] = ["commit", "blob", "tree", "cache"];

/// A quick look at whether [`find`] could find a token, were the link private.
pub fn may_hold_token(link: &str) -> bool {
    let mut pieces = link.split(['/', '\\', '?', '=', '&', '#']);
    pieces.any(|piece| is_token(piece) && !is_id(piece))
}

/// With `is_private`, the links are known to open an account, whatever their paths say.
pub fn find(spared: &SparedKeys, text: &str, is_private: bool, secrets: &mut Found) {
    let (bytes, mut position) = (text.as_bytes(), 0);
    while let Some(slash) = memchr::memchr(b'/', &bytes[position..]) {
        let (before, after) = bytes[position..].split_at(slash);
        let start = position + slash - before.iter().rev().take_while(is_in_link).count();
        position += slash + after.iter().take_while(is_in_link).count();
        let link = text[start..position].trim_end_matches(['.', ':', ';', '!']);
        // With its token masked, the id before that would pass for one.
        if link.ends_with('/') && !link.contains('?') && text[position..].starts_with(MASKED) {
            continue;
        }
        each_token(link, is_private, &mut |token: &str| {
            if !spared.has(token) {
                let start = offset_in(text, token);
                secrets.push((start..start + token.len()).into());
            }
        });
    }
}

#[rustfmt::skip]
fn is_in_link(byte: &&u8) -> bool {
    byte.is_ascii_graphic()
        && !matches!(**byte, b'"' | b'\'' | b'`' | b'<' | b'>' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'\\' | b',' | b'|' | b'*')
}

/// A parameter or a fragment can be a link too.
fn each_token(link: &str, is_known_private: bool, found: &mut impl FnMut(&str)) {
    let (mut is_private, expires) = (false, link.contains("xpires="));
    for (index, piece) in link.split(['?', '&', '#']).enumerate() {
        let (name, value) = (piece.split_once('='))
            .filter(|(name, value)| !name.contains('/') && !matches!(*value, "" | "="))
            .unwrap_or(("", piece));
        if let Some(route) = Route::of(value, is_known_private) {
            route.each_token(found);
            is_private = is_private || piece.len() < link.len() && route.is_private(route.path);
        } else if index > 0 {
            let signs = expires && is_among(name, &DIGEST_PARAMETERS);
            if is_secret_parameter(name, value, is_private || signs) {
                found(value);
            }
            is_private = is_private
                || is_among(name, &["action", "mode"]) && Topic::of([value]).is_private();
        }
    }
}

fn is_secret_parameter(name: &str, value: &str, is_private: bool) -> bool {
    let (is_code, is_key) = (is_among(name, &["code"]), is_among(name, &KEY_PARAMETERS));
    if !(is_private || is_code || is_key) {
        return false;
    }
    if !(is_token(value) || is_private && could_be_token(value)) {
        return is_private
            && (is_code || is_key)
            && value.len() >= MIN_CODE_BYTES
            && is_generated_code(value);
    }
    is_code || (!is_id(value) || is_private && is_uuid(value)) && !names_an_id(name)
}

struct Route<'a> {
    /// Whatever its path says.
    is_known_private: bool,
    /// With the host if that has no dot, as in `app://reset/…`.
    path: &'a str,
}

impl<'a> Route<'a> {
    fn of(link: &'a str, is_known_private: bool) -> Option<Self> {
        let (head, tail) = link.split_once('/')?;
        let rest = match (head.strip_suffix(':'), tail.strip_prefix('/')) {
            (Some(scheme), Some(_)) if is_among(scheme, &STORES) => return None,
            (Some(_), Some(rest)) => rest,
            (Some(_), None) => &link[head.len()..],
            _ if head.is_empty() || head.contains('.') => link,
            _ => return None,
        };
        let host = &rest[..rest.find('/').unwrap_or(rest.len())];
        let (label, path) = match host.split_once('.') {
            Some((label, _)) => (label, &rest[host.len()..]),
            None => ("", rest),
        };
        (path.len() <= MAX_PATH_BYTES).then(|| Self {
            is_known_private: is_known_private || is_among(label, &PRIVATE_HOSTS),
            path,
        })
    }

    fn is_private(&self, path: &str) -> bool {
        self.is_known_private || is_private(path)
    }

    fn each_token(&self, found: &mut impl FnMut(&str)) {
        if self.path.rsplit('/').next().is_some_and(is_file) {
            return;
        }
        let (mut start, mut previous, mut word) = (0, "", "");
        for segment in self.path.split('/').take(MAX_SEGMENTS) {
            let is_long = segment.split(':').any(is_token);
            let (before, after) = (&self.path[..start], &self.path[start + segment.len()..]);
            let is_short =
                after.is_empty() && segment.len() >= MIN_SHORT_TOKEN_BYTES && is_random(segment);
            if is_long || is_short || could_be_token(segment) {
                let is_secret = if is_long && !is_id(segment) {
                    // What follows `/users/` is a user, also under `/auth/`.
                    let is_record = is_plural(previous) || is_among(previous, &DIGESTED);
                    (!is_record || opens_something(previous))
                        && (self.is_known_private || opens_something(before))
                } else {
                    // It could as well be an id, so it must follow the action itself, with no likelier token after it.
                    !is_plural(word)
                        && (word.is_empty() || is_among(word, &STEPS) || is_private(word))
                        && self.is_private(before)
                        && !after.split('/').any(|it| is_token(it) && !is_id(it))
                };
                if is_secret {
                    found(segment);
                }
            } else if segment.len() > 2 && !is_digits(segment) {
                word = segment;
            }
            (start, previous) = (start + segment.len() + 1, segment);
        }
    }
}

fn is_private(path: &str) -> bool {
    is_hook(path) || Topic::of([path]).is_private()
}

/// Unlike [`is_private`], it also holds for the link that confirms an order, or joins a team.
fn opens_something(path: &str) -> bool {
    let topic = Topic::of([path]);
    topic.sign_in || topic.confirmation || is_hook(path) || path.ends_with("/join/")
}

fn is_hook(path: &str) -> bool {
    path.contains("/hook") || path.starts_with("hook") || path.contains("ebhook")
}

fn is_plural(word: &str) -> bool {
    is_plain_word(word) && word.ends_with('s') && !word.ends_with("ss")
}
