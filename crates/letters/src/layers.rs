//! A letter's body, and then each text inside the one before it.

use std::{borrow::Cow, ops::Range};

use crate::json::Json;

/// Enough of a text to find where it may start.
const START_BYTES: usize = 16;

/// Has no `Debug`, because it holds the letter's secrets unmasked.
#[derive(Default)]
pub struct Layers<'a> {
    all: Vec<Layer<'a>>,
    /// How many of them are the record of its failure, and what is around that.
    envelopes: usize,
}

struct Layer<'a> {
    text: Cow<'a, str>,
    is_json: bool,
    /// Where the layer before it has this very text.
    start: Option<usize>,
}

impl Layer<'_> {
    fn json(&self) -> Option<Json<'_>> {
        self.is_json.then(|| Json::of_valid(&self.text))
    }
}

impl<'a> Layers<'a> {
    pub fn push(&mut self, text: Cow<'a, str>, is_json: bool) {
        let start = match self.all.last() {
            Some(outer) => position(&outer.text, &text),
            None => Some(0),
        };
        self.all.push(Layer {
            text,
            is_json,
            start,
        });
    }

    /// Says that the next layer to be pushed is the record of the letter's failure.
    pub fn expect_record(&mut self) {
        self.envelopes = self.all.len() + 1;
    }

    /// Outermost first.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.all.iter().map(|layer| &*layer.text)
    }

    /// Those that cannot be seen in the layer around them.
    pub fn encoded(&self) -> impl Iterator<Item = &str> {
        let encoded = self.all.iter().filter(|layer| layer.start.is_none());
        encoded.map(|layer| &*layer.text)
    }

    /// The record of its failure, and then each layer around that.
    pub fn envelopes(&self) -> impl Iterator<Item = &str> {
        let outer = self.all[..self.envelopes].iter();
        outer.rev().map(|layer| &*layer.text)
    }

    pub fn innermost(&self) -> &str {
        &self.all.last().expect("the body is a layer").text
    }

    /// The innermost layer, if it is JSON.
    pub fn json(&self) -> Option<Json<'_>> {
        self.all.last()?.json()
    }

    /// Where the body has the very text of the innermost layer.
    pub fn span_in_body(&self) -> Option<Range<usize>> {
        let starts = self.all.iter().map(|layer| layer.start);
        let start = starts.sum::<Option<usize>>()?;
        Some(start..start + self.innermost().len())
    }

    /// `pointer`, and what is left of it in each layer that it leads into, as `/data/id` leads
    /// into a CloudEvent's payload.
    pub fn per_layer<'p>(&self, mut pointer: &'p str) -> impl Iterator<Item = &'p str> {
        let whole = [pointer];
        let rests = self.all.windows(2).filter_map(move |pair| {
            let (outer, inner) = (pair[0].json()?, &*pair[1].text);
            let mut splits = pointer
                .match_indices('/')
                .skip(1)
                .map(|(at, _)| pointer.split_at(at));
            let leads_in = |head: &str| outer.pointer(head).is_some_and(|it| it.text() == inner);
            (_, pointer) = splits.find(|(head, _)| leads_in(head))?;
            Some(pointer)
        });
        whole.into_iter().chain(rests)
    }

    /// The rest of a pointer that starts at an envelope's original, for a payload that has come back without one.
    pub fn without_envelope<'p>(&self, pointer: &'p str) -> Option<&'p str> {
        let original = pattern!(
            r"(?i-u)^/(?:(?:original|failed|request|source|raw)[a-z_-]*|payload|body|message|input)/"
        );
        let (head, rest) = pointer.split_at(original.find(pointer)?.end() - 1);
        self.json()?.pointer(head).is_none().then_some(rest)
    }
}

/// To search for a long text costs several passes over it, and its start nearly always settles the matter.
fn position(outer: &str, inner: &str) -> Option<usize> {
    let start = &inner[..inner.floor_char_boundary(START_BYTES)];
    let first = outer.find(start)?;
    match outer[first..].starts_with(inner) {
        true => Some(first),
        false => outer.find(inner),
    }
}
