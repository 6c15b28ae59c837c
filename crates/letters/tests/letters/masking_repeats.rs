use nixie_letters::{Mask, Patch, editable, rewrite};
use serde_json::json;

use crate::wrappers::base64;

const LOGIN: &str = r#"{"id":"ord_4PZqrA","password":"hunter2","pin":"4811","token":"expired","headers":{"Authorization":["Token 9f8e7d"]}}"#;

#[test]
fn a_value_under_a_secret_name_is_masked_wherever_else_it_shows() {
    for body in [LOGIN, &json!({ "Message": LOGIN }).to_string()] {
        let mask = Mask::new(&[], [body]);
        for (clear, masked) in [
            ("input_value='hunter2'", "input_value='[masked]'"),
            ("unknown: 9f8e7d", "unknown: [masked]"),
            (&base64("ann:hunter2"), "[masked]"),
            (
                "ord_4PZqrA expired after 4811 ms",
                "ord_4PZqrA expired after 4811 ms",
            ),
        ] {
            assert_eq!(mask.text(clear), masked);
        }
    }
}

#[test]
fn repeats_are_masked_in_a_payload_that_is_not_json() {
    for body in [
        r#"a:1:{s:8:"password";s:7:"hunter2";}"#,
        "user=ann&password=hunter2",
    ] {
        assert_eq!(Mask::new(&[], [body]).text("bad: hunter2"), "bad: [masked]");
    }
}

#[test]
fn a_repeat_is_found_among_secrets_that_start_alike_and_when_cut_short() {
    let long = "é9".repeat(30);
    let body = json!(["ab-cd1", "ab-cd1-x", "ab-cd1-y2", &long].map(|it| json!({ "token": it })));
    let mask = Mask::new(&[], [body.to_string().as_str()]);
    assert_eq!(
        mask.text("AB-CD1-z, ab-cd1-x, ab-cd1-y, xab-cd1-y2x, ab-cd12"),
        "[masked]-z, [masked], [masked]-y, x[masked]x, ab-cd12"
    );
    assert_eq!(mask.text(&format!("got {}…", &long[..60])), "got [masked]…");
}

#[test]
fn a_patch_cannot_copy_a_secret_to_an_ordinary_key() {
    let copy = Patch::parse(r#"[{"op":"copy","from":"/password","path":"/note"}]"#).unwrap();
    let refusal = copy.apply(LOGIN, &Mask::new(&[], [LOGIN])).unwrap_err();
    assert!(refusal.contains("no longer masked"), "{refusal}");
}

#[test]
fn an_edit_keeps_a_repeated_secret_and_cannot_uncover_it() {
    let body = r#"{"n":7,"password":"hunter2","note":"was hunter2"}"#;
    let mask = Mask::new(&[], [body]);
    let draft = editable(body, &mask);
    assert_eq!(
        draft,
        r#"{"n":7,"password":"[masked:1]","note":"was [masked:2]"}"#
    );
    assert_eq!(
        rewrite(body, &draft.replace('7', "8"), &mask),
        Ok(body.replace('7', "8"))
    );
    let refusal = rewrite(body, &draft.replace("[masked:1]", "new"), &mask).unwrap_err();
    assert!(refusal.contains("no longer masked"), "{refusal}");
}
