//! Checking and masking a reported failure before it is stored.

use std::sync::Arc;

use nixie_domain::{FailureReport, Problem};
use nixie_letters::{Failure, Logged, Mask, Reading};
use sqlx::PgConnection;
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{
        keys::{Keyring, Purpose},
        queues::{self, QueueId},
        text,
    },
};

/// AWS's own limit for a MessageId is 100.
const MAX_ID_BYTES: usize = 128;
const MAX_CONTEXT_BYTES: usize = 2048;

/// Where a consumer's dead letters go, if that is known, and what is secret there.
#[derive(Clone)]
pub struct Reporter {
    queue: Option<QueueId>,
    /// Whether its reports apply to messages of that queue only.
    confined: bool,
    masked: Arc<[String]>,
}

impl Reporter {
    pub async fn of(db: &mut PgConnection, queue: Option<QueueId>, confined: bool) -> Result<Self> {
        let masked = queues::masked_pointers(db, queue).await?.into();
        Ok(Self {
            queue,
            confined,
            masked,
        })
    }
}

/// A failure on its way into the database, masked as far as it can be without its message.
pub struct Report {
    pub message_id: String,
    pub queue: Option<QueueId>,
    pub confined: bool,
    pub is_invocation: bool,
    pub failure: Failure,
    pub context: Option<String>,
    pub digest: Vec<u8>,
    /// None stands for the time at which the report is stored.
    pub failed_at: Option<OffsetDateTime>,
}

#[derive(Clone, PartialEq)]
pub struct StoredFailure {
    pub id: i64,
    pub failure: Failure,
    pub failed_at: OffsetDateTime,
    /// Whether its row is matched, and has just this text. Postgres cannot tell, since that is sealed.
    pub is_up_to_date: bool,
}

impl StoredFailure {
    /// Masks the failure again, since only its message says which values the queue's pointers make secret.
    pub fn masked(&self, payload: Option<&str>, mask: &Mask) -> (Self, Reading) {
        let reading = nixie_letters::read_failure(&self.failure, payload, mask);
        let failure = failure_of(&reading);
        (
            Self {
                is_up_to_date: self.is_up_to_date && failure == self.failure,
                failure,
                ..*self
            },
            reading,
        )
    }
}

fn failure_of(reading: &Reading) -> Failure {
    Failure {
        error_type: reading.error_type.clone(),
        error_text: reading.error_text.clone(),
        stack: reading.stack.clone(),
    }
}

impl Report {
    pub fn logged(keys: &Keyring, reporter: &Reporter, logged: Logged) -> Self {
        let Failure {
            error_type,
            error_text,
            stack,
        } = &logged.failure;
        let clear = postcard::to_stdvec(&(error_type, error_text, stack)).expect("text encodes");
        let texts = [error_text.as_deref().unwrap_or_default(), &logged.context];
        let mask = Mask::of_entry(&reporter.masked, texts);
        let context = mask.text(&logged.context);
        Self {
            message_id: text::storable(&logged.id),
            queue: reporter.queue,
            confined: reporter.confined,
            is_invocation: logged.is_invocation,
            failure: logged.failure.masked(&mask),
            context: Some(text::masked_start(&context, MAX_CONTEXT_BYTES))
                .filter(|context| !context.is_empty()),
            digest: keys.digest_key().digest(Purpose::Failure, &clear),
            failed_at: logged.at.and_then(|millis| {
                OffsetDateTime::UNIX_EPOCH.checked_add(time::Duration::milliseconds(millis.max(0)))
            }),
        }
    }

    pub fn size(&self) -> usize {
        let Failure {
            error_type,
            error_text,
            stack,
        } = &self.failure;
        [error_type, error_text, stack, &self.context]
            .into_iter()
            .flatten()
            .map(String::len)
            .sum()
    }
}

/// `number` counts from 1, for the error.
pub fn checked_report(number: usize, report: FailureReport) -> Result<Logged, Problem> {
    let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let (id, error_type, error_text) = (
        report.message_id.trim(),
        given(report.error_type),
        given(report.error_text),
    );
    let why = if !(1..=MAX_ID_BYTES).contains(&id.len()) {
        format!("needs a `message_id` of 1 to {MAX_ID_BYTES} bytes")
    } else if error_type.is_none() && error_text.is_none() {
        "needs an `error_type` or an `error_text`".into()
    } else {
        let failure = Failure {
            error_type,
            error_text,
            stack: given(report.stack),
        };
        return Ok(Logged {
            id: id.into(),
            is_invocation: false,
            failure,
            at: None,
            context: report.context.unwrap_or_default(),
        });
    };
    Err(Problem::Invalid(format!(
        "Failure {number} {why}. None was stored."
    )))
}
