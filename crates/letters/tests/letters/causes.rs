//! What a title says of chained errors, validators' errors, ids and codes. The texts are model-written.

use nixie_letters::nature;
use proptest::prelude::*;
use serde_json::json;

use crate::{failure, letter, moved_from, reading, seeded};

fn assert_titles(cases: &[(&str, &str)]) {
    for (text, title) in cases {
        assert_eq!(failure(text).title, *title, "{text}");
    }
}

#[test]
fn a_chain_is_titled_by_its_root() {
    #[rustfmt::skip]
    assert_titles(&[
        ("a.Outer: order 7\n\tat a.B.c(B.java:1)\nCaused by: a.Middle: x\nCaused by: a.StockException: none left\n\t... 3 more", "a.StockException: none left"),
        ("Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nKeyError: 'sku'\n\n\
          During handling of the above exception, another exception occurred:\n\n\
          Traceback (most recent call last):\n  File \"a.py\", line 3, in f\nRuntimeError: order 7 failed", "KeyError: 'sku'"),
        ("KeyError: 48113\n\nDuring handling of the above exception, another exception occurred:\n\nOSError: disk full", "OSError: disk full"),
        ("Error: order 7\n    at f (/a.js:1:2) {\n  [cause]: RangeError: too heavy\n      at g (/a.js:3:4)\n}", "RangeError: too heavy"),
        ("Shop.SagaException: saga 7\n ---> System.FormatException: bad date\n   at Shop.A.B()", "System.FormatException: bad date"),
        ("One or more errors occurred. (No seat left.) (No seat left.)", "No seat left."),
        ("import 7\n\nCaused by:\n    0: row 3\n    1: invalid digit", "invalid digit"),
        ("save order 7: pq: deadlock detected", "pq: deadlock detected"),
        ("no stock\n/app/a.rb:1:in `reserve'\n/app/b.rb:2:in `perform'", "no stock"),
        ("call to tax-service failed\nCaused by: java.net.SocketTimeoutException: Read timed out", "java.net.SocketTimeoutException: Read timed out (tax-service)"),
    ]);
}

#[test]
fn a_validator_is_titled_by_its_paths_and_codes() {
    #[rustfmt::skip]
    assert_titles(&[
        (r#"[{"code":"too_small","path":["lines",4,"qty"]},{"code":"invalid_type","path":["id"]},{"code":"cut"#, "invalid input: id (invalid_type), lines.<n>.qty (too_small)"),
        (r#"bad event: [{"instancePath":"/to","keyword":"required","params":{"missingProperty":"zip"}}]"#, "invalid input: to.zip (required)"),
        ("1 validation error for Stay\n  Value error, ends before it starts [type=value_error, input_value={}, input_type=dict]", "invalid Stay: ends before it starts"),
        ("'x' is not of type 'number'\n\nFailed validating 'type' in schema['total']:\n    {}\n\nOn instance['total']:\n    'x'", "invalid input: total (type)"),
    ]);
}

#[test]
fn a_number_stays_only_where_it_is_a_code() {
    assert_titles(&[
        ("lookup 404 failed: 503", "lookup <n> failed: 503"),
        (
            "request for 500 items got 429",
            "request for <n> items got 429",
        ),
        ("insert of 23501 hit 23505", "insert of <n> hit 23505"),
        ("zip code 10115, exit code -9", "zip code <n>, exit code -9"),
        (
            "550 5.1.1 at 14:25 via port 25",
            "550 5.1.1 at <time> via port 25",
        ),
    ]);
}

#[test]
fn colours_change_neither_class_nor_title_nor_nature() {
    for text in [
        "<TypeError>: order <48113> got HTTP <503>",
        "<a.Outer: order 7>\n<\tat a.B.c(B.java:1)>\n<Caused by:> a.Inner: column <\"sku\"> is missing",
        "login of <ann@example.com> with <password=hunter2> timed out",
    ] {
        let plain = text.replace(['<', '>'], "");
        for (on, off) in [
            ("\x1b[31m", "\x1b[0m"),
            ("\x1b[1;38;5;196m", "\x1b(B\x1b[m\x1b[K"),
            (r"\u001b[31m", r"\u001b[39m"),
        ] {
            let coloured = text.replace('<', on).replace('>', off);
            assert_eq!(failure(&coloured).title, failure(&plain).title);
            assert_eq!(failure(&coloured).fingerprint, failure(&plain).fingerprint);
            assert_eq!(nature(None, Some(&coloured)), nature(None, Some(&plain)));
        }
    }
}

#[test]
fn a_json_pointer_is_no_data_file() {
    assert_titles(&[
        (
            "/data/user/email must be string",
            "/data/user/email must be string",
        ),
        (
            "/data/lines/3/qty must be integer",
            "/data/lines/<id>/qty must be integer",
        ),
        (
            "cannot read /data/acme/3/lines.xml",
            "cannot read /data/<value>",
        ),
    ]);
}

#[test]
fn a_letter_with_no_error_is_classed_by_its_source_and_kind() {
    let class =
        |queue, body: serde_json::Value| reading(&moved_from(queue, letter(body))).fingerprint;
    let paid = class("orders", json!({ "type": "ORDER-PAID", "id": 1 }));
    assert_eq!(
        paid,
        class("orders", json!({ "type": "ORDER-PAID", "note": "" }))
    );
    assert_ne!(
        paid,
        class("orders", json!({ "type": "ORDER-PLACED", "id": 1 }))
    );
    assert_ne!(
        paid,
        class("refunds", json!({ "type": "ORDER-PAID", "id": 1 }))
    );

    let stock = class("stock", json!({ "site": "a", "SKU-17": 2 }));
    assert_eq!(stock, class("stock", json!({ "SKU-940": 0, "site": "b" })));
    assert_ne!(stock, class("stock", json!({ "shelf": "a", "SKU-17": 2 })));
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn an_id_of_any_common_kind_makes_no_class(
        id in "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|0[0-9A-HJKMNP-TV-Z]{25}|[0-9a-f]{6,40}|[a-z]{3}_[A-Za-z0-9]{8,24}|[0-9]{4,12}"
    ) {
        let class = |id| failure(&format!("parcel {id} is lost")).fingerprint;
        prop_assume!(!["tbl_", "idx_", "chk_", "usp_", "get_", "set_", "err_"].iter().any(|prefix| id.starts_with(prefix)));
        prop_assert_eq!(class(id.as_str()), class("7"));
    }

    #[test]
    fn any_mix_of_error_fragments_has_a_title(
        text in r#"(['"`“”{}\[\]():;,./\\@<>=+_ \n-]|b'|é|😀|user |Ann|code |404|Caused by: |Error: |\[\{"code":|://|\.pdf|aB3|\n  at ){1,60}"#
    ) {
        let read = failure(&format!("x{text}"));
        prop_assert!(!read.title.is_empty());
        nature(None, Some(&text));
    }
}
