//! The state of queues, classes and replays from which alert conditions follow.

use nixie_domain::AlertKind;
use sqlx::{PgConnection, query_file_as};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{keys::SealedText, queues::QueueId},
};

pub struct QueueState {
    pub id: QueueId,
    pub now: OffsetDateTime,
    pub open: i64,
    pub has_age_alert: bool,
    /// When the oldest waiting message was first sent. Reserved messages count, since a request alone fixes nothing.
    pub oldest: Option<OffsetDateTime>,
    pub expires_at: Option<OffsetDateTime>,
    pub checked_at: OffsetDateTime,
    pub failing_since: Option<OffsetDateTime>,
    pub problem: Option<String>,
}

pub async fn queues(db: &mut PgConnection, ids: &[i32]) -> Result<Vec<QueueState>> {
    let states = query_file_as!(
        QueueState,
        "src/observers/alerts/sql/states_queues.sql",
        ids,
    );
    Ok(states.fetch_all(db).await?)
}

/// A class or a replay that needs a person.
pub struct NeedsPerson {
    pub queue: QueueId,
    pub kind: AlertKind,
    pub id: i64,
    pub messages: i64,
    pub text: Option<SealedText>,
}

pub async fn subjects(db: &mut PgConnection, queues: &[i32]) -> Result<Vec<NeedsPerson>> {
    let subjects = query_file_as!(
        NeedsPerson,
        "src/observers/alerts/sql/states_subjects.sql",
        queues,
    );
    Ok(subjects.fetch_all(db).await?)
}
