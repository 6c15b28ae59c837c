//! Replays as people see them.

use std::collections::BTreeMap;

use nixie_domain::{
    AccountId, Approval, BreakGlass, ClassId, ClassShare, MessageId, Plan, Replay, ReplayFilter,
    ReplayId, ReplayState, ReplayedMessage, SendCounts, SendFilter, SendState, Stage, Timestamp,
    Verdict, Waiting,
};
use sqlx::{PgConnection, query, query_as, query_scalar, types::Json};

use crate::{Result, classes::triage::store::classes::CLASSES_SHOWN, foundation::access::Scope};

/// Empty if there is no such replay.
pub async fn authors(db: &mut PgConnection, id: ReplayId) -> Result<Vec<i64>> {
    let authors = query_scalar!(
        r#"SELECT authors_of(r) AS "authors!" FROM replays r WHERE id = $1"#,
        id.0
    );
    Ok(authors.fetch_optional(db).await?.unwrap_or_default())
}

pub async fn count_waiting(
    db: &mut PgConnection,
    scope: &Scope,
    account: Option<AccountId>,
) -> Result<Waiting> {
    let waiting = query_as!(
        Waiting,
        r#"SELECT (SELECT count(*) FROM replays WHERE state = 'pending' AND is_within(queue_id, $2)) AS "approval!",
               (SELECT count(*) FROM replays WHERE break_glass_reason IS NOT NULL AND reviewer_id IS NULL AND is_within(queue_id, $2)) AS "review!",
               (SELECT count(*) FROM replays r WHERE requester_id = $1 AND has_new_outcome(r) AND is_within(queue_id, $2)) AS "new_outcomes!""#,
        account.map(|account| account.0),
        scope.ids(),
    );
    Ok(waiting.fetch_one(db).await?)
}

pub async fn mark_seen(db: &mut PgConnection, id: ReplayId, state: ReplayState) -> Result<()> {
    query!("INSERT INTO seen_outcomes VALUES ($1, $2) ON CONFLICT (replay_id) DO UPDATE SET state = $2", id.0, state as _).execute(db).await?;
    Ok(())
}

