//! Replaces quoted data, which varies, and keeps a quoted name or inner error, which identifies the
//! cause.
//!
//! The words around a quote are checked before its content, because they are the same in every
//! message.

use std::borrow::Cow;

use super::replace::{Span, replace};

/// An inner error can quote in turn.
const MAX_DEPTH: usize = 2;

pub fn mark(text: &str) -> Cow<'_, str> {
    mark_within(text, MAX_DEPTH)
}

fn mark_within(text: &str, depth: usize) -> Cow<'_, str> {
    // An apostrophe inside a word neither opens a quote nor closes one. Ruby writes `name'.
    let quotes = verbose!(
        r#" "([^"\\]|\\.)*" | ((?-u:\B) | \b[bu]) ' ([À-ž]'[A-Za-zÀ-ž] | [^'\\] | \\. | \b'(\b|[À-ž]))* ' (?-u:\B)
        | `[^`'"\ ]*' (?-u:\B) | `[^`]*` | “[^“”]*” | ‘([^‘’] | ’[A-Za-zÀ-ž])*’ | [À-ž]' "#
    );
    let list = verbose!(r#"["'`] (,\ ? | ,?\ (and|or)\ | \ ?\|\ ?) $"#);
    let mut was_data = None;
    let spans = quotes
        .find_iter(text)
        .filter(|quote| !quote.as_str().starts_with(|c| ('À'..='ž').contains(&c)))
        .map(|quote| quote.range());
    replace(text, spans, |quote| {
        let opening = quote
            .text
            .ceil_char_boundary(1 + usize::from(quote.text.starts_with(['b', 'u'])));
        let closing = quote.text.floor_char_boundary(quote.text.len() - 1);
        let content = Span {
            text: &quote.text[opening..closing],
            ..quote
        };
        let is_data = !is_key(content)
            && (content.text.contains("<value>")
                && !is_sentence(content.text)
                && !content.text.contains('/')
                || was_data
                    .filter(|_| list.is_match(quote.before) && !is_sentence(content.text))
                    .or_else(|| is_data_by_context(content))
                    .unwrap_or_else(|| is_data_by_content(content)));
        was_data = Some(is_data);
        let marked = match is_data {
            true => "<value>".into(),
            false if depth > 0 && content.text.contains(' ') => {
                mark_within(content.text, depth - 1)
            }
            false => return None,
        };
        Some(
            [&quote.text[..opening], &marked, &quote.text[closing..]]
                .concat()
                .into(),
        )
    })
}

pub fn mentions_error(text: &str) -> bool {
    verbose!(
        r"(?i-u) error | exception | fail | \bnot?(\ |$) | n't | cannot | unable | denied | refused | invalid
        | time[d\ ]*out | missing
        | unavailable | exceed | expired | forbidden | unauthori | \bbad\b | \btoo\b | \breset | closed | declined
        | insufficient
        | required | \bmust\b | \bshould\b | unknown | duplicate | abort | reject | unexpected | unallowed
        | unsupported | violat | already
        | conflict | throttl | \blimit\b | blocked | \blocked | disabled | suspended | mismatch | malformed
        | unreachable | out\ of\ "
    )
    .is_match(text)
}

/// Whether quoted words are another program's message, rather than the name of a person or a
/// product.
pub fn is_sentence(text: &str) -> bool {
    let verb = verbose!(r"\ (is|are|was|were|has|have)\ ");
    text.contains(' ') && (mentions_error(text) || verb.is_match(text))
}

fn is_key(quote: Span) -> bool {
    (quote.after.starts_with(':') || quote.after.starts_with("=>"))
        && quote.before.trim_end().ends_with(['{', ','])
}

