//! Numbers that are the diagnosis: an HTTP status, a SQLSTATE, an errno, an exit status, a port.

use super::{pattern, rewrite::Span};

const MAX_CODE_BYTES: usize = 12;
/// With the address marked, these are all that tells Postgres from Redis. Other ports come and go.
const SERVICE_PORTS: [u16; 24] = [
    21, 22, 25, 53, 80, 389, 443, 465, 587, 1433, 1521, 3306, 4222, 5432, 5671, 5672, 6379, 8080,
    8443, 9042, 9092, 9200, 11211, 27017,
];

/// `statement` is all of the text that `word` stands in.
pub fn is_code(word: Span, statement: &str) -> bool {
    let unit = pattern!(
        r"(?i-u) ^\ ? (% | (ms|s|secs?|(milli)?seconds?|minutes?|bytes?|[kmg]i?b|rows?|items?|records?|times|attempts|results?|characters|units?|cents)\b)"
    );
    word.text.len() <= MAX_CODE_BYTES
        && (is_announced(word)
            || is_vendor_code(word)
            || is_http_status(word, statement)
            || is_port(word))
        && !unit.is_match(word.after)
}

fn is_announced(Span { before, text, .. }: Span) -> bool {
    let announcement = pattern!(
        r#"(?i-u) ( http (/[0-9.]+)? | status | code | errno | sql\ ?state | exit(ed)?(\ with)? | signal | hresult | error\ ?number | \brc ) ["':=\ (\[\#]* $
        | (error|exception|\berr|\bmsg|smtp) [\ (\[\#]+ $"#
    );
    let other_code = pattern!(
        r#"(?i-u) (post(al)?|zip|promo(tion)?|coupon|discount|voucher|gift|bar|product|item|tracking|verification|confirmation|booking|room|area|sort|referral|invite|tax|hs)
        [\ _]? code ["':=\ ]* $"#
    );
    let is_long_number = text.len() > 6 && text.bytes().all(|byte| byte.is_ascii_digit());
    !is_long_number && announcement.is_match(before) && !other_code.is_match(before)
}

fn is_vendor_code(
    Span {
        before,
        text,
        after,
    }: Span,
) -> bool {
    if text.len() <= 5 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        // The `(1062, "…")` of Python's database drivers, and PHP's `SQLSTATE[HY000] [2002]`.
        return before.ends_with('(') && (after.starts_with(", \"") || after.starts_with(", '"))
            || before.ends_with("] [");
    }
    let known = pattern!(
        r"^ ( (ORA|PLS|TNS|ERR|HTTP|SQL|PGRST|AADSTS|TS|CS) [-_]? [0-9]{3,6} | (?i-u:http|status|error|code)_?[0-9]{3} | E[0-9]{3,5} | P[12]0[0-9]{2} | [45]xx ) $"
    );
    // `PAY-4012: declined`
    let label = pattern!(r"^[A-Z]{2,5}[-_]?[0-9]{3,4}$");
    let entity = pattern!(r"^(ORD|INV|SKU|PO|REF|TXN|CUS|USR|JOB|REQ|MSG)");
    let leads = matches!(before, "" | "[") && after.starts_with([':', ']']);
    known.is_match(text) || leads && label.is_match(text) && !entity.is_match(text)
}

fn is_http_status(
    Span {
        before,
        text,
        after,
    }: Span,
    statement: &str,
) -> bool {
    let answer = pattern!(
        r"(?i-u) ( ^ | \b(returned|responded|response|replied|answered|failed\ with|(responded|replied|answered|rejected)\ with|upstream) :?\ (an?\ )? | ://[!-~]+\ ) $"
    );
    let lead_in =
        pattern!(r"(?i-u) ( :\ | [(\[] | [-=]>\ | \b(got|received|with|was)\ (an?\ )? ) $");
    let call = pattern!(
        r"(?i-u) http | \bapi\b | upstream | service | server | gateway | webhook | request | respon | \bcall | endpoint | error\ occurred | (?-i: \b(GET|POST|PUT|PATCH|DELETE)\b )"
    );
    let reason = pattern!(
        r"^[\ :(-]+ ( Bad | Unauthori | Payment\ R | Forbidden | Not\ [A-Z] | Method | Request | Conflict | Gone | Precondition | Payload | Locked
        | Unsupported | Unprocessable | Too\ | Internal | Service | Gateway | Client | Server | response | error | status | [45]\.[0-9]\.[0-9] )"
    );
    matches!(
        text.parse(),
        Ok(301..=308 | 400..=431 | 450..=452 | 499..=511 | 520..=530 | 550..=554)
    ) && (answer.is_match(before)
        || reason.is_match(after)
        || lead_in.is_match(before)
            && !pattern!(r"[a-z]\[$").is_match(before)
            && call.is_match(statement))
}

fn is_port(Span { before, text, .. }: Span) -> bool {
    let host = pattern!(r"( [A-Za-z0-9>\]]: | \bport[=\ ] | <ip>',\ ) $");
    text.parse().is_ok_and(|port| SERVICE_PORTS.contains(&port))
        && host.is_match(before)
        && !pattern!(r"\.(go|js|ts|py|rb|java|php|cs):$").is_match(before)
}
