//! Everything that is stored about an arrival and follows from reading it.

use nixie_letters::{Letter, Reading};
use time::{Duration, OffsetDateTime};

use super::{classifier::Cause, matching::Finding};
use crate::{
    classes::failures::StoredFailure,
    foundation::{
        database::column,
        keys::{Keyring, SealedText},
    },
    messages::{
        business_keys,
        index::{self, Term},
        summaries,
    },
};

/// An earlier time is a field that nobody set.
const OLDEST_FAILURE: Duration = Duration::days(3650);
/// Within this, Nixie's own clock is the better one: a consumer's may be slow, or drop the fraction of a second.
const PROMPT: Duration = Duration::seconds(5);

/// The digest and size of the bytes that a replay would send, so that planning need not decrypt them.
#[derive(Clone)]
pub struct SendableContent {
    pub digest: Vec<u8>,
    pub size: i32,
}

pub struct Classification {
    pub cause: Cause,
    /// The causes that it would have but for a reported failure or a rule.
    pub passed_over: Vec<Cause>,
    pub reading: Reading,
    pub terms: Vec<Term>,
    pub(super) sealed: SealedColumns,
    pub original: Option<SendableContent>,
    /// The failure that was reported for it, now without this letter's own secrets.
    pub failure: Option<StoredFailure>,
    /// What each condition of a rule on trial found.
    pub findings: Vec<Finding>,
}

/// What is sealed or keyed of a reading. It is made while reading, so that intake does none of it under a lock.
#[derive(Default)]
pub(super) struct SealedColumns {
    summary: Option<Vec<u8>>,
    claimed_destination: Option<Vec<u8>>,
    business_keys: Option<Vec<u8>>,
    key_digests: Option<Vec<i64>>,
    version_digest: Option<i64>,
    aliases: Vec<i64>,
    id_digest: i64,
}

/// A [`Classification`] as the schema's type of this name.
#[derive(sqlx::Type)]
#[sqlx(type_name = "arrival_reading")]
pub struct ArrivalReading {
    pub id: i64,
    class_id: Option<i64>,
    has_error: bool,
    format: String,
    summary: Option<Vec<u8>>,
    claimed_destination: Option<Vec<u8>>,
    original_digest: Option<Vec<u8>>,
    original_size: Option<i32>,
    aliases: Vec<i64>,
    remarks: Vec<String>,
    business_keys: Option<Vec<u8>>,
    key_digests: Option<Vec<i64>>,
    version_digest: Option<i64>,
    /// Only an arrival that is in no block yet is given one.
    pub block: Option<i64>,
    failed_at: Option<OffsetDateTime>,
    ruled_out: Option<String>,
    id_digest: i64,
}

impl ArrivalReading {
    /// Its `summary`, `claimed_destination` and `business_keys`.
    pub fn sealed_texts(&self) -> [&Option<Vec<u8>>; 3] {
        [
            &self.summary,
            &self.claimed_destination,
            &self.business_keys,
        ]
    }
}

impl SealedColumns {
    /// Takes the hidden keys out of the reading.
    pub(super) fn new(keys: &Keyring, sqs_message_id: &str, reading: &mut Reading) -> Self {
        let hidden_keys = std::mem::take(&mut reading.hidden_keys);
        let found = reading.business_keys.iter().chain(&hidden_keys);
        let version = (reading.facets.iter()).find(|facet| facet.starts_with("version="));
        let claimed = reading.claimed_destination.as_deref().map(SealedText::seal);
        Self {
            summary: summaries::seal(reading),
            claimed_destination: (claimed.transpose()).expect("a process that stores has its keys"),
            business_keys: business_keys::seal(&reading.business_keys),
            key_digests: business_keys::digests(keys, found),
            version_digest: version.map(|facet| index::facet_term(facet)),
            aliases: keys.id_digests(&reading.aliases),
            id_digest: keys.id_digest(sqs_message_id),
        }
    }
}

impl SendableContent {
    pub fn of(keys: &Keyring, letter: &Letter) -> Self {
        Self {
            digest: keys.digest_key().content_digest(letter),
            size: letter.size() as i32,
        }
    }
}

pub(super) fn identifying_terms(sqs_message_id: &str, reading: &Reading) -> Vec<Term> {
    let keys = reading.business_keys.iter().map(|(_, key)| key.as_str());
    index::identifying_terms(sqs_message_id, keys)
}

impl Classification {
    /// The format and the fingerprint of a message that is stored raw.
    pub const RAW: &str = "raw";

    /// When its envelope or its log says that it failed. A time from before this try began is an earlier failure's,
    /// and one from after it arrived is only when somebody reported it.
    pub fn failure_time(
        &self,
        failing_since: Option<OffsetDateTime>,
        arrived_at: OffsetDateTime,
    ) -> Option<OffsetDateTime> {
        let stamped = self.reading.failed_at_ms.and_then(|millis| {
            OffsetDateTime::UNIX_EPOCH.checked_add(Duration::milliseconds(millis))
        });
        let logged = self.failure.as_ref().map(|failure| failure.failed_at);
        let possible = failing_since.unwrap_or(arrived_at - OLDEST_FAILURE)..=arrived_at;
        let said = stamped.into_iter().chain(logged);
        let latest = said.filter(|at| possible.contains(at)).max()?;
        (arrived_at - latest > PROMPT).then_some(latest)
    }

    pub fn alias_digests(&self) -> Vec<i64> {
        self.sealed.aliases.clone()
    }

    /// The columns to store for the arrival with this id. A stored arrival keeps its class or time where none is given.
    pub fn row(
        &self,
        id: i64,
        class_id: Option<i64>,
        failed_at: Option<OffsetDateTime>,
    ) -> ArrivalReading {
        let (reading, sealed) = (&self.reading, &self.sealed);
        ArrivalReading {
            id,
            class_id,
            has_error: self.cause.has_error,
            format: reading.format.into(),
            summary: sealed.summary.clone(),
            claimed_destination: sealed.claimed_destination.clone(),
            original_digest: self.original.as_ref().map(|content| content.digest.clone()),
            original_size: self.original.as_ref().map(|content| content.size),
            aliases: sealed.aliases.clone(),
            remarks: column(&reading.remarks, |&remark| <&str>::from(remark).into()),
            business_keys: sealed.business_keys.clone(),
            key_digests: sealed.key_digests.clone(),
            version_digest: sealed.version_digest,
            block: None,
            failed_at,
            ruled_out: self.cause.ruled_out.clone(),
            id_digest: sealed.id_digest,
        }
    }

    /// A fallback that has none of the letter's own text, and only what a replay or an erasure needs.
    pub fn raw(&self, sqs_message_id: &str) -> Self {
        Self {
            cause: Cause {
                fingerprint: Self::RAW.into(),
                title: "Stored as it came, because Nixie could not file it".into(),
                format: Self::RAW,
                has_error: true,
                nature: None,
                rule: None,
                ruled_out: None,
            },
            passed_over: Vec::new(),
            reading: Reading {
                format: Self::RAW,
                remarks: self.reading.remarks.clone(),
                ..Reading::default()
            },
            terms: identifying_terms(sqs_message_id, &self.reading),
            sealed: SealedColumns {
                claimed_destination: self.sealed.claimed_destination.clone(),
                id_digest: self.sealed.id_digest,
                ..SealedColumns::default()
            },
            original: self.original.clone(),
            failure: None,
            findings: Vec::new(),
        }
    }
}
