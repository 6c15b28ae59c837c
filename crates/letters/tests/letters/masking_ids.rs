use nixie_letters::mask;
use proptest::prelude::*;
use serde_json::json;

use crate::{
    finds, letter, reading, seeded,
    wrappers::{base64, gzip},
};

/// UUIDs, ULIDs, digests, order numbers, idempotency keys, sequence numbers and epoch times.
const IDS: &str = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|01[0-9A-HJKMNP-TV-Z]{24}|[0-9a-f]{32}|[0-9a-f]{64}\
    |[1-9][0-9]{3,11}|[0-9]{3}-[0-9]{7}-[0-9]{7}|ord_[A-Za-z0-9]{6,24}|[A-Za-z0-9]{21,43}|49[0-9]{54}|17[0-9]{8}([0-9]{3}){0,3}";

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn an_ordinary_id_stays_readable_and_searchable_beside_a_secret(id in IDS) {
        let order = json!({ "idempotencyKey": id, "note": format!("see {id}."), "password": "hunter2" }).to_string();
        let masked = order.replace("hunter2", "[masked]");
        prop_assert_eq!(mask(&order), masked.as_str());
        for body in [base64(gzip(&order)), base64(&order), order] {
            let reading = reading(&letter(body));
            prop_assert!(finds(&reading, &id) && !finds(&reading, "hunter2"));
            prop_assert_eq!(&reading.preview, &masked);
        }
    }
}
