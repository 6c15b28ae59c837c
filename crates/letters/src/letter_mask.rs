//! Makes the mask of one letter, from all that it decodes to.

use crate::{
    Mask, Pointers,
    business_keys::BusinessKeys,
    json::Json,
    lookup::Lookup,
    mask::{EncodedSecrets, SparedKeys},
    readers::DecodedLetter,
};

impl DecodedLetter<'_> {
    pub fn mask(&self, pointers: &Pointers) -> Mask {
        self.mask_sparing(&BusinessKeys::find(self, pointers), pointers)
    }

    /// Like `mask`, for a caller that has the keys.
    pub fn mask_sparing(&self, keys: &BusinessKeys, pointers: &Pointers) -> Mask {
        let mask = self.mask_with_exceptions(self.spared_among(keys, pointers), pointers);
        let encoded = self.encoded_secrets(&mask);
        mask.with_encoded(encoded)
    }

    /// Its business keys, which are not to be hidden for their looks.
    pub fn spared_keys(&self, pointers: &Pointers) -> SparedKeys {
        self.spared_among(&BusinessKeys::find(self, pointers), pointers)
    }

    fn spared_among(&self, keys: &BusinessKeys, pointers: &Pointers) -> SparedKeys {
        let spared = keys.spared();
        if !spared.has_checksum() {
            return spared;
        }
        // A key that its name or a pointer masks must not show anywhere else, so it gets no
        // exception.
        let mask = self.mask_with_exceptions(spared, pointers);
        let payload = mask.text(self.layers.innermost());
        let fields = self.opaque.masked(&mask, &payload);
        let masked = Lookup {
            layers: &self.layers,
            payload: Json::parse(&payload),
            fields: &fields,
        };
        keys.spared_under(&mask, &masked)
    }

    fn mask_with_exceptions(&self, spared: SparedKeys, pointers: &Pointers) -> Mask {
        let per_layer = (pointers.masked.iter()).flat_map(|it| self.layers.per_layer(it));
        let unwrapped = (pointers.masked.iter()).filter_map(|it| self.layers.without_envelope(it));
        let pointers: Vec<_> = per_layer.chain(unwrapped).map(String::from).collect();
        let names = self.letter.attributes.keys();
        let texts = names.filter_map(|it| Some((it.as_str(), self.letter.text_attribute(it)?)));
        Mask::with_exceptions(spared, &Vec::from_iter(texts), &pointers, self.documents())
    }

    fn encoded_secrets(&self, mask: &Mask) -> EncodedSecrets {
        let mut encoded = EncodedSecrets::default();
        let has_secret_field = self.opaque.add_secret_fields(mask, &mut encoded);
        self.opaque.add_secret_attributes(mask, &mut encoded);
        let payload = self.layers.innermost();
        if self.protobuf_kind.is_some() && (has_secret_field || mask.text(payload) != payload) {
            for layer in self.layers.texts() {
                if Json::parse_delimited(layer).is_none() {
                    encoded.add_text(layer);
                }
            }
        }
        encoded
    }
}