/// A return after the end changes no state, but is news all the same.
pub async fn forget_seen(db: &mut PgConnection, id: ReplayId) -> Result<()> {
    query!("DELETE FROM seen_outcomes WHERE replay_id = $1", id.0)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn running(db: &mut PgConnection, scope: &Scope) -> Result<Vec<Replay>> {
    let filter = ReplayFilter {
        state: Some(ReplayState::Running),
        ..ReplayFilter::default()
    };
    replays(
        db,
        scope,
        None,
        filter,
        None,
        None,
        nixie_domain::MAX_PAGE_SIZE,
    )
    .await
}

/// For a caller that has authorized something on this replay.
pub async fn replay(db: &mut PgConnection, id: ReplayId) -> Result<Replay> {
    Ok(replays(
        db,
        &Scope::everything(),
        Some(id),
        ReplayFilter::default(),
        None,
        None,
        1,
    )
    .await?
    .pop()
    .ok_or_else(|| id.not_found())?)
}

pub async fn replays(
    db: &mut PgConnection,
    scope: &Scope,
    id: Option<ReplayId>,
    filter: ReplayFilter,
    asker: Option<AccountId>,
    before: Option<i64>,
    rows: i64,
) -> Result<Vec<Replay>> {
    let rows = query!(
        r#"SELECT r.id, q.name AS queue, r.digest, r.state AS "state: ReplayState", r.status, r.reason, r.requester_id,
               a.name AS requester, r.requested_at, r.expires_at, r.plan AS "plan: Json<Plan>", r.stage, r.rate, r.break_glass_reason, has_new_outcome(r) AS "new_outcome!", (SELECT name FROM accounts WHERE id = r.reviewer_id) AS reviewer,
               r.waits_for IS NOT DISTINCT FROM 'pause_all' AS "waits_for_lift!", r.revises, (SELECT id FROM replays WHERE revises = r.id) AS revised_as, ARRAY(
                   SELECT name FROM unnest(authors_of(r)) WITH ORDINALITY AS author (id, place) JOIN accounts USING (id) ORDER BY place
               ) AS "authors!"
           FROM replays r JOIN queues q ON q.id = r.queue_id JOIN accounts a ON a.id = r.requester_id
           WHERE r.id BETWEEN $1 AND $2 AND ($3::replay_state IS NULL OR r.state = $3)
             AND (NOT $5 OR r.break_glass_reason IS NOT NULL AND r.reviewer_id IS NULL)
             AND (NOT $6 OR $7 = ANY(authors_of(r))) AND is_within(r.queue_id, $8)
             AND (NOT $9 OR r.state IN ('completed', 'rejected', 'cancelled', 'expired'))
           ORDER BY r.id DESC LIMIT $4"#,
        id.map_or(0, |id| id.0),
        id.map_or(before.map_or(i64::MAX, |before| before.saturating_sub(1)), |id| id.0),
        filter.state as _, rows, filter.unreviewed,
        filter.mine,
        asker.map(|account| account.0),
        scope.ids(),
        filter.ended,
    )
    .fetch_all(&mut *db)
    .await?;
    let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
    let mut stages = by_replay(stages(db, &ids).await?);
    let mut approvals = by_replay(approvals(db, &ids).await?);
    let mut classes = by_replay(classes(db, &ids).await?);
    let replays = rows.into_iter().map(|row| {
        let mut stages = stages.remove(&row.id).unwrap_or_default();
        let rehearsal = row.plan.rehearsal.is_some().then(|| stages.remove(0));
        let (void, valid): (Vec<_>, Vec<_>) = approvals
            .remove(&row.id)
            .unwrap_or_default()
            .into_iter()
            .partition(|(_, is_void)| *is_void);
        let [void_approvals, approvals] =
            [void, valid].map(|all| all.into_iter().map(|(approval, _)| approval).collect());
        Replay {
            id: ReplayId(row.id),
            queue: row.queue,
            digest: row.digest,
            state: row.state,
            status: row.status,
            waits_for_lift: row.waits_for_lift,
            counts: stages.iter().map(|stage| stage.counts).sum(),
            reason: row.reason,
            requester: row.requester,
            requester_id: AccountId(row.requester_id),
            authors: row.authors,
            revises: row.revises.map(ReplayId),
            revised_as: row.revised_as.map(ReplayId),
            requested_at: Timestamp(row.requested_at),
            expires_at: Timestamp(row.expires_at),
            new_outcome: row.new_outcome,
            approvals,
            void_approvals,
            plan: row.plan.0,
            classes: classes.remove(&row.id).unwrap_or_default(),
            stage: row.stage,
            stages,
            rehearsal,
            rate_per_second: row.rate,
            break_glass: row.break_glass_reason.map(|reason| BreakGlass {
                reason,
                reviewer: row.reviewer,
            }),
        }
    });
    Ok(replays.collect())
}

fn by_replay<T>(rows: Vec<(i64, T)>) -> BTreeMap<i64, Vec<T>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for (replay, row) in rows {
        grouped.entry(replay).or_default().push(row);
    }
    grouped
}

pub async fn stages(db: &mut PgConnection, replays: &[i64]) -> Result<Vec<(i64, Stage)>> {
    let rows = query!(
        r#"SELECT replay_id, number, size, sent, returned, in_doubt, not_sent, watch_until, waiting_for, failing,
               verdict AS "verdict: Verdict", verdict_reason
           FROM stages WHERE replay_id = ANY($1) ORDER BY number"#,
        replays,
    );
    let stages = rows.map(|row| {
        let counts = SendCounts {
            total: row.size,
            sent: row.sent,
            returned: row.returned,
            in_doubt: row.in_doubt,
            not_sent: row.not_sent,
        };
        let watch_until = row.watch_until.map(Timestamp);
        (
            row.replay_id,
            Stage {
                number: row.number,
                counts,
                watch_until,
                waiting_for: row.waiting_for,
                failing: row.failing,
                verdict: row.verdict,
                verdict_reason: row.verdict_reason,
            },
        )
    });
    Ok(stages.fetch_all(db).await?)
}

