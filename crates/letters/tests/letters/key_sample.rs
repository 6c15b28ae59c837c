use nixie_letters::{KeySample, Letter, read};
use proptest::prelude::*;
use serde_json::json;

use crate::{envelope, keyed, letter, seeded};

fn proposed(letters: &[Letter]) -> Vec<String> {
    let mut sample = KeySample::default();
    letters.iter().for_each(|letter| sample.add(letter));
    sample.business_keys()
}

/// Ten bodies, in which `#` is another digit each time.
fn bodies(shape: &str) -> Vec<String> {
    Vec::from_iter((0..10).map(|digit| shape.replace('#', &digit.to_string())))
}

fn letters(shape: &str) -> Vec<Letter> {
    bodies(shape).into_iter().map(letter).collect()
}

#[test]
fn ids_of_business_things_are_proposed_best_first() {
    for (shape, keys) in [
        (
            r#"{"customerId":"c-#","depotId":"d-#","invoice_no":"F-#","ORDER_ID":481#}"#,
            "/ORDER_ID /invoice_no /customerId",
        ),
        (
            r#"{"id":"e-#","type":"booked","data":{"booking":{"code":"QX#"},"PONumber":"77#"}}"#,
            "/data/booking/code /data/PONumber",
        ),
        (r#"{"id":50#,"total":1#}"#, "/id"),
        (r#"{"ordernumber":50#,"paid":1#}"#, "/ordernumber"),
        (r#"{"id_commande":50#,"sku":"A-#"}"#, "/sku /id_commande"),
        (r#"{"order":{"id":50#},"orderId":50#}"#, "/orderId"),
        (r#"{"args":[7,{"claim_ref":"K#"}]}"#, "/args/1/claim_ref"),
        (r#"{"item":{"orderId":{"S":"o-#"}}}"#, "/item/orderId/S"),
        (r#"{"a/b":{"order\n\"id":50#}}"#, "/a~1b/order\n\"id"),
    ] {
        let letters = letters(shape);
        let found = proposed(&letters);
        assert_eq!(found.join(" "), keys, "{shape}");
        let pointers = keyed(&Vec::from_iter(found.iter().map(String::as_str)));
        let reading = read(&letters[0], &pointers);
        assert_eq!(reading.business_keys.len(), found.len(), "{shape}");
    }
}

#[test]
fn what_support_would_not_search_by_is_not_proposed() {
    let long = format!(r#"{{"orderRef":"{}#"}}"#, "long-".repeat(20));
    for shape in [
        r#"{"SQSMessageId":"m-#","trace_id":"t-#","X-Request-ID":"r-#","event":{"id":"e-#"}}"#,
        r#"{"id":"0c5e7c0e-51f2-4c1a-9d3b-7a1e2f3c4d5#"}"#,
        r#"{"pageNumber":#,"numberOfItems":#,"zipCode":"1011#","createdAt":177000000#}"#,
        r#"{"orderRef":"2026-03-02T10:15:0#Z","reference":"rent for flat #"}"#,
        r#"{"tenantId":"acme","orderId":null,"total":#}"#,
        r#"{"lines":[{"productId":1#},{"productId":2#}]}"#,
        r#"{"people":{"ann@example.org":{"orderId":1#},"48113":{"orderId":2#}}}"#,
        r#"{"password":{"orderId":"hunter2-#"}}"#,
        "orderId=#",
        long.as_str(),
    ] {
        assert_eq!(proposed(&letters(shape)), [""; 0], "{shape}");
    }
}

#[test]
fn a_key_is_in_most_payloads_whatever_they_are_wrapped_in() {
    let common = bodies(r#"{"customerId":"c-#"}"#);
    let mut all = Vec::from_iter(common.iter().map(|body| envelope(body)));
    all.extend(letters(r#"{"orderId":1#}"#).into_iter().take(4));
    assert_eq!(proposed(&all), ["/customerId"]);
}

#[test]
fn one_message_gives_only_the_names_that_leave_no_doubt() {
    let only = letter(r#"{"tenantId":"acme","orderId":48113}"#);
    assert_eq!(proposed(&[only]), ["/orderId"]);
    assert_eq!(proposed(&[]), [""; 0]);
}

#[test]
fn a_field_that_can_hold_a_card_number_is_not_proposed() {
    let with_card = |others: &[&str]| {
        let values = others.iter().chain(&["4111111111111111"]);
        let payments = values.map(|value| letter(json!({ "paymentRef": value })));
        proposed(&Vec::from_iter(payments))
    };
    assert_eq!(with_card(&["P-1", "P-2", "P-3"]), [""; 0]);
    assert_eq!(
        with_card(&["4111111111111112", "4111111111111113", "4111111111111114"]),
        ["/paymentRef"]
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_proposed_key_is_found_whatever_the_names(parent in ".{0,12}", name in ".{0,8}") {
        let key = format!("{name}_id");
        let payload = |id: u32| letter(json!({ parent.as_str(): { key.as_str(): id } }));
        let letters = [101, 102, 103].map(payload);
        for pointer in proposed(&letters) {
            let reading = read(&letters[0], &keyed(&[pointer.as_str()]));
            prop_assert_eq!(reading.business_keys, vec![(pointer, "101".to_owned())]);
        }
    }
}
