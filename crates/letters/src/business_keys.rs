//! The values that name a message. Each is in its payload, or else in the envelope with its error.

use crate::{
    MASKED, Mask, Pointers,
    json::Json,
    lookup::{Lookup, find_in},
    mask::SparedKeys,
    readers::DecodedLetter,
    text::{MAX_FIELD_BYTES, bounded},
};

/// Has no `Debug`, because a key can be a secret.
#[derive(Default)]
pub struct BusinessKeys<'a>(Vec<Key<'a>>);

struct Key<'a> {
    pointer: &'a str,
    value: String,
    /// `None` for a key of the payload.
    envelope: Option<&'a str>,
}

impl<'a> BusinessKeys<'a> {
    pub fn find(decoded: &'a DecodedLetter<'a>, pointers: &'a Pointers) -> Self {
        if pointers.business_keys.is_empty() {
            return Self::default();
        }
        let fields = decoded.opaque.revealed();
        let payload = Lookup {
            layers: &decoded.layers,
            payload: decoded.layers.json(),
            fields: &fields,
        };
        // One of several values does not name the whole message.
        let names_one = |pointer: &&String| pointer.split('/').all(|step| step != "*");
        let pointers = pointers.business_keys.iter().filter(names_one);
        let keys = pointers.filter_map(|pointer| {
            let own = payload.find(pointer, &text).map(|value| (value, None));
            let (value, envelope) = own.or_else(|| {
                let mut envelopes = decoded.layers.envelopes();
                envelopes.find_map(|it| Some((in_envelope(it, pointer)?, Some(it))))
            })?;
            (value != MASKED).then_some(Key {
                pointer,
                value,
                envelope,
            })
        });
        Self(keys.collect())
    }

    pub fn spared(&self) -> SparedKeys {
        spared(self.0.iter().map(|key| key.value.clone()))
    }

    /// Like `spared`, with only what `mask` leaves of each. `payload` is masked by it.
    pub fn spared_under(&self, mask: &Mask, payload: &Lookup) -> SparedKeys {
        spared(self.0.iter().filter_map(|key| key.masked(mask, payload)))
    }

    /// The `business_keys` and `hidden_keys` of a [`Reading`](crate::Reading). `payload` is masked by `mask`.
    pub fn shown_and_hidden(&self, mask: &Mask, payload: &Lookup) -> [Vec<(String, String)>; 2] {
        let (mut shown, mut hidden) = (Vec::new(), Vec::new());
        for key in &self.0 {
            let listed = |value: &str| (key.pointer.to_owned(), bounded_key(value));
            let real = listed(&key.value);
            let masked = key.masked(mask, payload).as_deref().map(listed);
            if masked.as_ref() != Some(&real) {
                hidden.push(real);
            }
            shown.extend(masked);
        }
        [shown, hidden]
    }
}

impl Key<'_> {
    /// Only its place can say that a value is a secret, so it is looked up again there.
    fn masked(&self, mask: &Mask, payload: &Lookup) -> Option<String> {
        let value = match self.envelope {
            Some(envelope) => in_envelope(&mask.text(envelope), self.pointer),
            None => payload.find(self.pointer, &text),
        };
        value.filter(|value| value != MASKED)
    }
}

/// As much of a business key as a [`Reading`](crate::Reading) keeps.
pub fn bounded_key(key: &str) -> String {
    bounded(key, MAX_FIELD_BYTES)
}

fn in_envelope(envelope: &str, pointer: &str) -> Option<String> {
    find_in(Json::parse_delimited(envelope)?, pointer, &text)
}

fn text(value: Json) -> Option<String> {
    Some(value.text().into_owned()).filter(|text| !text.is_empty())
}

/// A key that is a whole document can have real cards in it.
fn spared(keys: impl Iterator<Item = String>) -> SparedKeys {
    keys.filter(|key| key.len() <= MAX_FIELD_BYTES && Json::parse_delimited(key).is_none())
        .collect()
}
