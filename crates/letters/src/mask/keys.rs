//! The names of credentials, under which any value is a secret.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// Only the end of a longer key is checked.
pub const MAX_KEY_BYTES: usize = 64;

const SECRET_NAMES: &str = r"
    # Anywhere in the key.
    pass(wor[dt]|wd|phrase|code) | secret($|[^a]|a[^r]) | (api|private)key | (card|cc)(number|num$|no$) | (^|[^e])cv[vc]
    # At its end, or before a word that only says in what form the value comes.
    | ( token | (^|access|refresh|auth|api|device)tokens | jwt | bearer | cookies? | credentials? | pwd
      | authori[sz]ation | ( access | account | admin | app | application | auth | consumer | encryption
        | functions | hmac | licen[cs]e | master | priv | role | session | shared | signing | ssh | subscription ) key
      | (backup|card|mfa|otp|recovery|security)codes? | mnemonic | seedphrase
      | (challenge|security)answers? | privatechallengeparameters
      | (amz|goog|access)signature | (basic|proxy|^x?)auth | (card|user)pin
      | (admin|auth|db|ftp|key|mail|mongo|pg|proxy|redis|root|smtp|sql|store|user)(pass|pw)
      ) (value|string|header|hash|key|raw|base64|b64|pem|json|\d+)* $
    # All of it.
    | ^(pass|pw|pin|t?otp|sig)$";

/// Endings that say something about a secret without holding it, as in `passwordChangedAt`.
const METADATA_ENDINGS: &str = r"
    ( ids? | name | type | arn | url | path | file | [^c]count | length | version | status | policy | edat | expiresat
    | date | expiry | check | result | error | exception | service | manager | provider | validator | encoder
    | requested | reset | errors | failed | sentat | strength | instructions | job | mailer | handler | controller
    # These tokens only mark a page, a request or a .NET assembly.
    | (next|page|paging|pagination|continuation|idempotency|clientrequest|deduplication|publickey)token
    ) $";

/// Letter case and separators make no difference: `X-Api-Key` is `api_key` is `apiKey`.
pub fn is_secret_name(key: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [SECRET_NAMES, METADATA_ENDINGS].map(|pattern| {
            RegexBuilder::new(pattern)
                .unicode(false)
                .ignore_whitespace(true)
                .build()
                .expect("a valid pattern")
        })
    });
    let [secret_names, metadata_endings] = &*PATTERNS;
    let (mut letters, mut length) = ([0; MAX_KEY_BYTES], 0);
    for byte in &key.as_bytes()[key.len().saturating_sub(MAX_KEY_BYTES)..] {
        letters[length] = byte.to_ascii_lowercase();
        length += usize::from(byte.is_ascii_alphanumeric());
    }
    secret_names.is_match(&letters[..length]) && !metadata_endings.is_match(&letters[..length])
}

pub fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}
