//! The classes that an alert names, largest first. An alert holds no title, which belongs to a message and goes with it.

use std::collections::HashMap;

use nixie_domain::number;
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, query, query_file_as};

use crate::{
    Result,
    foundation::{keys::SealedText, queues::QueueId, text::excerpt},
    observers::alerts::tracker::{RECENT, Source},
};

const NAMED: i64 = 5;

#[derive(Debug, Serialize, Deserialize)]
pub struct Causes {
    /// Each class, and how many of its messages count.
    pub named: Vec<(i64, i64)>,
    unnamed: i64,
}

struct Cause {
    id: i64,
    messages: i64,
    /// How many there are, with those that are not named.
    causes: i64,
}

impl Causes {
    fn of(causes: &[Cause]) -> Option<Self> {
        Some(Self {
            unnamed: causes.first()?.causes - causes.len() as i64,
            named: Vec::from_iter(causes.iter().map(|cause| (cause.id, cause.messages))),
        })
    }

    /// A line for each class, with the title that it has now.
    pub async fn in_words(&self, db: &mut PgConnection) -> Result<Option<String>> {
        let ids = Vec::from_iter(self.named.iter().map(|(class, _)| *class));
        let rows = query!(
            r#"SELECT id, title AS "title: SealedText" FROM classes WHERE id = ANY($1)"#,
            &ids
        );
        let titles = rows.map(|row| (row.id, row.title.0)).fetch_all(db).await?;
        let titles: HashMap<_, _> = titles.into_iter().collect();
        let mut lines = Vec::from_iter(self.named.iter().filter_map(|(class, messages)| {
            let title = excerpt(titles.get(class)?);
            Some(format!("{} × {title}", number(*messages)))
        }));
        if lines.is_empty() {
            return Ok(None);
        }
        lines.extend((self.unnamed > 0).then(|| format!("and {} more", number(self.unnamed))));
        Ok(Some(lines.join("\n")))
    }
}

pub async fn of_classes(db: &mut PgConnection, classes: &[i64]) -> Result<Option<Causes>> {
    let causes = query_file_as!(
        Cause,
        "src/observers/alerts/sql/causes_of_classes.sql",
        classes,
        NAMED,
    );
    Ok(Causes::of(&causes.fetch_all(db).await?))
}

pub async fn of_burst(
    db: &mut PgConnection,
    queue: QueueId,
    source: Source,
    since: i64,
) -> Result<Option<Causes>> {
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
    Ok(Causes::of(&causes.fetch_all(db).await?))
}
