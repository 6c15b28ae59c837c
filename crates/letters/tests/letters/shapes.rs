use nixie_letters::{Letter, Pointers, Shape, mask_for};

const ORDER: &str = r#"{"type":"order.placed","orderId":7,"total":12}"#;

#[test]
fn shapes_are_alike_but_for_optional_fields() {
    for (sent, known, is_like) in [
        (r#" {"total":null,"orderId":"8","type":1}"#, ORDER, true),
        ("\u{feff}{\"type\":1,\"orderId\":8}", ORDER, true),
        (r#"{"type":1,"orderId":8,"coupon":1}"#, ORDER, true),
        (r#"{"id":1,"a":1,"b":1,"c":1}"#, r#"{"id":2}"#, true),
        (r#"{"type":1,"reason":1,"job":{"orderId":7}}"#, ORDER, false),
        (r#"{"type":1}"#, ORDER, false),
        (r#"{"Type":1,"OrderId":7,"Total":12}"#, ORDER, false),
        (
            r#"{"48113":1,"cy@example.org":1}"#,
            r#"{"ORD-7001":1}"#,
            true,
        ),
        (ORDER, "{}", false),
        ("{}", "{}", true),
        (r#""{\"type\":1,\"orderId\":7,\"total\":1}""#, ORDER, false),
        (r#"{"type":1,"orderId":7,"total":"#, ORDER, false),
        ("[1]", ORDER, false),
        ("[1]", "[]", true),
        ("7", "seven", true),
    ] {
        let found = Shape::of(sent).is_like(&Shape::of(known));
        assert_eq!(found, is_like, "{sent} and {known}");
    }
}

#[test]
fn a_shape_names_its_fields_and_no_data() {
    let mask = mask_for(&Letter::default(), Pointers::NONE);
    let many = Vec::from_iter(('a'..='z').map(|name| format!(r#""{name}":1"#))).join(",");
    let many = format!("{{{many}}}");
    for (body, words) in [
        (ORDER, "JSON {orderId, total, type}"),
        (
            r#"{"@type":1,"sha256":1,"cy@example.org":1,"a\u0000":1}"#,
            "JSON {*, @type, sha256}",
        ),
        (
            many.as_str(),
            "JSON {a, b, c, d, e, f, g, h, i, j, k, l, …}",
        ),
        ("[{}]", "a JSON array"),
        ("", "plain text"),
    ] {
        assert_eq!(Shape::of(body).words(&mask), words);
    }
}
