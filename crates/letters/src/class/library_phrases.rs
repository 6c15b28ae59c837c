//! Replaces data and noise that are recognised by the fixed words that a library puts around them.

use std::{borrow::Cow, sync::LazyLock};

use super::replace::ReplaceRules;

#[rustfmt::skip]
const PHRASES: &[(&str, &str)] = &[
    // Where it happened: Lambda's prefixes, Spring Kafka's wrapper, frames and files on the same line
    (r"^ (RequestId:\ \S+\ Error: | [0-9-]{10}T\S+\ [0-9a-f-]{36}) \ ", ""),
    (r"^ Listener\ (method\ '.*'\ threw\ exception | failed) ;\ ", ""),
    (r"\s+ at\ [A-Za-z0-9_.$<>]+ \ ? \( [^()]* \.(java|kt|[cm]?js|ts) : [0-9]+ .*", ""),
    (r"(,\ called)? \ in\ /\S+\.php (:|\ on\ line\ ) [0-9]+", ""),
    (r"^ [^\s:]+ : [0-9]+ :in\ [`'] [^']* ':\ ", ""),
    // Databases, which echo the query and the row
    (r#"" [\s.;,]* (DETAIL|Detail): .*"#, "\""),
    (r"\)=\( .* \) (\ already|\ is\ |\ conflicts|\.?$)", ")=(<value>)$1"),
    (r"(Failing\ row\ contains | duplicate\ key\ value\ is | Truncated\ value:) \ .*", "$1 <value>"),
    (r"(Duplicate\ entry) \ '.*' (\ for\ key)", "$1 '<value>'$2"),
    (r"(dup\ key:\ \{\ [^:]*:) .* \}", "$1 <value> }"),
    (r"(syntax\ to\ use\ near) \ '.*'", "$1 '<value>'"),
    (r"\ ( \((Connection:\ \S+\ )?SQL: | \[SQL: | \[parameters: ) .*", ""),
    (r"^ (insert\ into|update|select|delete\ from) \ .* [`\x22)?0-9'] \ -\ ", ""),
    // JSON parsers, which quote the text around the fault
    (r"(Unexpected\ token) \ .* (\ is\ not\ valid\ JSON|\ in\ JSON)", "$1 <value>$2"),
    (r"(unexpected\ token\ at) \ '.*", "$1 '<value>'"),
    (r"\ \(code\ [0-9]+ (\ /\ 0x[0-9a-f]+)? \)\)", ")"),
    (r"\ ? at\ \[Source: .* (column|offset):\ \#?[0-9]+\]", ""),
    // Validators and runtimes, which show the value
    (r"input_value= .* ,\ input_type= [A-Za-z]+", "input_value=<value>"),
    (r"(rejected\ value | Rejected\ value:) \ \[ [^\]]* \]", "$1 [<value>]"),
    (r"(No\ enum\ constant\ ([a-z0-9]+\.)* [A-Z][A-Za-z0-9$]* (\.[A-Z][a-z][A-Za-z]*)* ) \. .*", "$1.<value>"),
    (r"\#< ([A-Z][A-Za-z:]*) [\ :] [^A-Z] .* >", "#<$1>"),
    (r"(undefined\ method\ \S+\ for\ ) .+ : ([A-Z][A-Za-z]*) $", "$1$2"),
    (r"(unallowed\ value) \ [^']+ | (\ is) \ <.*> (\ of\ type\ <class)", "$1$2 <value>$3"),
    (r"(Could\ not\ convert\ string\ to\ [A-Za-z]+:) \ .* (\.\ Path\ ')
        | (enum\ value) \ [^'\x22]+ (\ for\ )", "$1$3 <value>$2$4"),
    (r"\.?\ (Perhaps\ you\ meant | Did\ you\ mean) .*", ""),
    (r"(parse\ ([a-z]+\ )? (string|value|input|text)) \ \( ([^()] | \([^()]*\))* \)", "$1 (<value>)"),
    (r"(at\ (position|index|offset)\ [0-9]+) \ \(.\)", "$1 (<value>)"),
    // DynamoDB gives a reason for each item of a transaction.
    (r"(specific\ reasons\ \[) (None,\ )* ([A-Za-z]+) (,\ None)*", "$1$3"),
    (r"(Received\ type\ [a-z]+) \ \(.*\)", "$1"),
    (r#"(?i-u) ( \b (invalid|malformed|bad|illegal|unparse?able|not\ a\ valid|unknown|unsupported|unrecogni[sz]ed|(not
        |to)\ parse) \ ([a-z]+\ )?
        (e-?mail|address|date|time|timestamp|uuid|ur[il]|number|phone|string|value|amount|quantity|price|id|postcode
        |iban|format|zone|timezone|locale
        |encoding|charset|currency|country|coupon|sku|(currency|country|postal|zip|promo
        |coupon)\ code) (\ specified)? \ ? (:\ |\ \() ) 
        # Several small words are a reason.
        (?u: ( [^\s'"`():]+ | [^\s'"`():a-z] [^\s'"`():]* (\ [^\s'"`():]+){1,2}
        | [^\s'"`():]+ (\ [^\s'"`():]+)? \ [^\s'"`():a-z] [^\s'"`():]* ) (?<end>\)?) ) $"#, "$1<value>$end"),
    (r"(\ at\ index\ [0-9]+: | already\ been\ added\.\ Key: | Invalid\ regular\ expression:
        | DecimalError\]\ Invalid\ argument: | operator\ to\ search\ for\ \S+\ in) \ .*", "$1 <value>"),
    (r"(Duplicate\ key) \ .* (\ \(attempted\ merging) .*", "$1 <value>"),
    (r"(Cannot\ convert) \ .* (\ to\ a\ BigInt) | (Character) \ . (\ is\ neither)", "$1$3 <value>$2$4"),
    // The id of a call, whatever it looks like
    (r"(?i-u) ( (request|trace|correlation|host|connection) [-_\ ]? id [:=]\ ? ) [A-Za-z0-9+/=_-]{6,}", "$1<id>"),
    (r"\ \(reached\ max\ retries:\ [0-9]+\)", ""),
    (r"[\ ,]* \(? (and|\+) \ ? [0-9]+\ (more|others?) (\ errors?)? \)?", ""),
];

pub fn mark(text: &str) -> Cow<'_, str> {
    static RULES: LazyLock<ReplaceRules> = LazyLock::new(|| ReplaceRules::new(PHRASES));
    RULES.apply(text)
}
