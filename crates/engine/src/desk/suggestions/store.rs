use nixie_domain::{ClassId, Condition};
use nixie_letters::TitlePattern;
use sqlx::{PgConnection, query, query_file_as, query_scalar};

use crate::{
    Result,
    foundation::{
        access::Scope,
        keys::SealedJson,
        queues::{LockedQueue, QueueId},
    },
};

pub struct SealedClass {
    pub id: i64,
    pub title: Vec<u8>,
    /// The class that holds its messages, if it is merged.
    pub root: Option<i64>,
    pub messages: i64,
    pub queue_id: i32,
    pub queue: String,
}

/// What people have decided in some queues.
pub struct Decided {
    /// The pattern of each rule that has no other condition, with its queue.
    pub accepted: Vec<(i32, TitlePattern)>,
    pub dismissed: Vec<String>,
}

pub async fn newest_classes(
    db: &mut PgConnection,
    scope: &Scope,
    rows: i64,
    also: Option<ClassId>,
) -> Result<Vec<SealedClass>> {
    let classes = query_file_as!(
        SealedClass,
        "src/desk/suggestions/sql/classes_newest.sql",
        scope.ids(),
        rows,
        also.map(|class| class.0),
    );
    Ok(classes.fetch_all(db).await?)
}

pub async fn decided(db: &mut PgConnection, queues: &[i32]) -> Result<Decided> {
    let rules = query!(
        r#"SELECT queue_id, conditions AS "conditions: SealedJson<Vec<Condition>>"
           FROM rules WHERE queue_id = ANY($1)"#,
        queues,
    );
    let mut accepted = vec![];
    for rule in rules.fetch_all(&mut *db).await? {
        if let [only] = rule.conditions.0.as_slice()
            && only.has_slot()
            && let Some(pattern) = TitlePattern::new(&only.matches)
        {
            accepted.push((rule.queue_id, pattern));
        }
    }
    let dismissed = query_scalar!(
        "SELECT id FROM dismissed_suggestions WHERE queue_id = ANY($1)",
        queues,
    );
    Ok(Decided {
        accepted,
        dismissed: dismissed.fetch_all(db).await?,
    })
}

pub async fn dismiss(db: &mut LockedQueue, queue: QueueId, id: &str) -> Result<()> {
    query!(
        "INSERT INTO dismissed_suggestions (queue_id, id) VALUES ($1, $2)",
        queue.0,
        id,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
