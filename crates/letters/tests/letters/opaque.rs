use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use nixie_letters::{Attribute, AttributeValue, Letter, ParsedLetter, Pointers, mask_for, read};
use proptest::prelude::*;
use serde_json::json;

use crate::{
    envelope, finds, keyed, letter, payload,
    protobuf::{SMALL, SMALL_JSON, field, masking, near_message, with_schema},
    reading, seeded, with_attributes,
    wrappers::{base64, gzip},
};

const ORDER: &str = r#"{"orderId":"ORD-61005","city":"Oslo"}"#;

/// Each as `NAME TEXT`.
fn decoded(letter: &Letter, pointers: &Pointers) -> Vec<String> {
    let parsed = ParsedLetter::new(letter, pointers);
    let texts = parsed.decoded_texts(&parsed.mask()).into_iter();
    texts.map(|it| format!("{} {}", it.name, it.text)).collect()
}

pub fn zlib(text: &str) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn with_binary(name: &str, bytes: &[u8]) -> Letter {
    let attribute = Attribute {
        data_type: "Binary".into(),
        value: AttributeValue::Binary(bytes.into()),
    };
    Letter {
        attributes: [(name.to_owned(), attribute)].into(),
        ..letter("{}")
    }
}

#[test]
fn the_text_in_a_field_or_a_binary_attribute_is_shown_and_searched() {
    for (bytes, text) in [
        (b"ORD-61005".to_vec(), "ORD-61005"),
        (ORDER.into(), ORDER),
        (gzip(ORDER), ORDER),
        (zlib(ORDER), ORDER),
        (base64(ORDER).into(), ORDER),
        ([&b"\0\0\0\0*"[..], ORDER.as_bytes()].concat(), ORDER),
        (SMALL.into(), SMALL_JSON),
    ] {
        let body = json!({ "a/b": [[], { "n": 1 }, { "data": base64(&bytes) }] }).to_string();
        let parked = envelope(&body);
        assert_eq!(payload(&parked).unwrap(), body);
        assert_eq!(
            decoded(&parked, Pointers::NONE),
            [format!("/a~1b/2/data {text}")]
        );
        assert!(finds(&reading(&parked), "ORD-61005"), "{text}");

        let parked = with_binary("blob", &bytes);
        assert_eq!(decoded(&parked, Pointers::NONE), [format!("blob {text}")]);
        assert!(finds(&reading(&parked), "ORD-61005"), "{text}");

        let parked = with_attributes(letter("{}"), &[("blob", &base64(&bytes))]);
        assert_eq!(decoded(&parked, Pointers::NONE), [format!("blob {text}")]);
    }
}

#[test]
fn a_short_id_is_decoded() {
    for id in ["61005", "610051", "a@b.co", "ord/61005", "48113:7"] {
        let parked = letter(json!({ "key": base64(id) }));
        assert_eq!(decoded(&parked, Pointers::NONE), [format!("/key {id}")]);
    }
}

#[test]
fn a_field_can_be_in_json_that_a_string_holds() {
    let encoded = base64([SMALL.to_vec(), field(3, "sunshine")].concat());
    let (mut body, mut pointer) = (json!({ "data": encoded }).to_string(), "/data".to_owned());
    for _ in 0..3 {
        body = json!({ "a": [body], "z": base64("the last one") }).to_string();
        pointer.insert_str(0, "/a/0");
        let (parked, key) = (letter(&body), format!("{pointer}/order_id"));
        let pointers = Pointers {
            business_keys: vec![key.clone()],
            ..with_schema()
        };
        let reading = read(&parked, &pointers);
        assert_eq!(reading.business_keys, [(key, "ORD-61005".into())]);
        assert!(finds(&reading, "cy@example.org") && !finds(&reading, "sunshine"));
        assert_eq!(
            mask_for(&parked, &pointers).text(&body),
            body.replace(&encoded, "[masked]")
        );
        let texts = decoded(&parked, &pointers);
        assert!(texts[0].starts_with(&format!("{pointer} ")), "{texts:?}");
        assert_eq!(texts.last().unwrap(), "/z the last one");
    }
}

