//! Takes a letter apart layer by layer, and makes one report of what the layers say.

use std::{borrow::Cow, mem::take};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    Payload, READERS, Report,
    extended_client::Offloaded,
    limit::{Limit, MAX_LAYER_BYTES, MAX_LAYERS},
};
use crate::{
    DecodedText, Letter, Mask, Pointers,
    encodings::{InflateBudget, InflateError, MAX_WRAPPERS, decode_base64, is_gzip},
    json::{Json, value_at},
    mask::{EncodedSecrets, SparedKeys},
    opaque::{Decoder, Opaque},
    protobuf::Message,
    text::MAX_FIELD_BYTES,
};

/// Has no `Debug`, because it holds the letter's secrets unmasked.
pub struct DecodedLetter<'a> {
    pub report: Report,
    pub wrappers: Vec<&'static str>,
    pub limit: Option<Limit>,
    /// Whether the innermost layer is the payload, and not a record that has none.
    pub has_payload: bool,
    /// Whether the innermost layer is JSON.
    pub is_json: bool,
    /// Set if the innermost layer is a Protobuf message, written as JSON.
    pub protobuf_kind: Option<String>,
    pub opaque: Opaque,
    /// Whether the latest payload was binary, so that its base64 is no wrapper of the letter's.
    was_binary: bool,
    /// The letter's body, and then each text inside the one before it.
    layers: Vec<Cow<'a, str>>,
    /// How many of them are the record of its failure, and what is around that.
    envelopes: usize,
    budget: InflateBudget,
    pub offloaded: Offloaded<'a>,
}

impl<'a> DecodedLetter<'a> {
    pub fn new(letter: &'a Letter, pointers: &Pointers) -> Self {
        let mut decoded = Self {
            // SQS is the first wrapper.
            report: Report {
                is_wrapper: true,
                ..Report::default()
            },
            wrappers: Vec::new(),
            limit: None,
            has_payload: true,
            is_json: false,
            protobuf_kind: None,
            opaque: Opaque::default(),
            was_binary: false,
            layers: Vec::new(),
            envelopes: 0,
            budget: InflateBudget::default(),
            offloaded: Offloaded::of(letter),
        };
        let mut next = Some(Cow::Borrowed(letter));
        while let Some(layer) = next {
            next = decoded.read_layer(&layer).map(Cow::Owned);
            decoded.layers.push(match layer {
                Cow::Borrowed(letter) => letter.body.as_str().into(),
                Cow::Owned(letter) => letter.body.into(),
            });
        }
        if decoded.limit.is_none() {
            decoded.read_protobuf(pointers);
            decoded.read_opaque(letter, pointers);
        }
        decoded.finish(letter);
        decoded
    }

    pub fn innermost(&self) -> &str {
        self.layers.last().expect("the body is a layer")
    }

    /// The body, and then each text inside the one before it.
    pub fn layers(&self) -> Vec<&str> {
        self.layers.iter().map(|layer| &**layer).collect()
    }

    /// The texts that cannot be seen in the body.
    pub fn decoded(&self) -> impl Iterator<Item = &str> {
        let inner = self
            .layers
            .windows(2)
            .filter(|pair| !pair[0].contains(&*pair[1]));
        inner
            .map(|pair| &*pair[1])
            .chain(self.report.decoded.iter().map(String::as_str))
    }

    /// Whether nothing was inflated, and no text that it decodes to has more than `max_bytes`.
    pub fn is_small(&self, max_bytes: usize) -> bool {
        self.budget.is_unspent() && self.documents().all(|text| text.len() <= max_bytes)
    }

    fn documents(&self) -> impl Iterator<Item = &str> {
        let layers = self.layers.iter().map(|layer| &**layer);
        layers
            .chain(self.report.decoded.iter().map(String::as_str))
            .chain(self.opaque.documents())
    }

