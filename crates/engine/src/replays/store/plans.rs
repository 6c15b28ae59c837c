//! A stored plan, and the digests that freeze it.

use aws_lc_rs::digest::{self, SHA256};
use futures::TryStreamExt;
use nixie_domain::{Plan, ReplayId};
use sqlx::{PgConnection, query, query_as, query_scalar};

use crate::{
    Error, Result,
    foundation::{
        audit::Digester,
        keys::{Sealed, SealedText, random},
        queues::QueueId,
    },
};

/// What SQL and workers read of a plan. It is stored in the clear, so it lacks whatever can quote a message or an edit.
pub fn outline(plan: &Plan) -> Plan {
    let mut outline = plan.clone();
    outline.remarks.clear();
    outline.left_out.clear();
    for warning in &mut outline.warnings {
        warning.detail = None;
    }
    if let Some(edit) = &mut outline.edit {
        edit.steps.clear();
    }
    outline
}

/// The text that digests cover. Its salt keeps them from confirming a guess at the plan or the reason.
pub fn salted(plan: &Plan) -> SealedText {
    let mut json = serde_json::to_value(plan).expect("a plan encodes");
    json["salt"] = hex::encode(random::<16>()).into();
    SealedText(json.to_string())
}

/// The whole plan and its exact text. No digest covers the outline, so this checks that against them.
pub async fn whole(db: &mut PgConnection, id: ReplayId) -> Result<(Plan, String)> {
    let stored = query!(
        r#"SELECT plan::text AS "outline!", whole_plan::bytea AS "whole!" FROM replays WHERE id = $1"#,
        id.0
    )
    .fetch_one(db)
    .await?;
    let text = SealedText::open(&stored.whole)?;
    let parse = |json: &str| serde_json::from_str::<Plan>(json).ok();
    match parse(&text).filter(|plan| Some(outline(plan)) == parse(&stored.outline)) {
        Some(plan) => Ok((plan, text)),
        None => Err(Error::Damaged(format!(
            "the plan of replay {id} has been changed since it was requested"
        ))),
    }
}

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
        r#"SELECT requester_id, reason AS "reason: SealedText" FROM replays WHERE id = $1"#,
        id.0
    )
    .fetch_one(&mut *db)
    .await?;
    let (_, plan) = whole(db, id).await?;
    let mut digester = Digester::new();
    for field in [
        id.to_string(),
        replay.requester_id.to_string(),
        replay.reason.0,
        plan,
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
    let (_, plan) = whole(db, replay).await?;
    Ok(hex::encode(digest::digest(&SHA256, plan.as_bytes())))
}
