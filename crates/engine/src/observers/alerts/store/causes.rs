//! The classes that an alert names, largest first.

use sqlx::{PgConnection, query_file_as};

use crate::{
    Result,
    foundation::{keys::SealedText, queues::QueueId},
    observers::alerts::tracker::{RECENT, Source},
};

const NAMED: i64 = 5;

pub struct Cause {
    pub id: i64,
    pub title: String,
    pub messages: i64,
    /// How many there are, with those that are not named.
    pub causes: i64,
}

pub async fn of_classes(db: &mut PgConnection, classes: &[i64]) -> Result<Vec<Cause>> {
    let causes = query_file_as!(
        Cause,
        "src/observers/alerts/sql/causes_of_classes.sql",
        classes,
        NAMED,
    );
    Ok(causes.fetch_all(db).await?)
}

pub async fn of_burst(
    db: &mut PgConnection,
    queue: QueueId,
    source: Source,
    since: i64,
) -> Result<Vec<Cause>> {
    let (since, recent) = (since as f64, RECENT as f64);
    let causes = query_file_as!(
        Cause,
        "src/observers/alerts/sql/causes_of_burst.sql",
        queue.0,
        since,
        source == Source::Fresh,
        recent,
        NAMED,
    );
    Ok(causes.fetch_all(db).await?)
}
