//! Guesses from an error whether the same message can succeed on another try.

use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

use crate::{
    class::{Cause, without_ansi_codes},
    memo::Memo,
};

/// An error says what it is early on; what follows is mostly payload.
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

/// The first rule that matches decides, so the more reliable ones come first. The rules see an
/// error's template, in which every remaining number is a code and quoted data cannot mislead them.
#[rustfmt::skip]
const RULES: &[(Nature, &str)] = &[
    (permanent("an error that its consumer calls final"),
        r"(non|not|un).?(retry?i?able|recoverable) | permanent.?(error|exception|failure) | poison"),
    // These name a field or a key, which may be called anything, even `timeout`.
    (permanent("a missing value"),
        r"null.?(pointer|reference) | nil.pointer | nonetype | nilclass | for.nil\b | \bkeyerror
        | of.(undefined|null)\b | on.null\b
        | argumentnull | undefined.(array.key|index|property) | \bis.(undefined|nil)\b"),
    (permanent("a validation error"),
        r"^ \S* (validation(failed)?(error|exception) | (zod|vali|struct)error | recordinvalid) | validation.failed
        | failed.validation"),
    (transient("throttling"),
        r"throttl | rate.?(limit|exceeded) | too.?many.?requests | slow.?down | (throughput|requestlimit).?exceeded
        | resource.?exhausted | \b429\b"),
    (transient("a deadlock or a lock conflict"),
        r"deadlock | lock.?(wait|timeout|not.?available)
        | (could.not|cannot|failed.to|unable.to).?(serialize.access|(obtain|acquire).*(lock|lease))
        | serializationfailure | is.locked.by | (database|table).is.locked | sqlite_busy | \b(40001|40P01|55P03)\b"),
    (transient("a race with another writer"),
        r"(transaction|write|version).?conflict | optimistic.?(lock|concurrency) | stale.?(object|data|state)
        | concurrency.?(error|exception)
        | (modified|updated).concurrently | concurrent.update | rebalanc | lease.*(lost|expired)"),
    (transient("a timeout"),
        r"timed.?out | timeout(error|exception|expired) | (^|\s|read|connect|request|gateway)timeout($|[\s:,.;)])
        | deadline.?exceeded
        | execution.expired | time.?limit.?exceeded | \b(408|57014)\b"),
    (permanent("a certificate that is not trusted"),
        r"certificate.(verify.failed|has.expired|signed.by|is.not.valid) | self.signed | pkix.path | x509:
        | cert_has_expired"),
    (transient("a connection failure"),
        r"\be(conn(refused|reset|aborted)|pipe|(host|net)unreach)\b | broken.?pipe | socket.?(hang.up|error|exception)
        | fetch.failed
        | connect(ion)?.{0,5}(refused|reset|closed|aborted|lost|terminated|fail|error|exception)
        | (lost|closed|bad).(the.)?connection
        | (could.not|unable.to|failed.to|cannot|can't|couldn't).(connect|reach) | network.?(error|is.unreachable)
        | no.route.to.host
        | disconnected | other.side.closed | gone.away | link.failure | ended.prematurely | end.of.file.from.server
        | \x22:.eof$
        | terminated.the.handshake | failed.to.respond | \bsqlstate\W{1,3}08"),
    (transient("a failed DNS lookup"),
        r"\b(eai_again|enotfound)\b | unknownhost | no.such.host | name.?resolution | service.not.known
        | resolve.host"),
    (transient("a shortage of connections, files or disk"),
        r"too.many.(connections|clients|open.files) | pool.*(exhausted|full|limit) | connection.slots | no.space.left
        | disk.(is.)?(full|quota)
        | \be(mfile|nospc|again|busy)\b | rejectedexecution | \boom.command"),
    (permanent("an address that a mail server refuses"),
        r"\b5\.[0-7]\.\d{1,2}\b | \b55[0-4]\b | messagerejected"),
    (transient("a failure of another service"),
        r"\b(50[0234]|50[7-9]|52\d|421)\b | \b4\.[0-7]\.\d{1,2}\b | internal.?(server|failure|error) | bad.?gateway
        | (service|temporarily|\d|code.=).?unavailable | is.unavailable | temporary.(failure|error) | try.again
        | overloaded | maintenance
        | circuit.*open | (is|are).(shutting.down|starting.up|in.recovery) | administrator.command
        | not.?(the.)?(leader|primary|master)
        | read.?only.(transaction|replica) | \b(clusterdown|loading.redis)\b | retry?i?able | \btransient"),
    (transient("credentials that have expired"),
        r"expiredtoken | security.token.*expired"),
    (permanent("refused credentials or a missing permission"),
        r"\b40[137]\b | access.?(is.)?denied | (un|not.?)authori[sz]ed | unauthenticated | forbidden | permission
        | \beacces\b
        | (authentication|login).failed | invalid.(api.key|credentials|token|signature)
        | signature.?(mismatch|doesnotmatch|verification)"),
    (permanent("a consumer that runs out of memory or stack"),
        r"out.?of.?memory | memoryerror | memory.(limit|size) | signal:.killed | oomkilled
        | stack.?(overflow|size|level) | recursion"),
    (permanent("a constraint violation"),
        r"(unique|key|check|null|exclusion).?(constraint|violation) | constraint.?(violation|failed) | duplicate
        | integrity.?(error|violation)
        | conditional.?(check|request).?failed | \bsqlstate\W{1,3}2[23]"),
    (permanent("code that does not fit its database or its set-up"),
        r"(relation|column|table).\S+.does.?n.t.exist | (no.such|unknown|undefined|invalid).?(table|column)
        | sql.?(syntax|grammar)
        | (module|class).?(def)?.?(not.?)?found | no.module.named | cannot.find.module | importerror
        | is.not.(set|configured)\b
        | no.handler | not.?implemented"),
    (permanent("a parsing error"),
        r"(pars(e|er|ing)|syntax|decode|encode|mapping|format|json|xml|yaml).?(error|exception) | deseriali[sz]
        | unmarshal | malformed | unparse?able
        | (cannot|could.not|failed.to|unable.to).(be.)?(parse|decode|convert) | unexpected.(token|character|end.of)
        | (invalid|not.valid).json
        | corrupt | error.converting | scannererror | serialization.error"),
    (permanent("a type error"),
        r"\b(type|attribute|name|reference|nomethod)error | (class|invalid)cast | type.?mismatch | is.not.a.function
        | interface.conversion | assertion"),
    (permanent("a calculation or an index that is out of range"),
        r"by.zero | zerodivision | arithmetic | overflow | out.?of.?(range|bounds) | \b(index|range)error
        | contains.(no|more.than.one).element"),
    (permanent("a request that another service refuses"),
        r"\b4(0[02569]|1[1-7]|22|31)\b | bad.?request | unprocessable | declined"),
    (permanent("something that is too large"),
        r"too.?(large|long|big) | (over|exceed(s|ed)?).the.(limit|maximum) | size.?exceeded | would.be.truncated
        | (longer|greater|larger).than"),
    (permanent("a request for something that is not there"),
        r"\b(404|410)\b | not.?found | does.?n.t.?exist | no.?such | \benoent\b | nonexistent
        | (could.?n.t|cannot).find | no.rows"),
    (permanent("a validation error"),
        r"validation | \brequired\b | \bmissing\b | invalid | illegal.?(argument|character) | not.(a.)?valid
        | \b(value|argument)(error|exception)
        | must.(be|have|not|match) | expected.*(got|received|but) | unsupported | not.(supported|allowed)
        | unrecognized | incorrect | unknown.(variant|field|type|event|currency|tenant|user)"),
    (permanent("a business rule that refuses the message"),
        r"insufficient | already | (has|is|was).(expired|cancell?ed|closed|frozen|suspended|discontinued) | expired
        | lapsed | no.longer | out.?of.?stock | not.?enough"),
];

/// Judges the root cause, and failing that its wrappers. `None` where no rule matches either.
pub fn nature(error_type: Option<&str>, error_text: Option<&str>) -> Option<Nature> {
    static NATURES: Memo<Option<Nature>> = Memo::new();
    let parts = [error_type, error_text].map(Option::unwrap_or_default);
    NATURES.get(parts, || judge(parts))
}

fn judge(parts: [&str; 2]) -> Option<Nature> {
    let [error_type, text] = parts.map(without_ansi_codes);
    let root = Cause::new(&error_type, &text, "", &[]);
    first_matching_rule(&root.title())
        .or_else(|| first_matching_rule(&Cause::ignoring_chain(&error_type, &text, &[]).title()))
}

fn first_matching_rule(error: &str) -> Option<Nature> {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSetBuilder::new(RULES.iter().map(|(_, pattern)| pattern))
            .unicode(false)
            .case_insensitive(true)
            .ignore_whitespace(true)
            .build()
            .expect("valid patterns")
    });
    let start = &error.as_bytes()[..error.len().min(MAX_BYTES)];
    let rule = PATTERNS.matches(start).into_iter().next()?;
    Some(RULES[rule].0)
}
