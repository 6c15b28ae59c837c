use nixie_letters::{ParsedLetter, original};

use crate::{POSITION, envelope, letter, moved_from, with_attributes};

const ODD_JSON: &str = r#"{ "b":1.50, "a":123456789012345678901234567890, "password":"\u0041}" }"#;

#[test]
fn a_plain_message_is_its_own_original() {
    let plain = with_attributes(letter(format!(" {ODD_JSON}\n")), &[("ErrorQueue", "mine")]);
    assert_eq!(original(&plain), Some(plain));
}

#[test]
fn an_envelope_gives_its_exact_payload_with_the_attributes() {
    let mut parked = with_attributes(envelope(ODD_JSON), &[("tenant", "north")]);
    parked.system.insert("MessageGroupId".into(), "g".into());
    let inside = original(&parked).unwrap();
    assert_eq!(inside.body, ODD_JSON);
    assert_eq!(
        (inside.attributes, inside.system),
        (parked.attributes, parked.system)
    );
    assert_eq!(
        original(&envelope(r#""{\"a\": \"\u00e9\"}""#))
            .unwrap()
            .body,
        r#"{"a": "é"}"#
    );
}

#[test]
fn an_envelope_can_hold_nothing() {
    for payload in ["null", r#""""#, r#""\ud800""#] {
        assert_eq!(original(&envelope(payload)), None, "{payload}");
    }
    assert_eq!(
        original(&letter(format!(r#"{{{POSITION},"error":"boom"}}"#))),
        None
    );
}

#[test]
fn what_sqs_moved_goes_back_whole() {
    let moved = moved_from("failures", envelope("{}"));
    assert_eq!(original(&moved), Some(moved));
}

#[test]
fn lambdas_attributes_come_off() {
    let event = with_attributes(envelope("1"), &[("tenant", "north")]);
    let parked = with_attributes(
        event.clone(),
        &[
            ("RequestID", "r"),
            ("ErrorCode", "200"),
            ("ErrorMessage", "boom"),
        ],
    );
    assert_eq!(original(&parked), Some(event));
}

#[test]
fn a_destination_record_holds_its_event_and_a_pointer_does_not() {
    let request = r#""requestContext":{"functionArn":"arn:aws:lambda:r:1:function:f","condition":"RetriesExhausted"}"#;
    for event in [ODD_JSON, r#""a string""#] {
        assert_eq!(
            original(&letter(format!(
                r#"{{{request},"requestPayload": {event} }}"#
            )))
            .unwrap()
            .body,
            event
        );
    }
    assert_eq!(
        original(&letter(format!(r#"{{{request},"KinesisBatchInfo":{{}}}}"#))),
        None
    );
}

#[test]
fn only_an_envelope_claims_an_id() {
    for (body, id) in [
        (
            format!(r#"{{{POSITION},"error":"boom","messageId":"m-1"}}"#),
            Some("m-1"),
        ),
        (
            r#"{"original":{"messageId":"m-2"},"error":"boom","payload":{},"messageId":"own"}"#
                .into(),
            Some("m-2"),
        ),
        (
            format!(r#"{{{POSITION},"error":"boom","payload":{{"messageId":"m-3"}}}}"#),
            None,
        ),
        (r#"{"messageId":"m-4"}"#.into(), None),
    ] {
        assert_eq!(
            ParsedLetter::new(&letter(&body), nixie_letters::Pointers::NONE).claimed_message_id(),
            id,
            "{body}"
        );
    }
}
