use nixie_letters::{Patch, Pointers, editable, mask_for, read, read_keys, rewrite};
use proptest::prelude::*;
use serde_json::json;

use crate::{
    POSITION, finds, keyed, letter, seeded, shown, text, with_attributes,
    wrappers::{nestings, wrapped},
};

/// Both pass for card numbers.
const ORDER: &str = "4000056655665556";
const CARD: &str = "5555555555554444";

fn key(pointer: &str, value: &str) -> Vec<(String, String)> {
    vec![(pointer.into(), value.into())]
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_business_key_is_no_card_number(
        wrappers in nestings(),
        pointer in "(/payload)?/orderId",
        value in prop::sample::select(vec![json!(ORDER), json!(ORDER.parse::<u64>().unwrap())]),
    ) {
        let payload = json!({ "orderId": value, "paidWith": CARD });
        let body = format!(r#"{{{POSITION},"error":"order {ORDER} refused {CARD}","payload":{payload}}}"#);
        let parked = with_attributes(letter(wrapped(&body, &wrappers)), &[("order", ORDER)]);
        let pointers = keyed(&[&pointer]);
        let reading = read(&parked, &pointers);
        prop_assert_eq!(&reading.business_keys, &key(&pointer, ORDER));
        prop_assert_eq!(&reading.error_text, &Some(format!("order {ORDER} refused [masked]")));
        prop_assert!(finds(&reading, ORDER) && reading.preview.contains(ORDER));
        prop_assert!(!format!("{reading:?}").contains(CARD), "{reading:?}");
        prop_assert_eq!(reading.hidden_keys, []);
        let mask = mask_for(&parked, &pointers);
        prop_assert_eq!(mask.attribute("order", &text(ORDER)), ORDER);
        prop_assert_eq!(mask.attribute("cardNumber", &text(ORDER)), "[masked]");
        prop_assert_eq!(mask.text(&body), body.replace(CARD, "[masked]"));
    }
}

#[test]
fn a_key_is_whole_however_it_is_written() {
    for value in [&format!("ORD-{ORDER}"), "4000 0566 5566 5556"] {
        let reading = read(&letter(json!({ "id": value })), &keyed(&["/id"]));
        assert_eq!(reading.business_keys, key("/id", value));
        assert!(finds(&reading, value));
    }
}

#[test]
fn a_key_is_found_behind_an_escape_in_broken_json() {
    let parked = with_attributes(
        letter(json!({ "id": ORDER })),
        &[("detail", &format!(r#"{{"error":"no order\n{ORDER}-b"#))],
    );
    assert!(finds(
        &read(&parked, &keyed(&["/id"])),
        &format!("{ORDER}-b")
    ));
}

#[test]
fn a_key_that_its_name_or_a_pointer_masks_stays_masked_everywhere() {
    for (payload, pointer, masked) in [
        (json!({ "cardNumber": CARD }), "/cardNumber", None),
        (
            json!({ "credentials": { "id": CARD } }),
            "/credentials/id",
            None,
        ),
        (
            json!({ "name": "cardNumber", "value": CARD }),
            "/value",
            None,
        ),
        (json!({ "id": CARD }), "/id", Some("/id")),
        (json!({ "a": { "id": CARD } }), "/a/id", Some("/a")),
        (json!({ "id": CARD, "cardNumber": CARD }), "/id", None),
    ] {
        let body = format!(
            r#"{{{POSITION},"error":"5555 5555 5555 4444 or {CARD}","payload":{payload}}}"#
        );
        let pointers = Pointers {
            masked: Vec::from_iter(masked.map(String::from)),
            ..keyed(&[pointer])
        };
        let parked = letter(body);
        assert_eq!(read(&parked, &pointers).hidden_keys, key(pointer, CARD));
        let reading = shown(&parked, &pointers);
        assert!(!format!("{reading:?}").contains("5555"), "{reading:?}");
    }
}

#[test]
fn only_a_masked_key_is_among_the_hidden_keys() {
    let link = "https://example.com/7?token=abc123";
    let buyer = json!({ "paidWith": CARD });
    let parked = letter(json!({ "id": 7, "link": link, "buyer": buyer, "pin": "a".repeat(600) }));
    let reading = read(
        &parked,
        &keyed(&["/id", "/link", "/buyer", "/pin", "/absent"]),
    );
    let shown = [
        key("/id", "7"),
        key("/link", &link.replace("abc123", "[masked]")),
        key("/buyer", r#"{"paidWith":"[masked]"}"#),
    ];
    assert_eq!(reading.business_keys, shown.concat());
    let hidden = [
        key("/link", link),
        key("/buyer", &buyer.to_string()),
        key("/pin", &("a".repeat(512) + "…")),
    ];
    assert_eq!(reading.hidden_keys, hidden.concat());
}

#[test]
fn an_edit_can_change_a_key_but_not_make_one_of_a_card() {
    for wrappers in [&[][..], &["sns"]] {
        let body = wrapped(
            &json!({ "id": ORDER, "paidWith": CARD }).to_string(),
            wrappers,
        );
        let mask = mask_for(&letter(&body), &keyed(&["/id"]));
        let draft = editable(&body, &mask);
        let with_key = |key| rewrite(&body, &draft.replace(ORDER, key), &mask);
        for key in ["7", "4242424242424242"] {
            assert_eq!(with_key(key), Ok(body.replace(ORDER, key)));
        }
        assert!(
            with_key("[masked:1]")
                .unwrap_err()
                .contains("no longer masked")
        );
    }
    let body = json!({ "cardNumber": CARD }).to_string();
    let patch = Patch::parse(r#"[{"op":"move","from":"/cardNumber","path":"/id"}]"#).unwrap();
    let moved = patch.apply(&body, &mask_for(&letter(&body), &keyed(&["/id"])));
    assert!(moved.unwrap_err().contains("no longer masked"));
}

#[test]
fn a_key_list_keeps_a_key_that_passes_for_a_card_number() {
    for list in [format!("{ORDER}\n"), format!("total,orderId\n7,{ORDER}\n")] {
        let mut keys = Vec::new();
        let each = |key| {
            keys.push(key);
            true
        };
        read_keys(list.as_bytes(), None, &["orderId".into()], each).unwrap();
        assert_eq!(keys, [ORDER]);
    }
}

#[test]
fn a_key_is_no_card_number_in_an_envelope_that_is_not_json() {
    let parked = letter(format!(
        r#"O:36:\"Symfony\\Component\\Messenger\\Envelope\":1:{{s:7:\"message\";a:2:{{s:2:\"id\";i:{ORDER};s:4:\"paid\";i:{CARD};}}}}"#
    ));
    let pointers = keyed(&["/id"]);
    assert_eq!(read(&parked, &pointers).business_keys, key("/id", ORDER));
    let masked = mask_for(&parked, &pointers).text(&parked.body);
    assert_eq!(masked, parked.body.replace(CARD, "[masked]"));
}

#[test]
fn a_key_is_not_hidden_for_its_looks_its_place_or_a_name_that_is_no_credentials() {
    let token = "xKq3vB7mZp2Ls9TwYd4R";
    let link = format!("https://example.com/invite/{token}");
    for (payload, pointer, value) in [
        (
            json!({ "orderId": 4_611_823_905_179_u64 }),
            "/orderId",
            "4611823905179",
        ),
        (
            json!({ "to": "DE89370400440532013000" }),
            "/to",
            "DE89370400440532013000",
        ),
        (
            json!({ "accountNumber": "12345678" }),
            "/accountNumber",
            "12345678",
        ),
        (
            json!({ "type": "login", "code": "482916" }),
            "/code",
            "482916",
        ),
        (
            json!({ "class": "InviteJob", "args": [token] }),
            "/args/0",
            token,
        ),
        (json!({ "inviteCode": "K7Q2XP" }), "/inviteCode", "K7Q2XP"),
        (json!({ "signature": token }), "/signature", token),
        (
            json!({ "ref": "123-45-6789", "ssn": "123-45-6789" }),
            "/ref",
            "123-45-6789",
        ),
        (json!({ "id": token, "link": link }), "/id", token),
    ] {
        let parked = letter(&payload);
        assert!(read(&parked, Pointers::NONE).preview.contains("[masked]"));
        let reading = read(&parked, &keyed(&[pointer]));
        assert_eq!(reading.business_keys, key(pointer, value));
        assert_eq!(reading.preview, payload.to_string());
        assert!(finds(&reading, value));
    }
}

#[test]
fn a_key_that_is_a_link_still_loses_its_signature() {
    let link = "https://example.com/7.pdf?Signature=";
    let parked = letter(json!({ "link": format!("{link}xKq3vB7mZp2Ls9TwYd4R") }));
    let keys = read(&parked, &keyed(&["/link"])).business_keys;
    assert_eq!(keys, key("/link", &format!("{link}[masked]")));
}
