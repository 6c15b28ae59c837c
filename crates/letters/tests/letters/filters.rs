use nixie_letters::{Attribute, AttributeValue, Letter, passes_filters};

use crate::{letter, with_attributes};

const YES: Option<bool> = Some(true);
const NO: Option<bool> = Some(false);

fn passes(patterns: &[&str], letter: &Letter) -> Option<bool> {
    passes_filters(
        &Vec::from_iter(patterns.iter().map(ToString::to_string)),
        letter,
    )
}

#[test]
fn a_rule_judges_a_value() {
    #[rustfmt::skip]
    let cases: [(&str, &[&str], &[&str]); 20] = [
        (r#""a", "b""#, &[r#""a""#, r#""\u0062""#, r#"["x", ["b"]]"#], &[r#""A""#, "[]", r#"{"a":"a"}"#]),
        ("300", &["300"], &["300.0", "3.0e2", r#""300""#]),
        ("9007199254740993", &["9007199254740993"], &["9007199254740992"]),
        ("true", &["true"], &["false", r#""true""#]),
        ("null", &["null"], &[r#""""#, r#""null""#]),
        (r#""""#, &[r#""""#], &["null"]),
        (r#"{"exists":true}"#, &["0", "null", "[1]"], &[r#"{"a":1}"#, "[]"]),
        (r#"{"exists":false}"#, &[r#"{"a":1}"#, "[]"], &["0", "null"]),
        (r#"{"prefix":"1-"}"#, &[r#""1-a""#], &[r#""a1-""#]),
        (r#"{"prefix":"1"}"#, &[r#""12""#], &["12"]),
        (r#"{"suffix":".png"}"#, &[r#""a.png""#], &[r#""a.PNG""#]),
        (r#"{"suffix":{"equals-ignore-case":".png"}}"#, &[r#""a.PNG""#], &[r#""a.gif""#]),
        (r#"{"equals-ignore-case":"Éva"}"#, &[r#""éVA""#], &[r#""Évas""#]),
        (r#"{"anything-but":"a"}"#, &[r#""b""#, "1", r#"["a","b"]"#], &[r#""a""#, "[]"]),
        (r#"{"anything-but":[1,2]}"#, &["3"], &["2"]),
        (r#"{"anything-but":{"prefix":"a"}}"#, &[r#""ba""#], &[r#""ab""#]),
        (r#"{"anything-but":{"equals-ignore-case":["a","b"]}}"#, &[r#""c""#], &[r#""B""#]),
        (r#"{"numeric":["=",300]}"#, &["300.0", "3e2"], &["301", r#""300""#]),
        (r#"{"numeric":[">",10,"<=",20]}"#, &["10.5", "20"], &["10", "21", "null"]),
        (r#"{"numeric":[">=",-1,"<",0]}, "none""#, &["-1", r#""none""#], &["0"]),
    ];
    for (rules, passing, dropped) in cases {
        let pattern = format!(r#"{{"body":{{"v":[{rules}]}}}}"#);
        for (values, expected) in [(passing, YES), (dropped, NO)] {
            for value in values {
                let sent = letter(format!(r#"{{"v":{value}}}"#));
                assert_eq!(passes(&[&pattern], &sent), expected, "{rules} on {value}");
            }
        }
        let if_absent = Some(rules == r#"{"exists":false}"#);
        assert_eq!(passes(&[&pattern], &letter("{}")), if_absent, "{rules}");
    }
}

#[test]
fn a_pattern_judges_a_body() {
    const ORDER: &str =
        r#"{"a":1,"b":{"c":2},"d.e":3,"big":6e9,"lines":[{"x":1,"y":1},{"x":2,"y":2}]}"#;
    #[rustfmt::skip]
    let cases = [
        (r#"{"a":[1],"b":{"c":[2]}}"#, ORDER, YES),
        (r#"{"a":[1],"b":{"c":[3]}}"#, ORDER, NO),
        (r#"{"z":{"c":[{"exists":false}]}}"#, ORDER, YES),
        (r#"{"$or":[{"a":[2]},{"b":{"c":[2]}}]}"#, ORDER, YES),
        (r#"{"a":[2],"$or":[{"a":[1]},{"b":{"c":[2]}}]}"#, ORDER, NO),
        (r#"{"lines":{"x":[2],"y":[2]}}"#, ORDER, YES),
        (r#"{"lines":{"x":[3]}}"#, ORDER, NO),
        (r#"{"d.e":[3]}"#, ORDER, YES),
        // The formats of the body and of its pattern must agree.
        (r#"[{"prefix":"Result: "}]"#, "Result: 1", YES),
        (r#"[{"prefix":"Result: "}]"#, "Error", NO),
        (r#"[{"prefix":"{"}]"#, ORDER, NO),
        (r#"{"a":[{"exists":false}]}"#, "{not json", NO),
        // These cannot be judged.
        (r#"{"lines":{"x":[1],"y":[2]}}"#, ORDER, None),
        (r#"{"b.c":[2]}"#, ORDER, None),
        (r#"{"d":{"e":[3]}}"#, ORDER, None),
        (r#"{"big":[{"numeric":[">",0]}]}"#, ORDER, None),
        (r#"{"a":[{"numeric":[">"]}]}"#, ORDER, None),
        (r#"{"a":[{"cidr":"10.0.0.0/8"}]}"#, ORDER, None),
        (r#"{"a":[{"anything-but":{"wildcard":"*"}}]}"#, ORDER, None),
        (r#"{"a":1}"#, ORDER, None),
        (r#"{"a":[]}"#, ORDER, None),
        (r#"["12"]"#, "12", None),
    ];
    for (rules, body, expected) in cases {
        let pattern = format!(r#"{{"body":{rules}}}"#);
        assert_eq!(passes(&[&pattern], &letter(body)), expected, "{rules}");
    }
    let deep = format!(r#"{{"a":{}{}}}"#, "[".repeat(50_000), "]".repeat(50_000));
    assert_eq!(passes(&[r#"{"body":{"a":[1]}}"#], &letter(deep)), None);
}

#[test]
fn one_matching_pattern_is_enough() {
    const UNKNOWN: &str = r#"{"attributes":{"SenderId":["x"]}}"#;
    let mut sent = with_attributes(letter("text"), &[("kind", "order")]);
    let bytes = Attribute {
        data_type: "Binary".into(),
        value: AttributeValue::Binary(b"abc".into()),
    };
    sent.attributes.insert("raw".into(), bytes);
    #[rustfmt::skip]
    let cases: [(&[&str], _); 12] = [
        (&[], YES),
        (&[r#"{"body":{"a":[1]}}"#, r#"{"body":["text"]}"#], YES),
        (&[r#"{"body":["a"]}"#, r#"{"body":["b"]}"#], NO),
        (&[r#"{"messageAttributes":{"kind":{"stringValue":["order"],"dataType":["String"]}}}"#], YES),
        (&[r#"{"messageAttributes":{"kind":{"stringValue":["refund"]}}}"#], NO),
        (&[r#"{"messageAttributes":{"raw":{"binaryValue":["YWJj"]}}}"#], YES),
        (&[r#"{"$or":[{"body":["a"]},{"eventSource":["aws:sqs"]}]}"#], YES),
        (&[UNKNOWN, r#"{"body":["text"]}"#], YES),
        (&[UNKNOWN, r#"{"body":["a"]}"#], None),
        (&[r#"{"messageId":["m"],"body":["a"]}"#], NO),
        (&["{"], None),
        (&["{}"], None),
    ];
    for (patterns, expected) in cases {
        assert_eq!(passes(patterns, &sent), expected, "{patterns:?}");
    }
}
