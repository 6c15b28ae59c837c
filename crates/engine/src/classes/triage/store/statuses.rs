use nixie_domain::{AccountId, ClassId, ClassStatus, Timestamp};
use sqlx::{PgConnection, query, query_file, query_scalar};

use crate::{
    Result,
    foundation::{keys::SealedText, queues::LockedQueue},
    messages::summaries,
};

pub async fn assign(db: &mut LockedQueue, id: ClassId, assignee: Option<AccountId>) -> Result<()> {
    query!(
        "UPDATE classes SET assignee_id = $2, assigned_at = clock_timestamp() WHERE id = $1",
        id.0,
        assignee.map(|account| account.0)
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// `snooze` is a time, and a number of further messages. The status covers every message that the class has now.
pub async fn set(
    db: &mut LockedQueue,
    id: ClassId,
    status: ClassStatus,
    snooze: (Option<Timestamp>, Option<i64>),
    fixed_in: Option<&str>,
) -> Result<()> {
    query!(
        "UPDATE classes SET status = $2, snoozed_until = $3, snoozed_for = $4, fixed_in = $5,
             status_at = clock_timestamp(), unchecked_from = NULL
         WHERE id = $1",
        id.0,
        status as _,
        snooze.0.map(|until| until.0),
        snooze.1,
        fixed_in.map(SealedText::from) as _,
    )
    .execute(&mut **db)
    .await?;
    query!(
        "UPDATE messages SET unseen_in = array_remove(unseen_in, (class_id, own_class_id)::place)
         WHERE class_id = $1 AND unseen_in <> '{}'",
        id.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// The classes whose snooze has reached its time, or that have had failures since they were last checked.
pub async fn due(db: &mut PgConnection) -> Result<Vec<ClassId>> {
    let due = query_scalar!(
        "SELECT id FROM classes WHERE unchecked_from IS NOT NULL OR status = 'snoozed' AND snoozed_until <= now()"
    );
    Ok(due.fetch_all(db).await?.into_iter().map(ClassId).collect())
}

/// What has happened to a class since its status was set.
pub struct SinceStatus {
    pub status: ClassStatus,
    pub snooze_is_over: bool,
    pub fixed_in: Option<SealedText>,
    /// The consumer versions, where known, of a resolved class's new failures. A function's error names none.
    pub versions: Vec<Option<String>>,
}

/// Gives what is new, and notes that it has been checked.
pub async fn check(db: &mut LockedQueue, id: ClassId) -> Result<SinceStatus> {
    let since = query_file!("src/classes/triage/sql/statuses_check.sql", id.0);
    let since = since.fetch_one(&mut **db).await?;
    let failed = since.one_of_each_version;
    let with_version = Vec::from_iter(failed.iter().flatten().copied());
    let summaries = summaries::load(db, &with_version).await?;
    let versions = summaries
        .iter()
        .map(|one| one.label("version").map(String::from))
        .chain(failed.contains(&None).then_some(None));
    Ok(SinceStatus {
        status: since.status,
        snooze_is_over: since.snooze_is_over,
        fixed_in: since.fixed_in,
        versions: versions.collect(),
    })
}

/// Ends a snooze or a resolution. It keeps the time of that status, in case what ended it proves to be another class's.
pub async fn reopen(db: &mut LockedQueue, id: ClassId, status: ClassStatus) -> Result<()> {
    query!(
        "UPDATE classes SET status = $2, snoozed_until = NULL, snoozed_for = NULL WHERE id = $1",
        id.0,
        status as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// Resolves a class again if it came back only by the failures of the `part` that has left it. Gives whether it did.
pub async fn resolve_without(db: &mut LockedQueue, id: ClassId, part: ClassId) -> Result<bool> {
    let resolved = query!(
        "UPDATE classes c SET status = 'resolved'
         WHERE id = $1 AND status = 'came_back' AND NOT EXISTS (SELECT FROM failed_since_status(c, '-infinity'))
             AND status_at < (SELECT last_seen FROM classes WHERE id = $2)",
        id.0,
        part.0
    );
    Ok(resolved.execute(&mut **db).await?.rows_affected() == 1)
}
