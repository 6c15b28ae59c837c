//! Numbers that are the diagnosis: an HTTP status, a SQLSTATE, an errno, an exit status, a port.

use super::pattern;

const MAX_CODE_BYTES: usize = 12;
/// Ports from here up are handed out afresh for each connection.
const FIRST_EPHEMERAL_PORT: u16 = 32768;

pub fn is_code(word: &str, before: &str, after: &str) -> bool {
    let unit = pattern!(
        r"(?i-u) ^\ ? (% | (ms|s|secs?|(milli)?seconds?|minutes?|bytes?|[kmg]i?b|rows?|items?|records?|times|attempts|results?|characters)\b)"
    );
    word.len() <= MAX_CODE_BYTES
        && !unit.is_match(after)
        && (is_announced(word, before)
            || is_vendor_code(word, before, after)
            || is_http_status(word, before, after)
            || is_port(word, before))
}

fn is_announced(word: &str, before: &str) -> bool {
    let announcement = pattern!(
        r#"(?i-u) ( http (/[0-9.]+)? | status | code | errno | sql\ ?state | exit(ed)?(\ with)? | signal | hresult ) ["':=\ (\[\#]* $
        | (error|\berr) [\ (\[\#]+ $"#
    );
    let other_code = pattern!(
        r#"(?i-u) (post(al)?|zip|promo|coupon|discount|bar|product|tracking|verification|booking|room) [\ _]? code ["':=\ ]* $"#
    );
    let is_long_number = word.len() > 6 && word.bytes().all(|byte| byte.is_ascii_digit());
    !is_long_number && announcement.is_match(before) && !other_code.is_match(before)
}

fn is_vendor_code(word: &str, before: &str, after: &str) -> bool {
    let known = pattern!(
        r"^ ( (ORA|PLS|TNS|ERR|HTTP|SQL|PGRST|AADSTS|TS|CS) [-_]? [0-9]{3,6} | (?i:http|status|error|code)_?[0-9]{3} | E11000 | P[12]0[0-9]{2} | [45]xx ) $"
    );
    let leads = match before {
        // `PAY-4012: declined`, and the `(1062, "…")` of Python's database drivers.
        "" | "[" => {
            word.starts_with(|c: char| c.is_ascii_uppercase()) && after.starts_with([':', ']'])
        }
        _ => {
            before.ends_with('(')
                && word.len() == 4
                && (after.starts_with(", \"") || after.starts_with(", '"))
        }
    };
    leads || known.is_match(word)
}

fn is_http_status(word: &str, before: &str, after: &str) -> bool {
    let lead_in = pattern!(
        r"(?i-u) ( ^ | :\ | \( | [-=]>\ | \b(returned|responded|response|replied|answered|got|received|with|upstream)\ (an?\ )? | ://[!-~]+\ ) $"
    );
    let reason = pattern!(
        r"^[\ :(-]+ ( Bad | Unauthori | Payment | Forbidden | Not\ | Method | Request | Conflict | Gone | Precondition | Payload
        | Unsupported | Unprocessable | Too\ | Internal | Service | Gateway | Client | Server | from\ | response | error | status )"
    );
    matches!(
        word.parse(),
        Ok(400..=431 | 451 | 499..=511 | 520..=530 | 550..=554)
    ) && (lead_in.is_match(before) || reason.is_match(after))
}

/// With the address marked, the port is all that tells Postgres from Redis.
fn is_port(word: &str, before: &str) -> bool {
    let host = pattern!(r"( <ip>\]?: | localhost: | ://[A-Za-z0-9.-]+: | \bport[=\ ] ) $");
    word.parse()
        .is_ok_and(|port: u16| port < FIRST_EPHEMERAL_PORT)
        && host.is_match(before)
}
