use nixie_letters::{ParsedLetter, Pointers, Schema, mask_for, original, read, summarize};
use proptest::{collection::vec, prelude::*, sample::select};
use serde::de::IgnoredAny;
use serde_json::json;

use crate::{
    POSITION, finds, keyed, letter, payload,
    producers::wolverine,
    reading, seeded, with_attributes,
    wrappers::{base64, gzip, sns},
};

const DESCRIPTOR_SET: &[u8] = include_bytes!("shop.pb");
/// Written by Python's protobuf library.
const ORDER: &str = "CglPUkQtNjEwMDUiEAoDTVVHEP7//////////wEoATINCgR6b25lEgVub3J0aDoCAQRA////////////AUkAAAAAAAApQFIGCKvGlc0GWicKHXR5cGUuZ29vZ2xlYXBpcy5jb20vc2hvcC5MaW5lEgYKBEdJRlQ=";
pub const SMALL: &[u8] = b"\x0a\x09ORD-61005\x12\x0ecy@example.org";
pub const SMALL_JSON: &str = r#"{"1":"ORD-61005","2":"cy@example.org"}"#;

pub fn field(number: u8, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let (mut field, mut length) = (vec![(number << 3) | 2], bytes.as_ref().len());
    while length >= 0x80 {
        field.push(length as u8 | 0x80);
        length >>= 7;
    }
    field.push(length as u8);
    field.extend(bytes.as_ref());
    field
}

pub fn with_schema() -> Pointers {
    Pointers {
        schema: Some(Schema::new(DESCRIPTOR_SET, "shop.Order").unwrap()),
        ..keyed(&["/order_id"])
    }
}

pub fn masking(pointer: &str) -> Pointers {
    Pointers {
        masked: vec![pointer.into()],
        ..Pointers::default()
    }
}

fn shown_payload(bytes: &[u8], pointers: &Pointers) -> String {
    let parked = letter(base64(bytes));
    let parsed = ParsedLetter::new(&parked, pointers);
    parsed.mask().text(parsed.payload().unwrap()).into_owned()
}

