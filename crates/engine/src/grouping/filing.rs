//! Everything that is stored in the clear about an arrival and follows from reading it.

use std::collections::BTreeMap;

use nixie_domain::{Condition, Part, RuleId};
use nixie_letters::{Letter, Mask, Nature, Pointers, Reading};

use crate::{
    Keyring,
    failures::Stored,
    key_lists::key_digest,
    search::{group_term, is_label, key_term, term_hashes},
};

/// How a queue's letters are read and grouped.
#[derive(Default, PartialEq)]
pub struct Scheme {
    pub pointers: Pointers,
    /// Oldest first.
    pub rules: Vec<Matcher>,
}

#[derive(Clone, PartialEq)]
pub struct Matcher {
    pub id: RuleId,
    pub title: String,
    pub when: Vec<Condition>,
}

/// What makes a class.
pub struct Cause {
    pub fingerprint: String,
    pub title: String,
    pub format: &'static str,
    pub has_error: bool,
    pub nature: Option<Nature>,
    pub rule: Option<RuleId>,
}

/// Stands for the bytes that a replay would send, so that planning decrypts nothing.
#[derive(Clone)]
pub struct Content {
    pub digest: Vec<u8>,
    pub size: i32,
}

pub struct Filing {
    pub cause: Cause,
    pub reading: Reading,
    /// Of the search terms.
    pub terms: Vec<i64>,
    /// By pointer, the digest of each business key that masking hides.
    pub hidden_keys: BTreeMap<String, String>,
    pub original: Option<Content>,
    /// The failure that was reported for it, now without this letter's own secrets.
    pub failure: Option<Stored>,
}

impl Content {
    pub fn of(keys: &Keyring, letter: &Letter) -> Self {
        Self {
            digest: keys.lasting().content_digest(letter),
            size: letter.size() as i32,
        }
    }
}

impl Scheme {
    /// The cause is the first of: a rule, the letter's own error, a reported failure, the kind of payload.
    pub fn file(
        &self,
        keys: &Keyring,
        sqs_message_id: &str,
        letter: &Letter,
        original: Option<&Letter>,
        failure: Option<&Stored>,
    ) -> Filing {
        let mut reading = nixie_letters::read(letter, &self.pointers);
        let mask = std::cell::LazyCell::new(|| nixie_letters::mask_for(letter, &self.pointers));
        let reported = failure.map(|failure| failure.masked(&mask));

        let hidden_keys = std::mem::take(&mut reading.hidden_keys).into_iter();
        let hidden_keys = hidden_keys.map(|(pointer, key)| (pointer, key_digest(keys, &key)));
        let mut terms = std::mem::take(&mut reading.terms);
        for id in reading
            .aliases
            .iter()
            .map(String::as_str)
            .chain([sqs_message_id])
        {
            terms.extend(nixie_letters::query_terms(id));
        }
        terms.extend(reading.business_keys.iter().map(|(_, key)| key_term(key)));
        terms.extend(
            reading
                .facets
                .iter()
                .filter(|facet| is_label(facet))
                .cloned(),
        );
        let group = original.unwrap_or(letter).group_id();
        terms.extend(group.map(|group| group_term(&mask.text(group))));
        terms.extend(reported.iter().flat_map(|(_, told)| told.terms.clone()));

        let telling = reported
            .as_ref()
            .filter(|_| !reading.names_its_cause())
            .map_or(&reading, |(_, told)| told);
        let payload = std::cell::LazyCell::new(|| {
            nixie_letters::payload(letter).map(|payload| mask.text(&payload).into_owned())
        });
        let meets = |condition: &Condition| {
            let name = condition.name.as_deref().unwrap_or_default();
            let value = match condition.on {
                Part::Error => error_of(telling),
                Part::Attribute => attribute_of(letter, name, &mask),
                Part::Pointer => payload
                    .as_ref()
                    .and_then(|payload| nixie_letters::value_at(payload, name)),
            };
            value.is_some_and(|value| condition.accepts(&value))
        };
        let rule = self.rules.iter().find(|rule| rule.when.iter().all(meets));
        Filing {
            cause: Cause {
                fingerprint: rule.map_or_else(
                    || telling.fingerprint.clone(),
                    |rule| format!("rule/{}", rule.id),
                ),
                title: rule.map_or(&telling.title, |rule| &rule.title).clone(),
                format: reading.format,
                has_error: telling.has_error,
                nature: nixie_letters::nature(
                    telling.error_type.as_deref(),
                    telling.error_text.as_deref(),
                ),
                rule: rule.map(|rule| rule.id),
            },
            terms: term_hashes(&terms),
            hidden_keys: hidden_keys.collect(),
            original: original.map(|original| Content::of(keys, original)),
            failure: reported.map(|(failure, _)| failure),
            reading,
        }
    }
}

fn error_of(reading: &Reading) -> Option<String> {
    let parts = [&reading.error_type, &reading.error_text]
        .into_iter()
        .flatten();
    reading
        .has_error
        .then(|| parts.cloned().collect::<Vec<_>>().join(": "))
}

fn attribute_of(letter: &Letter, name: &str, mask: &Mask) -> Option<String> {
    Some(mask.attribute(name, letter.attributes.get(name)?))
}

impl Filing {
    /// The format and the fingerprint of a message that is stored raw.
    pub const RAW: &str = "raw";

    /// With none of the letter's own text, and only what a replay or an erasure needs.
    pub fn raw(&self, sqs_message_id: &str) -> Self {
        let mut terms = nixie_letters::query_terms(sqs_message_id);
        terms.extend(
            self.reading
                .business_keys
                .iter()
                .map(|(_, key)| key_term(key)),
        );
        Self {
            cause: Cause {
                fingerprint: Self::RAW.into(),
                title: "Stored as it came, because Nixie could not file it".into(),
                format: Self::RAW,
                has_error: true,
                nature: None,
                rule: None,
            },
            reading: Reading {
                format: Self::RAW,
                remarks: self.reading.remarks.clone(),
                claimed_destination: self.reading.claimed_destination.clone(),
                ..Reading::default()
            },
            terms: term_hashes(&terms),
            hidden_keys: BTreeMap::new(),
            original: self.original.clone(),
            failure: None,
        }
    }

    /// The columns that are lists, as one JSON object, because an array of arrays must be rectangular.
    pub fn lists(&self) -> serde_json::Value {
        let reading = &self.reading;
        let keys = reading
            .business_keys
            .iter()
            .map(|(pointer, value)| serde_json::json!({ "pointer": pointer, "value": value }));
        serde_json::json!({
            "aliases": reading.aliases,
            "facets": reading.facets,
            "remarks": reading.remarks.iter().map(|&remark| remark.into()).collect::<Vec<&str>>(),
            "business_keys": keys.collect::<Vec<_>>(),
            "hidden_keys": Some(&self.hidden_keys).filter(|keys| !keys.is_empty()),
        })
    }

    /// As an array literal, which Postgres reads faster than JSON.
    pub fn terms(&self) -> String {
        format!(
            "{{{}}}",
            self.terms
                .iter()
                .map(i64::to_string)
                .collect::<Vec<_>>()
                .join(",")
        )
    }
}
