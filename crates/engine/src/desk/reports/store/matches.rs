//! Whether the failures that were just stored have found their messages.

use sqlx::{PgConnection, query_file_as};

use crate::{
    Result,
    classes::failures::Report,
    foundation::{database::column, keys::Keyring},
};

pub struct Missing {
    pub of_messages: i64,
    pub of_requests: i64,
}

pub async fn count_missing(
    db: &mut PgConnection,
    keys: &Keyring,
    reports: &[Report],
) -> Result<Missing> {
    let digests = column(reports, |report| keys.id_digest(&report.message_id));
    let queues = column(reports, |report| report.queue.map(|queue| queue.0));
    let missing = query_file_as!(
        Missing,
        "src/desk/reports/sql/matches_count_missing.sql",
        &digests,
        &queues as &[Option<i32>],
    );
    Ok(missing.fetch_one(db).await?)
}