    /// The innermost layer, if it is JSON.
    pub fn json(&self) -> Option<Json<'_>> {
        self.is_json.then(|| Json::of_valid(self.innermost()))
    }

    /// What a pointer leads to in `payload`, the innermost layer or its masked form.
    pub fn find<'j>(&self, payload: Json<'j>, pointer: &str) -> Option<Json<'j>> {
        let value = self
            .per_layer(pointer)
            .find_map(|rest| payload.pointer(rest));
        value?.unless_null()
    }

    /// Like `find`, but the pointer can go on into one of the payload's decoded `fields`.
    pub fn find_text<'j>(
        &self,
        payload: Json<'j>,
        fields: &[DecodedText],
        pointer: &str,
    ) -> Option<Cow<'j, str>> {
        let in_field = |rest: &str| fields.iter().find_map(|field| field.value_at(rest));
        match self.find(payload, pointer) {
            Some(value) => Some(value.text()),
            None if fields.is_empty() => None,
            None => self.per_layer(pointer).find_map(in_field).map(Cow::Owned),
        }
    }

    /// The record of its failure, and then each layer around that. A pointer may be written for one of these.
    pub fn envelopes(&self) -> impl Iterator<Item = &str> {
        let outer = self.layers[..self.envelopes].iter();
        outer.rev().map(|layer| &**layer)
    }

    /// The value at a pointer in the first envelope that has one, masked if there is a mask.
    pub fn find_in_envelopes(&self, pointer: &str, mask: Option<&Mask>) -> Option<String> {
        let (envelope, value) = self
            .envelopes()
            .find_map(|envelope| Some((envelope, value_at(envelope, pointer)?)))?;
        match mask {
            Some(mask) => value_at(&mask.text(envelope), pointer),
            None => Some(value),
        }
    }

    pub fn mask(&self, pointers: &Pointers) -> Mask {
        let mask = self.mask_with_exceptions(self.spared_keys(pointers), &pointers.masked);
        let mut encoded = EncodedSecrets::default();
        let has_secret_field = self.opaque.add_secret_fields(&mask, &mut encoded);
        self.opaque.add_secret_attributes(&mask, &mut encoded);
        if self.protobuf_kind.is_some()
            && (has_secret_field || mask.text(self.innermost()) != self.innermost())
        {
            for layer in &self.layers {
                if Json::parse_delimited(layer).is_none() {
                    encoded.add_text(layer);
                }
            }
        }
        mask.with_encoded(encoded)
    }

    /// Its business keys, which are not to be hidden for their looks.
    pub fn spared_keys(&self, pointers: &Pointers) -> SparedKeys {
        let keys_in = |payload: Option<Json>, fields: &[DecodedText], mask: Option<&Mask>| {
            let keys = pointers.business_keys.iter().filter_map(|it| {
                let own = payload.and_then(|payload| self.find_text(payload, fields, it));
                own.or_else(|| self.find_in_envelopes(it, mask).map(Cow::Owned))
            });
            // A key that is a whole document can have real cards in it.
            keys.filter(|key| key.len() <= MAX_FIELD_BYTES && Json::parse_delimited(key).is_none())
                .map(Cow::into_owned)
                .collect::<SparedKeys>()
        };
        let keys = keys_in(self.json(), &self.opaque.revealed(), None);
        if !keys.has_checksum() {
            return keys;
        }
        // A key that its name or a pointer masks must not show anywhere else, so it gets no
        // exception.
        let mask = self.mask_with_exceptions(keys, &pointers.masked);
        let payload = mask.text(self.innermost());
        let fields = self.opaque.masked(&mask, &payload);
        keys_in(Json::parse(&payload), &fields, Some(&mask))
    }

    fn mask_with_exceptions(&self, spared: SparedKeys, pointers: &[String]) -> Mask {
        let per_layer = pointers.iter().flat_map(|pointer| self.per_layer(pointer));
        let pointers: Vec<_> = per_layer.map(String::from).collect();
        Mask::with_exceptions(spared, &pointers, self.documents())
    }

    /// `pointer`, and what is left of it in each layer that it leads into, as `/data/id` leads
    /// into a CloudEvent's payload.
    pub fn per_layer<'p>(&self, mut pointer: &'p str) -> impl Iterator<Item = &'p str> {
        let whole = [pointer];
        let rests = self.layers.windows(2).filter_map(move |pair| {
            let mut splits = pointer
                .match_indices('/')
                .skip(1)
                .map(|(at, _)| pointer.split_at(at));
            let leads_in = |head| value_at(&pair[0], head).is_some_and(|value| value == pair[1]);
            (_, pointer) = splits.find(|(head, _)| leads_in(head))?;
            Some(pointer)
        });
        whole.into_iter().chain(rests)
    }

    /// Reads one layer, and gives the next.
    fn read_layer(&mut self, layer: &Letter) -> Option<Letter> {
        let json = Json::parse(&layer.body);
        self.is_json = json.is_some();
        if json.is_some_and(Json::is_too_deep) {
            self.limit = Some(Limit::Depth);
        }
        let members = json.map(Json::members).unwrap_or_default();
        // What SQS moved, or what a record of a failure holds, is what the consumer received.
        let was_received = !self.report.is_wrapper || layer.source_arn().is_some();
        let mut reports = READERS.iter().filter_map(|read| read(layer, &members));
        let report = reports.find(|report| !(was_received && report.is_tentative))?;
        let mut report = self.offloaded.follow(report, layer, &members)?;
        if self.layers.len() == MAX_LAYERS {
            return self.stop_at(Limit::Wrappers);
        }
        let kept: usize = self.layers.iter().map(|text| text.len()).sum();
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
        if report.has_error() && !self.report.has_error() && !matches!(payload, Payload::Body) {
            self.envelopes = self.layers.len() + 1;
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
            bytes = match self.budget.inflate(&bytes) {
                Ok(inflated) => inflated,
                Err(InflateError::OverBudget) => return self.stop_at(Limit::Inflated),
                Err(InflateError::Broken) => {
                    self.report
                        .kind
                        .get_or_insert("gzip that is cut short or corrupt".into());
                    return None;
                }
            };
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
        if self.is_json || !self.has_payload {
            return;
        }
        let text = self.innermost();
        let in_base64 = decode_base64(text).and_then(|bytes| Message::read(&bytes, pointers));
        let is_wrapped = in_base64.is_some() && !self.was_binary;
        // A message with only short strings is valid UTF-8.
        if let Some(message) = in_base64.or_else(|| Message::read(text.as_bytes(), pointers)) {
            self.wrappers.extend(is_wrapped.then_some("base64"));
            self.wrappers.push("protobuf");
            self.layers.push(message.json.into());
            (self.is_json, self.protobuf_kind) = (true, Some(message.kind));
        }
    }

    fn read_opaque(&mut self, letter: &Letter, pointers: &Pointers) {
        let payload: &str = self.layers.last().expect("the body is a layer");
        let json = self.is_json.then(|| Json::of_valid(payload));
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
            report.format = if self.is_json {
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
