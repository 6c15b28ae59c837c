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
