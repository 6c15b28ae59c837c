//! Keeps true what wrappers and attributes say about a payload: its digest, its length and its arguments.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use md5::{Digest as _, Md5};
use sha2::Sha256;

use super::{arguments::Arguments, codings, nesting::frame};
use crate::{
    AttributeValue, Letter,
    json::{Json, Tokens, string_content},
    logs::normalized_name,
    text::key_end,
};

const LENGTH_ENDINGS: [&str; 4] = ["length", "len", "size", "bytes"];
/// A `batchSize` can equal the payload's length by chance.
const LENGTH_SUBJECTS: [&str; 6] = ["body", "content", "data", "message", "msg", "payload"];
const SIGNATURE_WORDS: [&str; 2] = ["signature", "hmac"];
const CHECKSUM_WORDS: [&str; 7] = ["checksum", "crc", "digest", "hash", "md5", "sha1", "sha256"];
/// `SignatureVersion` is no signature, and an id that was made from a digest must go on naming the same message.
const UNTOUCHED_ENDINGS: [&str; 7] = [
    "version",
    "algorithm",
    "method",
    "type",
    "key",
    "id",
    "attributes",
];
/// A wrapper writes an attribute as an object under the attribute's name.
const VALUE_KEYS: [&str; 2] = ["value", "stringvalue"];
const TYPE_KEYS: [&str; 2] = ["type", "datatype"];

/// What an edit does beyond the payload, which the approver should know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SideEffect {
    DescriptionUpdated,
    PaddingGuessed,
    ChecksumStale,
    SignatureBroken,
}

impl SideEffect {
    /// As one of the edit's steps.
    pub fn words(self) -> &'static str {
        match self {
            Self::DescriptionUpdated => {
                "the digest, length or argument list beside the payload is updated to match"
            }
            Self::PaddingGuessed => {
                "URL-safe base64 is padded with =, though the message does not show whether its \
                 consumer takes padding"
            }
            Self::ChecksumStale => {
                "a checksum beside the payload cannot be computed again, and may no longer match"
            }
            Self::SignatureBroken => {
                "the signature beside the payload no longer verifies, so a consumer that checks it \
                 will refuse the message"
            }
        }
    }
}

pub struct Descriptions<'a> {
    arguments: &'a Arguments,
    /// From each old digest of the payload, in any of its encodings so far, to the new one.
    digests: HashMap<Vec<u8>, Vec<u8>>,
    lengths: HashMap<usize, usize>,
    pub side_effects: BTreeSet<SideEffect>,
    /// Each wrapper as it is now written, without what it holds.
    pub frames: Vec<String>,
}

impl<'a> Descriptions<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        Self {
            arguments,
            digests: HashMap::new(),
            lengths: HashMap::new(),
            side_effects: BTreeSet::new(),
            frames: Vec::new(),
        }
    }

    /// Takes note of one form of the payload, before and after the edit.
    pub fn learn(&mut self, old: &[u8], new: &[u8]) {
        self.digests
            .insert(Md5::digest(old).to_vec(), Md5::digest(new).to_vec());
        self.digests
            .insert(Sha256::digest(old).to_vec(), Sha256::digest(new).to_vec());
        self.lengths.entry(old.len()).or_insert(new.len());
    }

    /// The JSON before and after `held`, brought up to date.
    pub fn refresh_around(&mut self, json: &str, held: &Range<usize>) -> [String; 2] {
        let [before, after] = [&json[..held.start], &json[held.end..]].map(|it| self.refresh(it));
        self.frames.push(frame(&before, &after));
        [before, after]
    }

    pub fn refresh_attributes(&mut self, letter: &mut Letter) {
        for (name, attribute) in &mut letter.attributes {
            let name = normalized_name(name);
            match &mut attribute.value {
                AttributeValue::Text(text) if Json::parse_delimited(text).is_some() => {
                    *text = self.refresh(text);
                }
                AttributeValue::Text(text) => {
                    if let Some(new) = self.new_value(&name, text) {
                        *text = new;
                    }
                }
                AttributeValue::Binary(bytes) => {
                    if let Some(new) = self.new_value(&name, &BASE64_STANDARD.encode(&*bytes))
                        && let Ok(new) = BASE64_STANDARD.decode(new)
                    {
                        *bytes = new;
                    }
                }
            }
        }
    }

    /// `part` is a run of whole tokens of valid JSON.
    fn refresh(&mut self, part: &str) -> String {
        let (mut tokens, mut refreshed, mut position) = (Tokens::new(part), String::new(), 0);
        let (mut name, mut is_type) = (String::new(), false);
        while let Some(token) = tokens.next() {
            let text = Json::of_valid(token).text();
            if tokens.is_after_key() {
                let key = normalized_name(key_end(&text));
                is_type = TYPE_KEYS.contains(&key.as_str());
                if !is_type && !VALUE_KEYS.contains(&key.as_str()) {
                    name = key;
                }
            } else if !is_type
                && token.starts_with(|first: char| first == '"' || first.is_ascii_digit())
                && let Some(new) = self.new_value(&name, &text)
            {
                let end = Tokens::position(&tokens);
                refreshed.push_str(&part[position..end - token.len()]);
                refreshed.push_str(&match string_content(token) {
                    Some(_) => codings::string(token, &new).unwrap_or_else(|| token.into()),
                    None if new.parse::<usize>().is_ok() => new,
                    None => token.into(),
                });
                position = end;
            }
        }
        refreshed + &part[position..]
    }

    /// `None` if the value stays.
    fn new_value(&mut self, name: &str, value: &str) -> Option<String> {
        if value.is_empty() || UNTOUCHED_ENDINGS.iter().any(|it| name.ends_with(it)) {
            return None;
        }
        let new = (self.digest(value))
            .or_else(|| self.length(name, value))
            .or_else(|| self.arguments.printed(name, value));
        if let Some(new) = new {
            let changed = (new != value).then_some(new)?;
            self.side_effects.insert(SideEffect::DescriptionUpdated);
            return Some(changed);
        }
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&SIGNATURE_WORDS) {
            self.side_effects.insert(SideEffect::SignatureBroken);
        } else if has(&CHECKSUM_WORDS) {
            self.side_effects.insert(SideEffect::ChecksumStale);
        }
        None
    }

    /// A digest is known by its value, under any name.
    fn digest(&self, value: &str) -> Option<String> {
        match value.len() {
            24 | 44 => {
                let new = self.digests.get(&BASE64_STANDARD.decode(value).ok()?)?;
                Some(BASE64_STANDARD.encode(new))
            }
            32 | 64 => {
                let new = self.digests.get(&hex::decode(value).ok()?)?;
                Some(match value.bytes().any(|byte| byte.is_ascii_uppercase()) {
                    true => hex::encode_upper(new),
                    false => hex::encode(new),
                })
            }
            _ => None,
        }
    }

    fn length(&self, name: &str, value: &str) -> Option<String> {
        let new = self.lengths.get(&value.parse::<usize>().ok()?)?;
        let subject = LENGTH_ENDINGS.iter().find_map(|it| name.strip_suffix(it))?;
        (subject.is_empty() || LENGTH_SUBJECTS.iter().any(|it| subject.contains(it)))
            .then(|| new.to_string())
    }
}
