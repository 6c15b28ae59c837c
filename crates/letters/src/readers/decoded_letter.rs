//! Takes a letter apart layer by layer, and makes one report of what the layers say.

use std::{borrow::Cow, mem::take};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    Original, Payload, READERS, Report,
    extended_client::Offloaded,
    limit::{Limit, MAX_LAYER_BYTES, MAX_LAYERS},
};
use crate::{
    Letter, Pointers,
    encodings::{InflateBudget, InflateError, MAX_WRAPPERS, decode_base64, is_gzip, is_zlib},
    json::Json,
    layers::Layers,
    opaque::{Decoder, Opaque},
    protobuf::Message,
};

/// Has no `Debug`, because it holds the letter's secrets unmasked.
pub struct DecodedLetter<'a> {
    pub letter: &'a Letter,
    pub layers: Layers<'a>,
    pub report: Report,
    pub wrappers: Vec<&'static str>,
    pub limit: Option<Limit>,
    /// Whether the innermost layer is the payload, and not a record that has none.
    pub has_payload: bool,
    /// Set if the innermost layer is a Protobuf message, written as JSON.
    pub protobuf_kind: Option<String>,
    pub opaque: Opaque,
    /// Whether the latest payload was binary, so that its base64 is no wrapper of the letter's.
    was_binary: bool,
    budget: InflateBudget,
    pub offloaded: Offloaded<'a>,
}

impl<'a> DecodedLetter<'a> {
    pub fn new(letter: &'a Letter, pointers: &Pointers) -> Self {
        let mut decoded = Self::read_layers(letter, |_| true);
        if decoded.limit.is_none() {
            decoded.read_protobuf(pointers);
            decoded.read_opaque(letter, pointers);
        }
        decoded.finish(letter);
        decoded
    }

    /// Reads only up to the first layer that is no wrapper, which decides.
    pub fn original_of(letter: &'a Letter) -> Original {
        Self::read_layers(letter, |report| report.is_wrapper)
            .report
            .original
    }

    pub(super) fn read_layers(letter: &'a Letter, goes_on: fn(&Report) -> bool) -> Self {
        let mut decoded = Self {
            letter,
            layers: Layers::default(),
            // SQS is the first wrapper.
            report: Report {
                is_wrapper: true,
                ..Report::default()
            },
            wrappers: Vec::new(),
            limit: None,
            has_payload: true,
            protobuf_kind: None,
            opaque: Opaque::default(),
            was_binary: false,
            budget: InflateBudget::default(),
            offloaded: Offloaded::of(letter),
        };
        let mut next = Some(Cow::Borrowed(letter));
        while let Some(layer) = next.filter(|_| goes_on(&decoded.report)) {
            let json = Json::parse(&layer.body);
            let is_json = json.is_some();
            next = decoded.read_layer(&layer, json).map(Cow::Owned);
            let text = match layer {
                Cow::Borrowed(letter) => Cow::Borrowed(letter.body.as_str()),
                Cow::Owned(letter) => Cow::Owned(letter.body),
            };
            decoded.layers.push(text, is_json);
        }
        decoded
    }

    /// Whether nothing was inflated, and no text that it decodes to has more than `max_bytes`.
    pub fn is_small(&self, max_bytes: usize) -> bool {
        self.budget.is_unspent() && self.documents().all(|text| text.len() <= max_bytes)
    }

    /// Every text that the letter has or decodes to.
    pub fn documents(&self) -> impl Iterator<Item = &str> {
        (self.layers.texts())
            .chain(self.report.decoded.iter().map(String::as_str))
            .chain(self.opaque.documents())
    }

    /// Reads one layer, whose body may be `json`, and gives the next.
    fn read_layer(&mut self, layer: &Letter, json: Option<Json>) -> Option<Letter> {
        if json.is_some_and(Json::is_too_deep) {
            self.limit = Some(Limit::Depth);
        }
        let members = json.map(Json::members).unwrap_or_default();
        // What SQS moved, or what a record of a failure holds, is what the consumer received.
        let was_received = !self.report.is_wrapper || layer.source_arn().is_some();
        let mut reports = READERS.iter().filter_map(|read| read(layer, &members));
        let report = reports.find(|report| !(was_received && report.is_tentative))?;
        let mut report = self.offloaded.follow(report, layer, &members)?;
        if self.layers.texts().len() == MAX_LAYERS {
            return self.stop_at(Limit::Wrappers);
        }
        let kept: usize = self.layers.texts().map(str::len).sum();
        if kept + layer.body.len() > MAX_LAYER_BYTES {
            return self.stop_at(Limit::Decoded);
        }

        let (payload, wrapper_name) = (take(&mut report.payload), report.wrapper_name);
        // Only a wrapper passes its attributes on. Any other layer's have just been read.
        let mut inner = if report.is_wrapper {
            layer.with_body("")
        } else {
            Letter::default()
        };
        inner.attributes.extend(report.attributes.clone());
        let is_record = report.has_error() || report.has_changed_original();
        if is_record && !self.report.has_error() && !matches!(payload, Payload::Body) {
            self.layers.expect_record();
        }
        self.report.merge_inner(report, !self.wrappers.is_empty());
        inner.body = match payload {
            Payload::Body if layer.attributes.is_empty() => return None,
            Payload::Body => layer.body.clone(),
            Payload::Inner(bytes) => self.unwrap(wrapper_name, bytes)?,
            Payload::Absent => {
                self.has_payload = false;
                return None;
            }
        };
        Some(inner)
    }

