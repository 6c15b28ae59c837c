//! What a key says of its value.

use std::{cell::RefCell, sync::LazyLock};

use regex::{
    RegexSet,
    bytes::{Regex, RegexBuilder},
};

use super::{complaints::is_complaint, links, shapes, words::hyphenated};
use crate::{pattern::with_verbose_flags, text::tail};

/// Only the end of a longer key is checked.
pub const MAX_KEY_BYTES: usize = 64;
const REMEMBERED_KEYS: usize = 1024;
const MAX_ANSWER_BYTES: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Credential,
    /// A one-time code.
    Code,
    Signature,
    /// A government's or a bank's number.
    Identity,
    /// An object in JSON that can have an account's `Number`.
    Bank,
    /// A one-time code only where its surroundings say so.
    PossibleCode,
    /// Likewise.
    Answer,
    /// A link that has a secret if its key or its surroundings say what it is for.
    Link,
    /// A job's arguments.
    Arguments,
    /// Names a job whose arguments are the next layer.
    Job,
    /// Its value is the name of a `Value` beside it.
    Label,
    /// Its value can say which kind of `Identity` stands beside it.
    Type,
    /// Has the name of a `Label` beside it, or of the object around it.
    Value,
    /// Likewise, if that is an `Identity`.
    Number,
}

/// The names of credentials, under which any value is a secret.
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

/// They match a [`hyphenated`] key, and the first wins.
const NAMES: [(Option<Name>, &str); 14] = [
    (
        None,
        r"\b (aws|gl|ledger|loyalty|member|rewards|carrier|shipper|utility) -account-? (number|no) $",
    ),
    (
        Some(Name::Code),
        r"\b ( ( verif(y|ication) | reset | one-?time | (sign|log)-?(in|on) | sign-?up | auth(entication|enticator)? | sms
               | 2-fa | tfa | (two|second|multi)-?factor | activation | unlock | invit(e|ation) | magic | access
               | challenge | oob | token | temp(orary)? | recovery | security ) -? (code|pin)
             | (verification|reset|activation|confirmation|unlock|invit(e|ation)) -? (key|hash)
             | verification-?number | [th]?otp (-?(number|pin))? | (new|old|current|atm|account|transaction) -? pin
             | code-?(parameter|verifier) | challenge-?metadata
             | (codigo|codice|code) (-d[ei])? -? (verifica(cion|cao|tion)? | segur(idad|anca))
             | (bestae?tigungs|verifizierungs|sicherheits|verificatie) -? code
             ) s? (-?value)? $",
    ),
    (
        Some(Name::Signature),
        r"(signatures? | hmac | \b sign?) (-? (sha|md|v|ed|[0-9]+|value|header|hex|base|digest|hash))* $",
    ),
    (
        Some(Name::Identity),
        r"( ssn | iban | \b
            ( social-?(security|insurance) | national-?(insurance|id|identity|identification|identifier) (-?card)?
            | tax-?(payer-?)?(id|identification|identifier) | (gov|govt|government|personal|citizen|voter|emirates) -? id
            | passport (-?id)? | driv(er|ing) -?s?-? licen[cs]e | aadh?aa?r | codice-?fiscale | fiscal-?code
            | personnummer | steuer-?id | sin | i?tin | ein | nino? | cpf | cnpj | bsn | dni | ni[ef] | curp | nric
            | pesel | ppsn | hkid | nir | rut | residence-?permit | sozialversicherungsnummer
            | tfn | pan (-?card)? | bban | clabe | aba | bsb | sort-?code | bank-?(account|acct|details|routing) )
          ) (-? (number|num|no|nr))? s? (-?(value|full|raw|plain|unmasked))? $
          | \b ( (account|acct|routing|transit|tax|tax-?file|licen[cs]e|security|insurance|nhs|medicare
                 | id|id-?card|identity|identification|ni|dl) -? (number|num|no|nr) | kontonummer ) s? $",
    ),
    (
        Some(Name::PossibleCode),
        r"^ codes? $ | \b (confirm(ation)?|authori[sz]ation|validation|email|phone|device|user|pin) -? code $",
    ),
    (Some(Name::Bank), r"\b bank (-?(info|data))? $"),
    (Some(Name::Answer), r"^ answers? $"),
    (
        Some(Name::Link),
        r"( ^ (action|cta|button)?
          | \b (reset | recovery | verif(y|ication) | confirm(ation)? | activat(e|ion) | invit(e|ation) | magic | (sign|log)-?in)
          ) -? (url|link|href) $",
    ),
    (
        Some(Name::Arguments),
        r"^ ( (job-?|task-?|kw)? args (repr)? | arguments | params | parameters ) $",
    ),
    (Some(Name::Job), r"^ (task | command-name) $"),
    (
        Some(Name::Label),
        r"^ (name | key | field | path | param | property (-?name)? | header | parameter-?key) $",
    ),
    (
        Some(Name::Type),
        r"^ ((doc|document|id|identity|identification) -?)? type $ | ^ system $",
    ),
    (
        Some(Name::Value),
        r"^ (values? | (string|parameter|rejected|invalid|attempted) -? value | content | s | n) $",
    ),
    (
        Some(Name::Number),
        r"^ ((doc|document) -?)? (number|no) $ | ^ (account | routing) $",
    ),
];

