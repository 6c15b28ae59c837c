//! Damaged samples. `PROPTEST_CASES` sets how many are tried.

use base64::{Engine, prelude::BASE64_STANDARD};
use nixie_letters::{AttributeValue, Letter, ParsedLetter, Pointers, original, read};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use serde::de::IgnoredAny;

use crate::{
    keyed, payload,
    samples::samples,
    seeded,
    wrappers::{base64, wrapped},
};

const PIECES: [&[u8]; 22] = [
    b"",
    b"\"",
    b"\\",
    b"\\\"",
    b"{",
    b"}",
    b"[",
    b",",
    b":",
    b";",
    b"null",
    b"0",
    b"-1",
    b"4294967295",
    b"\\u0000",
    b"\\ud800",
    b"\0",
    b"\xff\xff\xff\x7f",
    "é".as_bytes(),
    b"\\n\\n",
    b"a:1:{i:0;",
    b"\x1f\x8b\x08",
];

/// Where, how many bytes are taken out, and what is put in.
type Damage = (Index, usize, &'static [u8]);

/// Base64 is damaged from within, to reach the parser behind it.
fn damaged(text: &str, (at, cut, piece): Damage) -> String {
    let decoded = BASE64_STANDARD.decode(text).ok();
    let mut bytes = decoded.clone().unwrap_or(text.into());
    let start = at.index(bytes.len() + 1);
    bytes.splice(start..bytes.len().min(start + cut), piece.iter().copied());
    decoded.map_or(String::from_utf8_lossy(&bytes).into(), |_| base64(&bytes))
}

fn damaged_letter() -> impl Strategy<Value = Letter> {
    let letters: Vec<_> = samples().map(|(_, letter)| letter).collect();
    let damage = (
        any::<Index>(),
        prop_oneof![0..3_usize, 0..60_usize],
        select(&PIECES[..]),
    );
    let wrappers = select(vec![vec![], vec![], vec![], vec!["sns"], vec!["gzip"]]);
    (
        select(letters),
        vec((any::<Index>(), damage), 1..4),
        wrappers,
    )
        .prop_map(|(mut letter, damages, wrappers)| {
            for (which, damage) in damages {
                let attributes = letter.attributes.values_mut().filter_map(|attribute| {
                    match &mut attribute.value {
                        AttributeValue::Text(text) => Some(text),
                        AttributeValue::Binary(_) => None,
                    }
                });
                let mut texts: Vec<_> = attributes.chain([&mut letter.body]).collect();
                let text = which.get_mut(&mut texts);
                **text = damaged(text, damage);
            }
            letter.body = wrapped(&letter.body, &wrappers);
            letter
        })
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

proptest! {
    #![proptest_config(seeded(ProptestConfig::default().cases))]

    #[test]
    fn a_damaged_sample_is_read_all_the_same(letter in damaged_letter()) {
        let reading = read(&letter, &Pointers { masked: vec!["/sku".into()], ..keyed(&["", "/0"]) });
        let fields = [&reading.error_type, &reading.error_text, &reading.stack, &reading.origin, &reading.consumer_version, &reading.claimed_destination];
        let terms = reading.terms.to_vec();
        let mut strings = fields.into_iter().flatten().chain([&reading.title, &reading.preview]).chain(&reading.aliases).chain(&terms);
        prop_assert!(strings.all(|string| !string.contains('\0')));
        prop_assert!(!reading.format.is_empty() && !reading.title.is_empty());

        let _ = (payload(&letter), ParsedLetter::new(&letter, nixie_letters::Pointers::NONE).claimed_message_id());
        prop_assert_eq!(original(&letter), ParsedLetter::new(&letter, Pointers::NONE).original().cloned());
        match original(&letter) {
            None => prop_assert!(!reading.remarks[0].applies(true)),
            Some(sent) if sent == letter => {}
            Some(sent) => {
                prop_assert!(!reading.remarks[0].applies(true));
                prop_assert!(reading.format != "rebus" || is_json(&sent.body));
            }
        }
    }
}
