//! Makes the template of an error's text. Each `mark` step replaces one kind of variable part with
//! a placeholder such as `<id>` or `<value>`.

use std::borrow::Cow;

use super::{
    codes, ids, library_phrases, paths, printed_objects, proper_names, quotes,
    replace::{Span, replace},
    value_formats,
};

pub fn template(text: &str) -> String {
    let text = library_phrases::mark(text);
    let text = printed_objects::mark(&text);
    let text = value_formats::mark(&text);
    let text = paths::mark(&text);
    let text = quotes::mark(&text);
    let text = proper_names::mark(&text);
    replace(&text, ids::words(&text), |word| mark_word(word, &text)).into()
}

fn mark_word(word: Span, statement: &str) -> Option<Cow<'static, str>> {
    match ids::mark(word.text) {
        Some(_) if is_schema_name(word) || codes::is_code(word, statement) => None,
        None if is_letter_code(word) => Some("<id>".into()),
        mark => mark,
    }
}

/// Tools generate names such as `SYS_C007` and `UK_6dotkott2kjs`, but each always names the same
/// constraint.
fn is_schema_name(word: Span) -> bool {
    let kind = verbose!(
        r#"(?i-u) ( (constraint|column|field|property|unique\ index|index:) :?\  | for\ key :?\ [\["'`(] )
        [\["'`(]* ([a-z_]+\.)? $"#
    );
    word.text.starts_with(|c: char| c.is_ascii_alphabetic()) && kind.is_match(word.before)
}

/// A booking reference or a coupon can be all capitals, just as a constant is.
fn is_letter_code(word: Span) -> bool {
    let noun = verbose!(
        r"(?i-u) \b (id|order|booking|reservation|reference|ref|pnr|sku|coupon|voucher|promo|ticket|shipment|invoice
        |parcel|locator|token|confirmation) (\ code)? [:\ \#]+ $"
    );
    let least = if word.before.ends_with("code ") { 3 } else { 5 };
    word.text.len() >= least
        && word.text.bytes().all(|byte| byte.is_ascii_uppercase())
        && !["ED", "ING", "ID"]
            .iter()
            .any(|state| word.text.ends_with(state))
        && noun.is_match(word.before)
}
