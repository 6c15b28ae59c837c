use serde_json::json;

use crate::{envelope, finds, letter, reading, with_attributes};

#[test]
fn a_uuid_is_found_whole_or_by_an_end_and_never_by_a_short_group() {
    let reading = reading(&letter("job-79E00A8B-2810-459f-bcbc-5828ce8b70ca.log"));
    for (query, is_found) in [
        ("79e00a8b-2810-459f-bcbc-5828ce8b70ca", true),
        ("job-79e00a8b-2810-459f-bcbc-5828ce8b70ca.log", true),
        ("79e00a8b", true),
        ("5828ce8b70ca", true),
        ("79e00a8b-2810-459f-0000-5828ce8b70ca", false),
        ("2810", false),
    ] {
        assert_eq!(finds(&reading, query), is_found, "{query}");
    }
}

#[test]
fn a_uuid_is_found_in_text_without_spaces() {
    let reading = reading(&letter("订单79e00a8b-2810-459f-bcbc-5828ce8b70ca失败"));
    assert!(finds(&reading, "79e00a8b-2810-459f-bcbc-5828ce8b70ca"));
}

#[test]
fn whole_words_and_values_find_a_message_and_parts_do_not() {
    let payload = json!({
        "orderId": 48113, "ref": "ord_4PZqrA", "email": "Big.Buyer+x@example.com", "sku": "SKU-10442", "quantity": 12,
        "trace": "ae5b5d1c-42d8-413b-8b8a-d16e2ad99343", "note": "Zürich\nΟΔΟΣ Москва हिन्दी 注文77123が失敗", "path": "C:\\temp\\new",
        "password": "hunter2", "inner": json!({ "line": "first\nsecond" }).to_string(),
    });
    let reading = reading(&with_attributes(
        envelope(&payload.to_string()),
        &[("tenant", "north"), ("apiKey", "opensesame")],
    ));
    for query in [
        "48113",
        "ORD_4pzqra",
        "big.buyer+x@example.com",
        "example.com",
        "SKU-10442",
        "10442",
        "ae5b5d1c-42d8-413b-8b8a-d16e2ad99343",
        "ZÜRICH",
        "οδος",
        "москва",
        "हिन्दी",
        "注文",
        "77123",
        "temp",
        "second",
        "boom",
        "north",
        " \"48113\", boom ",
    ] {
        assert!(finds(&reading, query), "{query} should match");
    }
    for query in [
        "4811",
        "ord_4PZ",
        "buyer+x@example.com",
        "SKU-12",
        "rich",
        "моск",
        "हिन",
        "文注",
        "nsecond",
        "48113 absent",
        "hunter2",
        "opensesame",
        "?!",
    ] {
        assert!(!finds(&reading, query), "{query} should not match");
    }
}

#[test]
fn escapes_are_decoded_also_in_json_that_was_cut_short() {
    for body in [
        r#"{"city":"Z\u00fcrich\nnorth"}"#,
        r#"{"city":"Z\u00fcrich\nnorth"#,
    ] {
        assert!(finds(&reading(&letter(body)), "zürich north"), "{body}");
    }
}

#[test]
fn a_long_word_is_found_only_whole() {
    let word = "x".repeat(3000);
    let reading = reading(&letter(format!("{word} a a")));
    assert!(finds(&reading, &word) && !finds(&reading, &word[1..]));
    assert_eq!(reading.terms.to_vec().len(), 2);
}

#[test]
fn a_part_between_underscores_finds_a_message_if_it_has_a_digit() {
    let reading = reading(&letter(json!({
        "file_key": "in/invoice_61017.pdf", "copy": "scan_ORD-61005_front.png", "to": "ann_lee7@example.org",
        "thumb": "79e00a8b-2810-459f-bcbc-5828ce8b70ca_small", "note": "invalid grant, receipt 61017",
    })));
    for (query, is_found) in [
        ("invoice_61017", true),
        ("61017.pdf", true),
        ("ORD-61005", true),
        ("79e00a8b-2810-459f-bcbc-5828ce8b70ca", true),
        ("receipt_61017", false),
        ("invalid_grant", false),
        ("file", false),
        ("lee7@example.org", false),
    ] {
        assert_eq!(finds(&reading, query), is_found, "{query}");
    }
    assert!(finds(
        &crate::reading(&letter("in/invoice_61017.pdf")),
        "61017"
    ));
}
