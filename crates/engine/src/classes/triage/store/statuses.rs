use nixie_domain::{AccountId, ClassId, ClassStatus, Timestamp};
use sqlx::{PgConnection, query, query_file, query_file_scalar};
use time::OffsetDateTime;

use crate::{Result, foundation::queues::LockedQueue};

pub async fn assign(db: &mut LockedQueue, id: ClassId, assignee: Option<AccountId>) -> Result<()> {
    query!(
        "UPDATE classes SET assignee_id = $2 WHERE id = $1",
        id.0,
        assignee.map(|account| account.0)
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// `snooze` is a time, and a number of further messages.
pub async fn set(
    db: &mut LockedQueue,
    id: ClassId,
    status: ClassStatus,
    snooze: (Option<Timestamp>, Option<i64>),
    fixed_in: Option<&str>,
) -> Result<()> {
    query!(
        "UPDATE classes SET status = $2, snoozed_until = $3, wakes_at_total = failures + $4,
             fixed_in = $5, excused_until = greatest(now(), last_seen)
         WHERE id = $1",
        id.0,
        status as _,
        snooze.0.map(|until| until.0),
        snooze.1,
        fixed_in,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// A class whose snooze is over, or that has had arrivals since it was resolved.
pub struct DueClass {
    pub id: ClassId,
    pub status: ClassStatus,
    pub fixed_in: Option<String>,
    pub excused_until: Option<OffsetDateTime>,
}

pub async fn due(db: &mut PgConnection, only: Option<ClassId>) -> Result<Vec<DueClass>> {
    let rows = query_file!(
        "src/classes/triage/sql/statuses_due.sql",
        only.map(|class| class.0),
    );
    Ok(rows
        .map(|row| DueClass {
            id: ClassId(row.id),
            status: row.status,
            fixed_in: row.fixed_in,
            excused_until: row.excused_until,
        })
        .fetch_all(db)
        .await?)
}

/// The consumer versions, where known, that the class's latest arrivals failed in. A function's error names none.
pub async fn versions_since(db: &mut PgConnection, due: &DueClass) -> Result<Vec<Option<String>>> {
    let versions = query_file_scalar!(
        "src/classes/triage/sql/statuses_versions_since.sql",
        due.id.0,
        due.excused_until,
    );
    Ok(versions.fetch_all(db).await?)
}

pub async fn excuse(db: &mut LockedQueue, id: ClassId) -> Result<()> {
    query!(
        "UPDATE classes SET excused_until = last_seen WHERE id = $1",
        id.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
