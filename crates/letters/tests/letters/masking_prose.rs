//! What people write in notes and reasons.

use nixie_letters::{mask, mask_prose, secrets_in_prose};
use proptest::prelude::*;

use crate::seeded;

/// The secrets are between « and ».
const NOTES: &[&str] = &[
    "Customer forgot password: sent her a link",
    "Authorization: pending",
    "**Authorization:** Pending.",
    "Password: reset by the help desk at 14:02, see ORD-48113",
    "Password: sent to ana77@example.com",
    "Password: reset to her old one",
    "Security code: didn't arrive",
    "Password: sent\nbuild7x9 is out",
    "password: [masked]",
    "Password: reset to [masked]",
    "password: «hunter2»",
    "password: «swordfish»",
    "Password: «correct horse battery staple»",
    "her password: «swordfish» for the admin account",
    "her password: reset to «swordfish», and she is in",
    "Password: she says «hunter2».",
    "password: was «Tr0ub4dor.3x»",
    "password: she says it is now «sunshine1»",
    "password: in «Summer-2024!»",
    "password: customer says it is «swordfish»",
    "Password: was reset, and it is now fine in v1.8.2",
    "password=«pending»",
    "password: \"«pending»\"",
    "Authorization: «Bearer abc123def456»",
    "Password: sent pin:«1234» today",
    "Authorization: pending, token: «abc123def456»",
    "Password: sent her a link, and her card is «4111 1111 1111 1111»",
    "Password: sent her a link from postgres://app:«hunter2»@db/shop",
];

#[test]
fn a_remark_stays_as_typed_and_a_value_is_masked() {
    for marked in NOTES {
        let (typed, parts) = (marked.replace(['«', '»'], ""), marked.split(['«', '»']));
        let secrets = Vec::from_iter(parts.skip(1).step_by(2));
        assert_eq!(secrets_in_prose(&typed), secrets, "{marked}");
        let masked = secrets.iter().fold(marked.to_string(), |text, secret| {
            text.replace(&format!("«{secret}»"), "[masked]")
        });
        assert_eq!(mask_prose(&typed), masked);
        assert!(secrets_in_prose(&masked).is_empty(), "{masked}");
    }
}

#[test]
fn a_payload_gets_no_such_benefit_of_the_doubt() {
    assert_eq!(mask("Password: sent"), "Password: [masked]");
}

const WORDS: &[&str] = &[
    "password:",
    "token:",
    " ",
    " ",
    "\n",
    "sent",
    "reset",
    "to",
    "hunter2",
    "é",
    "’",
    ".",
    "\"",
    "[masked]",
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn prose_changes_only_if_a_secret_is_named(words in prop::collection::vec(prop::sample::select(WORDS), 0..12)) {
        let typed = words.concat();
        prop_assert_eq!(mask_prose(&typed) == typed, secrets_in_prose(&typed).is_empty());
    }
}