#[test]
fn a_field_can_have_escapes_and_line_breaks() {
    let digits = base64("is ORD-61005 late???");
    let escaped = format!(r"{}\n{}", &digits[..8], &digits[8..]).replace('=', r"\u003d");
    let parked = letter(format!(r#"{{"note":"{escaped}"}}"#));
    assert_eq!(
        decoded(&parked, Pointers::NONE),
        ["/note is ORD-61005 late???"]
    );
}

#[test]
fn ordinary_strings_are_not_decoded() {
    let parked = letter(json!([
        "79e00a8b-2810-459f-bcbc-5828ce8b70ca",
        "01KMNNWSFBXEEHE2TFFHE2EEBH",
        "cus_NffrFeUfNV2Hib",
        "ShippingAddressWasChanged",
        "Weighted",
        "/api/Orders/48113/Refund",
        "1B2M2Y8AsgTpgAmY7PhCfg==",
    ]));
    assert!(decoded(&parked, Pointers::NONE).is_empty());
}

/// Written by fastavro, msgpack, and pickle's protocols 2 and 4.
#[test]
fn other_binary_is_found_by_its_runs_of_text() {
    let bodies = [
        "Ek9SRC02MTAwNUg3OWUwMGE4Yi0yODEwLTQ1OWYtYmNiYy01ODI4Y2U4YjcwY2E2Y3kub2YudGhlLm5vcnRoQGV4YW1wbGUub3JnVA==",
        "hKVvcmRlcqlPUkQtNjEwMDWldHJhY2XZJDc5ZTAwYThiLTI4MTAtNDU5Zi1iY2JjLTU4MjhjZThiNzBjYaNxdHkqpWVtYWlsu2N5Lm9mLnRoZS5ub3J0aEBleGFtcGxlLm9yZw==",
        "gAJ9cQAoWAUAAABvcmRlcnEBWAkAAABPUkQtNjEwMDVxAlgFAAAAdHJhY2VxA1gkAAAANzllMDBhOGItMjgxMC00NTlmLWJjYmMtNTgyOGNlOGI3MGNhcQRYAwAAAHF0eXEFSypYBQAAAGVtYWlscQZYGwAAAGN5Lm9mLnRoZS5ub3J0aEBleGFtcGxlLm9yZ3EHdS4=",
        "gASVdgAAAAAAAAB9lCiMBW9yZGVylIwJT1JELTYxMDA1lIwFdHJhY2WUjCQ3OWUwMGE4Yi0yODEwLTQ1OWYtYmNiYy01ODI4Y2U4YjcwY2GUjANxdHmUSyqMBWVtYWlslIwbY3kub2YudGhlLm5vcnRoQGV4YW1wbGUub3JnlHUu",
    ];
    let words = "ORD-61005 79e00a8b-2810-459f-bcbc-5828ce8b70ca cy.of.the.north@example.org";
    for body in bodies {
        assert!(finds(&reading(&letter(body)), words), "{body}");
        assert_eq!(payload(&letter(body)).unwrap(), body);
    }
}

#[test]
fn runs_are_masked_from_the_first_secret_on() {
    let parked = letter(base64(
        b"\x82\xa5order\xa9ORD-61005\xa8password\xa8sunshine",
    ));
    assert_eq!(
        decoded(&parked, Pointers::NONE),
        [r#" ["order","ORD-61005",{"secrets":"[masked]"}]"#]
    );
    assert_eq!(reading(&parked).preview, "[masked]");
}

#[test]
fn a_business_key_goes_on_into_a_field() {
    let card_like = "4000056655665556";
    let inner = json!({ "id": card_like, "order": base64(gzip(ORDER)) });
    let parked = envelope(&json!({ "data": base64(inner.to_string()) }).to_string());
    for (pointer, key) in [
        ("/data/id", card_like),
        ("/payload/data/id", card_like),
        ("/data/order/orderId", "ORD-61005"),
    ] {
        let reading = read(&parked, &keyed(&[pointer]));
        assert_eq!(reading.business_keys, [(pointer.into(), key.into())]);
    }
}

#[test]
fn a_field_with_a_secret_is_masked_and_its_other_words_are_found() {
    let json = |key: &str| {
        json!({ "id": "ORD-61005", key: "sunshine" })
            .to_string()
            .into_bytes()
    };
    let message = [SMALL.to_vec(), field(3, "sunshine")].concat();
    for (bytes, pointers) in [
        (json("password"), Pointers::default()),
        (json("word"), masking("/data/word")),
        (json("word"), masking("/word")),
        (gzip(json("word")), masking("/payload/data/word")),
        (message.clone(), masking("/data/3")),
        (message, with_schema()),
    ] {
        let encoded = base64(bytes);
        let parked = envelope(&json!({ "data": encoded, "n": 1 }).to_string());
        let reading = read(&parked, &pointers);
        assert_eq!(reading.preview, r#"{"data":"[masked]","n":1}"#);
        assert!(finds(&reading, "ORD-61005") && !finds(&reading, "sunshine"));
        let texts = decoded(&parked, &pointers).concat();
        assert!(
            texts.contains("ORD-61005") && !texts.contains("sunshine"),
            "{texts}"
        );
        assert_eq!(
            mask_for(&parked, &pointers).text(&parked.body),
            parked.body.replace(&encoded, "[masked]")
        );
        let revealed = ParsedLetter::new(&parked, &pointers).revealed_texts();
        assert!(revealed[0].text.contains("sunshine"));
    }
}

#[test]
fn an_attribute_with_a_secret_is_masked_and_its_other_words_are_found() {
    let bytes = [SMALL.to_vec(), field(3, "sunshine")].concat();
    for parked in [
        with_binary("blob", &bytes),
        with_attributes(letter("{}"), &[("blob", &base64(&bytes))]),
    ] {
        let reading = read(&parked, &with_schema());
        assert!(finds(&reading, "ORD-61005") && !finds(&reading, "sunshine"));
        let mask = mask_for(&parked, &with_schema());
        assert_eq!(
            mask.attribute("blob", &parked.attributes["blob"]),
            "[masked]"
        );
    }
}

#[test]
fn what_is_itself_masked_is_not_decoded() {
    let data = base64(ORDER);
    for (parked, pointers) in [
        (letter(json!({ "apiKey": data })), Pointers::default()),
        (
            letter(json!({ "credentials": { "a": data } })),
            Pointers::default(),
        ),
        (
            letter(json!({ "name": "password", "value": data })),
            Pointers::default(),
        ),
        (
            letter(json!({ "apiKey": data, "copy": data })),
            Pointers::default(),
        ),
        (letter(json!({ "a": [data] })), masking("/a")),
        (with_binary("apiKey", ORDER.as_bytes()), Pointers::default()),
    ] {
        assert!(decoded(&parked, &pointers).is_empty(), "{}", parked.body);
        assert!(!finds(&read(&parked, &pointers), "Oslo"), "{}", parked.body);
    }
}

#[test]
fn fields_share_the_limit_on_inflating() {
    let large = base64(gzip([0; 1 << 16]).repeat(129));
    let parked = letter(json!([base64(ORDER), large, large]));
    let reading = reading(&parked);
    assert!(
        reading.title.contains("limit of 16 MiB"),
        "{}",
        reading.title
    );
    assert!(
        reading.preview.ends_with(r#","[masked]"]"#),
        "{}",
        reading.preview
    );
    assert!(finds(&reading, "Oslo") && !reading.is_quick);
}

proptest! {
    #![proptest_config(seeded(ProptestConfig::default().cases))]

    #[test]
    fn any_bytes_can_be_in_a_field(bytes in near_message(), cut in 0..4_usize) {
        let bytes = [&b"the order ORD-61005\xff"[..], &bytes[cut.min(bytes.len())..]].concat();
        let mut parked = with_binary("blob", &bytes);
        parked.body = json!({ "data": base64(&bytes), "n": 1 }).to_string();
        let reading = read(&parked, &keyed(&["/n", "/data/0"]));
        prop_assert_eq!(&reading.business_keys[0].1, "1");
        prop_assert_eq!(payload(&parked), Some(parked.body.clone()));
    }
}
