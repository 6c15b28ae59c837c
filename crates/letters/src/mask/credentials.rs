//! Values that look like a credential wherever they stand.

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use regex::bytes::{Regex, RegexBuilder};

use super::{
    Secret,
    found::Found,
    phrases,
    shapes::is_token,
    words::{is_among, is_plain_word, is_prose},
};
use crate::text::is_uuid;

/// No pattern matches a text shorter than `MIN_BYTES`, or a word shorter than `MIN_LETTERS`.
const MIN_BYTES: usize = 6;
const MIN_LETTERS: usize = 20;
/// A thread forgets the states that it has worked out when they take more than this, and is then slow for a while.
const MAX_DFA_BYTES: usize = 8 << 20;

/// What follows `Bearer` in a challenge, or in a sentence about it.
#[rustfmt::skip]
const AFTER_BEARER: [&str; 20] = [
    "token", "tokens", "auth", "authentication", "authorization", "credentials", "scheme", "header", "prefix",
    "format", "type", "realm", "error", "scope", "null", "none", "undefined", "bond", "bonds", "shares",
];

type Check = fn(&str) -> bool;
const ALWAYS: Check = |_| true;

/// The secret is a pattern's group if it has one, else all of its match.
const CREDENTIALS: &[(&str, Check)] = &[
    (
        r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z0-9 ]*-----|.*)",
        ALWAYS,
    ),
    (r"eyJ[\w-]{6,}\.[\w-]*(?:\.[\w-]*){1,3}", ALWAYS),
    (r"(?i)bearer[ +]+([\w.~+/-]{5,}[\w~+/-]=*)", |token| {
        !token.split('-').all(is_plain_word)
    }),
    (r"Bearer +([\w.~+/-]{3,}[\w~+/-]=*)", |token| {
        let word = token.split(['-', '=']).next().unwrap_or(token);
        token.len() >= 16 || !is_prose(word) && !is_among(word, &AFTER_BEARER)
    }),
    (r"(?i)basic +([a-z0-9+/]{4,}=*)", is_user_and_password),
    // Passwords in URLs, in Go's MySQL and Oracle's connection strings, on command lines, in SQL and in prose.
    (r#"://[^\s:/"]*:([^\s/"]+)@"#, ALWAYS),
    (r#"://[^\s:/"@]*:([^\s/"@\d][^\s"@:]*)@"#, ALWAYS),
    (
        r#"(?:postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|amqps?)://[^\s:/"@]*:([^\s"@?]+)@"#,
        ALWAYS,
    ),
    (r"https?://([\w-]{20,})@", ALWAYS),
    (
        r#"curl (?:\S+ +){0,8}(?:-u|--user) +["']?[^\s:]*:([^\s"']+)"#,
        ALWAYS,
    ),
    (r#"\w:([^\s:"]+)@(?:tcp|unix)\("#, ALWAYS),
    (r#"jdbc:oracle:\w+:\w+/([^\s"@]+)@"#, ALWAYS),
    (
        r"--(?:password|token|secret|api-key) +([^\s-]\S*)",
        |word| !matches!(word, "is" | "must" | "option" | "flag"),
    ),
    (
        r"(?i)pass(?:word|phrase) (?:is|was) (\S{5,}[^\s.,;:)])",
        |word| word.contains(|c: char| c.is_ascii_digit()),
    ),
    (r#"(?i)\bpassword ["']([^\s"']{4,})["']"#, ALWAYS),
    (
        r#"(?i)(?:token|(?:api|access|secret)[ _-]?key|client[ _]secret)(?: is| was| provided:?)? ["']?([\w+/~-]{12,}=*)"#,
        is_generated,
    ),
    (
        r#"(?i)(?:reset|sign-?in|login|link|verification|confirmation|activation) token ["']?([\w-]{36})"#,
        is_uuid,
    ),
    (r"(?i)\bpassword (\w{6,})", is_generated),
    (r"(?i)\bsecret ([a-z0-9]{16,})", is_generated),
    // What Spring, Mongoose and pydantic quote of a field that they refuse.
    (r"(?i)(?:password|token|secret)` \(`([^`]+)`\)", ALWAYS),
    (
        r"(?i)(?:password|token|secret|api_?key)': rejected value \[([^\n]+?)\];",
        |value| value != "null",
    ),
    (
        r"(?i)(?:password|token|secret|api_?key)\n +[^\n]*input_value='([^\n]+)', input_type",
        ALWAYS,
    ),
    (r"(?:PASSWORD|(?i:identified by)) '([^']+)'", ALWAYS),
    // Password hashes.
    (
        r"\$2[aby]\$\d\d\$[\w./]{53}|\$argon2(?:id|i|d)\$[\w+/=,$]{20,}",
        ALWAYS,
    ),
    (r"nixie_[0-9a-fA-F]{64}", ALWAYS),
    // AWS, Azure, Google, GitHub, GitLab, Slack, Stripe, OpenAI and Anthropic, SendGrid, and others alike.
    (r"(?:AKIA|ASIA)[A-Z0-9]{16}\b", ALWAYS),
    (
        r"(?:AKIA|ASIA)[A-Z0-9]{16}[\s,:;]+([A-Za-z0-9+/]{40,})",
        ALWAYS,
    ),
    (r"[\w~.-]{3}\dQ~[\w~.-]{31,}", ALWAYS),
    (r"[A-Za-z0-9+/]+\+AS[bt][A-Za-z0-9+/]{6}==?", ALWAYS),
    (
        r"AIza[\w-]{35,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
        ALWAYS,
    ),
    (r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}", ALWAYS),
    (r"glpat-[\w-]{20,}", ALWAYS),
    (r"(?:xox[abeoprs]|xapp)-[\w-]{10,}", ALWAYS),
    (r"hooks\.slack\.com/services/([\w/]{20,})", ALWAYS),
    (r"hooks\.zapier\.com/hooks/catch/\d+/(\w+)", ALWAYS),
    (r"maker\.ifttt\.com/[\w/]+/key/([\w-]+)", ALWAYS),
    (
        r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})",
        ALWAYS,
    ),
    (r"\d{8}:(AA[\w-]{33})", ALWAYS),
    (r"(?:\b|\\[nrt])([sr]k_(?:live|test)_\w{8,})", ALWAYS),
    (r"[sr]k_(?:live|test)_[A-Za-z0-9]{24,}", ALWAYS),
    (r"whsec_[\w+/=]{16,}", ALWAYS),
    (r"(?:\b|\\[nrt])(sk-[\w-]{20,})", |key| {
        key.contains(|c: char| c.is_ascii_uppercase())
            || key.split('-').any(|part| part.len() >= 20)
    }),
    (r"SG\.[\w-]{16,}\.[\w-]{16,}", ALWAYS),
    (
        r"(?:npm|hf|shpat|shpss|dop_v1)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|hvs\.[\w-]{24,}",
        ALWAYS,
    ),
];

/// One pass with this rules out most text, for the phrases too. The patterns then run one at a time, so that their
/// matches can overlap.
static ANY: LazyLock<Regex> = LazyLock::new(|| {
    let own = CREDENTIALS.iter().map(|&(pattern, _)| pattern.to_owned());
    let all = own.chain(phrases::patterns());
    compile(&Vec::from_iter(all.map(|pattern| format!("(?:{pattern})"))).join("|"))
});
static EACH: LazyLock<Vec<(Regex, Check)>> = LazyLock::new(|| {
    CREDENTIALS
        .iter()
        .map(|&(pattern, check)| (compile(pattern), check))
        .collect()
});

/// Whether [`find`] or [`phrases::find`] could find anything.
pub fn may_match(text: &str) -> bool {
    let is_word = text.len() < MIN_LETTERS && text.bytes().all(|byte| byte.is_ascii_alphabetic());
    text.len() >= MIN_BYTES && !is_word && ANY.is_match(text.as_bytes())
}

pub fn find(text: &str, secrets: &mut Found) {
    for (regex, check) in EACH.iter() {
        let matches = regex.captures_iter(text.as_bytes());
        let spans = matches.filter_map(|groups| Some(groups.get(1).or(groups.get(0))?.range()));
        secrets.extend(
            spans
                .filter(|span| text.get(span.clone()).is_some_and(check))
                .map(Secret::from),
        );
    }
}

pub fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern)
        .unicode(false)
        .dfa_size_limit(MAX_DFA_BYTES)
        .build()
        .expect("a valid pattern")
}

/// A UUID is usually a token's id and not the token.
fn is_generated(word: &str) -> bool {
    let is_mixed = word.contains(|c: char| c.is_ascii_digit())
        && word.contains(|c: char| c.is_ascii_alphabetic());
    (is_mixed || is_token(word)) && !is_uuid(word)
}

fn is_user_and_password(base64: &str) -> bool {
    let decoded = BASE64_STANDARD_NO_PAD
        .decode(base64.trim_end_matches('='))
        .unwrap_or_default();
    !is_plain_word(base64) && str::from_utf8(&decoded).is_ok_and(|text| text.contains(':'))
}
