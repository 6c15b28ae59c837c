//! What a value looks like, whatever its key.

use crate::json::Json;

pub fn is_nested(value: Json) -> bool {
    value.is_object() || value.is_array()
}

/// An object, a list, a document, or the base64 of JSON or gzip.
pub fn is_structured(value: Json) -> bool {
    let raw = value.raw();
    // A JWT starts in the same way.
    let is_encoded = (raw.starts_with("\"eyJ") || raw.starts_with("\"H4sI")) && !raw.contains('.');
    is_nested(value) || is_encoded || is_document(value)
}

/// A string that holds JSON or XML. HTML is what a mail says.
pub fn is_document(value: Json) -> bool {
    let content = value.raw().strip_prefix('"').unwrap_or_default();
    if !content.starts_with(['{', '[', '<', '\\', ' ']) {
        return false;
    }
    let document = pattern!(
        r#"^(?: |\\[nrt])*(?:\{|\[(?:\{|\\"|[0-9]+,)|(?:<|\\u003[cC])(?:\?xml|[A-Za-z].*(?:<|\\u003[cC])\\?/))"#
    );
    let html = pattern!(r"^(?: |\\[nrt])*(?:<|\\u003[cC])(?:html|div|span|table|p|h[1-6])[ >\\]");
    document.is_match(content) && !html.is_match(content)
}

/// Whether it has the frames of JavaScript, Java, .NET, Python, Go, Ruby or PHP.
pub fn is_trace(text: &str) -> bool {
    let frames = pattern!(
        r"\n[ \t]+at |Traceback \(most recent|goroutine [0-9]+ \[|\.rb:[0-9]+:in |\.php\([0-9]+\): "
    );
    frames.is_match(text)
}

/// A trace, or a line that starts with an exception's name.
pub fn is_exception(text: &str) -> bool {
    pattern!(r"^[A-Za-z0-9_$.\\]*(?:Error|Exception): ").is_match(text) || is_trace(text)
}

/// A sentence that says that something went wrong, as a mail's subject also can.
pub fn is_complaint(text: &str) -> bool {
    let words = verbose!(
        r"(?i-u) \b (?: error | exception | failed | failure | could \x20 not | cannot | unable \x20 to | timeout
        | timed \x20 out | refused | denied | not \x20 found | invalid | unexpected | econn[a-z]+ ) \b"
    );
    text.contains(' ') && words.is_match(text)
}