thread_local! {
    /// Messages repeat their keys, and a pattern takes several times as long as a look-up here.
    static REMEMBERED: RefCell<Vec<(String, Option<Name>)>> =
        RefCell::new(vec![(String::new(), None); REMEMBERED_KEYS]);
}

impl Name {
    pub fn of(key: &str) -> Option<Self> {
        let key = tail(key, MAX_KEY_BYTES);
        let hash = (key.bytes()).fold(0_usize, |hash, byte| {
            hash.wrapping_mul(31).wrapping_add(byte.into())
        });
        REMEMBERED.with_borrow_mut(|remembered| {
            let (known, name) = &mut remembered[hash % REMEMBERED_KEYS];
            if known.as_str() != key {
                key.clone_into(known);
                *name = Self::by_pattern(key);
            }
            *name
        })
    }

    fn by_pattern(key: &str) -> Option<Self> {
        static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(NAMES.map(|(_, pattern)| with_verbose_flags(pattern)))
                .expect("valid patterns")
        });
        if is_secret_name(key) {
            return Some(Self::Credential);
        }
        let words = hyphenated([key]);
        if !PATTERNS.is_match(&words) {
            return None;
        }
        NAMES[PATTERNS.matches(&words).into_iter().next()?].0
    }

    /// Whether the value is what a secret of this name looks like.
    pub fn fits(self, value: &str) -> bool {
        match self {
            Self::Credential => !is_complaint(value),
            Self::Code => shapes::is_code(value) && !is_complaint(value),
            Self::Signature => shapes::is_signature(value),
            Self::Identity => shapes::is_identity(value),
            Self::PossibleCode => shapes::is_generated_code(value),
            Self::Answer => (1..=MAX_ANSWER_BYTES).contains(&value.len()),
            Self::Link => links::may_hold_token(value),
            _ => false,
        }
    }

    pub fn needs_surroundings(self) -> bool {
        matches!(self, Self::PossibleCode | Self::Answer | Self::Link)
    }
}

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

/// Whether a value under this key can be a secret by the key alone.
pub fn names_a_secret(key: &str) -> bool {
    use Name::{Code, Credential, Identity, Signature};
    matches!(
        Name::of(key),
        Some(Credential | Code | Signature | Identity)
    )
}

/// Whether the random value of a job's argument or a link's parameter only says which record is meant.
pub fn names_an_id(key: &str) -> bool {
    let ids = verbose!(
        r"^ (utm | u$) | ids? $ | \b ( ref | reference | number | user | account | tenant | org | order | customer | list
        | campaign | slug | sku | sha (-[0-9]+)? | checksum | etag | version | state | nonce | challenge
        | (idempotency|cache|partition|dedup)-key | trace-?parent | trace ) $"
    );
    ids.is_match(&hyphenated([key]))
}
