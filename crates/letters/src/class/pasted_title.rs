//! Tells which letters someone means by pasting a class's title.

use super::{Cause, fingerprint};
use crate::{Reading, TitlePattern};

/// What every mark becomes, since a hex id can happen to be all digits.
const MARK: &str = "<>";
const CUT: char = '…';

/// A text that may be a title, part of one, or one with a slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastedTitle {
    /// One for each way to read the text as a whole title. The letters of a class can differ in
    /// their titles, as in `<n> retry` and `<n> retries`.
    fingerprints: Vec<String>,
    plain: String,
    is_cut: bool,
    pattern: Option<TitlePattern>,
}

impl PastedTitle {
    pub fn new(text: &str) -> Self {
        let qualified = text
            .strip_suffix(')')
            .and_then(|text| text.rsplit_once(" ("));
        let fingerprints =
            [(text, "")]
                .into_iter()
                .chain(qualified)
                .flat_map(|(title, qualifier)| {
                    Cause::with_title(title).map(move |cause| fingerprint(&cause, qualifier))
                });
        Self {
            fingerprints: fingerprints.collect(),
            plain: plain(text),
            is_cut: text.ends_with(CUT),
            pattern: TitlePattern::new(text),
        }
    }

    /// Only a text that has a mark or was cut can be part of a title, with `*` for any text.
    /// Otherwise `time` would be found in every `<time>`, and `error` in every `No error known`.
    pub fn names(&self, reading: &Reading) -> bool {
        if let Some(pattern) = &self.pattern {
            return reading.has_error && pattern.matches(&reading.title);
        }
        if self.fingerprints.contains(&reading.fingerprint) {
            return true;
        }
        let title = plain(&reading.title);
        if !self.is_cut && !self.plain.contains(MARK) || self.plain.is_empty() {
            return title == self.plain;
        }
        // Marks differ in length, so two titles of a class need not be cut in the same place.
        let is_cut_sooner = reading.title.ends_with(CUT) && self.plain.starts_with(&title);
        let mut pieces = self.plain.split('*');
        let rest = pieces.try_fold(title.as_str(), |rest, piece| {
            Some(rest.split_once(piece)?.1)
        });
        self.is_cut && is_cut_sooner || rest.is_some()
    }
}

/// In lower case, with one mark for all, and without the end of a title that was cut.
fn plain(title: &str) -> String {
    let title = title.to_lowercase();
    let whole = pattern!("(<[a-z]*)?…$").replace(&title, "");
    let marks = pattern!("<(id|n|time|email|ip|value|currency)>");
    marks.replace_all(&whole, MARK).into_owned()
}
