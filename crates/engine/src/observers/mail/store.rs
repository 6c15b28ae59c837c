//! The cursor in the audit trail, what mail reads there, and the outbox.

use std::time::Duration;

use nixie_domain::{ClassId, ClassStatus};
use sqlx::{PgConnection, query, query_as, query_file, query_file_as, query_scalar};
use time::OffsetDateTime;

use crate::{Result, foundation::keys::SealedText};

pub async fn switch_on(db: &mut PgConnection) -> Result<()> {
    query!("UPDATE mail_cursor SET seq = (SELECT seq FROM audit_head) WHERE seq IS NULL")
        .execute(db)
        .await?;
    Ok(())
}

/// An event that has lain unread for a minute shows that no other process has a mail server either.
pub async fn switch_off_if_unread(db: &mut PgConnection) -> Result<()> {
    query!(
        "UPDATE mail_cursor c SET seq = NULL
         WHERE (SELECT at FROM audit_events e WHERE e.seq = c.seq + 1) < now() - interval '1 minute'"
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The last event that was read and the newest, if there are any between and no other process is reading them.
pub async fn lock_unread(db: &mut PgConnection) -> Result<Option<(i64, i64)>> {
    let row = query_file!("src/observers/mail/sql/lock_unread.sql")
        .fetch_optional(db)
        .await?;
    Ok(row.map(|row| (row.read, row.newest)))
}

pub async fn move_cursor(db: &mut PgConnection, seq: i64) -> Result<()> {
    query!("UPDATE mail_cursor SET seq = $1 WHERE only_row", seq)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn events_between(
    db: &mut PgConnection,
    after: i64,
    through: i64,
    actions: &[&str],
) -> Result<Vec<i64>> {
    let events = query_scalar!(
        "SELECT seq FROM audit_events WHERE seq > $1 AND seq <= $2 AND action = ANY($3) ORDER BY seq",
        after,
        through,
        actions as _,
    );
    Ok(events.fetch_all(db).await?)
}

pub struct RecentEvent {
    pub at: OffsetDateTime,
    pub actor: String,
    pub action: String,
    pub subject: String,
}

/// None if it is over a day old, or from before a restore, when its mail may have gone out already.
pub async fn recent_event(db: &mut PgConnection, seq: i64) -> Result<Option<RecentEvent>> {
    let event = query_as!(
        RecentEvent,
        "SELECT at, actor, action, subject FROM audit_events WHERE seq = $1
         AND at > greatest(now() - interval '24 hours', (SELECT restored_at FROM database_identity))",
        seq
    );
    Ok(event.fetch_optional(db).await?)
}

pub async fn is_followed_by(
    db: &mut PgConnection,
    subject: &str,
    seq: i64,
    actions: &[&str],
) -> Result<bool> {
    let is_followed = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM audit_events WHERE subject = $1 AND seq > $2 AND action = ANY($3))
           AS "is_followed!""#,
        subject,
        seq,
        actions as _,
    );
    Ok(is_followed.fetch_one(db).await?)
}

pub struct AssignedClass {
    pub id: i64,
    pub queue: String,
    pub title: String,
    pub status: ClassStatus,
    pub parked: i64,
    pub assignee: Option<i64>,
    /// Whether messages that it had are open in other classes.
    pub has_moved: bool,
    /// What is parked in those of them that have the same assignee.
    pub parked_elsewhere: i64,
}

/// Takes no scope, so the caller must check who may see its queue.
pub async fn assigned_class(db: &mut PgConnection, id: ClassId) -> Result<Option<AssignedClass>> {
    let class = query_file_as!(
        AssignedClass,
        "src/observers/mail/sql/assigned_class.sql",
        id.0
    );
    Ok(class.fetch_optional(db).await?)
}

pub async fn post(db: &mut PgConnection, seq: i64, accounts: &[i64]) -> Result<()> {
    query!(
        "INSERT INTO mail_outbox (account_id, seq) SELECT unnest($1::bigint[]), $2 ON CONFLICT DO NOTHING",
        accounts,
        seq
    )
    .execute(db)
    .await?;
    Ok(())
}

pub struct DueMail {
    pub account_id: i64,
    pub seq: i64,
    pub failures: i32,
}

/// Claims the next mail. If this process dies, another tries 40 seconds later.
pub async fn claim(db: &mut PgConnection) -> Result<Option<DueMail>> {
    let claimed = query_file_as!(DueMail, "src/observers/mail/sql/claim.sql");
    Ok(claimed.fetch_optional(db).await?)
}

pub async fn remove(db: &mut PgConnection, due: &DueMail) -> Result<()> {
    query!(
        "DELETE FROM mail_outbox WHERE account_id = $1 AND seq = $2",
        due.account_id,
        due.seq
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn put_off(db: &mut PgConnection, due: &DueMail, wait: Duration) -> Result<()> {
    query!(
        "UPDATE mail_outbox SET failures = failures + 1, due_at = now() + make_interval(secs => $3)
         WHERE account_id = $1 AND seq = $2",
        due.account_id,
        due.seq,
        wait.as_secs_f64(),
    )
    .execute(db)
    .await?;
    Ok(())
}
