//! Normalizes a template before it goes into a fingerprint.

use std::collections::BTreeSet;

/// A pattern for the unit of size, time, weight, length or money after a number.
pub const UNIT: &str = r"( \ ? ( ( (?i-u: ([kmgt]i?)?b | (k|m|g|kilo|mega|giga)?(bytes?|bits?|bps|octets?)
    | [mn]?s | m?secs? | (milli|micro|nano)?seconde?s? | mins? | minut[eo]s? | h | hrs? | hours? | days? | weeks?
    | months? | years? | sekunden? | minuten | stunden? | tagen? | segundos? | horas? | heures? | jours?
    | [km]?g | lbs? | [kcm]?m | cents? | dollars? | euros? | usd | eur | gbp | kr ) | [KMG]?o | µs ) (/s)? \b
    | \p{Sc} | zł | Kč | [КМГ]?Б | ミリ秒 | 毫秒 | 秒 | 分钟? | 時間 | 小时 ) )";

/// A hex id can happen to be all digits, a list can have any length and order, and an amount any
/// unit. None of that makes another cause, so each run of placeholders counts as one, and a
/// repeated clause counts once.
pub fn normalize(template: &str) -> String {
    let placeholders = verbose!(
        &r#"[-+_$\#"'(\[<~]* ([A-Z]{0,2} \p{Sc} \ ?)? -? MARK ( ([-.,:/_+=$€£\#\ "'()]{0,4} | ["']?,?\ (and|or)\ ["']?) MARK )* [-_"')\]]* UNIT"#
            .replace("MARK", r"( <(id|n|time|email|ip|value|currency)> UNIT | \[masked\]
            | \b(us|eu|ap|sa|ca|me|af)-[a-z]+-(<id>|[0-9]) )")
            .replace("UNIT", &[UNIT, "?"].concat())
    );
    let mut plain = String::with_capacity(template.len());
    for (number, between) in placeholders.split(template).enumerate() {
        if number == 0 {
            plain.push_str(between);
        } else {
            let (noun, rest) = singular(between);
            plain.extend(["<>", noun, rest]);
        }
    }

    Vec::from_iter(clauses(&plain)).concat()
}

/// A one-word label stays with its clause, so that `from: A, to: B` is not `from: B, to: A`.
fn clauses(text: &str) -> BTreeSet<String> {
    let mut clauses = BTreeSet::new();
    for statement in text.split([';', ',']).flat_map(|part| part.split(". ")) {
        let mut label = "";
        for clause in statement.split(':') {
            let clause = clause.trim_matches([' ', '.', '[', ']', '{', '}']);
            if !matches!(clause, "" | "<>") {
                clauses.insert([label, ":", clause, ";"].concat());
            }
            label = if clause.contains([' ', '<']) {
                ""
            } else {
                clause
            };
        }
    }
    clauses
}

/// Splits off the first word without its ending, since `1 retry` becomes `2 retries`.
fn singular(text: &str) -> (&str, &str) {
    let letters = text
        .bytes()
        .skip(1)
        .take_while(u8::is_ascii_lowercase)
        .count();
    if !text.starts_with(' ') {
        return ("", text);
    }
    let (noun, rest) = text.split_at(1 + letters);
    (noun.trim_end_matches(['s', 'e', 'i', 'y']), rest)
}
