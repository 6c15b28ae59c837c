//! Each kind of variable part, and the names and codes that resemble it. The texts are model-written.

use crate::failure;

#[track_caller]
fn assert_together(texts: &[&str]) {
    let first = failure(texts[0]);
    for other in texts[1..].iter().map(|text| failure(text)) {
        assert_eq!(
            first.fingerprint, other.fingerprint,
            "{}\n{}",
            first.title, other.title
        );
    }
}

#[track_caller]
fn assert_apart([one, other]: &[&str; 2]) {
    let [one, other] = [one, other].map(|text| failure(text));
    assert_ne!(one.fingerprint, other.fingerprint, "{}", one.title);
}

#[test]
fn an_ipv6_address_without_brackets_keeps_its_port() {
    assert_together(&[
        "connect ETIMEDOUT fd00::7:5432",
        "connect ETIMEDOUT 2001:db8:1:2:3:4:5:a:5432",
        "connect ETIMEDOUT 10.0.0.7:5432",
    ]);
    assert_apart(&[
        "connect ETIMEDOUT fd00::7:5432",
        "connect ETIMEDOUT fd00::7:6379",
    ]);
}

#[test]
fn a_subscript_of_a_class_is_a_field() {
    assert_apart(&[r#"bad a.Product["price"]"#, r#"bad a.Product["name"]"#]);
}

#[test]
fn a_code_after_a_status_stays() {
    assert_together(&["HTTP 400: 12 rows refused", "HTTP 400: 13 rows refused"]);
    assert_apart(&["HTTP 400 (1004): refused", "HTTP 400 (1009): refused"]);
}

#[test]
fn a_parser_may_echo_its_input_in_parentheses() {
    assert_together(&[
        "cannot parse date string (soon) at position 0 (s)",
        "cannot parse date string (in (a) bit) at position 3 (()",
    ]);
}

#[test]
fn a_lock_error_keeps_its_table() {
    assert_together(&[
        "lock timeout\nCONTEXT: while locking tuple (0,1) in relation \"a\"",
        "lock timeout\n  Where: while updating tuple (9,4) in relation \"a\"",
    ]);
    assert_apart(&[
        "lock timeout\nCONTEXT: while locking tuple (0,1) in relation \"carts\"",
        "lock timeout\nCONTEXT: while locking tuple (0,1) in relation \"stock\"",
    ]);
}

#[test]
fn a_slug_under_a_date_or_a_collection_is_data() {
    assert_together(&[
        "GET /news/2026/01/09/big-sale failed",
        "GET /news/2025/12/hello failed",
    ]);
    assert_together(&["GET /posts/big-sale failed", "GET /posts/hello failed"]);
    assert_apart(&["GET /news/2026/01/a failed", "GET /jobs/2026/01/a failed"]);
}

#[test]
fn an_apostrophe_beside_an_accent_is_no_quote() {
    assert_together(&[
        "bad value 'x' here",
        "bad value 'l'été' here",
        "bad value 'José's' here",
        "bad value 'café' here",
    ]);
    assert_together(&[r#"bad value `"x"` here"#, r#"bad value `"it's"` here"#]);
    assert_together(&["bad value ‘x’ here", "bad value ‘it’s’ here"]);
    assert_apart(&["José's cart lacks field 'a'", "José's cart lacks field 'b'"]);
}

#[test]
fn a_quote_after_a_verb_is_a_name() {
    assert_apart(&["timeout awaiting 'connect'", "timeout awaiting 'lookup'"]);
    assert_apart(&["crash during 'commit'", "crash during 'prepare'"]);
}

#[test]
fn a_quote_in_an_aside_is_judged_by_the_word_before() {
    assert_together(&["wrong holder ('Ann')", "wrong holder ('Bo Li')"]);
}

#[test]
fn a_date_may_name_its_month_in_the_middle() {
    assert_together(&[
        "late at 09/Aug/2026:01:02:03 +0000",
        "late at 31/Dec/2025:23:00:00 -0500",
        "late at 2026-Jan-04",
        "late at 04-FEB-26",
    ]);
}

#[test]
fn base64_with_slashes_is_no_route() {
    assert_together(&[
        "stale handle Qm9vT3k4ZXJXcTdMa1pYd0E5/NnxKu",
        "stale handle Qm9vT3k4ZXJXcTdMa1pYd0E5",
    ]);
    assert_apart(&[
        "no /orders/Qm9vT3k4ZXJXcTdMa1pYd0E5",
        "no /refunds/Qm9vT3k4ZXJXcTdMa1pYd0E5",
    ]);
}

#[test]
fn a_record_in_any_brackets_is_data() {
    assert_together(&[
        "clash: Stay[id=1, guest=Ann Lee, rooms=[1, 2]]",
        "clash: Stay[id=2, guest=Bo, rooms=[]]",
    ]);
    assert_together(&[
        "clash: Stay(guest=Ann (VIP), floor=top)",
        "clash: Stay(guest=Bo, floor=unknown)",
    ]);
    assert_together(&[
        "no rate for map[size:large]",
        "no rate for map[size:small zone:north]",
    ]);
}

#[test]
fn a_record_that_names_a_part_of_the_system_stays() {
    assert_apart(&[
        r#"write lost {"table":"carts"}"#,
        r#"write lost {"table":"stock"}"#,
    ]);
    assert_apart(&[
        "lag on Partition(topic=carts, number=1)",
        "lag on Partition(topic=stock, number=1)",
    ]);
}

#[test]
fn a_name_after_its_noun_may_be_in_any_script() {
    assert_together(&["payee Ann Lee is barred", "payee Bo is barred"]);
    assert_together(&[
        "guest Ann has no room",
        "guest D'Souza has no room",
        "guest Eva von der Au has no room",
        "guest Şule Çelik has no room",
        "guest Иван Петров has no room",
        "guest 佐藤 花子 has no room",
    ]);
}

#[test]
fn a_quote_after_a_count_or_a_bind_parameter_is_data() {
    assert_together(&[r#"only 3 of "pens" left"#, r#"only 9 of "n/a" left"#]);
    assert_together(&[
        r#"bad argument $1: "soon""#,
        r#"bad argument $1: "no idea""#,
    ]);
    assert_together(&[r#"serial "aBcdeFgh" is taken"#, r#"serial "x" is taken"#]);
}

#[test]
fn a_number_after_a_refusal_or_a_reason_is_a_code() {
    assert_apart(&["upload denied with 401", "upload denied with 413"]);
    assert_apart(&["debit bounced, reason R01", "debit bounced, reason R02"]);
}

#[test]
fn a_line_of_source_is_no_port() {
    assert_together(&[
        "handshake failed (tls.c:443)",
        "handshake failed (tls.c:444)",
    ]);
}

#[test]
fn a_long_id_may_be_all_capitals() {
    assert_together(&["scan TRABVOLEMRIN failed", "scan 7RABV0LEMRIN failed"]);
    assert_apart(&["got UNAUTHENTICATED", "got UNIMPLEMENTED"]);
}

#[test]
fn a_fifo_queue_is_no_file() {
    assert_apart(&[
        "no queue https://sqs.example.com/123456789012/carts.fifo",
        "no queue https://sqs.example.com/123456789012/stock.fifo",
    ]);
}

#[test]
fn what_is_violated_is_a_name() {
    assert_apart(&[
        "constraint violated: `cart_fk (index)`",
        "constraint violated: `user_fk (index)`",
    ]);
}

#[test]
fn a_quoted_key_keeps_its_namespace() {
    assert_together(&["lost lease 'cart:17'", "lost lease 'cart:8Kx2mQ'"]);
    assert_apart(&["lost lease 'cart:17'", "lost lease 'stock:17'"]);
}

#[test]
fn what_is_being_converted_is_data() {
    assert_together(&[r#"float("n/a") failed"#, r#"float("two kilos") failed"#]);
}
