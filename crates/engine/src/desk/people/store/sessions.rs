use nixie_domain::{AccountId, Session, SessionId, Timestamp};
use sqlx::{PgConnection, query, query_scalar};

use crate::{Error, Result};

pub async fn begin(
    db: &mut PgConnection,
    account: AccountId,
    browser: &str,
    lifetime: time::Duration,
) -> Result<SessionId> {
    let id = query_scalar!(
        "WITH noted AS (UPDATE accounts SET signed_in_at = now()
         WHERE id = $1) INSERT INTO sessions (account_id, browser, ends_at)
         VALUES ($1, $2, now() + make_interval(secs => $3)) RETURNING id",
        account.0,
        browser,
        lifetime.as_seconds_f64(),
    );
    Ok(SessionId(id.fetch_one(db).await?))
}

/// The session's account, unless the session has ended. Its use is written at most once a minute.
pub async fn touch(db: &mut PgConnection, id: SessionId) -> Result<Option<AccountId>> {
    let session = query!(
        r#"SELECT account_id, used_at < now() - interval '1 minute' AS "is_due!" FROM sessions
           WHERE id = $1 AND ends_at > now()"#,
        id.0,
    );
    let Some(session) = session.fetch_optional(&mut *db).await? else {
        return Ok(None);
    };
    if session.is_due {
        let used = query!("UPDATE sessions SET used_at = now() WHERE id = $1", id.0);
        if let Err(error) = used.execute(db).await {
            Error::from(error).unless_read_only()?;
        }
    }
    Ok(Some(AccountId(session.account_id)))
}

pub async fn of(db: &mut PgConnection, account: AccountId) -> Result<Vec<Session>> {
    let rows = query!(
        "SELECT id, browser, began_at, used_at FROM sessions WHERE account_id = $1 AND ends_at > now()
         ORDER BY id DESC",
        account.0
    );
    let sessions = rows.map(|row| Session {
        id: SessionId(row.id),
        browser: row.browser,
        began_at: Timestamp(row.began_at),
        used_at: Timestamp(row.used_at),
    });
    Ok(sessions.fetch_all(db).await?)
}

/// Gives the ids of the sessions that it ended.
pub async fn end(
    db: &mut PgConnection,
    account: AccountId,
    only: Option<SessionId>,
    except: Option<SessionId>,
) -> Result<Vec<i64>> {
    let ended = query_scalar!(
        "DELETE FROM sessions WHERE account_id = $1 AND ($2::bigint IS NULL OR id = $2)
         AND id IS DISTINCT FROM $3 AND ends_at > now() RETURNING id",
        account.0,
        only.map(|id| id.0),
        except.map(|id| id.0),
    );
    Ok(ended.fetch_all(db).await?)
}

pub async fn remove(db: &mut PgConnection, id: SessionId) -> Result<()> {
    query!("DELETE FROM sessions WHERE id = $1", id.0)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn forget_old(db: &mut PgConnection) -> Result<()> {
    query!("DELETE FROM sessions WHERE ends_at < now()")
        .execute(db)
        .await?;
    Ok(())
}
