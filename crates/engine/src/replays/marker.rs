//! The `nixie.replay` attribute: `REPLAY.MESSAGE.SIGNATURE`.

use aws_lc_rs::constant_time::verify_slices_are_equal;
use nixie_aws::MAX_ATTRIBUTES;
use nixie_domain::ReplayId;
use nixie_letters::{Attribute, AttributeValue, Letter};

use crate::foundation::keys::{Keyring, Purpose};

const NAME: &str = "nixie.replay";

/// The marker of one send. It is also the FIFO deduplication id: new for each replay, the same for each retry.
pub fn text(keys: &Keyring, replay: ReplayId, message: i64) -> String {
    let send = format!("{replay}.{message}");
    format!(
        "{send}.{}",
        hex::encode(&keys.digest_key().digest(Purpose::Marker, send.as_bytes())[..16])
    )
}

/// Adds the marker if it fits, and says whether it did.
pub fn add(letter: &mut Letter, marker: String, max_size: usize) -> bool {
    let attribute = Attribute {
        data_type: "String".into(),
        value: AttributeValue::Text(marker),
    };
    let earlier = letter.attributes.insert(NAME.into(), attribute);
    let fits = letter.attributes.len() <= MAX_ATTRIBUTES && letter.size() <= max_size;
    if !fits {
        letter.attributes.remove(NAME);
        letter
            .attributes
            .extend(earlier.map(|earlier| (NAME.into(), earlier)));
    }
    fits
}

/// The replay and message that a letter's marker names, if Nixie signed it.
pub fn read(keys: &Keyring, letter: &Letter) -> Option<(i64, i64)> {
    let AttributeValue::Text(marker) = &letter.attributes.get(NAME)?.value else {
        return None;
    };
    let mut numbers = marker.split('.').map(str::parse);
    let (replay, message) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    let signed = text(keys, ReplayId(replay), message);
    verify_slices_are_equal(signed.as_bytes(), marker.as_bytes())
        .is_ok()
        .then_some((replay, message))
}
