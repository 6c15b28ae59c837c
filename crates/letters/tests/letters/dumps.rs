use std::io::{self, Read};

use nixie_letters::{Attribute, AttributeValue, Letter, read_dump};
use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};

use crate::{letter, seeded, with_attributes};

/// Each message's body, and `line: why` for the rest.
fn read(file: impl Read) -> Vec<String> {
    let mut read = Vec::new();
    let each = |next: Result<Letter, nixie_letters::Unreadable>| {
        read.push(next.map_or_else(|it| format!("{}: {}", it.line, it.why), |it| it.body));
    };
    read_dump(file, each).unwrap();
    read
}

fn assert_starts(file: &str, expected: &[&str]) {
    let read = read(file.as_bytes());
    let agrees = read
        .iter()
        .zip(expected)
        .all(|(read, start)| read.starts_with(start));
    assert!(agrees && read.len() == expected.len(), "{file}\n{read:#?}");
}

fn message(body: &str) -> Value {
    json!({"MessageId": "m-1", "ReceiptHandle": "AQEB", "Body": body})
}

/// As `aws sqs receive-message` prints it.
fn answer(bodies: &[&str]) -> String {
    let messages: Value = bodies.iter().map(|body| message(body)).collect();
    format!("{:#}\n", json!({"Messages": messages}))
}

#[test]
fn a_message_keeps_its_attributes_in_either_spelling() {
    let mut expected = with_attributes(letter("a"), &[("tenant", "acme")]);
    let (data_type, value) = ("Binary.gzip".into(), AttributeValue::Binary(vec![0, 255]));
    expected
        .attributes
        .insert("blob".into(), Attribute { data_type, value });
    expected
        .system
        .insert("ApproximateReceiveCount".into(), "4".into());
    let from_sqs = json!({
        "Body": "a",
        "Attributes": {"ApproximateReceiveCount": "4"},
        "MessageAttributes": {
            "tenant": {"DataType": "String", "StringValue": "acme"},
            "blob": {"DataType": "Binary.gzip", "BinaryValue": "AP8="},
        },
    });
    let from_lambda = json!({"Records": [{
        "body": "a",
        "attributes": {"ApproximateReceiveCount": "4"},
        "messageAttributes": {
            "tenant": {"dataType": "String", "stringValue": "acme", "binaryValue": null},
            "blob": {"dataType": "Binary.gzip", "binaryValue": "AP8=", "stringListValues": []},
        },
    }]});
    let mut letters = Vec::new();
    let file = format!("{from_sqs}\n{from_lambda}");
    read_dump(file.as_bytes(), |letter| letters.push(letter)).unwrap();
    assert_eq!(letters, [Ok(expected.clone()), Ok(expected)]);
}

#[test]
fn messages_are_read_however_they_were_saved() {
    let (a, b) = (message("a"), message("b"));
    for file in [
        format!("{a}\n{b}"),
        format!("\u{feff}{a}\r\n\r\n\u{feff}{b}\r\n"),
        format!("{a}{b}"),
        format!("{a:#}\n{b:#}\n"),
        format!("{:#}\nnull\n[]\n", json!([a, b])),
        format!("[{},{}]", answer(&["a"]), answer(&["b"])),
        answer(&["a", "b"]),
        [answer(&["a"]), answer(&[]), "\n{}\n".into(), answer(&["b"])].concat(),
        json!({"$metadata": {"httpStatusCode": 200}, "Messages": [a, b], "ResponseMetadata": {}})
            .to_string(),
    ] {
        assert_eq!(read(file.as_bytes()), ["a", "b"], "{file}");
        let utf16 = format!("\u{feff}{file}");
        let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&utf16[..]), ["a", "b"], "{file}");
    }
    assert_starts("", &[]);
}

#[test]
fn an_unreadable_line_is_named_and_the_next_is_read() {
    for (line, why) in [
        (
            r#"{"Body":"cut sh"#,
            "2: The JSON that starts here is broken",
        ),
        (r#"{"Body":"x","#, "2: The JSON that starts here is broken"),
        ("{'Body': 'x'}", "2: The JSON that starts here is broken"),
        ("[1, 2]", "2: "),
        (r#"["x"]"#, "2: This is not an SQS message"),
        (
            "An error occurred (AccessDenied)",
            "2: This is not a JSON object",
        ),
        (r#"{"orderId":7}"#, "2: This is not an SQS message"),
        (
            r#"{"Body":{"orderId":7}}"#,
            "2: This message's Body is not a string",
        ),
        (
            r#"{"Body":"x","Attributes":[]}"#,
            "2: This message's Attributes is not an object",
        ),
        (
            r#"{"Body":"x","MessageAttributes":{"k":{}}}"#,
            "2: A message attribute has no",
        ),
        (
            r#"{"Body":"x","MessageAttributes":{"k":{"BinaryValue":"?"}}}"#,
            "2: A message attribute's BinaryValue",
        ),
    ] {
        assert_starts(
            &format!("{}\n{line}\n{}\n", message("a"), message("b")),
            &["a", why, "b"],
        );
    }
}

#[test]
fn a_broken_message_in_an_answer_is_named_once() {
    let file = answer(&["a", "x", "b"]);
    let broken = file.replace("\"x\"", "\"x");
    assert_starts(
        &broken,
        &["a", "8: The JSON that starts here is broken", "b"],
    );
    let cut = &file[..file.find("\"x\"").unwrap()];
    assert_starts(cut, &["a", "8: The JSON that starts here is broken"]);
    let appended = format!("{cut}\n{}", answer(&["b"]));
    assert_starts(
        &appended,
        &["a", "8: The JSON that starts here is broken", "b"],
    );
    let unclosed = &file[..file.rfind(']').unwrap()];
    assert_starts(
        unclosed,
        &["a", "x", "b", "13: A list of messages is never closed"],
    );
}

#[test]
fn a_binary_file_and_an_overlong_line_are_named() {
    assert_starts(
        "PK\x03\x04\x14\0\0\0\x08\0",
        &["1: This is not a text file"],
    );
    let next = format!("\n{}", message("a"));
    let read = read(io::repeat(b'x').take(9 << 20).chain(next.as_bytes()));
    assert_eq!(
        read,
        [
            "1: This line is longer than 8 MiB, which no SQS message is.",
            "a"
        ]
    );
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_body_comes_back_exactly(bodies in vec(r#"([\[\]{}"\\,:\n\r é😀]|"Messages":|\PC){1,30}"#, 0..5)) {
        let borrowed: Vec<_> = bodies.iter().map(String::as_str).collect();
        let lines: String = bodies.iter().map(|body| message(body).to_string() + "\n").collect();
        prop_assert_eq!(&read(answer(&borrowed).as_bytes()), &bodies);
        prop_assert_eq!(&read(lines.as_bytes()), &bodies);
    }
}
