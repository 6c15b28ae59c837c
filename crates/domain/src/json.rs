//! Laying JSON out for reading. Only whitespace changes, so numbers keep their digits.

/// Deeper levels share this indentation, so that the result grows no faster than the text.
const MAX_INDENT: usize = 16;

/// None unless `text` is JSON.
pub fn indent_json(text: &str) -> Option<String> {
    serde_json::from_str::<serde::de::IgnoredAny>(text).ok()?;
    let mut laid_out = String::with_capacity(text.len());
    let (mut depth, mut in_string, mut escaped, mut previous) = (0, false, false, ' ');
    for character in text.chars() {
        if in_string {
            in_string = escaped || character != '"';
            escaped = !escaped && character == '\\';
            laid_out.push(character);
            continue;
        }
        if character.is_whitespace() {
            continue;
        }
        let (opened, closes) = (
            matches!(previous, '{' | '['),
            matches!(character, '}' | ']'),
        );
        depth = depth + usize::from(opened) - usize::from(closes);
        if opened != closes || previous == ',' {
            laid_out.push('\n');
            laid_out.extend(std::iter::repeat_n("  ", depth.min(MAX_INDENT)));
        } else if previous == ':' {
            laid_out.push(' ');
        }
        laid_out.push(character);
        (in_string, previous) = (character == '"', character);
    }
    Some(laid_out)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::Value;

    use super::*;

    #[test]
    fn numbers_keep_their_digits_and_keys_their_order() {
        let laid_out = indent_json(r#"{"z":123456789012345678901234567890, "a":[1.10,{}]}"#);
        let expected =
            "{\n  \"z\": 123456789012345678901234567890,\n  \"a\": [\n    1.10,\n    {}\n  ]\n}";
        assert_eq!(laid_out.as_deref(), Some(expected));
        assert_eq!(indent_json("{not json"), None);
    }

    #[test]
    fn deep_nesting_stays_linear() {
        let text = "[".repeat(50_000) + &"]".repeat(50_000);
        assert!(indent_json(&text).unwrap().len() < text.len() * 40);
    }

    fn values() -> impl Strategy<Value = Value> {
        let text = r#"[a"\\{}\[\],: ]{0,6}"#;
        let leaf = prop_oneof![
            any::<i64>().prop_map(Value::from),
            text.prop_map(Value::from)
        ];
        leaf.prop_recursive(4, 24, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text, inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_layout_is_serde_jsons(value in values()) {
            prop_assert_eq!(indent_json(&value.to_string()), Some(format!("{value:#}")));
        }
    }
}
