//! Reading an arrival, and deciding its cause.

use nixie_domain::RuleId;
use nixie_letters::{Nature, ParsedLetter, Pointers, Reading};

use super::{
    classification::{Classification, SealedColumns, SendableContent, identifying_terms},
    distinct_terms::DistinctTerms,
    matching::{Conditions, MaskedMessage},
    trial::Trial,
};
use crate::{
    classes::failures::StoredFailure,
    foundation::keys::{Keyring, Purpose},
    messages::{index, quotes},
};

/// How a queue's letters are read and grouped.
#[derive(Default, PartialEq)]
pub struct Classifier {
    pub pointers: Pointers,
    /// Oldest first.
    pub rules: Vec<GroupingRule>,
}

#[derive(Clone, PartialEq)]
pub struct GroupingRule {
    pub id: RuleId,
    pub title: String,
    pub when: Conditions,
    /// Those that its messages were given by a later reading, which its conditions do not name.
    pub fingerprints: Vec<String>,
}

/// What makes a class.
pub struct Cause {
    pub fingerprint: String,
    pub title: String,
    pub format: &'static str,
    pub has_error: bool,
    pub nature: Option<Nature>,
    pub rule: Option<RuleId>,
    /// The fingerprint that it would have without that rule.
    pub ruled_out: Option<String>,
}

impl Cause {
    fn of(keys: &Keyring, reading: &Reading, format: &'static str) -> Self {
        let (error_type, text) = (reading.error_type.as_deref(), reading.error_text.as_deref());
        Self {
            fingerprint: keyed_fingerprint(keys, &reading.fingerprint),
            title: reading.title.clone(),
            format,
            has_error: reading.has_error,
            nature: nixie_letters::nature(error_type, text),
            rule: None,
            ruled_out: None,
        }
    }

    fn under(&self, rule: &GroupingRule) -> Self {
        Self {
            fingerprint: format!("rule/{}", rule.id),
            title: rule.title.clone(),
            rule: Some(rule.id),
            ruled_out: Some(self.fingerprint.clone()),
            ..*self
        }
    }
}

impl Classifier {
    /// The cause is the first of: a rule, the letter's own error, a reported failure, the kind of payload.
    pub fn classify(
        &self,
        keys: &Keyring,
        sqs_message_id: &str,
        parsed: &ParsedLetter,
        failure: Option<&StoredFailure>,
    ) -> Classification {
        let (letter, original) = (parsed.letter(), parsed.original());
        let mut reading = parsed.read();
        let mask = std::cell::LazyCell::new(|| parsed.mask());
        let reported = failure.map(|failure| failure.masked(parsed.payload(), &mask));

        let sealed = SealedColumns::new(keys, sqs_message_id, &mut reading);
        let words = std::mem::take(&mut reading.terms);
        let reported_words = reported.iter().map(|(_, reported)| &reported.terms);
        let mut terms = DistinctTerms::default();
        for words in reported_words.chain([&words]) {
            words.for_each(|word| terms.push(index::word_term(word)));
        }
        terms.extend(reading.aliases.iter().flat_map(|id| index::word_terms(id)));
        terms.extend(identifying_terms(sqs_message_id, &reading));
        terms.extend(index::terms_of_facets(&reading.facets));
        let group = original.unwrap_or(letter).group_id();
        terms.extend(group.map(|group| index::group_term(&mask.text(group))));
        if !self.pointers.masked.is_empty() {
            terms.extend(quotes::terms_of(&mask));
        }

        let deciding_report = reported.as_ref().filter(|_| !reading.names_its_cause());
        let deciding = deciding_report.map_or(&reading, |(_, reported)| reported);
        let message = MaskedMessage::new(parsed, &reading, deciding, &mask);
        let own = Cause::of(keys, deciding, reading.format);
        let rule = self.rules.iter().find(|rule| {
            let had_its_class = rule.fingerprints.contains(&own.fingerprint);
            rule.when.are_met_by(&message, had_its_class)
        });
        let on_trial = self.rules.last().filter(|rule| rule.id == Trial::RULE);
        let findings = on_trial.map_or_else(Vec::new, |rule| rule.when.findings(&message));
        let unreported = deciding_report.map(|_| Cause::of(keys, &reading, reading.format));
        let (cause, ruled_out) = match rule {
            Some(rule) => (own.under(rule), Some(own)),
            None => (own, None),
        };
        Classification {
            cause,
            passed_over: unreported.into_iter().chain(ruled_out).collect(),
            terms: terms.finish(),
            sealed,
            original: original.map(|original| SendableContent::of(keys, original)),
            failure: reported.map(|(failure, _)| failure),
            findings,
            reading,
        }
    }
}

/// A class's fingerprint as it is stored. Anyone could make the plain one from a guess at the error.
pub fn keyed_fingerprint(keys: &Keyring, fingerprint: &str) -> String {
    let digest = keys
        .digest_key()
        .digest(Purpose::Class, fingerprint.as_bytes());
    hex::encode(&digest[..16])
}
