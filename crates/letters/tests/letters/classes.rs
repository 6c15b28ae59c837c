//! The error texts here are model-written, in the manner of the libraries they name.

use serde_json::json;

use crate::{POSITION, failure, letter, reading};

/// Each row is one cause.
const CAUSES: &[&[&str]] = &[
    &["schema validation failed: missing customerId"],
    &["schema validation failed: missing orderId"],
    &["missing address_line_1"],
    &["missing address_line_2"],
    &["missing address1"],
    &["missing address2"],
    &[
        "cannot deserialise order: malformed record of 187 bytes",
        "cannot deserialise order: malformed record of 404 bytes",
    ],
    &[
        "tax service returned HTTP 503 for order 48113 after 503 ms: POST https://tax.example.com/v2/orders/48113/quote",
        "tax service returned HTTP 503 for order 404 after 2899 ms: POST https://tax.example.com/v2/orders/404/quote?try=a",
    ],
    &[
        "tax service returned HTTP 403 for order 48113 after 180 ms: POST https://tax.example.com/v2/orders/48113/quote",
    ],
    &[
        "tax service returned HTTP 503 for order 48113 after 180 ms: POST https://vat.example.com/v2/orders/48113/quote",
    ],
    &[
        "tax service returned HTTP 503 for order 48113 after 180 ms: POST https://tax.example.com/v2/orders/48113/commit",
    ],
    &[
        "2026-09-04T01:03:37.102Z 81983f61-8b2e-43dc-9515-b816474a3cc0 Task timed out after 30.03 seconds",
        "RequestId: 678816d4-d113-49fe-9388-c4aa6b33ee11 Error: Task timed out after 3.00 seconds",
    ],
    &[
        "Cannot read properties of undefined (reading 'trackingUrl')",
        "Cannot read properties of undefined (reading 'trackingUrl')\n    at f (/a.js:1:2)",
    ],
    &["Cannot read properties of undefined (reading 'items')"],
    &["'postal_code'"],
    &["'country'"],
    &["Input 'email' is missing"],
    &["Input 'phone' is missing"],
    &["expected 'string', got 'number'"],
    &["expected 'string', got 'undefined'"],
    &["Cannot invoke \"Order.total(int, long)\""],
    &["Cannot invoke \"Order.tax(int, long)\""],
    &[
        "gave up on /v1/search?q=pens after 1m30.5s",
        "gave up on /v1/search?q=ink&page=2 after 900ms",
    ],
    &[
        "'sku' is a required property\n\nOn instance['lines'][0]:\n    {'name': 'pen'}",
        "'sku' is a required property\n\nOn instance['lines'][3]:\n    {'colour': 'red',\n     'size': 2}",
    ],
    &["Request failed with status code 429"],
    &["Request failed with status code 500"],
    &["502 Bad Gateway"],
    &["upstream said: 502"],
    &["upstream said: 504"],
    &["exit status 1"],
    &["exit status 137"],
    &[
        "[Errno 2] on /tmp/tmpab_xk/in.dat",
        "[Errno 2] on /tmp/upload/other.dat",
    ],
    &["[Errno 13] on /tmp/tmpab_xk/in.dat"],
    &["query failed (SQLSTATE 40P01)"],
    &["query failed (SQLSTATE 23505)"],
    &["ORA-00001 on insert"],
    &["ORA-00060 on insert"],
    &[
        "connect ECONNREFUSED 10.0.0.7:5432",
        "connect ECONNREFUSED 10.2.31.140:5432",
        "connect ECONNREFUSED ::1:5432",
    ],
    &["connect ECONNREFUSED 10.0.0.7:6379"],
    &[
        "read tcp 10.0.0.1:51234->10.0.0.2:443: i/o timeout",
        "read tcp 10.0.9.1:40022->10.0.0.3:443: i/o timeout",
    ],
    &["S3 is unavailable"],
    &["EC2 is unavailable"],
    &[
        "duplicate key value violates unique constraint \"users_email_key\"\nDETAIL:  Key (email)=(ann@example.com) already exists.",
        "duplicate key value violates unique constraint \"users_email_key\"\nDETAIL:  Key (email)=(none (yet)) already exists.",
    ],
    &[
        "duplicate key value violates unique constraint \"users_pkey\"\nDETAIL:  Key (id)=(7) already exists.",
    ],
    &["relation \"orders\" does not exist"],
    &["relation \"refunds\" does not exist"],
    &[
        "(1062, \"Duplicate entry 'ann' for key 'name'\")",
        "(1062, \"Duplicate entry 'O'Neil' for key 'name'\")",
    ],
    &[
        "invalid literal for int() with base 10: 'abc'",
        "invalid literal for int() with base 10: ''",
        "invalid literal for int() with base 10: '1.5'",
    ],
    &[
        "can't ship to 'Ann Lee', it's abroad",
        "can't ship to 'Zoë', it's abroad",
        "can't ship to 'Pat O'Neil', it's abroad",
    ],
    &["gateway said \"connection refused\""],
    &["gateway said \"access denied\""],
    &[
        r#"400: {"code":"card_declined","id":"a"}"#,
        r#"400: {"code":"card_declined","id":"req_8Kx2mQ"}"#,
    ],
    &[r#"400: {"code":"expired_card","id":"a"}"#],
    &[
        "Unexpected token 'a', \"abc\" is not valid JSON",
        "Unexpected token '<', \"<html> <b\"... is not valid JSON",
    ],
    &["items[0].price is -1.50", "items[12].price is 1,200"],
    &["items[0].quantity is -1"],
    &[
        "no stock of PEN-014 for cus_fhmsSswP",
        "no stock of INK-203 for cus_NUWQQy",
        "no stock of AB-12-X for cus_8Kx2mQ",
    ],
    &[
        "unknown ids [1, 2, 3]",
        "unknown ids [deadbeef]",
        "unknown ids [01KMNNWSFBXEEHE2TFFHE2EEBH, 5f3a9c1e]",
    ],
    &[
        "lease ended Mon, 14 Sep 2026 06:00:01 GMT",
        "lease ended Fri, 2 Oct 2026 18:30:00 GMT",
    ],
    &[
        "cannot read /data/2026/09/report.pdf for ann@example.com",
        "cannot read /data/2025/12/scan-a.pdf for bo.b@example.org",
    ],
    &["cannot read /etc/app/config.json"],
    &["cannot read /etc/app/rates.json"],
    &[
        "1 validation error for Order\nlines.0.sku\n  Field required [type=missing, input_value={'a': 1}, input_type=dict]",
        "2 validation errors for Order\nlines.3.sku\n  Field required [type=missing, input_value={}, input_type=dict]\n\
         lines.4.sku\n  Field required [type=missing, input_value={'b': 'x'}, input_type=dict]",
    ],
    &[
        "1 validation error for Order\ncurrency\n  Field required [type=missing, input_value={'a': 1}, input_type=dict]",
    ],
    &[
        "[\n {\n \"code\": \"invalid_type\",\n \"path\": [\"lines\", 0, \"sku\"],\n \"message\": \"Required\"\n }\n]",
        r#"[{"code":"invalid_type","path":["lines",1,"sku"],"message":"Required"},{"code":"invalid_type","path":["lines",2,"sku"],"message":"Required"}]"#,
    ],
    &[
        "[\n {\n \"code\": \"invalid_type\",\n \"path\": [\"email\"],\n \"message\": \"Required\"\n }\n]",
    ],
];

#[test]
fn each_cause_is_one_class_of_its_own() {
    let readings = CAUSES
        .iter()
        .enumerate()
        .flat_map(|(cause, texts)| texts.iter().map(move |text| (cause, failure(text))));
    let readings: Vec<_> = readings.collect();
    let mut wrong = String::new();
    for (index, (cause, reading)) in readings.iter().enumerate() {
        for (other_cause, other) in &readings[..index] {
            if (cause == other_cause) != (reading.fingerprint == other.fingerprint) {
                wrong += &format!("{}\n{}\n\n", other.title, reading.title);
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn names_are_not_taken_for_ids() {
    for name in [
        "customerId",
        "shippingAddressId",
        "getUserById",
        "ECONNREFUSED",
        "ProvisionedThroughputExceededException",
        "user_id",
        "order_lineItems",
        "fk_OrderLines",
        "IX_Orders_CustomerId",
        "orders_email_key1",
        "S3Client",
        "AmazonS3Exception",
        "sha256",
        "utf8",
        "UTF-8",
        "int32",
        "OAuth2",
        "v2",
        "line2",
        "XMLHttpRequest",
        "tbl_ORDERS",
        "toISOString",
        "psycopg2",
        "DynamoDBv2",
    ] {
        assert_eq!(
            failure(&format!("cannot use {name} here")).title,
            format!("cannot use {name} here")
        );
    }
}

#[test]
fn a_title_reads_like_the_error_and_the_type_counts() {
    let error = json!(
        "tax quote for ord_4PZqrA failed: HTTP 503 from https://tax.example.com/v1/quotes/ae5b5d1c-42d8-413b-8b8a-d16e2ad99343 after 2140 ms"
    );
    let typed = |class| {
        reading(&letter(format!(
            r#"{{{POSITION},"error":{error},"errorClass":"{class}"}}"#
        )))
    };
    assert_eq!(
        typed("UpstreamError").title,
        "UpstreamError: tax quote for <id> failed: HTTP 503 from https://tax.example.com/v1/quotes/<id> after <n> ms"
    );
    assert_ne!(
        typed("UpstreamError").fingerprint,
        typed("TaxError").fingerprint
    );
}

/// Fingerprints are stored, so a change here needs a new `FINGERPRINT_VERSION`.
#[test]
fn a_fingerprint_is_stable() {
    assert_eq!(
        (
            nixie_letters::FINGERPRINT_VERSION,
            failure("order 7 not found").fingerprint.as_str()
        ),
        (2, "691f022e60eb4740")
    );
}