fn is_data_by_context(span: Span) -> Option<bool> {
    let (before, text, after) = span.parts();
    let before_data = verbose!(
        r#"(?i-u) ( \b ( value(\ is|\ as)? | literal\ for\ [a-z]+ | values | input | string | literal | text | got
        | received | given | provided | was | actual | parse | parsing
          | convert | data | id | user(name)? | customer | tenant | product | item(\ named)? | sku | coupon | voucher
          | city | address | email | character
          | number | serial | barcode | reference | [gu]uid
          | postcode | zip | phone | iban | title | slug | currency | country | locale | near | information\ in
          | (unrecognized|unexpected)\ token
          | (postal|zip|promo|coupon|discount|country|currency|voucher)\ code
          | (idempotency|cache|partition|object|dedup[a-z]*)\ key )
        | [0-9]\ (of|x) | \$[0-9]+: | base\ [0-9]+ | to\ float | \b(Integer|Float|BigDecimal)\(\)
        | \b(parse)?(int|integer|float|decimal|date)\( | (syntax|range)\ for\ (type\ )? [a-z\ ]+
        | for\ enum\ [a-z_]+ ) [:=\ (\[]* $"#
    );
    let after_data = verbose!(
        r"^\ ( is\ not\ (a\ valid|valid\ JSON|of\ type|one\ of|a\ '|in\ list|a\ number|an\ integer|among)
        | is\ too\ (long|short) | is\ an\ invalid
        | does\ not\ (match|appear) | value\ (must|has) | (could|can)\ ?not\ be\ (parsed|converted\ to\ System)
        | was\ not\ (recognized|in\ a\ correct) )"
    );
    let after_name = verbose!(
        r"^\ ((is\ )? (required | missing | a\ required | null | undefined | not\ (allowed|defined|a\ function))
        | must\ | with\ value | is\ out\ of\ range\.\ It
        | (object|field|column|property|attribute|tag|operator|header|parameter|argument|service|table|queue|key
        |number) \b)"
    );
    let before_name = verbose!(
        r#"(?i-u) ( field | column | propert(y|ie) | attribute | key | table | relation | constraint | index | reading
        | setting | service
        | queue | topic | function | method | command | param(eter)? | argument | header | module | package | class
        | type | variable | bean
        | schema | database | collection | bucket | stream | template | flag | role | permission | scope | policy
        | action | event | handler
        | route | endpoint | host | element | member | named | symbol | constant | operator | operation | resource
        | provider | gateway
        | sequence | view | trigger | procedure | model | entity | struct | enum | secret | option | step | task
        | rule | claim | codec | object
        | circuit | breaker | bulkhead | limiter | dependency | upstream | downstream | backend | server | cluster
        | \bapi | \bdb | client | pool
        | consumer | listener | processor | connector | exchange | channel | plugin | extension | feature | stage
        | workflow | activity | \bjob
        | \b(prop|arg|var) | relationship | association | namespace | keyspace | section | metric | adapter
        | serializer | helper | partial | filter
        | (object|service|field|column|table)\ name | including | references | violat(ed|ion)
        | \b(request|call|rpc) | selector | expected | format | path
        | error | message | msg | reason | detail | description
        | cause | code | status | state ) s? (\(s\))? [:=\ (\[]* $"#
    );
    let before_file = verbose!(r"(?i-u) \b (file(\ ?name)?|attachment|upload) :?\ $");
    let own_file = verbose!(
        r"^ [A-Za-z_.-]* \. (json|ya?ml|env|ini|toml|conf|properties|pem|html|hbs|js|py) $"
    );
    let type_name = verbose!(
        r"^ (string|number|boolean|object|array|null|undefined|str|int|float|list|dict|NoneType) $"
    );
    let before_type = verbose!(r"(got|received|was|actual|convert) :?\ $");
    let member = verbose!(r#"["'] \ ? (:|=>) \ ? \[? $"#);
    let diagnostic_member = verbose!(
        r#"(?i-u) (err(or)?s?|code|type|message|msg|reason|details?|description|status|param|field|property|keyword
        |["'](title|path|loc|service|table|column|constraint|host|topic|queue)) ["'] \ ? (:|=>) \ ? \[? $"#
    );
    let subscripted = verbose!(r"[A-Z][A-Za-z0-9]* \[ $");

    let request = verbose!(
        r"^ \[? ( (?i-u: get|head|post|put|patch|delete ) | [A-Z]{4,} ) \]? [\ :]+ (https?: | ([a-z][a-z0-9.-]*)? /)"
    );

    if request.is_match(text) {
        Some(false)
    } else if subscripted.is_match(before) && after.starts_with(']') && !text.contains(' ') {
        // `Customer["email"]` is a field, whatever the class is called.
        Some(false)
    } else if member.is_match(before) {
        Some(
            !(diagnostic_member.is_match(before)
                || is_sentence(text)
                || text.ends_with("Error")
                || text.ends_with("Exception")),
        )
    } else if before_type.is_match(before) && type_name.is_match(text) {
        Some(false)
    } else if before_data.is_match(before) {
        let absent = verbose!(r"^\ (is\ )? (missing|required) \b");
        Some(
            !(absent.is_match(after) && verbose!(r"(?i-u) (input|value|data)\ $").is_match(before)),
        )
    } else if before_file.is_match(before) && !text.contains('/') {
        Some(!own_file.is_match(text))
    } else if before_name.is_match(before) || after_name.is_match(after) {
        Some(false)
    } else {
        after_data.is_match(after).then_some(true)
    }
}

/// Programs have few nouns for their own parts and businesses have many, so a word after an unknown
/// noun is data.
fn is_data_by_content(span: Span) -> bool {
    let (before, text, after) = span.parts();
    let identifier = verbose!(
        r"^ [$@:]? [A-Za-z_][A-Za-z0-9]* ( [a-z][A-Z] | [_.\\\[(] | :: ) [^\ ]* $ | [A-Za-z] \( .* \) $
        | ^ [a-z0-9]+:// | ^ [a-z]+ : [^\ ]+ $ | ^/
        | -(service|svc|api|db|gateway) $"
    );
    let no_noun = verbose!(
        r"(?i-u) ( ^ | (?u:[^a-z\ ]) | \b (a|an|the|to|from|for|in|on|of|at|as|by|with|and|or|no|not|is|but|because
        |during|until|before|after|into|via|missing|find|(read|load|call|reach|await|fetch|start|open)(ing)?
        |resolve|(resolv|invok|execut|runn)ing|[a-z]+ed) ) \ * $"
    );
    let about_fields =
        verbose!(r"(?i-u) missing | required | validat | value\ for | field | propert");
    let is_whole = before.is_empty() && after.is_empty();
    if is_whole || identifier.is_match(text) {
        false
    } else if text.contains(' ') {
        !is_sentence(text)
    } else {
        // A quote in parentheses is judged by the word before them.
        let before = before
            .strip_suffix('(')
            .filter(|rest| rest.ends_with(' '))
            .unwrap_or(before);
        let is_proper_noun = before.ends_with(' ')
            && text.starts_with(char::is_uppercase)
            && !about_fields.is_match(before);
        text.chars().count() < 2 || is_proper_noun || !no_noun.is_match(before)
    }
}
