//! Replaces values that are recognised by their format, such as UUIDs, dates and addresses.

use std::{borrow::Cow, sync::LazyLock};

use super::replace::ReplaceRules;

#[rustfmt::skip]
const FORMATS: &[(&str, &str)] = &[
    (r"(?i-u) [0-9a-f]{8} (-[0-9a-f]{4}){3} -[0-9a-f]{12}", "<id>"),
    (r"\b [0-9]{4}-[0-9]{2}-[0-9]{2}
       ( [T\ ][0-9]{2}:[0-9]{2} (:[0-9]{2} ([.,][0-9]+)?)? (Z | \ ?[+-][0-9]{2}(:?[0-9]{2})?)? (\[[A-Za-z_/]+\]
       | \ (UTC|GMT|[A-Z]{1,2}[SDE]T)\b)? | \b )", "<time>"),
    // Access logs, and other dates that have a month's name in the middle
    (r"\b [0-9]{1,4} [-/.] (?i-u:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [-/.] [0-9]{2,4}
       ((:[0-9]{2}){3} (\ [+-][0-9]{4})?)? \b", "<time>"),
    (r"\b ((Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,?\ )? ([0-9]{1,2}[-\ ])?
       (Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(tember)?|Oct(ober)?|Nov(ember)?
       |Dec(ember)?)
       ( [-\ ]\ ?[0-9]{1,4} (st|nd|rd|th)? (,?\ [0-9]{4})? \b )", "<time>"),
    (r"\b [0-9]{1,2}\ (January|February|March|April|May|June|July|August|September|October|November|December) \b
       | \b (Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day \b | \b [0-9]{1,2}/[0-9]{1,2}/[0-9]{4} \b", "<time>"),
    (r"(?i-u) \b [0-9a-f]{2} (:[0-9a-f]{2}){5,} \b", "<id>"),
    // Node puts no brackets between an IPv6 address and its port.
    (r"(\b E[A-Z]{4,}\ ) [0-9a-f]* : [0-9a-f]* : [0-9a-f:]* (:[0-9]{2,5}) ([\s,)]|$)", "$1<ip>$2$3"),
    (r"(?i-u) \[? ( \b [0-9a-f]{1,4} (:[0-9a-f]{1,4}){7} \b | \b ([0-9a-f]{1,4}:)+ (:[0-9a-f]{1,4})+ \b
        | \B ::1 \b ) \]?", "<ip>"),
    (r"\b [0-9]{1,2}:[0-9]{2} (:[0-9]{2} (\.[0-9]+)? (\ ?[AP]M)? | \ ?[AaPp][Mm])
       (\ (UTC|GMT|[A-Z]{1,2}[SDE]T) ([+-][0-9]{4}\ \([A-Za-z\ ]+\) | \b) | \b)", "<time>"),
    (r"\b (Africa|America|Asia|Atlantic|Australia|Europe|Pacific) (/[A-Za-z_]+)+", "<value>"),
    (r"(::ffff:)? \b [0-9]{1,3} (\.[0-9]{1,3}){3} \b", "<ip>"),
    (r"\ [0-2][0-9]:[0-5][0-9] (-[0-2][0-9]:[0-5][0-9])? ([\ ,.;)]|$)", " <time>$2"),
    (r"\b v[0-9]+ (\.[0-9]+)+ | \b [0-9.]+ ([eE]\+|e-) [0-9]{1,3} \b", "<n>"),
    // A URL's user, which would pass for an e-mail address.
    (r"://[^\s/@]+@", "://"),
    (r"[A-Za-z0-9À-ž_.+%-]+ ('[A-Za-z.]+)? @ [A-Za-z0-9À-ž-]+ (\.[A-Za-z0-9-]+)* \.[A-Za-z]{2,}", "<email>"),
    // An ARN's last step, where it is a session or an object.
    (r#"(:assumed-role/[^\s/]+/ | arn:aws:s3:::[^\s/]+/) [^\s"']+"#, "$1<value>"),
    // Base64, which its punctuation would otherwise cut into pieces.
    (r#"[A-Za-z0-9+/]{20,} ={1,2} ([\s,;)"']|$) 
        | [A-Za-z0-9+/]* \+ [A-Za-z0-9+/]{16,} | [A-Za-z0-9+/]{16,} \+ [A-Za-z0-9+/]*"#, "<id>$1"),
    // Bytes and escaped characters
    (r#"\b b ('([^'\\]|\\.)*' | "([^"\\]|\\.)*")"#, "b'<value>'"),
    (r"( \\x[0-9A-Fa-f]{2} | \\u[0-9A-Fa-f]{4} | U\+[0-9A-F]{4,6} )+", "<value>"),
    // Currencies, countries, street addresses and postcodes
    (r"\b (AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|KRW|MXN|MYR|NGN
        |NOK|NZD|PLN|RON|RUB|SAR
         |SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR) \b", "<currency>"),
    (r"\b ((to|in|for|from|country|state|region):?\ ) (A[ERTU]|B[EGR]|C[AHLNOZ]|D[EK]|E[EGS]|F[IR]|G[BR]|H[KRU]
        |I[ELNST]|JP|K[ER]|L[TUV]|M[AXY]|N[GLOYZ]|P[EHLT]
         |R[OU]|S[AEGIK]|T[HRWX]|U[AKS]|VN|ZA) ([\s,.;:)]|$)", "$1<value>$4"),
    (r"\b [0-9]{1,5}[a-z]?\ ([A-Z][a-z]+\ ){1,3} (Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Way|Boulevard|Square
        |Place) \b (,\ [A-Z][a-zÀ-ž]+ (\ [A-Z][a-z]+)?)*", "<value>"),
    (r"(?i-u) \b (sku:?\ ) [a-z0-9_-]* [0-9] [a-z0-9_-]*", "$1<id>"),
    (r"\b [0-9]{4}\ [A-Z]{2} ([\s,.)]|$)", "<id>$1"),
    (r"\b ([a-z]+(Id|ID|_id)|id|user(name)?|tenant|customer|merchant|account|order|sku|email|name|value|city|country
        |title|slug|ref|file(name)?)
       = [A-Za-z0-9À-ž_.-]+", "$1=<value>"),
];

pub fn mark(text: &str) -> Cow<'_, str> {
    static RULES: LazyLock<ReplaceRules> = LazyLock::new(|| ReplaceRules::new(FORMATS));
    RULES.apply(text)
}
