//! Plants a secret in every producer's sample, at any depth, and looks for it in all that is shown.

use std::{io::Read, sync::LazyLock};

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::NO_PAD},
    prelude::BASE64_STANDARD,
};
use flate2::bufread::GzDecoder;
use nixie_letters::{
    AttributeValue, Failure, Letter, Pointers, Reading, editable, mask_for, read_failure,
};
use proptest::{collection::vec, prelude::*, sample::select};
use regex::{Captures, Regex, bytes};
use serde_json::{Value, json};

use crate::{
    masking_encoded::binary_envelope,
    payload,
    samples::samples,
    seeded,
    wrappers::{base64, gzip},
};

pub const HIDING_PLACES: [&str; 14] = [
    r#"{"a":[{"apiKey":"§"}]}"#,
    r#"{"Secret":{"a":["§"]}}"#,
    r#"{"ACCESS-TOKEN":"§"}"#,
    r#"cut: {"access_token":"§"#,
    "https://example.com/?a=1&token=§&b=2",
    "postgres://app:§@db/shop",
    "Server=db;Password=§;Database=shop",
    "Authorization: Bearer §",
    "sent Bearer § twice",
    "{'PASSWORD': '§'}",
    "<Password>§</Password>",
    "login failed, password: §",
    "Key (api_key)=(§) already exists",
    "eyJhbGciOiJIUzI1NiJ9.e30.§",
];

const WRAPPERS: [fn(&str) -> String; 8] = [
    |text| {
        json!({ "Type": "Notification", "TopicArn": "arn:aws:sns:eu-west-1:1:t", "Message": text })
            .to_string()
    },
    |text| format!("cannot parse {}", json!(text)),
    |text| base64(text),
    |text| base64(gzip(text)),
    |text| hex::encode(text),
    |text| base64(binary_envelope(&[("attempts", "3")], text.as_bytes())),
    |text| format!(r#"a:1:{{s:4:"note";s:{}:"{text}";}}"#, text.len()),
    |text| text.bytes().map(percent_encoded).collect(),
];

fn percent_encoded(byte: u8) -> String {
    match byte.is_ascii_alphanumeric() {
        true => char::from(byte).into(),
        false => format!("%{byte:02X}"),
    }
}

/// Adds to objects and texts, through all the encodings that the samples use.
struct Planter<'a> {
    member: (&'a str, &'a str),
    text: &'a str,
    /// One bit for each position says whether to plant there. Planting everywhere would leave few
    /// formats recognisable.
    places: u64,
}

