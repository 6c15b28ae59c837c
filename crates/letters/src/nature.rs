//! Guesses from an error whether the same message can succeed on another try.

use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

/// An error says what it is early on; what follows is mostly payload and stack.
const MAX_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nature {
    /// Whether the message will fail again until it or its consumer changes.
    pub permanent: bool,
    /// Completes "…because it looks like".
    pub reason: &'static str,
}

const fn transient(reason: &'static str) -> Nature {
    Nature {
        permanent: false,
        reason,
    }
}

const fn permanent(reason: &'static str) -> Nature {
    Nature {
        permanent: true,
        reason,
    }
}

/// What `§` stands for in a rule: the words without which a number is no HTTP status.
const STATUS: &str =
    r"(http(/[\d.]+)?(.?error)?|status(.?code)?|response.code|returned|responded(.with)?)\W{1,4}";

/// Of the rules that match, the first gives the reason.
const RULES: [(Nature, &str); 12] = [
    (
        transient("throttling"),
        r"throttl | rate.?(limit|exceeded) | too.?many.?(requests|connections|clients) | slow.?down
        | (throughput|requestlimit)exceeded | §429\b",
    ),
    (
        transient("a deadlock or a lock conflict"),
        r"deadlock | lock.wait | could.not.(serialize.access|obtain.lock) | database.is.locked
        | transactionconflict | optimisticlock",
    ),
    (
        transient("a timeout"),
        r"timed.?out | timeout(error|exception|expired) | (^|\s|read|connect|request)timeout($|[\s:,.])
        | deadline.?exceeded | §408\b",
    ),
    (
        transient("a connection failure"),
        r"\be(conn(refused|reset|aborted)|pipe|ai_again|(host|net)unreach)\b | broken.?pipe | socket.hang.up
        | connect(ion)?.?(refused|reset|closed|aborted|lost|terminated|fail|error|exception)
        | (could.not|unable.to|failed.to|cannot).connect | network.?(error|is.unreachable) | no.route.to.host",
    ),
    (
        transient("a failure of another service"),
        r"§5(0[0234]|0[7-9]|[1-9]\d)\b | \b5\d\d.server.error | internal.?(server.?error|failure) | bad.?gateway
        | (service|temporarily).?unavailable | try.again.later",
    ),
    (
        permanent("a constraint violation"),
        r"(unique|key|check|null).?(constraint|violation) | constraint.?(violation|failed) | duplicate.(key|entry)
        | integrity.?(error|violation)",
    ),
    (
        permanent("a validation error"),
        r"validation.?(error|exception|failed) | failed.validation | zoderror | is.required | required.(field|property)
        | missing.(required|field) | (illegal|invalid).?(argument|parameter) | \bvalueerror",
    ),
    (
        permanent("a parsing error"),
        r"(pars(e|ing)|syntax|decode|mapping|format).?(error|exception) | (cannot|could.not|failed.to|unable.to).(parse|decode)
        | deseriali[sz] | unmarshal | malformed | unexpected.(token|end.of.json) | (invalid|not.valid).json",
    ),
    (
        permanent("a missing value"),
        r"null.?(pointer|reference) | nil.pointer | nonetype | nilclass | \bkeyerror | of.(undefined|null)\b",
    ),
    (
        permanent("a type error"),
        r"\b(type|attribute)error | (class|invalid)cast | type.?mismatch | invalid.type | is.not.a.function",
    ),
    // 401, 403 and 409 are left out: credentials, grants and races change by themselves.
    (
        permanent("a request that another service refuses"),
        r"§4(0[0256]|1\d|22|31|51)\b | bad.?request | unprocessable | (payload|entity).too.large",
    ),
    (
        permanent("a request for something that is not there"),
        r"§404\b | \b404.(client.error|not.found)",
    ),
];

/// `None` where no rule matches, or where rules of both kinds do.
pub fn nature(error_type: Option<&str>, error_text: Option<&str>) -> Option<Nature> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSetBuilder::new(RULES.map(|(_, pattern)| pattern.replace('§', STATUS)))
            .unicode(false)
            .case_insensitive(true)
            .ignore_whitespace(true)
            .build()
            .expect("valid patterns")
    });
    let error = [error_type, error_text]
        .map(|part| part.map_or("", |part| &part[..part.floor_char_boundary(MAX_BYTES)]))
        .join(": ");
    // Node reports any network failure as a TypeError.
    let error = error.replace("TypeError: fetch failed", "network error");
    let mut natures = PATTERNS
        .matches(error.as_bytes())
        .into_iter()
        .map(|rule| RULES[rule].0);
    let first = natures.next()?;
    natures
        .all(|other| other.permanent == first.permanent)
        .then_some(first)
}
