//! Variable parts that are known by their shape.

use std::{borrow::Cow, sync::LazyLock};

use super::rewrite::Rewrites;

#[rustfmt::skip]
const SHAPES: &[(&str, &str)] = &[
    (r"(?i-u) [0-9a-f]{8} (-[0-9a-f]{4}){3} -[0-9a-f]{12}", "<id>"),
    (r"\b [0-9]{4}-[0-9]{2}-[0-9]{2}
       ( [T\ ][0-9]{2}:[0-9]{2} (:[0-9]{2} ([.,][0-9]+)?)? (Z | \ ?[+-][0-9]{2}:?[0-9]{2})? (\[[A-Za-z_/]+\] | \ (UTC|GMT|[A-Z]{1,2}[SDE]T)\b)? | \b )", "<time>"),
    (r"\b ((Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,?\ )? ([0-9]{1,2}[-\ ])?
       (Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(tember)?|Oct(ober)?|Nov(ember)?|Dec(ember)?)
       [-\ ]\ ?[0-9]{1,4} (,?\ [0-9]{4})? \b", "<time>"),
    (r"(?i-u) \b [0-9a-f]{2} (:[0-9a-f]{2}){5} \b", "<id>"),
    (r"(?i-u) \b [0-9a-f]{1,4} (:[0-9a-f]{1,4}){7} \b | \b ([0-9a-f]{1,4}:)+ (:[0-9a-f]{1,4})+ \b | \B ::1 \b", "<ip>"),
    (r"\b [0-9]{1,2}:[0-9]{2} (:[0-9]{2} (\.[0-9]+)? (\ ?[AP]M)? | \ ?[AaPp][Mm])
       (\ (UTC|GMT|[A-Z]{1,2}[SDE]T) ([+-][0-9]{4}\ \([A-Za-z\ ]+\) | \b) | \b)", "<time>"),
    (r"(::ffff:)? \b [0-9]{1,3} (\.[0-9]{1,3}){3} \b", "<ip>"),
    // A URL's user, which would pass for an e-mail address.
    (r"://[^\s/@]+@", "://"),
    (r"[A-Za-z0-9À-ž_.+%-]+ ('[A-Za-z.]+)? @ [A-Za-z0-9À-ž-]+ (\.[A-Za-z0-9-]+)* \.[A-Za-z]{2,}", "<email>"),
    // An ARN's last step, where it is a session or an object.
    (r#"(:assumed-role/[^\s/]+/ | arn:aws:s3:::[^\s/]+/) [^\s"']+"#, "$1<value>"),
    // Base64, which its punctuation would otherwise cut into pieces.
    (r#"[A-Za-z0-9+/]{20,} ={1,2} ([\s,;)"']|$)"#, "<id>$1"),
    // Street addresses, postcodes and people
    (r"\b [0-9]{1,5}[a-z]?\ ([A-Z][a-z]+\ ){1,3} (Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Way|Boulevard|Square|Place) \b (,\ [A-Z][a-zÀ-ž]+ (\ [A-Z][a-z]+)?)*", "<value>"),
    (r"\b [0-9]{4}\ [A-Z]{2} ([\s,.)]|$)", "<id>$1"),
    (r"\b ([Cc]ustomer|[Uu]ser|[Gg]uest|[Rr]ecipient|[Pp]atient|[Ee]mployee|[Pp]assenger|for|to) \ [A-ZÀ-Þ][a-zß-ž]+ \ (O'|Mc|van\ |de\ )? [A-ZÀ-Þ][a-zß-ž]+ (\ [(<]|\ (is|has|was|not)\ )", "$1 <value>$3"),
    (r"\b ([a-z]+(Id|ID|_id)|id|user(name)?|tenant|customer|sku|email|name|value) = [A-Za-z0-9_.-]+", "$1=<value>"),
];

pub fn mark(text: &str) -> Cow<'_, str> {
    static REWRITES: LazyLock<Rewrites> = LazyLock::new(|| Rewrites::new(SHAPES));
    REWRITES.apply(text)
}