impl Planter<'_> {
    fn takes_next_place(&mut self) -> bool {
        self.places = self.places.rotate_left(1);
        self.places & 1 == 1
    }

    fn letter(&mut self, mut letter: Letter) -> Letter {
        letter.body = self.text(&letter.body);
        for attribute in letter.attributes.values_mut() {
            match &mut attribute.value {
                AttributeValue::Text(text) => *text = self.text(text),
                AttributeValue::Binary(bytes) => *bytes = self.bytes(bytes),
            }
        }
        letter
    }

    fn text(&mut self, text: &str) -> String {
        if let Ok(mut json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
            self.json(&mut json);
            return json.to_string();
        }
        match BASE64_STANDARD.decode(text) {
            Ok(bytes) if bytes.len() > 24 => base64(self.bytes(&bytes)),
            _ if text.starts_with("O:") => self.php(text),
            _ if self.takes_next_place() => format!("{text} {}", self.text),
            _ => text.into(),
        }
    }

    fn json(&mut self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(members) => {
                members.values_mut().for_each(|value| self.json(value));
                members.insert(self.member.0.into(), self.member.1.into());
            }
            _ => {}
        }
    }

    fn bytes(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut inflated = Vec::new();
        if GzDecoder::new(bytes).read_to_end(&mut inflated).is_ok() {
            return gzip(self.bytes(&inflated));
        }
        if let Some((headers, data)) = open_binary_envelope(bytes) {
            let values: Vec<_> = headers.iter().map(|(_, value)| self.text(value)).collect();
            let headers = headers
                .iter()
                .zip(&values)
                .map(|((name, _), value)| (*name, value.as_str()));
            return binary_envelope(
                &Vec::from_iter(headers.chain([self.member])),
                &self.bytes(data),
            );
        }
        match str::from_utf8(bytes) {
            Ok(text) => self.text(text).into(),
            Err(_) if bytes.starts_with(b"O:") => {
                let ascii = bytes.iter().map(|&byte| char::from(byte.min(b'~')));
                self.php(&ascii.collect::<String>()).into()
            }
            Err(_) => [bytes, b" ", self.text.as_bytes()].concat(),
        }
    }

    /// Into values without escapes, whose lengths are easy to mend, and into the app's objects.
    fn php(&mut self, text: &str) -> String {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [
                r#"s:\d+:\\?"([^"\\]*)\\?";"#,
                r#"(O:\d+:\\?"App[^"]*":)(\d+):\{"#,
            ]
            .map(|pattern| Regex::new(pattern).unwrap())
        });
        let has_slashes = text.contains(r#":\""#);
        let string = |value: &str| {
            let string = format!(r#"s:{}:"{value}";"#, value.len());
            match has_slashes {
                true => string.replace('\\', r"\\").replace('"', r#"\""#),
                false => string,
            }
        };
        let text = PATTERNS[0].replace_all(text, |found: &Captures| string(&self.text(&found[1])));
        let member = string(self.member.0) + &string(self.member.1);
        let with_member = |found: &Captures| {
            let count = found[2].parse::<u32>().unwrap() + 1;
            format!("{}{count}:{{{member}", &found[1])
        };
        PATTERNS[1].replace_all(&text, with_member).into()
    }
}

type Headers<'a> = Vec<(&'a str, &'a str)>;

fn open_binary_envelope(bytes: &[u8]) -> Option<(Headers<'_>, &[u8])> {
    let (count, mut rest) = bytes.get(8..)?.split_first_chunk()?;
    let mut string = || {
        let digits = rest.split_off(..=rest.iter().position(|byte| *byte < 0x80)?)?;
        let length = (digits.iter().rev()).fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f));
        str::from_utf8(rest.split_off(..length)?).ok()
    };
    let headers = (0..u32::from_le_bytes(*count)).map(|_| Some((string()?, string()?)));
    Some((headers.collect::<Option<_>>()?, rest.get(4..)?))
}

/// Whether the secret is in `bytes`, or in any base64, hex or gzip within them.
fn can_be_decoded(secret: &str, bytes: &[u8]) -> bool {
    static PATTERNS: LazyLock<[bytes::Regex; 2]> = LazyLock::new(|| {
        ["%(?:25)*([0-9A-F]{2})", "[A-Za-z0-9+/]{16,}"].map(|it| bytes::Regex::new(it).unwrap())
    });
    const CUT_SHORT: GeneralPurpose = GeneralPurpose::new(
        &alphabet::STANDARD,
        NO_PAD.with_decode_allow_trailing_bits(true),
    );
    let [escape, run] = &*PATTERNS;
    let mut inflated = Vec::new();
    if bytes.starts_with(b"\x1f\x8b") {
        GzDecoder::new(bytes).read_to_end(&mut inflated).ok();
        return can_be_decoded(secret, &inflated);
    }
    let bytes = escape.replace_all(bytes, |found: &bytes::Captures| {
        hex::decode(&found[1]).unwrap()
    });
    let digits = run.find_iter(&bytes).map(|run| run.as_bytes());
    let mut decodings = digits.flat_map(|digits| {
        let whole_bytes = &digits[..digits.len() - usize::from(digits.len() % 4 == 1)];
        [CUT_SHORT.decode(whole_bytes).ok(), hex::decode(digits).ok()]
    });
    let secret_bytes = secret.to_lowercase().into_bytes();
    memchr::memmem::find(&bytes.to_ascii_lowercase(), &secret_bytes).is_some()
        || decodings.any(|decoded| decoded.is_some_and(|it| can_be_decoded(secret, &it)))
}

