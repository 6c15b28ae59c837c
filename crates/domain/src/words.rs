//! Numbers as people read them, the same in pages, errors and the audit trail.

/// 50000 as "50,000".
pub fn number(value: i64) -> String {
    let digits = value.unsigned_abs().to_string();
    let mut text = String::from(if value < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 message", "2,000 messages".
pub fn count(value: i64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        number(value),
        if value == 1 { "" } else { "s" }
    )
}

/// A length of time in its most telling unit: "45 seconds", "83 minutes", "3 days".
pub fn span(seconds: i64) -> String {
    let rounded = |unit: i64| seconds.saturating_add(unit / 2) / unit;
    match seconds {
        ..100 => count(seconds.max(0), "second"),
        100..6000 => count(rounded(60), "minute"),
        6000..172_800 => count(rounded(3600), "hour"),
        _ => count(rounded(86_400), "day"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_spans_read_naturally() {
        assert_eq!(
            [0, 999, 1000, -1_234_567].map(number),
            ["0", "999", "1,000", "-1,234,567"]
        );
        assert_eq!(
            [-3, 1, 5000, 7200, 260_000].map(span),
            ["0 seconds", "1 second", "83 minutes", "2 hours", "3 days"]
        );
    }
}
