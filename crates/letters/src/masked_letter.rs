//! A letter, its payload and its decoded fields with their secrets masked, and what is read from those.

use std::{borrow::Cow, ops::Range};

use crate::{
    Attribute, AttributeValue, DecodedText, Fetched, Letter, Mask, Pointers, Summary, Terms,
    class::kind_of,
    facets::{facets, source},
    json::Json,
    layers::Layers,
    lookup::Lookup,
    readers::DecodedLetter,
    taught,
    terms::letter_terms,
    text::{MAX_FIELD_BYTES, MAX_LINE_CHARS, bounded, one_line},
};

/// The limit for each decoded text, which can be many times the size of its letter.
const MAX_SEARCHED_BYTES: usize = 1 << 20;

pub struct MaskedLetter<'a> {
    pub letter: Letter,
    decoded: &'a DecodedLetter<'a>,
    mask: &'a Mask,
    payload: Payload<'a>,
    is_json: bool,
    fields: Vec<DecodedText>,
    max_searched: usize,
}

enum Payload<'a> {
    InBody(Range<usize>),
    Apart(Cow<'a, str>),
}

impl Payload<'_> {
    fn text<'t>(&'t self, masked_body: &'t str) -> &'t str {
        match self {
            Self::InBody(span) => &masked_body[span.clone()],
            Self::Apart(text) => text,
        }
    }
}

impl<'a> MaskedLetter<'a> {
    pub fn new(letter: &Letter, decoded: &'a DecodedLetter<'a>, mask: &'a Mask) -> Self {
        let (masked, layers) = (mask_letter(letter, mask), &decoded.layers);
        let payload = match payload_span(layers, &letter.body, &masked.body) {
            Some(span) => Payload::InBody(span),
            None => Payload::Apart(mask.text(layers.innermost())),
        };
        let text = payload.text(&masked.body);
        // Masking can happen to mend broken JSON, which must not change the class.
        let is_json =
            layers.json().is_some() && (text == layers.innermost() || Json::parse(text).is_some());
        let fields = decoded.opaque.masked(mask, text);
        // An object from S3 is as much the letter's own text as its body is.
        let fetched_bytes = letter.fetched.as_ref().map_or(0, Fetched::size);
        Self {
            letter: masked,
            decoded,
            mask,
            payload,
            is_json,
            fields,
            max_searched: MAX_SEARCHED_BYTES.max(fetched_bytes),
        }
    }

    pub fn payload(&self) -> &str {
        self.payload.text(&self.letter.body)
    }

    /// The payload, if it is JSON.
    pub fn json(&self) -> Option<Json<'_>> {
        self.is_json.then(|| Json::of_valid(self.payload()))
    }

    pub fn lookup(&self) -> Lookup<'_> {
        Lookup {
            layers: &self.decoded.layers,
            payload: self.json(),
            fields: &self.fields,
        }
    }

    /// A short text of the letter, as it may be stored.
    pub fn shown(&self, raw: &str) -> String {
        bounded(&self.mask.text(raw), MAX_FIELD_BYTES)
    }

    /// Its consumer's version, and its origin.
    pub fn labels(&self) -> [Option<String>; 2] {
        let report = &self.decoded.report;
        [&report.consumer_version, &report.origin]
            .map(|text| text.as_deref().map(|text| self.shown(text)))
    }

    pub fn kind(&self, pointers: &Pointers) -> String {
        let taught = taught::kind(&self.lookup(), pointers);
        let kind = match taught.as_ref().or(self.decoded.report.kind.as_ref()) {
            Some(kind) => self.shown(kind),
            None => kind_of(&self.with_carried_attributes(), self.json()),
        };
        match &self.decoded.protobuf_kind {
            // Protobuf leaves out each field that has its default value, so its shape says nothing.
            Some(protobuf) if kind.starts_with("JSON {") => protobuf.clone(),
            _ => kind,
        }
    }

    pub fn summary(&self, kind: &str, [version, origin]: &[Option<String>; 2]) -> Summary {
        let origin = self.letter.source_arn().or(origin.as_deref());
        let labels = [
            ("version", version.as_deref()),
            ("source", origin.map(source)),
            ("kind", Some(kind)),
        ];
        Summary {
            preview: one_line(self.payload(), MAX_LINE_CHARS),
            facets: facets(labels, self.json()),
        }
    }

    pub fn terms(&self) -> Terms {
        let layers = self.decoded.layers.encoded();
        let decoded = layers.chain(self.decoded.report.decoded.iter().map(String::as_str));
        let decoded = decoded.map(|text| match text == self.decoded.layers.innermost() {
            true => bounded(self.payload(), self.max_searched),
            false => bounded(&self.mask.text(text), self.max_searched),
        });
        let decoded: Vec<_> = decoded.chain(searched(&self.fields)).collect();
        let texts = texts(&self.letter).chain(decoded.iter().map(String::as_str));
        letter_terms(texts, self.mask)
    }

    /// An event type can also be among the attributes that a wrapper carries.
    fn with_carried_attributes(&self) -> Cow<'_, Letter> {
        let report = &self.decoded.report;
        if report.attributes.is_empty() && report.subject.is_none() {
            return Cow::Borrowed(&self.letter);
        }
        let mut letter = self.letter.with_body("");
        for (name, attribute) in &report.attributes {
            if matches!(&attribute.value, AttributeValue::Text(text) if text.len() <= MAX_FIELD_BYTES)
            {
                let label = Attribute::text(self.mask.attribute(name, attribute));
                letter.attributes.insert(name.clone(), label);
            }
        }
        if let Some(subject) = &report.subject {
            let label = Attribute::text(self.shown(subject));
            letter.attributes.insert("Subject".into(), label);
        }
        Cow::Owned(letter)
    }
}

fn mask_letter(letter: &Letter, mask: &Mask) -> Letter {
    let mut masked = letter.with_body(mask.text(&letter.body));
    for (name, attribute) in &mut masked.attributes {
        attribute.value = AttributeValue::Text(mask.attribute(name, attribute));
    }
    for value in masked.system.values_mut() {
        *value = mask.text(value).into();
    }
    masked
}

/// Masking is the slowest step, so the payload is taken from the masked body where all around it is unchanged.
fn payload_span(layers: &Layers, body: &str, masked_body: &str) -> Option<Range<usize>> {
    let span = layers.span_in_body()?;
    let masked = (masked_body.strip_prefix(&body[..span.start]))
        .and_then(|rest| rest.strip_suffix(&body[span.end..]))?;
    // Anything else may stand in a string, where a mask is written with escapes.
    let is_object = |text: &str| text.starts_with('{') && text.contains('"');
    let is_object = is_object(layers.innermost()) && is_object(masked);
    (is_object || span.len() == body.len() || masked_body == body)
        .then_some(span.start..span.start + masked.len())
}

/// A letter's decoded fields and attributes share the limit of one text.
fn searched(fields: &[DecodedText]) -> impl Iterator<Item = String> {
    fields.iter().scan(MAX_SEARCHED_BYTES, |left, decoded| {
        let text = (*left > 0).then(|| bounded(&decoded.text, *left))?;
        *left = left.saturating_sub(text.len());
        Some(text)
    })
}

fn texts(masked: &Letter) -> impl Iterator<Item = &str> {
    let names = masked.attributes.keys().map(String::as_str);
    let values = names.clone().filter_map(|name| masked.text_attribute(name));
    let clear_names = names.filter(|name| crate::mask(name) == *name);
    values.chain(clear_names).chain([masked.body.as_str()])
}
