//! Business keys that a payload lacks, and that the envelope with its error has.

use crate::{MASKED, Mask, Pointers, readers::DecodedLetter, reading::bounded_key};

/// Adds to the keys of a [`Reading`](crate::Reading) those of the pointers that have found none.
pub fn add(
    decoded: &DecodedLetter,
    mask: &Mask,
    pointers: &Pointers,
    [shown, hidden]: [&mut Vec<(String, String)>; 2],
) {
    for pointer in &pointers.business_keys {
        if shown.iter().chain(&*hidden).any(|(has, _)| has == pointer) {
            continue;
        }
        let [masked, real] = [Some(mask), None].map(|mask| {
            let key = bounded_key(&decoded.find_in_envelopes(pointer, mask)?);
            (!key.is_empty() && key != MASKED).then(|| (pointer.clone(), key))
        });
        if real != masked {
            hidden.extend(real);
        }
        shown.extend(masked);
    }
}
