//! A queue's pointers say where its payloads have their error and their kind.

use nixie_letters::{ParsedLetter, Pointers, Reading, read, summarize};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{envelope, letter, seeded, wrappers::base64};

fn list(pointers: &[&str]) -> Vec<String> {
    pointers.iter().map(|&pointer| pointer.into()).collect()
}

fn errors_at(pointers: &[&str]) -> Pointers {
    Pointers {
        errors: list(pointers),
        ..Pointers::default()
    }
}

fn with_outcome(outcome: &Value) -> Reading {
    let body = json!({ "id": 7, "outcome": outcome });
    read(&letter(body), &errors_at(&["/outcome"]))
}

#[test]
fn an_error_is_a_string_a_code_an_object_or_the_first_of_a_list() {
    for (outcome, title) in [
        (json!("shelf is empty"), "shelf is empty"),
        (json!(4021), "code 4021"),
        (json!("E-77310244"), "code E-77310244"),
        (json!(["shelf is empty", "and more"]), "shelf is empty"),
        (
            json!({ "name": "StockError", "message": "shelf is empty" }),
            "StockError: shelf is empty",
        ),
    ] {
        assert_eq!(with_outcome(&outcome).title, title);
    }
    for outcome in [
        json!(null),
        json!(" "),
        json!(false),
        json!(0),
        json!({}),
        json!([[]]),
    ] {
        assert!(!with_outcome(&outcome).has_error, "{outcome}");
    }
}

#[test]
fn an_errors_own_words_are_not_the_payloads_data() {
    let [one, other] =
        ["no stock", "no driver"].map(|why| with_outcome(&json!({ "verdict": why })).fingerprint);
    assert_ne!(one, other);
}

#[test]
fn the_first_pointer_with_a_value_comes_before_the_envelope_and_changes_no_replay() {
    let parked = envelope(r#"{"a":"","steps":[{"why":null},{"why":"no stock"}],"z":"later"}"#);
    let pointers = errors_at(&["/missing", "/a", "/steps/*/why", "/z"]);
    assert_eq!(read(&parked, &pointers).title, "no stock");
    assert_eq!(read(&parked, &errors_at(&["/missing"])).title, "boom");
    assert_eq!(
        ParsedLetter::new(&parked, &pointers).original(),
        ParsedLetter::new(&parked, Pointers::NONE).original()
    );
}

#[test]
fn a_kind_comes_before_the_event_type_and_keeps_its_digits() {
    let pointers = Pointers {
        kinds: list(&["/meta/op"]),
        ..Pointers::default()
    };
    let [three, seven] = [3, 7].map(|op| letter(json!({ "type": "job", "meta": { "op": op } })));
    let reading = read(&three, &pointers);
    assert_eq!(reading.title, "No error known: 3");
    assert_ne!(reading.fingerprint, read(&seven, &pointers).fingerprint);
    assert_eq!(summarize(&three, &pointers).facets, reading.facets);
}

#[test]
fn a_pointer_goes_on_into_a_string_or_a_decoded_field() {
    let inner = r#"{"op":"refund","why":"no stock","password":"swordfish"}"#;
    for data in [inner.to_owned(), base64(inner)] {
        let parked = letter(json!({ "items": [{ "data": data }] }));
        let fields = list(&["/items/*/data/password", "/items/*/data/op"]);
        let kinds = Pointers {
            kinds: fields,
            ..Pointers::default()
        };
        assert_eq!(read(&parked, &kinds).title, "No error known: refund");
        let errors = errors_at(&["/items/0/data/password", "/items/0/data/why"]);
        assert_eq!(read(&parked, &errors).title, "no stock");
    }
}

#[test]
fn a_masked_value_is_neither_an_error_nor_a_kind() {
    // None of these would be known for a secret away from its place.
    let secretive =
        letter(json!({ "password": "swordfish", "door": "qzx", "vault": { "word": "wvu" } }));
    let masked = Pointers {
        masked: list(&["/door", "/vault"]),
        ..Pointers::default()
    };
    let fields = list(&["/password", "/door", "/vault", "/vault/word", "/*"]);
    let taught = Pointers {
        errors: fields.clone(),
        kinds: fields,
        ..masked.clone()
    };
    assert_eq!(read(&secretive, &taught), read(&secretive, &masked));
}

fn payloads() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i16>().prop_map(Value::from),
        "[a-c é\"]{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 24, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[aé*]", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_pointer_reads_any_payload(payload in payloads(), pointer in "(/[aé*0~]{0,2}){0,4}") {
        let pointers = Pointers { kinds: vec![pointer.clone()], errors: vec![pointer], ..Pointers::default() };
        let any = letter(payload);
        prop_assert_eq!(summarize(&any, &pointers).facets, read(&any, &pointers).facets);
    }
}
