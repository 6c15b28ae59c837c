use nixie_letters::MORE_FIELDS;
use serde_json::{Value, json};

use crate::{letter, moved_from, reading};

#[test]
fn short_values_are_listed_and_others_only_named() {
    let payload = r#"{"type":"paid","total":1.10,"a/b":null,"coupons":[],"lines":[{"sku":"x"},{"sku":"x"},{"sku":"y"}],"token":"hunter2","note":"LONG"}"#;
    assert_eq!(
        reading(&moved_from(
            "orders",
            letter(payload.replace("LONG", &"long ".repeat(20)))
        ))
        .facets,
        [
            "/a~1b=null",
            "/coupons=[]",
            "/lines/*/sku=x",
            "/lines/*/sku=y",
            "/note",
            "/token",
            "/total=1.10",
            "/type=paid",
            "kind=paid",
            "source=orders"
        ]
    );
}

#[test]
fn a_payload_that_is_not_listed_in_full_says_so() {
    let wide = Value::from_iter((0..1000).map(|key| (format!("k{key}"), key)));
    for body in [
        wide,
        json!(vec![0; 17]),
        json!([[[[[[[0]]]]]]]),
        json!({ "a=b": 1 }),
    ]
    .map(|json| json.to_string())
    .into_iter()
    .chain(["text".into()])
    {
        let facets = reading(&letter(&body)).facets;
        assert!(
            facets.contains(&MORE_FIELDS.into()) && facets.len() <= 66,
            "{facets:?}"
        );
    }
}

#[test]
fn a_summary_is_what_a_whole_reading_gives() {
    let pointers = nixie_letters::Pointers {
        business_keys: vec!["/orderId".into()],
        masked: vec!["/customer".into()],
        ..Default::default()
    };
    for (_, letter) in crate::samples::samples() {
        let whole = nixie_letters::read(&letter, &pointers);
        let summary = nixie_letters::summarize(&letter, &pointers);
        assert_eq!(summary.preview, whole.preview);
        assert_eq!(summary.facets, whole.facets);
    }
}
