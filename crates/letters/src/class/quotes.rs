//! Tells quoted data, which varies, from a quoted name or inner error, which is the diagnosis.

use super::{context, pattern};

pub fn mark(text: &str) -> String {
    // An apostrophe inside a word neither opens a quote nor closes one.
    let quotes = pattern!(
        r#" "([^"\\]|\\.)*" | (?-u:\B) ' ([^'] | \b'\b)* ' (?-u:\B) | `[^`]*` | “[^“”]*” | ‘[^‘’]*’ "#
    );
    let mut marked = String::with_capacity(text.len());
    let mut position = 0;
    for quote in quotes.find_iter(text) {
        let width = quote.as_str().ceil_char_boundary(1);
        let content = quote.start() + width..quote.end() - width;
        let (before, after) = context(text, quote.range());
        if is_data(&text[content.clone()], before, after) {
            marked.extend([&text[position..content.start], "<value>"]);
            position = content.end;
        }
    }
    marked.push_str(&text[position..]);
    marked
}

fn is_data(content: &str, before: &str, after: &str) -> bool {
    let before_name_or_error = pattern!(
        r#"(?i-u) ( field | column | property | attribute | key | table | relation | constraint | index | reading
        | service | queue | function | method | command | parameter | argument | header | for\ user | expected
        | error | message | msg | reason | details? | description | cause | code | status ) ["':=\ ]* $"#
    );
    let before_data = pattern!(
        r#"(?i-u) ( \b ( value | input | string | literal | text | got | received | found | given | parse | parsing | convert
          | time\ data | id | user(name)? | customer | product | item | sku | coupon | voucher | title | city | address | email
          | (postal|zip|promo|coupon|discount)\ code )
        | base\ [0-9]+ | to\ float | syntax\ for\ (type\ )? [a-z\ ]+ | for\ enum\ [a-z_]+ ) ["':=\ ]* $"#
    );
    let after_data = pattern!(
        r"^\ (is\ not\ (a\ valid|of\ type|one\ of|a\ ') | is\ too\ (long|short) | does\ not\ match)"
    );
    let trouble = pattern!(
        r"(?i-u) error | fail | \bnot?\b | n't | cannot | unable | denied | refused | invalid | time[d\ ]*out | missing
        | unavailable | exceeded | expired | forbidden | unauthori | \bbad\b | \btoo\b | reset | closed | declined | insufficient"
    );

    let after_name = pattern!(
        r"^\ (is\ )? (required | missing | a\ required | null | undefined | not\ allowed | must\ )"
    );
    let code = pattern!(
        r"^ (string|number|boolean|object|array|null|undefined|str|int|float|list|dict|NoneType) $ | [A-Za-z] \( .* \) $"
    );

    let is_key = after.starts_with(':') && before.trim_end().ends_with(['{', ',']);
    let is_phrase = content.contains(' ') || !content.is_ascii();
    let is_sentence = content.split(' ').count() > 4 || before.is_empty() && after.is_empty();
    if is_key
        || after_name.is_match(after)
        || code.is_match(content)
        || is_phrase && trouble.is_match(content)
    {
        false
    } else if before_data.is_match(before) {
        true
    } else if before_name_or_error.is_match(before) {
        false
    } else {
        after_data.is_match(after) || content.is_empty() || is_phrase && !is_sentence
    }
}
