//! Finds the numbers that identify a cause and so must stay in a template: an HTTP status, a
//! SQLSTATE, an errno, an exit status or a port.

use super::replace::Span;

const MAX_CODE_BYTES: usize = 12;
/// Once the address is replaced, only the port tells Postgres from Redis. Other ports vary between
/// calls.
pub const SERVICE_PORTS: [u16; 27] = [
    21, 22, 25, 53, 80, 389, 443, 465, 587, 1433, 1521, 2181, 3306, 4222, 5432, 5439, 5671, 5672,
    6379, 6380, 6432, 9042, 9092, 9093, 9200, 11211, 27017,
];
/// Any program can listen on these, so they stay in a template but a merge can be suggested.
const POPULAR_PORTS: [u16; 3] = [8080, 8443, 9000];

/// `statement` is all of the text that `word` stands in.
pub fn is_code(word: Span, statement: &str) -> bool {
    let unit = verbose!(
        r"(?i-u) ^\ ? (% | of\ | (ms|s|secs?|(milli)?seconds?|minutes?|bytes?|[kmg]i?b|rows?|items?|records?|times
        |attempts|results?|characters|units?|cents
        | messages|entries|lines|points|requests|errors)\b | (?u: 毫秒|ミリ秒|秒) )"
    );
    word.text.len() <= MAX_CODE_BYTES
        && (follows_code_label(word)
            || is_vendor_code(word)
            || is_http_status(word, statement)
            || is_sql_state(word, statement)
            || is_port(word))
        && !unit.is_match(word.after)
}