/// Each body, and the encoded text in it.
fn carriers(bytes: &[u8]) -> Vec<(String, String)> {
    let (plain, packed) = (base64(bytes), base64(gzip(bytes)));
    let celery = json!({ "headers": { "task": "t" }, "body": packed });
    let event = json!({ "specversion": "1.0", "id": "1", "source": "s", "type": "t", "data_base64": plain });
    let envelope = format!(r#"{{{POSITION},"error":"boom","payload":"{plain}"}}"#);
    vec![
        (sns(&plain), plain.clone()),
        (celery.to_string(), packed.clone()),
        (event.to_string(), plain.clone()),
        (envelope, plain.clone()),
        (packed.clone(), packed),
        (plain.clone(), plain),
    ]
}

#[test]
fn a_message_is_the_payload_in_any_carrier_or_frame() {
    let grpc = [&[0, 0, 0, 0, SMALL.len() as u8][..], SMALL].concat();
    let confluent = [&[0, 0, 0, 0, 7, 0][..], SMALL].concat();
    let second_type = [&[0, 0, 0, 1, 7, 2, 2][..], SMALL].concat();
    for bytes in [SMALL.to_vec(), grpc, confluent, second_type] {
        for (body, _) in carriers(&bytes) {
            let (parked, pointers) = (letter(&body), keyed(&["/1"]));
            let reading = read(&parked, &pointers);
            assert_eq!(reading.preview, SMALL_JSON, "{body}");
            assert_eq!(summarize(&parked, &pointers).facets, reading.facets);
            assert_eq!(reading.business_keys, [("/1".into(), "ORD-61005".into())]);
            assert_eq!(reading.wrappers.last(), Some(&"protobuf"));
            assert!(finds(&reading, "ORD-61005 cy@example.org"));
        }
    }
    let parked = letter(base64(SMALL));
    assert_eq!(reading(&parked).wrappers, ["base64", "protobuf"]);
    assert_eq!(original(&parked), Some(parked));
}

#[test]
fn fields_have_numbers_without_a_schema_and_names_with_one() {
    let parked = letter(ORDER);
    assert_eq!(
        payload(&parked).unwrap(),
        concat!(
            r#"{"1":"ORD-61005","4":{"1":"MUG","2":18446744073709551614},"5":1,"6":{"1":"zone","2":"north"},"#,
            r#""7":"AQQ=","8":18446744073709551615,"9":12.5,"10":{"1":1772446507},"#,
            r#""11":{"1":"type.googleapis.com/shop.Line","2":{"1":"GIFT"}}}"#
        )
    );
    assert_eq!(
        nixie_letters::payload(&parked, &with_schema()).unwrap(),
        concat!(
            r#"{"order_id":"ORD-61005","lines":[{"sku":"MUG","quantity":-2}],"state":"PAID","labels":{"zone":"north"},"#,
            r#""offsets":[-1,2],"serial":18446744073709551615,"total":12.5,"placed_at":"2026-03-02T10:15:07Z","#,
            r#""extra":{"type_url":"type.googleapis.com/shop.Line","value":{"sku":"GIFT"}}}"#
        )
    );
}

#[test]
fn an_unknown_field_keeps_its_number_and_a_misfit_has_only_numbers() {
    let newer = [field(1, "ORD-1"), field(15, "gift")].concat();
    assert_eq!(
        shown_payload(&newer, &with_schema()),
        r#"{"order_id":"ORD-1","15":"gift"}"#
    );
    let misfit = [vec![8, 7], field(2, "north"), field(3, "sunshine")].concat();
    assert_eq!(
        shown_payload(&misfit, &with_schema()),
        r#"{"1":7,"2":"north","password":"[masked]"}"#
    );
}

#[test]
fn a_string_that_starts_like_a_line_of_text_is_still_a_field() {
    let id = "79e00a8b-2810-459f-bcbc-5828ce8b70ca";
    assert_eq!(
        shown_payload(&field(1, id), Pointers::NONE),
        json!({ "1": id }).to_string()
    );
    let text = "\nsent by the night shift";
    assert_eq!(shown_payload(text.as_bytes(), Pointers::NONE), text);
}

#[test]
fn the_kind_does_not_depend_on_which_fields_are_set() {
    for body in [ORDER.to_owned(), base64(SMALL)] {
        let parked = letter(body);
        assert_eq!(reading(&parked).title, "No error known: Protobuf");
        assert_eq!(
            read(&parked, &with_schema()).title,
            "No error known: Protobuf shop.Order"
        );
        let labelled = with_attributes(parked, &[("eventType", "Placed")]);
        assert_eq!(reading(&labelled).title, "No error known: Placed");
    }
}

#[test]
fn a_secret_is_masked_in_the_payload_and_in_all_that_encodes_it() {
    let entry = [field(1, "password"), field(2, "sunshine")].concat();
    for (secret, pointers) in [
        (field(3, "sunshine"), with_schema()),
        (vec![12 << 3, 0xd2, 0x09], with_schema()),
        (field(6, &entry), with_schema()),
        (field(6, &entry), Pointers::default()),
        (field(3, "sunshine"), masking("/3")),
        (field(4, field(1, "sunshine")), masking("/4/*/1")),
    ] {
        for (body, encoded) in carriers(&[SMALL, &secret[..]].concat()) {
            let parked = letter(&body);
            let (reading, mask) = (read(&parked, &pointers), mask_for(&parked, &pointers));
            assert!(reading.preview.contains("[masked]"), "{}", reading.preview);
            assert!(finds(&reading, "ORD-61005"), "{body}");
            assert!(!finds(&reading, "sunshine") && !finds(&reading, "1234"));
            assert_eq!(mask.text(&body), body.replace(&encoded, "[masked]"));
            let quote = format!("cannot read {encoded} here");
            assert_eq!(mask.text(&quote), "cannot read [masked] here");
        }
    }
    let data = "\x0a\x05ORD-1\x1a\x03abc";
    let parked = wolverine(&[("message-type", "Order")], data);
    let mask = mask_for(&parked, &with_schema());
    assert_eq!(mask.text(&parked.body), "[masked]");
}

#[test]
fn a_message_that_is_cut_short_shows_no_field_that_may_be_secret() {
    let whole = [SMALL.to_vec(), field(3, "sunshine"), field(15, "gift")].concat();
    let parked = letter(base64(&whole[..whole.len() - 1]));
    assert!(finds(&reading(&parked), "ORD-61005"));
    for pointers in [with_schema(), masking("/3")] {
        let reading = read(&parked, &pointers);
        assert_eq!(reading.preview, "[masked]");
        assert!(!finds(&reading, "sunshine"));
    }
}

#[test]
fn deep_nesting_ends_in_base64() {
    let deep = (0..2000).fold(field(1, "abc"), |inner, _| field(2, inner));
    let parked = letter(base64([field(1, "ORD-61005"), deep].concat()));
    assert_eq!(payload(&parked).unwrap().matches('{').count(), 32);
    assert!(finds(&reading(&parked), "ORD-61005"));
}

#[test]
fn a_schema_that_cannot_be_made_says_why() {
    let problem = |bytes: &[u8], name| Schema::new(bytes, name).unwrap_err();
    assert_eq!(
        problem(DESCRIPTOR_SET, "line"),
        "The descriptor set has no message `line`. It has `shop.Line`, `shop.Order`."
    );
    assert!(problem(include_bytes!("shop.proto"), "shop.Order").contains("--descriptor_set_out"));
    assert!(problem(b"", "shop.Order").contains("no messages"));
    assert_eq!(with_schema(), with_schema());
}

/// Bytes that are often, or nearly, a message.
pub fn near_message() -> impl Strategy<Value = Vec<u8>> {
    let leaf = prop_oneof![
        vec(any::<u8>(), 0..10),
        "[ -~é\n]{0,20}".prop_map(String::into_bytes),
        (select(vec![8_u8, 40, 56, 64, 96]), 0..128_u8).prop_map(|(tag, value)| vec![tag, value]),
        any::<[u8; 8]>().prop_map(|bits| [&[73][..], &bits[..]].concat()),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        let fields = vec((1..14_u8, inner.clone()), 1..4).prop_map(|fields| {
            let fields = fields.into_iter();
            fields
                .flat_map(|(number, bytes)| field(number, bytes))
                .collect::<Vec<u8>>()
        });
        prop_oneof![3 => fields, 1 => vec(inner, 0..3).prop_map(|parts| parts.concat())]
    })
}

proptest! {
    #![proptest_config(seeded(ProptestConfig::default().cases))]

    #[test]
    fn any_bytes_are_read_and_a_schema_never_changes_the_original(bytes in near_message()) {
        let parked = letter(base64(&bytes));
        for pointers in [masking("/4/*/1"), with_schema()] {
            let parsed = ParsedLetter::new(&parked, &pointers);
            prop_assert_eq!(parsed.original(), Some(&parked));
            if parsed.read().wrappers.contains(&"protobuf") {
                let json = parsed.payload().unwrap();
                prop_assert!(serde_json::from_str::<IgnoredAny>(json).is_ok(), "{}", json);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn ids_and_hashes_are_no_messages(bytes in vec(any::<u8>(), 16..65)) {
        prop_assert!(!reading(&letter(base64(bytes))).wrappers.contains(&"protobuf"));
    }
}