/// Each with whether it is void.
async fn approvals(db: &mut PgConnection, replays: &[i64]) -> Result<Vec<(i64, (Approval, bool))>> {
    let rows = query!(
        r#"SELECT replay_id, name, approved_at, flag, state = 'void' AS "is_void!" FROM approvals JOIN accounts ON id = approver_id
           WHERE replay_id = ANY($1) ORDER BY approved_at"#,
        replays,
    );
    let approvals = rows.map(|row| {
        (
            row.replay_id,
            (
                Approval {
                    approver: row.name,
                    at: Timestamp(row.approved_at),
                    flag: row.flag,
                },
                row.is_void,
            ),
        )
    });
    Ok(approvals.fetch_all(db).await?)
}

async fn classes(db: &mut PgConnection, replays: &[i64]) -> Result<Vec<(i64, ClassShare)>> {
    let rows = query!(
        "SELECT share.replay_id, share.class_id, share.messages, c.title FROM unnest($1::bigint[]) AS replay, LATERAL (
             SELECT * FROM replay_classes WHERE replay_id = replay ORDER BY messages DESC, class_id LIMIT $2
         ) share JOIN classes c ON c.id = share.class_id
         ORDER BY share.messages DESC, share.class_id",
        replays, CLASSES_SHOWN,
    );
    let shares = rows.map(|row| {
        (
            row.replay_id,
            ClassShare {
                class: ClassId(row.class_id),
                title: row.title,
                messages: row.messages,
            },
        )
    });
    Ok(shares.fetch_all(db).await?)
}

/// Of one replay, or else of all. Ascending by replay and message, each with its edit if that is still stored.
pub async fn sends(
    db: &mut PgConnection,
    scope: &Scope,
    id: Option<ReplayId>,
    filter: SendFilter,
    after: Option<[i64; 2]>,
    rows: i64,
) -> Result<Vec<(ReplayedMessage, Option<i64>)>> {
    let [after_replay, after_message] = after.unwrap_or_default();
    let rows = query!(
        r#"SELECT s.replay_id, s.message_id, s.stage, s.state AS "outcome: SendState", s.detail, s.tried_at, s.sqs_message_id,
               (SELECT id FROM edits WHERE id = s.edit_id AND key_id <> 0) AS edit_id,
               a.preview, key_values(a.business_keys) AS "business_keys!: Json<Vec<String>>",
               (SELECT CASE WHEN $6 THEN plan #> '{rehearsal,destination}' ELSE plan -> 'destinations' -> s.destination END ->> 'name'
                FROM replays WHERE id = s.replay_id) AS "destination!"
           FROM sends s JOIN arrivals a ON a.id = s.message_id
           WHERE ($1::bigint IS NULL OR s.replay_id = $1) AND ($2::send_state IS NULL OR s.state = $2)
             AND (s.replay_id, s.message_id) > ($3, $4) AND CASE WHEN $6 THEN s.stage = 0 ELSE s.stage > 0 END
             AND is_within(a.queue_id, $7) AND (NOT $8 OR s.state IN ('refused', 'released'))
           ORDER BY s.replay_id, s.message_id LIMIT $5"#,
        id.map(|id| id.0),
        filter.outcome as _,
        after_replay,
        after_message,
        rows,
        filter.rehearsal,
        scope.ids(),
        filter.not_sent,
    );
    let sends = rows.map(|row| {
        (
            ReplayedMessage {
                replay: ReplayId(row.replay_id),
                message: MessageId(row.message_id),
                destination: row.destination,
                business_keys: row.business_keys.0,
                preview: row.preview,
                stage: row.stage,
                outcome: row.outcome,
                detail: row.detail,
                tried_at: row.tried_at.map(Timestamp),
                sqs_message_id: row.sqs_message_id,
            },
            row.edit_id,
        )
    });
    Ok(sends.fetch_all(db).await?)
}
