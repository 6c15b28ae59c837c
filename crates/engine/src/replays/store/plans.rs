//! Writing a plan down, and the digest that freezes it.

use futures::TryStreamExt;
use nixie_domain::{AccountId, ReplayId, SendMode};
use sqlx::{PgConnection, query, query_as, query_scalar, types::Json};

use crate::{Result, audit::Digester, replays::planning::Draft};

pub struct Candidate {
    pub id: i64,
    pub class_id: i64,
    pub source_arn: Option<String>,
    pub has_group: bool,
    /// None if there is nothing to send.
    pub size: Option<i32>,
}

pub async fn candidates(
    db: &mut PgConnection,
    ids: &[i64],
    send: SendMode,
) -> Result<Vec<Candidate>> {
    let candidates = query_as!(
        Candidate,
        r#"SELECT id, m.class_id, source_arn, group_digest IS NOT NULL AS "has_group!",
               CASE WHEN $2 THEN verbatim_size ELSE original_size END AS size
           FROM messages m JOIN arrivals USING (id) WHERE id = ANY($1) ORDER BY id"#,
        ids,
        send == SendMode::Verbatim,
    );
    Ok(candidates.fetch_all(db).await?)
}

pub async fn insert(
    db: &mut PgConnection,
    draft: &Draft,
    requester: AccountId,
    reason: &str,
    expiry: time::Duration,
) -> Result<ReplayId> {
    let (classes, shares): (Vec<i64>, Vec<i64>) = draft.classes.iter().unzip();
    let id = query_scalar!(
        r#"WITH replay AS (
               INSERT INTO replays (queue_id, requester_id, reason, plan, digest, expires_at, due_at)
               VALUES ($1, $2, $3, $4, '', now() + make_interval(secs => $5), now() + make_interval(secs => $5))
               RETURNING id
           ), staged AS (
               INSERT INTO stages (replay_id, size, number)
               SELECT id, stage.* FROM replay, unnest($6::bigint[]) WITH ORDINALITY AS stage
           ), shared AS (
               INSERT INTO replay_classes SELECT id, unnest($7::bigint[]), unnest($8::bigint[]) FROM replay
           )
           SELECT id AS "id!" FROM replay"#,
        draft.queue, requester.0, reason, Json(&draft.plan) as _, expiry.as_seconds_f64(), &draft.plan.stages, &classes, &shares,
    )
    .fetch_one(&mut *db)
    .await?;

    let stages: Vec<i32> = (1..)
        .zip(&draft.plan.stages)
        .flat_map(|(number, &size)| std::iter::repeat_n(number, size as usize))
        .collect();
    let fifo: Vec<_> = draft
        .plan
        .destinations
        .iter()
        .map(|destination| destination.fifo)
        .collect();
    query!(
        "INSERT INTO sends (replay_id, message_id, stage, destination, group_digest, content_digest, size)
         SELECT $1, id, stage, destination, CASE WHEN ($5::bool[])[destination + 1] THEN group_digest END,
             CASE WHEN $6 THEN verbatim_digest ELSE original_digest END,
             CASE WHEN $6 THEN verbatim_size ELSE original_size END
         FROM unnest($2::bigint[], $3::int[], $4::int[]) AS chosen (id, stage, destination) JOIN arrivals USING (id)",
        id, &draft.messages, &stages, &draft.destinations, &fifo, draft.plan.send == SendMode::Verbatim,
    )
    .execute(db)
    .await?;
    Ok(ReplayId(id))
}

/// Computed from what is stored, so that an approval can check that it still is what was requested.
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
    let mut sends =
        query!("SELECT message_id, stage, destination, content_digest FROM sends WHERE replay_id = $1 ORDER BY message_id", id.0)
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

pub async fn set_digest(db: &mut PgConnection, id: ReplayId, digest: &str) -> Result<()> {
    query!("UPDATE replays SET digest = $2 WHERE id = $1", id.0, digest)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn add_approval(
    db: &mut PgConnection,
    id: ReplayId,
    approver: AccountId,
    digest: &str,
) -> Result<()> {
    query!(
        "INSERT INTO approvals (replay_id, approver_id, digest) VALUES ($1, $2, $3)",
        id.0,
        approver.0,
        digest
    )
    .execute(db)
    .await?;
    Ok(())
}
