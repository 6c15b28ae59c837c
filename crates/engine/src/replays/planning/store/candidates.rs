//! What planning needs to know about messages, without their bytes.

use std::collections::BTreeSet;

use futures::TryStreamExt;
use nixie_domain::{KeyListId, ReplayId, SendMode};
use nixie_letters::Remark;
use sqlx::{PgConnection, query_file_as, query_file_scalar, query_scalar};

use crate::{
    Result,
    foundation::{keys::SealedText, queues::QueueId},
};

pub struct Candidate {
    pub id: i64,
    pub class_id: i64,
    pub claimed_destination: Option<SealedText>,
    /// The slugs of the remarks that the plan shows about it.
    pub remarks: Vec<String>,
    pub source_arn: Option<String>,
    pub group_digest: Option<Vec<u8>>,
    /// The nearest earlier message of its group that has yet to be sent or discarded.
    pub ahead: Option<i64>,
    /// Whether a restore may have forgotten that it was sent.
    pub restored: bool,
    /// None if there is nothing to send.
    pub size: Option<i32>,
    /// Whether it has no original, or one that differs from what was parked.
    pub is_wrapped: bool,
    pub age_seconds: f64,
    pub returns: i32,
    /// A hash of all of its business keys together.
    pub keys_hash: Option<i64>,
    pub held: bool,
    /// It arrived during a regrouping, which may yet bring it under a hold.
    pub may_be_held: bool,
    pub applied: bool,
    /// Whether it lacks the key that the list of applied ones is of.
    pub unchecked: bool,
    pub in_sqs: bool,
    pub vanished: bool,
    /// Whether S3 has said that the object it points to is gone.
    pub object_gone: bool,
    /// Whether it last came back from an edit.
    pub edited_before: bool,
    /// Whether this plan sends an edit, which has an id once it is stored.
    pub edited: bool,
    pub edit_id: Option<i64>,
    pub edit_failure: Option<String>,
}

impl Candidate {
    pub fn remarks(&self) -> impl Iterator<Item = Remark> {
        self.remarks.iter().filter_map(|slug| slug.parse().ok())
    }

    pub fn has(&self, remark: Remark) -> bool {
        self.remarks().any(|own| own == remark)
    }

    /// Whether it has two forms, of which Nixie cannot tell the original.
    pub fn is_unsure(&self) -> bool {
        self.is_wrapped && self.has(Remark::OriginalInDoubt)
    }
}

/// Whether [`Candidate::is_unsure`] holds for any of these.
pub async fn any_is_unsure(db: &mut PgConnection, ids: &[i64]) -> Result<bool> {
    let unsure = query_scalar!(
        r#"SELECT count(*) AS "count!" FROM arrivals WHERE id = ANY($1) AND $2 = ANY(remarks)
           AND original_digest IS DISTINCT FROM verbatim_digest"#,
        ids,
        <&str>::from(Remark::OriginalInDoubt),
    );
    Ok(unsure.fetch_one(db).await? > 0)
}

/// The candidates with these ids, in ascending order.
pub async fn load(
    db: &mut PgConnection,
    ids: &[i64],
    send: SendMode,
    applied: &[KeyListId],
) -> Result<Vec<Candidate>> {
    let candidates = query_file_as!(
        Candidate,
        "src/replays/planning/sql/candidates_load.sql",
        ids,
        send == SendMode::Verbatim,
        send == SendMode::Edited,
        &Vec::from_iter(applied.iter().map(|list| list.0)),
    );
    Ok(candidates.fetch_all(db).await?)
}

/// The business key hashes of the messages that the queue's other unfinished replays have sent, or are to send.
pub async fn keys_under_way(
    db: &mut PgConnection,
    queue: QueueId,
    except: Option<ReplayId>,
) -> Result<BTreeSet<i64>> {
    let keys = query_file_scalar!(
        "src/replays/planning/sql/candidates_keys_under_way.sql",
        queue.0,
        except.map(|id| id.0),
    );
    Ok(keys
        .fetch(db)
        .try_filter_map(|hash| std::future::ready(Ok(hash)))
        .try_collect()
        .await?)
}

pub struct ClassFacts {
    pub id: i64,
    pub permanent: bool,
    /// Whether a replay of it has completed with nothing of it arriving since it was requested.
    pub replayed_since: bool,
    pub still_failing: bool,
}

pub async fn class_facts(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<ClassFacts>> {
    let facts = query_file_as!(
        ClassFacts,
        "src/replays/planning/sql/candidates_class_facts.sql",
        ids,
    );
    Ok(facts.fetch_all(db).await?)
}