fn follows_code_label(span: Span) -> bool {
    let (before, text, after) = span.parts();
    let code_label = verbose!(
        r#"(?i-u) ( http (/[0-9.]+)? | status | (\b|_|pg|err|error|status|exit|return|response|reason|result) code
        | errno | sql\ ?state | exit(ed)?(\ with)? | signal
        | hresult | error\ ?number | \brc ) (\ is|\ was)? ["':=\ (\[\#]* -? $
        | (error|exception|\berr|smtp|\breason) [\ (\[\#=]+ -? $
        | (?-i: \b(Msg\ |SQLSTATE\[[0-9A-Z]{5}\]:\ [A-Za-z\ ,]+:\ |varying\(|varchar\() | [a-z]Code ["':=\ ]+ ) $"#
    );
    let other_code = verbose!(
        r#"(?i-u) (post(al)?|zip|promo(tion)?|coupon|discount|voucher|gift|card|bar|product|item|tracking|verification
        |confirmation|booking|room|area|sort
        |referral|invite|tax|hs|country|customer|account|branch|store|activation|access|pickup|otp|qr|hash
        |auth(ori[sz]ation)?) [\ _]? code (\ is|\ was)? ["':=\ \#]* $"#
    );
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    let ends_error = || {
        is_number
            && before.to_ascii_lowercase().ends_with("error: ")
            && (after.is_empty() || after.starts_with([',', ':']))
    };
    let usual_shape =
        verbose!(r"^ ( [0-9A-Z.]{1,5} | 0x[0-9A-Fa-f]+ | [A-Za-z]{1,8} [-_]? [0-9]+ ) $");
    let error_code = verbose!(r#"(?i-u) error [_\ ]? code ["':=\ ]* $"#);
    (code_label.is_match(before) && !other_code.is_match(before) || ends_error())
        && (usual_shape.is_match(text) || error_code.is_match(before))
}

fn is_vendor_code(span: Span) -> bool {
    let (before, text, after) = span.parts();
    let known = verbose!(
        r"^ ( (ORA|PLS|TNS|ERR|HTTP|SQL|PGRST|AADSTS|TS|CS) [-_]? [0-9]{3,6} | (?i-u:http|status|error|code)_?[0-9]{3}
        | E[0-9]{3,4} | E11000 | P[12]0[0-9]{2} | [45]xx ) $"
    );
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        // The `(1062, "…")` of Python's database drivers, PHP's `SQLSTATE[HY000] [2002]` and MySQL's `1213 (40001)`.
        let is_paired = before.ends_with('(')
            && (after.starts_with(", \"") || after.starts_with(", '"))
            || before.ends_with("] [") && before.contains("SQLSTATE");
        let is_smtp_detail = || {
            verbose!(r"^[45]\.[0-7]\.[0-9]{1,2}$").is_match(text)
                && verbose!(r"\b[45][0-9]{2}[\ -]$").is_match(before)
        };
        // An API's own code, between the status and the message: `[HTTP 400] 21211: …`.
        let refines_status = || {
            verbose!(r"(HTTP|[Ss]tatus) [\ :]+ [45][0-9]{2} [\]),:]? \ [(\[]? $").is_match(before)
                && verbose!(r"^ ([\])] | \ ?: | \ -\ )").is_match(after)
        };
        return text.len() <= 5 && (is_paired || refines_status())
            || is_smtp_detail()
            || known.is_match(text);
    }
    // `PAY-4012: declined`
    let label = verbose!(r"^[A-Z]{2,5}[-_]?[0-9]{3,4}$");
    let entity = verbose!(r"^(ORD|INV|SKU|PO|REF|TXN|CUS|USR|JOB|REQ|MSG)");
    let leads = matches!(before, "" | "[") && after.starts_with([':', ']']);
    known.is_match(text) || leads && label.is_match(text) && !entity.is_match(text)
}

fn is_http_status(span: Span, statement: &str) -> bool {
    let (before, text, after) = span.parts();
    let answer = verbose!(
        r"(?i-u) ( ^ | \b(returned|responded|response|replied|answered|failed\ with|(responded|replied|answered
        |rejected|refused|denied|bounced|errored|aborted|back)\ with|upstream) :?\ (an?\ )?
        | ://[!-~]+\  | \b(failed|error|rejected) (:\ |\ \() ) $"
    );
    let lead_in = verbose!(
        r"(?i-u) ( :\ | (?u:^|[^a-z]) [(\[] | [-=]>\ | (?u:→)\ | \b(got|received|with|was|gave|said)\ (an?\ )? ) $"
    );
    let call = verbose!(
        r"(?i-u) http | \bapi\b | upstream | service | server | gateway | webhook | request | respon | \bcall
        | endpoint | error\ occurred | provider
        | (?-i: \b(GET|POST|PUT|PATCH|DELETE)\b )"
    );
    let measure = verbose!(
        r"(?i-u) \b(id|order|line|row|column|offset|position|size|length|count|amount|total|limit|index|value|quantity
        |expected\ <?[0-9n]+>?,?\ (but\ )?got) [:\ (\[]+ $"
    );
    let reason = verbose!(
        r"^[\ :(,-]+ ( Bad | Unauthori | Payment\ R | Forbidden | Not\ [A-Z] | Method | Request | Conflict | Gone
        | Precondition | Payload | Locked
        | Unsupported | Unprocessable | Too\ | Internal | Service | Gateway | Client | Server | response | error
        | status | [45]\.[0-9]\.[0-9] )"
    );
    matches!(
        text.parse(),
        Ok(301..=308 | 400..=431 | 450..=452 | 499..=511 | 520..=530 | 550..=554)
    ) && (answer.is_match(before)
        || !measure.is_match(before)
            && (reason.is_match(after)
                || lead_in.is_match(before)
                    && (after.starts_with(" from ") || call.is_match(statement))))
}

fn is_sql_state(Span { before, text, .. }: Span, statement: &str) -> bool {
    let common = verbose!(
        r"^(0800[136]|2200[137]|22P02|23000|2350[235]|23514|25P02|28P01|40001|40P01|42501|42601|42703|42P01|53300
        |55P03|57014|57P01)$"
    );
    let database = verbose!(
        r"(?i-u) sql | postgres | database | \b(db|pg|query|insert|update|constraint|deadlock|serialize)\b"
    );
    text.len() == 5
        && common.is_match(text)
        && (before.is_empty() || before.ends_with(['(', '[']) || database.is_match(statement))
}

fn is_port(Span { before, text, .. }: Span) -> bool {
    let host =
        verbose!(r"( (<ip> | localhost | [A-Za-z0-9>]\.[a-z]+) : | \bport[=\ ] | <ip>',\ ) $");
    let bare_host = verbose!(r"[a-z]:$");
    let source_file = verbose!(r"\.(go|[cm]?js|ts|py|rb|java|kt|scala|php|cs|rs|c|cpp):$");
    text.parse()
        .is_ok_and(|port| SERVICE_PORTS.contains(&port) || POPULAR_PORTS.contains(&port))
        && (host.is_match(before) || text.len() > 3 && bare_host.is_match(before))
        && !source_file.is_match(before)
}
