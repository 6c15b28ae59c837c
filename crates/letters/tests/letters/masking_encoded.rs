use std::io::Write;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use flate2::{Compression, write::ZlibEncoder};
use nixie_letters::{Mask, editable, mask, rewrite};

use crate::{
    masking::assert_masks,
    wrappers::{base64, gzip},
};

const SECRET: &str = r#"{"orderId":"ord_4PZqrA","note":"???>>>~~~","customer":"ann@example.com","password":"hunter2"}"#;
const HARMLESS: &str = r#"{"orderId":"ord_4PZqrA","customer":"ann@example.com"}"#;

fn zlib(text: &str) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// Length-prefixed headers and data, as Wolverine writes them.
pub fn binary_envelope(headers: &[(&str, &str)], data: &[u8]) -> Vec<u8> {
    let mut bytes = 0x48de_2b5c_9f10_e3a7_i64.to_le_bytes().to_vec();
    bytes.extend((headers.len() as i32).to_le_bytes());
    for text in headers.iter().flat_map(|&(name, value)| [name, value]) {
        let mut length = text.len();
        while length >= 0x80 {
            bytes.push(length as u8 | 0x80);
            length >>= 7;
        }
        bytes.push(length as u8);
        bytes.extend(text.bytes());
    }
    bytes.extend((data.len() as i32).to_le_bytes());
    bytes.extend(data);
    bytes
}

fn encodings(text: &str) -> Vec<String> {
    let plain = base64(text);
    let (first_line, rest) = plain.split_at(60);
    vec![
        format!("{first_line}\n{rest}"),
        BASE64_URL_SAFE_NO_PAD.encode(text),
        base64(&plain),
        base64(gzip(text)),
        base64(gzip(base64(gzip(text)))),
        base64(binary_envelope(&[("attempts", "3")], text.as_bytes())),
        base64(binary_envelope(&[("attempts", "3")], &gzip(text))),
        base64(zlib(text)),
        hex::encode(text),
        plain,
    ]
}

#[test]
fn an_encoding_that_holds_a_secret_is_masked_whole() {
    for encoded in encodings(SECRET) {
        assert_masks(&[
            &format!("«{encoded}»"),
            &format!("cannot decode '«{encoded}»' for order 7"),
            &format!(r#"{{"id":7,"Body":"«{}»"}}"#, encoded.replace('\n', r"\n")),
        ]);
    }
}

#[test]
fn an_encoding_without_a_secret_stays() {
    for encoded in encodings(HARMLESS) {
        assert_eq!(mask(&encoded), encoded);
    }
}

#[test]
fn a_damaged_encoding_is_read_as_far_as_it_goes() {
    let plain = base64(format!("{SECRET} and more"));
    let packed = gzip(SECRET);
    assert_masks(&[
        &format!("«{}»...", &plain[..plain.len() - 7]),
        &format!("...«{}»", &plain[5..]),
        &format!("«blob_{plain}»"),
        &format!("«{}»", base64(&packed[..packed.len() - 8])),
    ]);
}

#[test]
fn a_binary_header_is_a_secret_by_its_name() {
    let envelope = |name| base64(binary_envelope(&[(name, "north")], b"{}"));
    assert_eq!(mask(&envelope("x-api-key")), "[masked]");
    assert_eq!(mask(&envelope("tenant-id")), envelope("tenant-id"));
    assert_eq!(mask(&base64(b"\x81\xa8password\xa7hunter2")), "[masked]");
}

#[test]
fn what_lies_past_a_decoding_limit_is_masked_unread() {
    let wrapped = |times| (0..times).fold(HARMLESS.to_owned(), |inner, _| base64(inner));
    assert_eq!(mask(&wrapped(8)), wrapped(8));
    assert_eq!(mask(&wrapped(9)), "[masked]");
    assert_eq!(mask(&base64(gzip([0; 1 << 16]).repeat(257))), "[masked]");
}

#[test]
fn an_edit_keeps_an_encoded_secret() {
    let body = format!(r#"{{"n":1,"blob":"{}"}}"#, base64(gzip(SECRET)));
    let draft = editable(&body, &Mask::default());
    assert_eq!(draft, r#"{"n":1,"blob":"[masked:1]"}"#);
    assert_eq!(
        rewrite(&body, &draft.replacen('1', "2", 1), &Mask::default()),
        Ok(body.replacen('1', "2", 1))
    );
}