    /// A payload's bytes as text. Binary becomes base64, which is how the readers know it.
    fn unwrap(&mut self, wrapper_name: Option<&'static str>, mut bytes: Vec<u8>) -> Option<String> {
        if let Some(name) = wrapper_name {
            self.add_wrapper(name)?;
        }
        if is_gzip(&bytes) {
            self.add_wrapper("gzip")?;
        }
        if is_gzip(&bytes) || is_zlib(&bytes) {
            match self.budget.inflate(&bytes) {
                Ok(inflated) => {
                    if is_zlib(&bytes) {
                        self.add_wrapper("zlib")?;
                    }
                    bytes = inflated;
                }
                Err(InflateError::OverBudget) => return self.stop_at(Limit::Inflated),
                Err(InflateError::Broken) if is_gzip(&bytes) => {
                    self.report
                        .kind
                        .get_or_insert("gzip that is cut short or corrupt".into());
                    return None;
                }
                // Other bytes can start as zlib does.
                Err(InflateError::Broken) => {}
            }
        }
        let text = String::from_utf8(bytes);
        self.was_binary = text.is_err();
        let text = text.unwrap_or_else(|binary| BASE64_STANDARD.encode(binary.as_bytes()));
        // .NET writes a byte order mark, which JSON does not allow.
        Some(
            text.strip_prefix('\u{feff}')
                .map(String::from)
                .unwrap_or(text),
        )
    }

    /// No reader sees this layer, so a schema has no say in what a replay sends.
    fn read_protobuf(&mut self, pointers: &Pointers) {
        if self.layers.json().is_some() || !self.has_payload {
            return;
        }
        let text = self.layers.innermost();
        let in_base64 = decode_base64(text).and_then(|bytes| Message::read(&bytes, pointers));
        let is_wrapped = in_base64.is_some() && !self.was_binary;
        // A message with only short strings is valid UTF-8.
        if let Some(message) = in_base64.or_else(|| Message::read(text.as_bytes(), pointers)) {
            self.wrappers.extend(is_wrapped.then_some("base64"));
            self.wrappers.push("protobuf");
            self.layers.push(message.json.into(), true);
            self.protobuf_kind = Some(message.kind);
        }
    }

    fn read_opaque(&mut self, letter: &Letter, pointers: &Pointers) {
        let (payload, json) = (self.layers.innermost(), self.layers.json());
        let attributes = [&letter.attributes, &self.report.attributes];
        let decoder = Decoder::new(pointers, &mut self.budget);
        self.opaque = Opaque::new(payload, json, attributes, decoder);
        self.limit = self.opaque.limit();
    }

    fn add_wrapper(&mut self, wrapper: &'static str) -> Option<()> {
        if self.wrappers.len() == MAX_WRAPPERS {
            return self.stop_at(Limit::Wrappers);
        }
        self.wrappers.push(wrapper);
        Some(())
    }

    fn stop_at<T>(&mut self, limit: Limit) -> Option<T> {
        self.limit = Some(limit);
        None
    }

    fn finish(&mut self, letter: &Letter) {
        let report = &mut self.report;
        if report.format.is_empty() {
            report.format = if self.layers.json().is_some() {
                "plain-json"
            } else {
                "plain-text"
            };
        }
        if let Some(source) = letter.source_arn() {
            // A message that SQS moved is replayed unchanged to its source queue.
            report.remarks.retain(|remark| remark.is_about_content());
            report.claimed_destination = None;
            // Whatever its body tells of, it has failed again since, in the source queue.
            report.failed_at_ms = None;
            if !report.has_error() || report.origin.is_none() {
                report.origin = Some(source.into());
            }
        }
    }
}
