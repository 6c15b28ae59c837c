use serde::{Deserialize, Deserializer};

use crate::{Grant, SessionId, Timestamp, TokenId, count, keyword, wire};

keyword! {
    /// What Nixie mails a person about: a `request` that they may approve, the `outcome` of their own, the
    /// `assignment` of a class to them, and a class of theirs that `came_back`.
    pub enum MailKind { Request, Outcome, Assignment, CameBack }
}

wire! {
    pub struct Account {
        pub name: String,
        pub roles: Vec<Grant>,
        pub disabled: bool,
        /// The provider that signs it in and sets its roles. Null for an account with a password.
        pub issuer: Option<String>,
        pub signed_in_at: Option<Timestamp>,
        /// Where its mail goes.
        pub email: Option<String>,
        /// Whether the provider gave that address, so that it cannot be changed here.
        pub email_from_issuer: bool,
        /// The kinds of mail that it does not want.
        pub mail_off: Vec<MailKind>,
        /// Why the latest try to mail that address failed.
        pub mail_problem: Option<String>,
    }

    /// What is left out stays as it is.
    #[serde(deny_unknown_fields)]
    pub struct MailChoices {
        /// Null or empty removes the address.
        #[serde(default, deserialize_with = "null_as_empty")]
        pub email: Option<String>,
        /// Every kind that is not wanted.
        pub mail_off: Option<Vec<MailKind>>,
    }

    /// An account, with everything that can act as it.
    pub struct AccountDetail {
        #[serde(flatten)]
        pub account: Account,
        pub sessions: Vec<Session>,
        pub tokens: Vec<Token>,
    }

    pub struct Session {
        pub id: SessionId,
        /// As it names itself.
        pub browser: String,
        pub began_at: Timestamp,
        /// To the minute.
        pub used_at: Timestamp,
    }

    pub struct Token {
        pub id: TokenId,
        pub label: Option<String>,
        /// Null for whatever roles its account has.
        pub roles: Option<Vec<Grant>>,
        pub created_at: Timestamp,
        pub expires_at: Option<Timestamp>,
        /// To the minute.
        pub used_at: Option<Timestamp>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewToken {
        /// What it is for.
        pub label: Option<String>,
        /// Fewer than its account's. `reporter` allows only reporting failures.
        pub roles: Option<Vec<Grant>>,
        pub expires_at: Option<Timestamp>,
    }

    /// A key that messages are sealed under.
    pub struct SealingKey {
        pub id: i16,
        /// In hex, of the signing key that is derived from it.
        pub public_key: String,
        pub added_at: Timestamp,
        /// Whether new records use it, and older ones are moved to it.
        pub current: bool,
        /// How many records it seals.
        pub records: i64,
    }
}

fn null_as_empty<'de, D: Deserializer<'de>>(given: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(given)?;
    Ok(Some(text.unwrap_or_default()))
}

impl MailKind {
    /// Completes "Nixie mails you when".
    pub fn occasion(self) -> &'static str {
        match self {
            Self::Request => "a replay waits for your approval",
            Self::Outcome => "your own replay is decided, pauses, halts or ends",
            Self::Assignment => "someone assigns a class to you",
            Self::CameBack => "a class that is assigned to you comes back",
        }
    }
}

impl SealingKey {
    /// How many records are not yet under the current key.
    pub fn records_left(keys: &[Self]) -> i64 {
        keys.iter()
            .filter(|key| !key.current)
            .map(|key| key.records)
            .sum()
    }

    pub fn progress(keys: &[Self]) -> String {
        match Self::records_left(keys) {
            0 => "Every record is under the current key.".into(),
            left => format!(
                "Still to be moved to the current key: {}. Keep the others in NIXIE_OLD_SECRET_KEYS.",
                count(left, "record")
            ),
        }
    }
}
