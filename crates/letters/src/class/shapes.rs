//! Variable parts that are known by their shape, or by the fixed words that a library puts around them.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

use super::compile;

/// A pattern and what replaces it, applied in this order.
const SHAPES: [(&str, &str); 21] = [
    (
        r"(?i-u) [0-9a-f]{8} (-[0-9a-f]{4}){3} -[0-9a-f]{12}",
        "<id>",
    ),
    (
        r"\b [0-9]{4}-[0-9]{2}-[0-9]{2} ( [T\ ][0-9]{2}:[0-9]{2} (:[0-9]{2} ([.,][0-9]+)?)? (Z | \ ?[+-][0-9]{2}:?[0-9]{2})? | \b )",
        "<time>",
    ),
    (
        r"\b ((Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,?\ )? ([0-9]{1,2}[-\ ])?
          (Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(tember)?|Oct(ober)?|Nov(ember)?|Dec(ember)?)
          [-\ ][0-9]{1,4} (,?\ [0-9]{4})? \b",
        "<time>",
    ),
    (
        r"(?i-u) \b [0-9a-f]{1,4} (:[0-9a-f]{1,4}){7} \b | \b ([0-9a-f]{1,4}:)+ (:[0-9a-f]{1,4})+ \b | \B ::1 \b",
        "<ip>",
    ),
    (
        r"\b [0-9]{1,2}:[0-9]{2}:[0-9]{2} (\.[0-9]+)? (\ [AP]M)? \b",
        "<time>",
    ),
    (r"\b [0-9]{1,3} (\.[0-9]{1,3}){3} \b", "<ip>"),
    // A URL's query, and then its user, which would pass for an e-mail address.
    (r#"(/[^\s?"']*) \? [^\s"')]* [^\s"'),.:;]"#, "$1"),
    (r"://[^\s/@]+@", "://"),
    (
        r"[\p{Alphabetic}0-9_.+%-]+ @ [\p{Alphabetic}0-9-]+ (\.[\p{Alphabetic}0-9-]+)* \.\p{Alphabetic}{2,}",
        "<email>",
    ),
    // The key of an S3 object, a temporary file, and the name of a document or an image.
    (
        r#"(s3://[^\s/"']+/ | /tmp/) [^\s"']* [^\s"'),.:;]"#,
        "$1<value>",
    ),
    (
        r#"/ [^\s/"']+ \. (?<extension> pdf|csv|jpe?g|png|gif|xlsx?|docx?|zip|mp[34]|parquet) \b"#,
        "/<value>.$extension",
    ),
    // Lambda's two ways to start a runtime's error.
    (r"^ (RequestId:\ <id>\ Error: | <time>\ <id>) \ ", ""),
    // Postgres, MySQL and MongoDB
    (
        r"\)=\( .*? \) (\ already|\ is\ |\ conflicts|\.?$)",
        ")=(<value>)$1",
    ),
    (r"(Failing\ row\ contains) \ \(.*", "$1 (<value>)"),
    (r"(Duplicate\ entry) \ '.*' (\ for\ key)", "$1 '<value>'$2"),
    (r"(dup\ key:\ \{\ [^:]*:) .* \}", "$1 <value> }"),
    // pydantic
    (
        r"input_value= .*? ,\ input_type=",
        "input_value=<value>, input_type=",
    ),
    (r"^ [0-9]+ \ validation\ errors?", "<n> validation errors"),
    // jsonschema
    (r"^ (On\ instance [^:]* :) .*", "$1 <value>"),
    // JSON.parse quotes the text around the fault.
    (
        r"(Unexpected\ token) \ .* (\ is\ not\ valid\ JSON|\ in\ JSON)",
        "$1 <value>$2",
    ),
    // Base64, which its punctuation would otherwise cut into pieces.
    (r"[A-Za-z0-9+/]{20,} ={1,2} (\s|$|[,;)])", "<id>$1"),
];

pub fn mark(text: &str) -> Cow<'_, str> {
    static COMPILED: LazyLock<[(Regex, &str); SHAPES.len()]> =
        LazyLock::new(|| SHAPES.map(|(pattern, replacement)| (compile(pattern), replacement)));
    let mut text = Cow::from(text);
    for (shape, replacement) in COMPILED.iter() {
        if shape.is_match(&text) {
            text = shape.replace_all(&text, *replacement).into_owned().into();
        }
    }
    text
}
