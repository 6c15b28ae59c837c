//! Tells names, titles and keys apart.

use std::sync::LazyLock;

use regex::Regex;

use super::rows::Row;

/// `order_id` is `Order ID` is `orderId`.
pub fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|char| char.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
        && (letters(one).next().is_some() || !one.is_empty() && one == other)
}

/// Whether `text` is more likely a column's name than the first of the keys `below` it.
pub fn looks_like_name(text: &str, below: &[&str]) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(^|[ _.-])(?i:id|key|no|number|ref|reference|code)s?$|[a-z](Id|ID|Key|Number)s?$",
        )
        .expect("a valid pattern")
    });
    let with_digits = below.iter().filter(|key| has_digit(key)).count();
    !text.is_empty()
        && !has_digit(text)
        && (NAME.is_match(text) || with_digits * 10 > below.len() * 9)
}

/// Sorting a file, or joining two, can leave keys above the header, where titles are passed over.
pub fn check_titles(rows: &[Row], header: usize, index: usize) -> Result<(), String> {
    let first_key = rows.get(header + 1).map(|row| row.text(index));
    let is_data = |row: &&Row| {
        let text = row.text(index);
        row.filled().count() >= rows[header].filled().count().min(2)
            && !text.is_empty()
            && first_key.is_none_or(|key| outline(key) == outline(text))
    };
    match rows[..header].iter().find(is_data) {
        Some(row) => Err(row.refusal("which looks like data above the header: move the header to the top, or delete this line")),
        None => Ok(()),
    }
}

fn outline(text: &str) -> [bool; 3] {
    [has_digit(text), has_space(text), is_date(text)]
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn has_space(text: &str) -> bool {
    text.contains(char::is_whitespace)
}

pub fn is_date(text: &str) -> bool {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[./][0-9]{1,2}[./][0-9]{2,4})($|[T ])")
            .expect("a valid pattern")
    });
    DATE.is_match(text)
}
