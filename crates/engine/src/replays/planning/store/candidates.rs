//! What planning needs to know about messages, without their bytes.

use std::collections::BTreeSet;

use futures::TryStreamExt;
use nixie_domain::{KeyListId, ReplayId, SendMode};
use nixie_letters::Remark;
use sqlx::{PgConnection, query_as, query_scalar};

use crate::{Result, foundation::queues::QueueId};

pub struct Candidate {
    pub id: i64,
    pub class_id: i64,
    pub claimed_destination: Option<String>,
    /// The slugs of what the plan has to tell about it.
    pub remarks: Vec<String>,
    pub source_arn: Option<String>,
    pub group_digest: Option<Vec<u8>>,
    /// The nearest earlier message of its group that has yet to be sent or discarded.
    pub ahead: Option<i64>,
    /// Whether a restore may have forgotten that it was sent.
    pub restored: bool,
    /// None if there is nothing to send.
    pub size: Option<i32>,
    pub age_seconds: f64,
    pub returns: i32,
    /// Stands for all of its business keys together.
    pub keys_hash: Option<i64>,
    pub held: bool,
    pub applied: bool,
    /// Whether it lacks the key that the list of applied ones is of.
    pub unchecked: bool,
    pub in_sqs: bool,
    pub vanished: bool,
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
}

/// Ascending.
pub async fn load(
    db: &mut PgConnection,
    ids: &[i64],
    send: SendMode,
    applied: &[KeyListId],
) -> Result<Vec<Candidate>> {
    let candidates = query_as!(
        Candidate,
        r#"SELECT m.id, m.class_id, a.claimed_destination, a.remarks, a.source_arn, a.group_digest, m.returns,
               CASE WHEN $3 AND e.id IS NOT NULL THEN e.size WHEN $2 THEN a.verbatim_size ELSE a.original_size END AS size,
               date_part('epoch', now() - coalesce(a.sent_at, a.arrived_at)) AS "age_seconds!",
               keys_hash(a.business_keys, a.hidden_keys),
               CASE WHEN m.group_digest IS NOT NULL THEN ahead_in_group(m, '{parked,reserved,in_doubt}') END AS ahead,
               q.restored_at IS NOT NULL AND may_have_been_sent(m, q.restored_at) AS "restored!",
               c.held_by IS NOT NULL AS "held!", 
               cardinality($4::bigint[]) > 0 AND EXISTS (
                   SELECT FROM key_lists l WHERE l.id = ANY($4) AND listed_as(a.business_keys, a.hidden_keys, l.id, l.pointer) IS NOT NULL
               ) AS "applied!",
               cardinality($4) > 0 AND EXISTS (
                   SELECT FROM key_lists l WHERE l.id = ANY($4) AND NOT can_be_checked(a.business_keys, a.hidden_keys, l)
               ) AS "unchecked!",
               q.mode = 'copy' AND copy_of(m.id) IS NOT NULL AS "in_sqs!", q.mode = 'copy' AND has_vanished(m.id) AS "vanished!",
               e.id IS NOT NULL AS "edited_before!", $3 AND e.id IS NOT NULL AS "edited!",
               CASE WHEN $3 THEN e.id END AS edit_id, NULL::text AS edit_failure
           FROM messages m JOIN arrivals a USING (id) JOIN classes c ON c.id = m.class_id JOIN queues q ON q.id = m.queue_id
           LEFT JOIN edits e ON e.id = CASE WHEN m.returns > 0 THEN (
               SELECT edit_id FROM sends WHERE message_id = m.id AND stage > 0 AND state = 'returned' ORDER BY replay_id DESC LIMIT 1
           ) END
           WHERE m.id = ANY($1) ORDER BY m.id"#,
        ids,
        send == SendMode::Verbatim,
        send == SendMode::Edited,
        &Vec::from_iter(applied.iter().map(|list| list.0)),
    );
    Ok(candidates.fetch_all(db).await?)
}

/// Of the messages that the queue's other unfinished replays have sent, or are to send.
pub async fn keys_under_way(
    db: &mut PgConnection,
    queue: QueueId,
    except: Option<ReplayId>,
) -> Result<BTreeSet<i64>> {
    let keys = query_scalar!(
        "SELECT keys_hash(a.business_keys, a.hidden_keys)
         FROM replays r JOIN sends s ON s.replay_id = r.id JOIN arrivals a ON a.id = s.message_id
         WHERE r.state IN ('pending', 'running', 'paused', 'halted') AND r.queue_id = $1 AND r.id IS DISTINCT FROM $2
           AND s.stage > 0 AND s.state IN ('waiting', 'sending', 'sent', 'in_doubt')",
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
    let facts = query_as!(
        ClassFacts,
        r#"SELECT id, coalesce(ruled_permanent, permanent) IS TRUE AS "permanent!",
               last_seen > now() - interval '5 minutes' AS "still_failing!",
               EXISTS (
                   SELECT FROM replay_classes s JOIN replays r ON r.id = s.replay_id
                   WHERE s.class_id = c.id AND r.state = 'completed' AND r.requested_at > c.last_seen AND r.plan -> 'edit' = 'null'
               ) AS "replayed_since!"
           FROM classes c WHERE id = ANY($1)"#,
        ids,
    );
    Ok(facts.fetch_all(db).await?)
}
