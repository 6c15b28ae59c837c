use nixie_letters::{Mask, Patch, mask};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use crate::seeded;

fn apply(body: &str, operations: &str) -> Result<String, String> {
    Patch::parse(&format!("[{operations}]"))?.apply(body, &Mask::default())
}

#[test]
fn only_what_is_named_changes() {
    #[rustfmt::skip]
    let cases = [
        (r#" {"n": 1.10, "a":"\u00e9" } "#, r#"{"op":"replace","path":"/a","value":2.50}"#, r#" {"n": 1.10, "a":2.50 } "#),
        ("{\n  \"a\": 1\n}", r#"{"op":"add","path":"/b~1","value":null}"#, "{\n  \"a\": 1,\n  \"b/\":null\n}"),
        ("[1, 2]", r#"{"op":"add","path":"/1","value":9},{"op":"add","path":"/-","value":8}"#, "[1, 9, 2, 8]"),
        ("[ 1, 2, 3 ]", r#"{"op":"remove","path":"/0"},{"op":"remove","path":"/1"}"#, "[ 2 ]"),
        (r#"{"\u0061":12345678901234567890123}"#, r#"{"op":"move","from":"/a","path":"/b"}"#, r#"{"b":12345678901234567890123}"#),
        (r#"{"pin":1234}"#, r#"{"op":"copy","from":"/pin","path":"/password"}"#, r#"{"pin":1234,"password":1234}"#),
        (r#"{"b":[100],"a":0}"#, r#"{"op":"test","path":"","value":{"a":-0.0,"b":[1e2]}}"#, r#"{"b":[100],"a":0}"#),
    ];
    for (body, operations, expected) in cases {
        assert_eq!(apply(body, operations).as_deref(), Ok(expected));
    }
}

#[test]
fn a_patch_that_changes_no_value_changes_no_byte() {
    let body = r#"{"a": "\u00e9", "b": {"x": 1.0, "y": [1, 2]}, "pin": 12}"#;
    for operations in [
        r#"{"op":"replace","path":"/a","value":"é"}"#,
        r#"{"op":"add","path":"/b","value":{"y":[1,2],"x":1.0}}"#,
        r#"{"op":"remove","path":"/a"},{"op":"add","path":"/a","value":"é"}"#,
        r#"{"op":"move","from":"/pin","path":"/pwd"},{"op":"move","from":"/pwd","path":"/pin"}"#,
    ] {
        assert_eq!(apply(body, operations).as_deref(), Ok(body));
    }
}

#[test]
fn a_patch_can_mend_what_only_some_parsers_refuse() {
    for (body, mended) in [
        ("[1.0]", "[1]"),
        (r#"{"a":1,"a":2}"#, r#"{"a":2}"#),
        (r#"["\ud800"]"#, r#"["\ufffd"]"#),
    ] {
        let operation = format!(r#"{{"op":"replace","path":"","value":{mended}}}"#);
        assert_eq!(apply(body, &operation).as_deref(), Ok(mended));
    }
}

#[test]
fn a_refusal_says_why_and_quotes_no_secret() {
    let body = r#"{"token":"hunter2","id":9007199254740993,"list":[1],"d":{},"d":{}}"#;
    #[rustfmt::skip]
    let cases = [
        ("", "1 to 100"),
        ("{", "line 1 column 3"),
        (r#"{"op":"add","path":"/a"}"#, "no \"value\""),
        (r#"{"op":"remove","path":"id"}"#, "JSON Pointer"),
        (r#"{"op":"remove","path":"/list/00"}"#, "nothing at that path"),
        (r#"{"op":"add","path":"/list/2","value":1}"#, "no such position"),
        (r#"{"op":"add","path":"/d/a","value":1}"#, "twice"),
        (r#"{"op":"add","path":"/token","value":"[masked]"}"#, "would write"),
        ("{\"op\":\"add\",\"path\":\"/a\",\"value\":\"\u{ffff}\"}", "U+FFFF"),
        (r#"{"op":"move","from":"/list","path":"/list/0"}"#, "into itself"),
        (r#"{"op":"test","path":"/id","value":9007199254740992}"#, "different"),
        (r#"{"op":"copy","from":"/token","path":"/note"}"#, "no longer masked"),
    ];
    for (operations, reason) in cases {
        let error = apply(body, operations).unwrap_err();
        assert!(
            error.contains(reason) && !error.contains("hunter2"),
            "{error}"
        );
    }
}

#[test]
fn a_right_guess_at_a_secret_fails_like_a_wrong_one() {
    for (guess, bodies) in [
        (
            r#"{"op":"test","path":"/pin","value":1}"#,
            [r#"{"pin":1}"#, r#"{"pin":2}"#],
        ),
        (
            r#"{"op":"remove","path":"/auth/a"}"#,
            [r#"{"auth":{"a":1}}"#, r#"{"auth":{"b":1}}"#],
        ),
        (
            r#"{"op":"add","path":"/4242424242424242","value":1}"#,
            [r#"{"4242424242424242":0}"#, r#"{"4111111111111111":0}"#],
        ),
    ] {
        let [right, wrong] = bodies.map(|body| apply(body, guess).unwrap_err());
        assert_eq!(right, wrong);
    }
}

#[test]
fn steps_show_no_values() {
    let patch = r#"[{"op":"replace","path":"/total","value":7},{"op":"move","from":"/a","path":"/4242424242424242"}]"#;
    assert_eq!(
        Patch::parse(patch).unwrap().steps(),
        ["replace /total", "move /a to /[masked]"]
    );
}

#[test]
fn depth_and_doubling_are_harmless() {
    let nested = |inner| format!("{}{inner}{}", "[".repeat(50_000), "]".repeat(50_000));
    let deepest = format!(
        r#"{{"op":"replace","path":"{}","value":2}}"#,
        "/0".repeat(50_000)
    );
    assert!(apply(&nested(1), &deepest) == Ok(nested(2)));

    let doubling = [r#"{"op":"copy","from":"","path":"/-"}"#; 100].join(",");
    let body = json!(["a".repeat(1000)]).to_string();
    assert!(apply(&body, &doubling).unwrap_err().contains("8 MiB"));
}

fn model(mut body: Value, op: &str, from: &str, path: &str, value: Value) -> Option<Value> {
    fn add(body: &mut Value, path: &str, value: Value) -> Option<()> {
        let Some((parent, last)) = path.rsplit_once('/') else {
            *body = value;
            return Some(());
        };
        match body.pointer_mut(parent)? {
            Value::Object(members) => drop(members.insert(last.into(), value)),
            Value::Array(items) if last == "-" => items.push(value),
            Value::Array(items) => {
                items.insert(last.parse().ok().filter(|&at| at <= items.len())?, value)
            }
            _ => return None,
        }
        Some(())
    }
    fn remove(body: &mut Value, path: &str) -> Option<Value> {
        body.pointer(path)?;
        let (parent, last) = path.rsplit_once('/')?;
        match body.pointer_mut(parent)? {
            Value::Array(items) => Some(items.remove(last.parse().ok()?)),
            object => object.as_object_mut()?.remove(last),
        }
    }
    let source = body.pointer(from).cloned();
    match op {
        "add" => add(&mut body, path, value)?,
        "remove" => drop(remove(&mut body, path)?),
        "replace" => *body.pointer_mut(path)? = value,
        "copy" => add(&mut body, path, source?)?,
        "move" if from == path => drop(source?),
        "move" if path.starts_with(from) => return None,
        "move" => remove(&mut body, from).and_then(|moved| add(&mut body, path, moved))?,
        _ => (body.pointer(path)? == &value).then_some(())?,
    }
    Some(body)
}

pub fn value() -> impl Strategy<Value = Value> {
    select(vec![json!(null), json!(1), json!("],\"")]).prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec(("[a01]", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

pub const OPS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];
const PATH: &str = "(/[a01-]){0,2}";
const SECRET_PATH: &str = "(/(a|pin|auth|name|value)){1,2}";

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_patch_agrees_with_a_simple_model(body in value(), op in select(&OPS[..]), from in PATH, path in PATH, value in value()) {
        let operation = json!({ "op": op, "from": from, "path": path, "value": value }).to_string();
        let expected = model(body.clone(), op, &from, &path, value);
        for text in [format!("{body}"), format!("{body:#}")] {
            let patched = apply(&text, &operation).ok().map(|text| serde_json::from_str::<Value>(&text).unwrap());
            prop_assert_eq!(&patched, &expected);
        }
    }

    #[test]
    fn writing_a_body_over_itself_changes_no_byte(body in value()) {
        let (text, operation) = (format!("{body:#}"), json!({ "op": "replace", "path": "", "value": body }));
        prop_assert_eq!(apply(&text, &operation.to_string()), Ok(text));
    }

    #[test]
    fn no_patch_shows_a_secret(steps in vec((select(&OPS[..]), SECRET_PATH, SECRET_PATH), 1..3)) {
        let body = r#"{"pin":"7zq","auth":{"a":"7zq"},"a":{"name":"password","value":"7zq"}}"#;
        let steps = steps.iter().map(|(op, from, path)| json!({ "op": op, "from": from, "path": path, "value": {} }));
        let outcome = Patch::parse(&Value::from_iter(steps).to_string()).unwrap().apply(body, &Mask::default());
        let shown = outcome.map_or_else(|error| error, |body| mask(&body).into());
        prop_assert!(!shown.contains("7zq"), "{shown}");
    }
}
