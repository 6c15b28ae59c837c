//! Whether an error still says what a title from an earlier fingerprint said.

use nixie_letters::{MASKED, Reading};

/// Today's class can be wider than the title's, as `no rate for <value>` is than `no rate for Oslo`. A title that names
/// no error has no words to look for.
pub fn are_in(title: &str, reading: &Reading) -> bool {
    let title = title.to_lowercase().replace(MASKED, " ");
    if title.starts_with("no error known") {
        return true;
    }
    let mut said = reading.title.to_lowercase();
    for text in [&reading.error_type, &reading.error_text, &reading.stack] {
        said.push('\n');
        said.push_str(&text.as_deref().unwrap_or_default().to_lowercase());
    }
    let between_marks = title
        .split('<')
        .map(|piece| piece.split_once('>').map_or(piece, |(_, rest)| rest));
    between_marks
        .flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric()))
        .all(|word| said.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_counts_but_no_mark() {
        let reading = Reading {
            title: "order <n> has no rate for <value>".into(),
            error_text: Some("order 48113 has no rate for Oslo".into()),
            ..Reading::default()
        };
        for (title, expected) in [
            ("Order <id> has no rate for OSLO", true),
            ("order [masked] has no rate for Os…", true),
            ("No error known: JSON {error, original}", true),
            ("order <n> has no rate for Lyon", false),
            ("order 48114", false),
        ] {
            assert_eq!(are_in(title, &reading), expected, "{title}");
        }
    }
}
