use std::io::Write;

use base64::{
    Engine,
    prelude::{BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD},
};
use flate2::{Compression, GzBuilder};
use md5::{Digest, Md5};
use nixie_letters::{
    EditedLetter, Letter, Mask, Patch, PayloadEditor, Pointers, SideEffect, original,
    texts_to_compare,
};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::{
    envelope, keyed, letter, moved_from,
    opaque::zlib,
    patches::{OPS, value},
    payload,
    samples::samples,
    seeded, with_attributes,
    wrappers::{base64, sns},
};

const BEFORE: &str =
    r#"{"id": 123456789012345678901234567890, "total":1.10, "country":"UK", "note":"a/é ???>>>!"}"#;
const TO_BRITAIN: &str = r#"{"op":"replace","path":"/country","value":"Britain"}"#;

fn after() -> String {
    BEFORE.replace("UK", "Britain")
}

fn patched_with(
    letter: &Letter,
    pointers: &Pointers,
    operations: &str,
) -> Result<Option<EditedLetter>, String> {
    let patch = Patch::parse(&format!("[{operations}]"))?;
    PayloadEditor::new(letter, letter, pointers)?.patch(&patch)
}

#[track_caller]
fn patched(letter: &Letter, operations: &str) -> EditedLetter {
    patched_with(letter, Pointers::NONE, operations)
        .unwrap()
        .unwrap()
}

#[track_caller]
fn refusal(letter: &Letter, operations: &str) -> String {
    patched_with(letter, Pointers::NONE, operations).unwrap_err()
}

