//! A stored plan, and the digests that freeze it.

use futures::TryStreamExt;
use nixie_domain::ReplayId;
use sqlx::{PgConnection, query, query_as, query_scalar};

use crate::{
    Result,
    foundation::{audit::Digester, keys::Sealed, queues::QueueId},
};

pub async fn queue_of(db: &mut PgConnection, id: ReplayId) -> Result<Option<QueueId>> {
    Ok(
        query_scalar!("SELECT queue_id FROM replays WHERE id = $1", id.0)
            .fetch_optional(db)
            .await?
            .map(QueueId),
    )
}

/// The replay's digest, computed from what is stored, so that an approval can check that nothing has changed.
pub async fn digest(db: &mut PgConnection, id: ReplayId) -> Result<String> {
    let replay = query!(
        r#"SELECT requester_id, reason, plan::text AS "plan!" FROM replays WHERE id = $1"#,
        id.0
    )
    .fetch_one(&mut *db)
    .await?;
    let mut digester = Digester::new();
    for field in [
        id.to_string(),
        replay.requester_id.to_string(),
        replay.reason,
        replay.plan,
    ] {
        digester.field(field);
    }
    let mut sends = query!(
        "SELECT message_id, stage, destination, content_digest FROM sends WHERE replay_id = $1
             ORDER BY message_id, stage",
        id.0
    )
    .fetch(db);
    while let Some(send) = sends.try_next().await? {
        digester.field(format!(
            "{} {} {}",
            send.message_id, send.stage, send.destination
        ));
        digester.field(send.content_digest);
    }
    Ok(hex::encode(digester.finish()))
}

pub async fn request(db: &mut PgConnection, id: ReplayId) -> Result<Option<Sealed>> {
    let sealed = query_as!(
        Sealed,
        r#"SELECT request_key_id AS "key_id!", 'replay/' || id AS "name!", request AS "bytes!"
           FROM replays WHERE id = $1 AND request IS NOT NULL"#,
        id.0,
    );
    Ok(sealed.fetch_optional(db).await?)
}

/// The digest of the plan alone, which still holds once the reason has been erased.
pub async fn plan_digest(db: &mut PgConnection, replay: ReplayId) -> Result<String> {
    let digest = query_scalar!(
        r#"SELECT plan_digest(plan) AS "digest!" FROM replays WHERE id = $1"#,
        replay.0
    );
    Ok(digest.fetch_one(db).await?)
}
