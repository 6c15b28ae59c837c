//! A pointer that was written for a whole envelope finds and masks what it leads to.

use nixie_letters::{Letter, Pointers, read};

use crate::{POSITION, keyed, letter, shown};

fn parked() -> Letter {
    let payload = r#"{"id":7,"buyer":{"age":57,"city":"Oslo"}}"#;
    let own = r#""id":8,"tenant":"acme","orderRef":4611823905179,"token":"hunter2""#;
    letter(format!(
        r#"{{{POSITION},"error":"boom",{own},"payload":{payload}}}"#
    ))
}

#[test]
fn a_key_is_the_payloads_or_else_the_envelopes() {
    for (pointer, value) in [
        ("/id", "7"),
        ("/payload/id", "7"),
        ("/tenant", "acme"),
        ("/error", "boom"),
        ("/orderRef", "4611823905179"),
    ] {
        let reading = read(&parked(), &keyed(&[pointer]));
        assert_eq!(reading.business_keys, [(pointer.into(), value.into())]);
        assert_eq!(reading.hidden_keys, []);
    }
}

#[test]
fn a_masked_key_of_the_envelope_is_hidden() {
    let pointers = Pointers {
        masked: vec!["/tenant".into()],
        ..keyed(&["/tenant", "/token"])
    };
    let reading = read(&parked(), &pointers);
    assert_eq!(reading.business_keys, []);
    let hidden = [("/tenant", "acme"), ("/token", "hunter2")];
    let hidden = hidden.map(|(pointer, value)| (pointer.to_owned(), value.to_owned()));
    assert_eq!(reading.hidden_keys, hidden);
}

#[test]
fn a_masked_key_of_the_payload_does_not_give_way_to_the_envelopes() {
    let payload = r#"{"credentials":{"id":7}}"#;
    let parked = letter(format!(
        r#"{{{POSITION},"error":"boom","credentials":{{"id":8}},"payload":{payload}}}"#
    ));
    let reading = read(&parked, &keyed(&["/credentials/id"]));
    assert_eq!(reading.business_keys, []);
    assert_eq!(
        reading.hidden_keys,
        [("/credentials/id".into(), "7".into())]
    );
}

#[test]
fn a_key_is_never_one_of_several_values() {
    assert_eq!(read(&parked(), &keyed(&["/buyer/*"])).business_keys, []);
}

#[test]
fn a_wrapper_that_has_no_error_gives_no_key() {
    let event = r#"{"specversion":"1.0","type":"placed","source":"shop","id":"e1","data":{"n":1}}"#;
    assert_eq!(read(&letter(event), &keyed(&["/id"])).business_keys, []);
}

#[test]
fn a_mask_reaches_the_payload_from_the_envelopes_root() {
    for pointer in ["/payload/buyer/city", "/payload/buyer", "/*/buyer/city"] {
        let pointers = Pointers {
            masked: vec![pointer.into()],
            ..Pointers::default()
        };
        let reading = shown(&parked(), &pointers);
        assert!(!format!("{reading:?}").contains("Oslo"), "{pointer}");
    }
}

#[test]
fn a_mask_that_starts_at_the_envelope_holds_when_the_original_comes_back_alone() {
    let pointers = Pointers {
        masked: vec!["/originalMessage/city".into(), "/buyer/name".into()],
        ..Pointers::default()
    };
    let returned = letter(r#"{"city":"Oslo","name":"kettle"}"#);
    assert_eq!(
        read(&returned, &pointers).preview,
        r#"{"city":"[masked]","name":"kettle"}"#
    );
}
