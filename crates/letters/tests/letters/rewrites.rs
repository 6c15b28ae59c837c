use nixie_letters::{Mask, editable, rewrite};
use proptest::{collection::vec, prelude::*};

use crate::seeded;

const BODY: &str = r#"{"n":1.10,"token":"a\u0062c","pin":1234,"auth":{"a": 1}}"#;

#[test]
fn placeholders_are_numbered_past_those_in_the_body() {
    assert_eq!(
        editable(BODY, &Mask::default()),
        r#"{"n":1.10,"token":"[masked:1]","pin":"[masked:2]","auth":"[masked:3]"}"#
    );
    assert_eq!(
        editable("[masked:1] token=x1", &Mask::default()),
        "[masked:1] token=[masked:2]"
    );
}

#[test]
fn secrets_and_layout_come_back() {
    #[rustfmt::skip]
    let cases = [
        (BODY, "{\r\n \"auth\": \"[masked:3]\",\r\n \"pin\": \"[masked:2]\", \"a b\": 2.0\r\n}", r#"{"auth":{"a": 1},"pin":1234,"a b":2.0}"#),
        ("{\"a\":1}\n", "{ \"a\": 2 }", "{\"a\":2}\n"),
        ("{\n \"a\": 1\n}", "{\r\n \"a\": 2\r\n}", "{\n \"a\": 2\n}"),
        ("a\r\nb", "a\r\nc", "a\r\nc"),
        (r#"{"token":"abc"#, r#"{"token":"[masked:1]"}"#, r#"{"token":"abc"}"#),
        ("was [masked]", "is [masked]", "is [masked]"),
    ];
    for (body, edited, expected) in cases {
        assert_eq!(
            rewrite(body, edited, &Mask::default()).as_deref(),
            Ok(expected)
        );
    }
}

#[test]
fn a_refusal_says_why() {
    #[rustfmt::skip]
    let cases = [
        (BODY, "{\r\n\"n\" 1}", "line 2 column 5"),
        (BODY, r#"{"token":"[masked]"}"#, "stands for no value"),
        (BODY, r#"{"token":"[masked:4]"}"#, "stands for no value"),
        (BODY, r#"{"token":"[Masked: 1]"}"#, "stands for no value"),
        (BODY, r#"{"note":"[masked:1]"}"#, "no longer masked"),
        (BODY, r#"{"pin":"0[masked:2]"}"#, "whole value"),
        (BODY, " ", "empty"),
        ("text", "a\u{1}", "U+0001"),
        (r#"{"token": x1, "a": 1}"#, r#"{"token": "[masked:1]", "a": 2}"#, "not be valid JSON"),
    ];
    for (body, edited, reason) in cases {
        let error = rewrite(body, edited, &Mask::default()).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

/// As a browser sends back the text of a text area.
fn submitted(shown: &str) -> String {
    let text = shown.replace("\r\n", "\n").replace('\r', "\n");
    text.strip_prefix('\n')
        .unwrap_or(&text)
        .replace('\n', "\r\n")
}

#[test]
fn what_an_edit_leaves_alone_keeps_its_bytes() {
    #[rustfmt::skip]
    let cases = [
        (r#"{"a": 1, "b": 2}"#, "{\r\n  \"a\": 1,\r\n  \"b\": 2\r\n}", r#"{"a": 1, "b": 2}"#),
        (r#"{"a": 1, "b": 2}"#, r#"{"z":0,"a":1,"b":[2,3]}"#, r#"{"z": 0, "a": 1, "b": [2, 3]}"#),
        ("{\r\n\t\"a\": 1\r\n}\r\n", r#"{"a":1,"b":2}"#, "{\r\n\t\"a\": 1,\r\n\t\"b\": 2\r\n}\r\n"),
        (r#"{"a" :1,  "b":2 }"#, r#"{"b":2}"#, r#"{"b":2 }"#),
        // Only its mask makes this one JSON, which the page then indents.
        (r#"{"token":"a\qb"}"#, "{\r\n  \"token\": \"[masked:1]\"\r\n}", r#"{"token":"a\qb"}"#),
        ("a\r\nb", "a\nb", "a\r\nb"),
        ("\n ", " ", "\n "),
        ("\na\rb\nc\r\n", "a\r\nB\r\nc\r\n", "\na\rB\nc\r\n"),
        ("a\nb\r\nc\r", "a\r\nnew\r\nb\r\nc\r\n", "a\nnew\nb\r\nc\r"),
    ];
    for (body, edited, expected) in cases {
        let rewritten = rewrite(body, edited, &Mask::default());
        assert_eq!(rewritten.as_deref(), Ok(expected));
    }
}

#[test]
fn a_deliberate_difference_is_sent() {
    for (body, edited) in [
        (r#"{"a":1.0}"#, r#"{"a":1}"#),
        (r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#),
        (r#"{"a":"x y"}"#, r#"{"a":"x  y"}"#),
        (r#"{"a":"x\r\n"}"#, r#"{"a":"x\n"}"#),
        ("a b", "a  b"),
        ("a\n", "a"),
        ("a", "\na"),
        ("\na", "b"),
        ("a\r\nb", "a\nc"),
        ("a\nb", "a\r\nb\nc\r"),
    ] {
        assert_eq!(
            rewrite(body, edited, &Mask::default()).as_deref(),
            Ok(edited)
        );
    }
}

#[test]
fn a_wide_layout_cannot_multiply() {
    let body = format!("[1,{}2]", " ".repeat(100_000));
    let edited = format!("[{}2]", "1,".repeat(100_000));
    let error = rewrite(&body, &edited, &Mask::default()).unwrap_err();
    assert!(error.contains("8 MiB"), "{error}");
}

const TOKENS: &str = r#"{ "n" : 1.10 , "token" : "a\u0062c" , "pin" : 12 , "list" : [ [ ] , { } , "x,\t:y" , null ] }"#;

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn json_keeps_its_whitespace(gaps in vec("[ \t\r\n]{0,2}", 64), shown_gaps in vec("[ \n]{0,2}", 64)) {
        let laid_out = |text: &str, gaps: &[String]| -> String {
            let tokens = text.split(' ').chain([""]);
            gaps.iter().zip(tokens).flat_map(|(gap, token)| [gap, token]).collect()
        };
        let (body, mask) = (laid_out(TOKENS, &gaps), Mask::default());
        let edited = submitted(&laid_out(&editable(TOKENS, &mask), &shown_gaps));
        prop_assert_eq!(rewrite(&body, &edited, &mask), Ok(body.clone()));
        let change = |text: &str| text.replace("1.10", "2").replace("null", "true");
        prop_assert_eq!(rewrite(&body, &change(&edited), &mask), Ok(change(&body)));
    }

    #[test]
    fn text_keeps_its_line_ends(body in "[\r\n]{0,3}first([\r\n]{1,3}(x| |é|token=ab1 )){0,6}[\r\n]{0,3}") {
        let mask = Mask::default();
        let edited = submitted(&editable(&body, &mask));
        prop_assert_eq!(rewrite(&body, &edited, &mask), Ok(body.clone()));
        prop_assert_eq!(rewrite(&body, &edited.replace('x', "yz"), &mask), Ok(body.replace('x', "yz")));
    }
}