fn gzip(text: &str) -> Vec<u8> {
    let header = GzBuilder::new().mtime(1_772_446_507).filename("order.json");
    let mut encoder = header.write(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// `members` are JSON text.
fn cloud_event(members: &str) -> String {
    format!(r#"{{"specversion": "1.0", "id":"e1", "source":"/shop", "type":"placed", {members} }}"#)
}

fn celery(arguments: &str, args: &str, kwargs: &str) -> String {
    let headers = json!({ "task": "ship", "argsrepr": args, "kwargsrepr": kwargs });
    json!({ "body": base64(arguments), "headers": headers }).to_string()
}

/// `inner` as a JSON value: itself if it is one, and else a string.
fn as_value(inner: &str) -> String {
    match inner.starts_with('{') {
        true => inner.into(),
        false => json!(inner).to_string(),
    }
}

type Wrapper = fn(&str) -> String;

#[rustfmt::skip]
const WRAPPERS: [Wrapper; 12] = [
    sns,
    |inner| base64(inner.as_bytes()),
    |inner| base64(gzip(inner)),
    |inner| json!({ "body": base64(inner), "headers": { "task": "ship" } }).to_string(),
    |inner| cloud_event(&format!(r#""data": {}"#, as_value(inner))),
    |inner| cloud_event(&format!(r#""data": {}"#, json!(inner))),
    |inner| cloud_event(&format!(r#""data_base64": "{}""#, base64(gzip(inner)))),
    |inner| json!({ "Headers": { "NServiceBus.MessageId": "m" }, "Body": base64(format!("\u{feff}{inner}")) }).to_string(),
    |inner| json!({ "headers": { "rbs2-msg-id": "m" }, "body": base64(inner) }).to_string(),
    |inner| match inner.starts_with('{') {
        true => format!(r#"{{"messageType":["urn:message:Shop:Ship"],"message":{inner}}}"#),
        false => inner.into(),
    },
    |inner| envelope(&as_value(inner)).body,
    |inner| envelope(&json!(inner).to_string()).body,
];

/// Celery's `compression="gzip"` writes zlib.
#[test]
fn a_compressed_task_is_edited_and_compressed_again() {
    let task = |arguments: &str| {
        letter(json!({ "body": base64(zlib(arguments)), "headers": { "task": "ship" } }))
    };
    assert_eq!(payload(&task(BEFORE)).unwrap(), BEFORE);
    assert_eq!(patched(&task(BEFORE), TO_BRITAIN).letter, task(&after()));
}

#[test]
fn a_wrapper_is_written_as_its_sender_writes_it() {
    fn in_lines(inner: &str, end: &str) -> String {
        let digits = base64(inner);
        let lines = digits.as_bytes().chunks(60);
        lines
            .map(|line| str::from_utf8(line).unwrap().to_owned() + end)
            .collect()
    }
    #[rustfmt::skip]
    let styles: [Wrapper; 8] = [
        |inner| BASE64_URL_SAFE_NO_PAD.encode(inner),
        |inner| in_lines(inner, "\n"),
        |inner| sns(&in_lines(inner, "\r\n")),
        |inner| sns(inner).replace('/', r"\/").replace('é', r"\u00e9"),
        |inner| sns(inner).replace(r#"\""#, r"\u0022"),
        |inner| format!(" {}\n", sns(&format!("\u{feff}{inner}"))),
        // Only the copy that a consumer reads changes.
        |inner| cloud_event(&format!(r#""was":{BEFORE},"data":{inner},"again":{BEFORE}"#)),
        |inner| sns(&cloud_event(&format!(r#""was":{},"data":{inner}"#, json!(BEFORE)))),
    ];
    for wrap in WRAPPERS.into_iter().chain(styles) {
        let [before, after] =
            [wrap(BEFORE), wrap(&after())].map(|body| moved_from("orders", letter(body)));
        let edited = patched(&before, TO_BRITAIN);
        assert_eq!((edited.letter, edited.side_effects.len()), (after, 0));
    }
}

#[test]
fn a_path_can_lead_through_a_json_wrapper_unless_the_payload_has_it() {
    let event = |data: &str| letter(sns(&cloud_event(&format!(r#""data":{data}"#))));
    #[rustfmt::skip]
    let cases = [
        (r#"{"a":1}"#, r#"{"op":"replace","path":"/data/a","value":2}"#, r#"{"a":2}"#),
        (r#"{"a":1}"#, r#"{"op":"add","path":"/Message/data/b","value":2}"#, r#"{"a":1,"b":2}"#),
        (r#"{"a":1}"#, r#"{"op":"move","from":"/data/a","path":"/b"}"#, r#"{"b":1}"#),
        (r#"{"a":1}"#, r#"{"op":"add","path":"/data","value":2}"#, r#"{"a":1,"data":2}"#),
        (r#"{"a":1,"data":{"a":1}}"#, r#"{"op":"remove","path":"/data/a"}"#, r#"{"a":1,"data":{}}"#),
        (r#"{"a":1,"data":{}}"#, r#"{"op":"add","path":"/data/a","value":2}"#, r#"{"a":1,"data":{"a":2}}"#),
    ];
    for (before, operations, after) in cases {
        assert_eq!(patched(&event(before), operations).letter, event(after));
    }
    for path in ["/type", "/data", "/TopicArn"] {
        let operation = json!({ "op": "replace", "path": path, "value": {} });
        let error = refusal(&event(r#"{"a":1}"#), &operation.to_string());
        assert!(error.contains("nothing at that path"), "{error}");
    }
}

#[test]
fn what_cannot_be_put_back_is_refused() {
    let pointer = json!(["software.amazon.payloadoffloading.PayloadS3Pointer", { "s3BucketName": "b", "s3Key": "k" }]);
    let command = json!({ "job": r"Illuminate\Queue\CallQueuedHandler@call", "displayName": "Ship", "data": { "command": r#"O:4:"Ship":1:{s:1:"a";i:1;}"# } });
    let event = cloud_event(r#""data":{"a":1}"#);
    let whole = |value: Value| json!({ "op": "replace", "path": "", "value": value }).to_string();
    let notification = serde_json::from_str(&sns("{}")).unwrap();
    for (body, operation, reason) in [
        (sns(&pointer.to_string()), whole(json!({})), "in S3"),
        (command.to_string(), whole(json!({})), "cannot write"),
        (
            cloud_event(r#""subject":"x""#),
            whole(json!({})),
            "no payload",
        ),
        (event.clone(), whole(json!("text")), "something else"),
        (event.clone(), whole(Value::Null), "something else"),
        (event, whole(notification), "something else"),
    ] {
        let error = refusal(&letter(body), &operation);
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn every_sample_is_edited_as_asked_or_refused_for_its_format() {
    let patch = Patch::parse(r#"[{"op":"add","path":"/mended","value":true}]"#).unwrap();
    for (_, sample) in samples() {
        let shown = payload(&sample).filter(|text| text.starts_with('{'));
        let Some(Ok(expected)) = shown.map(|text| patch.apply(&text, &Mask::default())) else {
            continue;
        };
        let editor = PayloadEditor::new(&sample, &sample, Pointers::NONE).unwrap();
        match editor.patch(&patch) {
            Ok(edited) => assert_eq!(payload(&edited.unwrap().letter), Some(expected)),
            Err(error) => assert!(error.contains("cannot be edited"), "{error}"),
        }
    }
}

#[test]
fn digests_and_lengths_follow_the_payload_and_ids_do_not() {
    let described = |inner: &str| {
        let (md5, data) = (hex::encode(Md5::digest(inner)), base64(inner));
        let body = cloud_event(&format!(
            r#""dedupId":"{}","batchSize":{},"datamd5":"{md5}","data_base64":"{data}","dataLength":{}"#,
            hex::encode(Md5::digest(BEFORE)),
            BEFORE.len(),
            inner.len(),
        ));
        let (sha256, size) = (base64(Sha256::digest(&body)), body.len().to_string());
        with_attributes(
            letter(body),
            &[
                ("Digest", sha256.as_str()),
                ("content-length", size.as_str()),
            ],
        )
    };
    let edited = patched(&described(BEFORE), TO_BRITAIN);
    assert_eq!(edited.letter, described(&after()));
    assert_eq!(
        Vec::from_iter(edited.side_effects),
        [SideEffect::DescriptionUpdated]
    );
}

#[test]
fn a_signature_or_an_unknown_checksum_stays_and_is_reported() {
    #[rustfmt::skip]
    let cases = [
        (r#""SignatureVersion":"1","Signature":"c2lnbmVk""#, Some(SideEffect::SignatureBroken)),
        (r#""MessageAttributes":{"crc32":{"Type":"Number","Value":"7"}}"#, Some(SideEffect::ChecksumStale)),
        (r#""SignatureVersion":"1","Signature":null"#, None),
    ];
    for (members, effect) in cases {
        let wrap = |inner: &str| letter(format!("{{{members},{}", &sns(inner)[1..]));
        let edited = patched(&wrap(BEFORE), TO_BRITAIN);
        assert_eq!(edited.letter, wrap(&after()));
        assert_eq!(Vec::from_iter(edited.side_effects), Vec::from_iter(effect));
    }
}

#[test]
fn padding_that_the_old_text_does_not_show_is_reported() {
    let unpadded = letter(BASE64_URL_SAFE_NO_PAD.encode(r#"{"a":"???>>>?"}"#));
    let edited = patched(&unpadded, r#"{"op":"add","path":"/b","value":10}"#);
    assert_eq!(
        edited.letter.body,
        BASE64_URL_SAFE.encode(r#"{"a":"???>>>?","b":10}"#)
    );
    assert_eq!(
        Vec::from_iter(edited.side_effects),
        [SideEffect::PaddingGuessed]
    );
}

#[test]
fn celerys_printed_arguments_follow_but_print_nothing_that_was_hidden() {
    let mend = r#"{"op":"replace","path":"/0/0","value":"it's"},{"op":"add","path":"/1/b","value":[null,true]}"#;
    #[rustfmt::skip]
    let cases = [
        (r#"[[1],{"a":2},{}]"#, ["(1,)", "{'a': 2}"], [r"('it\'s',)", "{'a': 2, 'b': [None, True]}"]),
        (r#"[[1,2],{},{}]"#, ["[1, 2]", "<hidden>"], [r"['it\'s', 2]", "{...}"]),
        (r#"[[1,2],{"pin":12},{}]"#, ["(1, 2)", "{'pin': 12}"], [r"('it\'s', 2)", "{...}"]),
    ];
    for (arguments, before, after) in cases {
        let edited = patched(
            &letter(base64(celery(arguments, before[0], before[1]))),
            mend,
        )
        .letter;
        let mended = payload(&edited).unwrap();
        assert_eq!(edited.body, base64(celery(&mended, after[0], after[1])));
    }
}

#[test]
fn a_value_that_only_a_wrapper_makes_secret_is_neither_shown_nor_moved() {
    let pointers = Pointers {
        masked: vec!["/payload/age".into()],
        ..Pointers::default()
    };
    let inner = r#"{"age":41,"note":"Zk3vQ8vR2m","n":7}"#;
    let arrival = envelope(&format!(r#"{inner},"token":"Zk3vQ8vR2m""#));
    for sent in [original(&arrival).unwrap(), arrival.clone()] {
        let editor = PayloadEditor::new(&sent, &arrival, &pointers).unwrap();
        let text = editor.editable();
        assert_eq!(text, r#"{"age":"[masked:1]","note":"[masked:2]","n":7}"#);
        assert_eq!(editor.rewrite(&text), Ok(None));
        let edited = editor.rewrite(&text.replace('7', "8")).unwrap().unwrap();
        assert_eq!(payload(&edited.letter), Some(inner.replace('7', "8")));
        let error = editor.rewrite(&text.replace("age", "years")).unwrap_err();
        assert!(error.contains("no longer masked"), "{error}");
    }
}

#[test]
fn an_edit_unmasks_nothing_in_a_wrapper_or_under_a_key_that_starts_at_one() {
    let repeated = letter(cloud_event(
        r#""subject":"Zk3vQ8vR2m","data":{"token":"Zk3vQ8vR2m","a":1}"#,
    ));
    assert!(refusal(&repeated, r#"{"op":"remove","path":"/token"}"#).contains("no longer masked"));

    let paid = letter(cloud_event(r#""data":{"paidWith":"4242424242424242"}"#));
    let to_key = r#"{"op":"move","from":"/paidWith","path":"/ref"}"#;
    let error = patched_with(&paid, &keyed(&["/data/ref"]), to_key).unwrap_err();
    assert!(error.contains("no longer masked"), "{error}");
}

#[test]
fn a_comparison_has_the_payloads_and_any_wrapper_that_changed() {
    let compare = |before: String, after: String| {
        texts_to_compare(&letter(before), &letter(after), Pointers::NONE)
    };
    let wrap = |inner: &str| sns(&base64(gzip(inner)));
    assert_eq!(
        compare(wrap(BEFORE), wrap(&after())),
        [[BEFORE.to_owned(), after()]]
    );
    assert_eq!(
        compare(
            cloud_event(r#""a":1,"data":[]"#),
            cloud_event(r#""a":2,"data":[]"#)
        ),
        [
            ["[]", "[]"].map(String::from),
            [r#""a":1,"data":"…""#, r#""a":2,"data":"…""#].map(cloud_event),
        ]
    );
    assert_eq!(
        compare("{}".into(), sns("{}")),
        [["{}".to_owned(), sns("{}")]]
    );
}

const PATH: &str = "/order(/[a01-]){0,1}";

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_patch_does_to_a_wrapped_payload_what_it_does_to_a_bare_one(
        nesting in vec(0..WRAPPERS.len(), 0..5),
        order in value(),
        op in select(&OPS[..]),
        from in PATH,
        path in PATH,
        new in value(),
    ) {
        let wrap = |inner: &str| letter(nesting.iter().fold(inner.to_owned(), |inner, &at| WRAPPERS[at](&inner)));
        let before = format!("{:#}", json!({ "n": 1, "order": order }));
        let operation = json!({ "op": op, "from": from, "path": path, "value": new }).to_string();
        let expected = Patch::parse(&format!("[{operation}]")).unwrap().apply(&before, &Mask::default());

        let edited = patched_with(&wrap(&before), Pointers::NONE, &operation)
            .map(|edited| edited.map_or_else(|| wrap(&before), |edited| edited.letter));
        prop_assert_eq!(edited.clone().map(|edited| payload(&edited).unwrap()), expected.clone());
        prop_assert_eq!(edited, expected.map(|after| wrap(&after)));
    }
}
