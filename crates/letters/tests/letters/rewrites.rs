use nixie_letters::{Mask, editable, rewrite};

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
