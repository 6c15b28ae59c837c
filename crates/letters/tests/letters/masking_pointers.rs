use nixie_letters::{Mask, Patch, editable, rewrite};
use serde_json::json;

use crate::{text, wrappers::base64};

const ORDER: &str = r#"{"id":7,"buyer":{"email":"ann@example.com","age":41},"lines":[{"parcel":"AB12 1203"},{"parcel":null}],"a/b":"x"}"#;

fn mask_of(pointers: &[&str], documents: &[&str]) -> Mask {
    let pointers: Vec<_> = pointers.iter().map(ToString::to_string).collect();
    Mask::new(&pointers, documents.iter().copied())
}

#[test]
fn the_value_at_a_pointer_is_masked() {
    for (pointer, value) in [
        ("/buyer/email", r#""ann@example.com""#),
        ("/buyer/age", "41"),
        ("/buyer", r#"{"email":"ann@example.com","age":41}"#),
        ("/lines/0/parcel", r#""AB12 1203""#),
        ("/lines/*/parcel", r#""AB12 1203""#),
        ("/a~1b", r#""x""#),
        ("", ORDER),
    ] {
        let masked = mask_of(&[pointer], &[ORDER]).text(ORDER);
        assert_eq!(masked, ORDER.replace(value, r#""[masked]""#), "{pointer}");
    }
    for pointer in ["/absent", "/lines/1/parcel", "/id/0", "id"] {
        assert_eq!(mask_of(&[pointer], &[ORDER]).text(ORDER), ORDER);
    }
}

#[test]
fn a_pointer_into_the_payload_holds_in_its_wrappers() {
    let masked = ORDER.replace("41", r#""[masked]""#);
    let wrappers: [fn(&str) -> String; 2] = [
        |payload| format!(r#"{{"age":41,"detail":{{"payload":{payload}}}}}"#),
        |payload| json!({ "Message": payload }).to_string(),
    ];
    for wrap in wrappers {
        let body = wrap(ORDER);
        let mask = mask_of(&["/buyer/age"], &[&body, ORDER]);
        assert_eq!(mask.text(&body), wrap(&masked));
        assert_eq!(mask.text(&base64(&body)), "[masked]");
        assert_eq!(mask.text(&base64(format!("\u{feff}{body}"))), "[masked]");
    }
}

#[test]
fn a_pointer_holds_in_php_by_its_last_name() {
    let php = r#"a:2:{s:2:"id";i:7;s:5:"buyer";a:1:{s:3:"age";i:41;}}"#;
    let masked = mask_of(&["/buyer/age"], &[php]).text(php);
    assert_eq!(masked, php.replace("41", "[masked]"));
}

#[test]
fn a_value_at_a_pointer_is_masked_wherever_else_it_shows() {
    let mask = mask_of(&["/buyer", "/lines/*/parcel"], &[ORDER]);
    for (clear, masked) in [
        ("no user Ann@Example.com here", "no user [masked] here"),
        ("/find?q=ann%40example.com&n=1", "/find?q=[masked]&n=1"),
        ("parcel=AB12+1203", "parcel=[masked]"),
        (&base64("to: ann@example.com"), "[masked]"),
        ("failed after 41 ms", "failed after 41 ms"),
    ] {
        assert_eq!(mask.text(clear), masked);
    }
    assert_eq!(mask.attribute("age", &text("41")), "[masked]");
}

#[test]
fn an_edit_keeps_a_value_at_a_pointer_and_cannot_uncover_it() {
    let mask = mask_of(&["/buyer/age"], &[ORDER]);
    let draft = editable(ORDER, &mask);
    assert_eq!(draft, ORDER.replace("41", r#""[masked:1]""#));
    assert_eq!(
        rewrite(ORDER, &draft.replace('7', "8"), &mask),
        Ok(ORDER.replace('7', "8"))
    );
    let renamed = rewrite(ORDER, &draft.replace("age", "years"), &mask);
    assert!(renamed.unwrap_err().contains("no longer masked"));

    let apply = |step| Patch::parse(&json!([step]).to_string())?.apply(ORDER, &mask);
    assert_eq!(
        apply(json!({ "op": "replace", "path": "/buyer/age", "value": 42 })),
        Ok(ORDER.replace("41", "42"))
    );
    assert!(apply(json!({ "op": "copy", "from": "/buyer/age", "path": "/n" })).is_err());
    assert!(apply(json!({ "op": "test", "path": "/buyer/age", "value": 41 })).is_err());
}