fn all_that_is_shown(letter: &Letter, pointers: &Pointers, reported: &str) -> String {
    let mask = mask_for(letter, pointers);
    let error = Some(reported.to_owned());
    let failure = Failure {
        error_type: error.clone(),
        error_text: error.clone(),
        stack: error,
    };
    let attributes = (letter.attributes.iter()).map(|(name, value)| mask.attribute(name, value));
    let reading = Reading {
        // Its characters are made fit for a queue's name before it is masked.
        claimed_destination: None,
        ..crate::shown(letter, pointers)
    };
    let mut shown = vec![
        format!("{reading:?}"),
        format!("{:?}", read_failure(&failure, None, &mask)),
        mask.text(&letter.body).into(),
        mask.text(&payload(letter).unwrap_or_default()).into(),
        editable(&letter.body, &mask),
    ];
    shown.extend(attributes);
    shown.join("\n")
}

fn assert_never_shown(secret: &str, mut planter: Planter, masked: &[&str]) {
    let pointers = Pointers {
        business_keys: vec![String::new(), format!("/{}", planter.member.0)],
        masked: masked.iter().map(ToString::to_string).collect(),
        ..Pointers::default()
    };
    for (sample, letter) in samples() {
        let letter = planter.letter(letter);
        // A pointer can only name a place in JSON.
        let text = payload(&letter).unwrap_or(letter.body.clone());
        if !masked.is_empty() && !text.starts_with(['{', '[']) {
            continue;
        }
        let shown = all_that_is_shown(&letter, &pointers, planter.text);
        assert!(
            !can_be_decoded(secret, shown.as_bytes()),
            "{}: {shown}",
            sample["name"]
        );
    }
}

fn wrapped(text: String, wrappers: &[usize]) -> String {
    wrappers
        .iter()
        .fold(text, |text, &index| WRAPPERS[index](&text))
}

fn few_places() -> impl Strategy<Value = u64> {
    any::<[u64; 2]>().prop_map(|[one, other]| one & other)
}

const SECRET: &str = "[a-zA-Z0-9]{9,20}7zq";

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn a_secret_never_survives_in_any_sample(
        secret in SECRET,
        key in select(&["password", "X-API-KEY", "clientSecret", "refresh_token"][..]),
        place in select(&HIDING_PLACES[..]),
        wrappers in vec(0..WRAPPERS.len(), 0..3),
        places in few_places(),
    ) {
        let text = wrapped(place.replace('§', &secret), &wrappers);
        // They are planted separately, so that neither is masked only as a repeat of the other.
        assert_never_shown(&secret, Planter { member: ("note", &text), text: &text, places }, &[]);
        assert_never_shown(&secret, Planter { member: (key, &secret), text: "", places: 0 }, &[]);
    }

    #[test]
    fn a_value_at_a_pointer_never_survives_in_any_sample(secret in SECRET, places in few_places()) {
        let quoting = format!("no such account: {secret}");
        let planter = Planter { member: ("iban", &secret), text: &quoting, places };
        assert_never_shown(&secret, planter, &["/iban", "/*/iban", "/*/*/iban"]);
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_secret_never_survives_in_any_nesting(
        secret in SECRET,
        place in select(&HIDING_PLACES[..]),
        wrappers in vec(0..WRAPPERS.len(), 0..6),
    ) {
        let text = wrapped(place.replace('§', &secret), &wrappers);
        let letter = crate::with_attributes(crate::letter(&text), &[("note", &text)]);
        prop_assert!(can_be_decoded(&secret, text.as_bytes()), "{text}");
        let shown = all_that_is_shown(&letter, &Pointers::default(), &text);
        prop_assert!(!can_be_decoded(&secret, shown.as_bytes()), "{shown}");
    }
}
