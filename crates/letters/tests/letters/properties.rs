use nixie_letters::{Mask, ParsedLetter, canonical, editable, mask, original, read, rewrite};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{envelope, failure, letter, planted::HIDING_PLACES, seeded, with_attributes};

/// Text made of the pieces that the scanners react to.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = select(vec![
        "{",
        "}",
        "[",
        "]",
        "(",
        ")",
        "\"",
        "'",
        "\\",
        "\\\"",
        "\\u0000",
        "\\ud800",
        "\\u",
        ":",
        "=",
        ",",
        ";",
        " ",
        "\n",
        "\0",
        "<",
        ">",
        "</",
        "é",
        "注",
        "“",
        "”",
        "😀",
        "password",
        "token",
        "cookie",
        "API key",
        "Bearer ",
        "password is ",
        "://",
        "@",
        "_",
        "-",
        ".",
        "b",
        "1e9",
        "4242424242424242",
        "null",
    ]);
    vec(
        prop_oneof![8 => pieces.prop_map(String::from), 1 => ".{0,3}"],
        0..24,
    )
    .prop_map(|pieces| pieces.concat())
}

fn json_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        awkward_text().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        Just(Value::Null)
    ];
    leaf.prop_recursive(4, 16, 3, |inner| {
        let key = prop_oneof![Just("secret".to_owned()), awkward_text()];
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec((key, inner.clone()), 0..3).prop_map(Value::from_iter),
            inner.prop_map(|value| value.to_string().into()),
        ]
    })
}

const IDS: &str = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|01[0-9A-HJKMNP-TV-Z]{24}|[0-9a-f]{12,40}|[1-9][0-9]{3,29}\
    |(ord|cus)_[A-Z0-9][A-Za-z0-9]{5,13}|[A-Z]{3}-[0-9]{7}|[a-z]{3,8}@example\\.com";

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn anything_can_be_read(text in awkward_text()) {
        let quoted = json!(text).to_string();
        let lambda = with_attributes(letter(&text), &[("RequestID", "r"), ("ErrorCode", &text), ("ErrorMessage", &text)]);
        for letter in [letter(&text), letter(&quoted), envelope(&text), envelope(&quoted), lambda] {
            let reading = read(&letter, &crate::keyed(&[&text, ""]));
            let strings = [reading.title, reading.preview].into_iter().chain(reading.error_text).chain(reading.business_keys.into_iter().map(|(_, key)| key));
            prop_assert!(strings.chain(reading.terms.to_vec()).chain(reading.facets).all(|string| !string.contains('\0')));
            let _ = (original(&letter), ParsedLetter::new(&letter, nixie_letters::Pointers::NONE).claimed_message_id(), canonical(&letter.body));
        }
    }

    #[test]
    fn masked_json_is_json(value in json_value()) {
        let json = json!([value]).to_string();
        prop_assert!(serde_json::from_str::<Value>(&mask(&json)).is_ok(), "{}", mask(&json));
    }

    #[test]
    fn layout_does_not_change_the_canonical_form(value in json_value()) {
        let (compact, pretty) = (format!("{value}"), format!("{value:#}"));
        prop_assert_eq!(canonical(&compact), canonical(&pretty));
    }

    #[test]
    fn an_unchanged_draft_is_the_body(text in awkward_text(), value in json_value()) {
        for body in [format!("{text}."), format!("{value}"), format!("{value:#}")] {
            let body = body.replace(|char| matches!(char, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}'), "");
            prop_assert_eq!(rewrite(&body, &editable(&body, &Mask::default()), &Mask::default()), Ok(body));
        }
    }

    #[test]
    fn no_rewrite_shows_a_secret(place in select(&HIDING_PLACES[..]), at in 0..40_usize, cut in 0..6_usize, typed in awkward_text()) {
        let body = place.replace('§', "Xy7zq");
        let mut edited = editable(&body, &Mask::default());
        edited.replace_range(at.min(edited.len())..(at + cut).min(edited.len()), &typed);
        let shown = rewrite(&body, &edited, &Mask::default()).map_or_else(|error| error, |body| mask(&body).into());
        prop_assert!(!shown.contains("7zq"), "{shown}");
    }

    #[test]
    fn fingerprints_ignore_planted_ids(id in IDS, other in IDS, millis in 0..100_000) {
        let error = |id: &str, millis| failure(&format!("quote for {id} failed after {millis} ms: HTTP 503, key '{id}'"));
        let (one, other) = (error(&id, millis), error(&other, 1));
        prop_assert_eq!(one.fingerprint, other.fingerprint, "{} and {}", one.title, other.title);
    }
}
