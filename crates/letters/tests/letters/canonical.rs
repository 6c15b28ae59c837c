use nixie_letters::canonical;

#[test]
fn writing_json_anew_keeps_its_form() {
    for (sent, returned) in [
        (
            r#"{"a":1,"b":{"d":[1,2],"c":null}}"#,
            "{ \"b\": {\"c\": null, \"d\": [1, 2]},\n \"a\": 1 }\n",
        ),
        (
            r#"{"é":"a/b 😀\n"}"#,
            r#"{"\u00e9":"a\/b \ud83d\ude00\u000a"}"#,
        ),
        ("[10.50, 1.0, 100, 0.0, 0.001]", "[10.5, 1, 1E+2, 0, 1e-3]"),
        (r#"[[], {}, "\ud800"]"#, r#"[[],{},"\ud800"]"#),
    ] {
        assert_eq!(canonical(sent), canonical(returned));
    }
}

#[test]
fn different_payloads_stay_different() {
    for (one, other) in [
        ("9007199254740993", "9007199254740992"),
        (
            "[123456789012345678901234567890]",
            "[123456789012345678901234567891]",
        ),
        ("[1,2]", "[2,1]"),
        ("[[1],2]", "[[1,2]]"),
        ("[10]", "[1]"),
        ("[-1]", "[1]"),
        ("[1]", r#"["1"]"#),
        (r#"{"a":null}"#, "{}"),
        (r#""\ud800""#, r#""\ud801""#),
    ] {
        assert_ne!(canonical(one), canonical(other));
    }
}

#[test]
fn other_text_is_itself() {
    for text in ["", " reindex  shelf ", r#"{"cut": 1"#] {
        assert_eq!(canonical(text), text);
    }
}
