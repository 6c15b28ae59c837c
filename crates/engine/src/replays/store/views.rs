//! Replays as people see them.

use std::collections::BTreeMap;

use nixie_domain::{
    AccountId, Approval, BreakGlass, ClassId, ClassShare, MessageId, Plan, Replay, ReplayFilter,
    ReplayId, ReplayState, ReplayedMessage, SendCounts, SendFilter, SendState, Stage, Subject,
    Timestamp, Verdict, WaitingCounts,
};
use sqlx::{PgConnection, query, query_file, query_file_as, query_scalar};

use crate::{
    Result,
    classes::triage::store::classes::CLASSES_SHOWN,
    foundation::{
        access::Scope,
        database::column,
        keys::{MaybeSealed, SealedJson, SealedText},
    },
    messages::{secrets::Secrets, summaries},
};

/// The accounts that wrote the replay's request, or none if there is no such replay.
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
) -> Result<WaitingCounts> {
    let waiting = query_file_as!(
        WaitingCounts,
        "src/replays/store/sql/views_count_waiting.sql",
        account.map(|account| account.0),
        scope.ids(),
    );
    Ok(waiting.fetch_one(db).await?)
}

pub async fn mark_seen(db: &mut PgConnection, id: ReplayId, state: ReplayState) -> Result<()> {
    query!(
        "INSERT INTO seen_outcomes VALUES ($1, $2)
         ON CONFLICT (replay_id) DO UPDATE SET state = $2",
        id.0,
        state as _
    )
    .execute(db)
    .await?;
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

/// Takes no scope, so the caller must have authorized something on this replay.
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
    let rows = query_file!(
        "src/replays/store/sql/views_replays.sql",
        id.map_or(0, |id| id.0),
        id.map_or(
            before.map_or(i64::MAX, |before| before.saturating_sub(1)),
            |id| id.0
        ),
        filter.state as _,
        rows,
        filter.unreviewed,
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
        let rehearsal = row.plan.0.rehearsal.is_some().then(|| stages.remove(0));
        let (void, valid): (Vec<_>, Vec<_>) = approvals
            .remove(&row.id)
            .unwrap_or_default()
            .into_iter()
            .partition(|(_, is_void)| *is_void);
        let [void_approvals, approvals] =
            [void, valid].map(|all| all.into_iter().map(|(approval, _)| approval).collect());
        let counts: SendCounts = stages.iter().map(|stage| stage.counts).sum();
        Replay {
            id: ReplayId(row.id),
            queue: row.queue,
            digest: row.digest,
            state: row.state,
            status: row.status.map(String::from),
            waits_for_lift: row.waits_for_lift,
            // The copies of a rehearsal are written last, and reserve nothing.
            prepared: row.prepared.map(|sends| sends.min(counts.total)),
            counts,
            reason: row.reason.0,
            requester: row.requester,
            requester_id: AccountId(row.requester_id),
            authors: row.authors,
            disabled_authors: row.disabled_authors,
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
                reason: reason.0,
                reviewer: row.reviewer,
            }),
        }
    });
    let (mut replays, mut secrets) = (Vec::from_iter(replays), Secrets::default());
    for replay in &mut replays {
        let about = Subject::Replay(replay.id).to_string();
        let mut texts = vec![&mut replay.reason];
        texts.extend(replay.status.as_mut());
        texts.extend(replay.break_glass.as_mut().map(|glass| &mut glass.reason));
        let stages = replay.stages.iter_mut().chain(replay.rehearsal.as_mut());
        texts.extend(stages.filter_map(|stage| stage.verdict_reason.as_mut()));
        secrets.hide_about(db, &about, texts).await?;
    }
    Ok(replays)
}

fn by_replay<T>(rows: Vec<(i64, T)>) -> BTreeMap<i64, Vec<T>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for (replay, row) in rows {
        grouped.entry(replay).or_default().push(row);
    }
    grouped
}

pub async fn stages(db: &mut PgConnection, replays: &[i64]) -> Result<Vec<(i64, Stage)>> {
    let rows = query_file!("src/replays/store/sql/views_stages.sql", replays,);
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
                verdict_reason: row.verdict_reason.map(String::from),
            },
        )
    });
    Ok(stages.fetch_all(db).await?)
}

/// Each approval with its replay's id, and whether it is void.
async fn approvals(db: &mut PgConnection, replays: &[i64]) -> Result<Vec<(i64, (Approval, bool))>> {
    let rows = query!(
        r#"SELECT replay_id, name, approved_at, flag, state = 'void' AS "is_void!" FROM approvals
           JOIN accounts ON id = approver_id WHERE replay_id = ANY($1) ORDER BY approved_at"#,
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
    let rows = query_file!(
        "src/replays/store/sql/views_classes.sql",
        replays,
        CLASSES_SHOWN,
    );
    let shares = rows.map(|row| {
        (
            row.replay_id,
            ClassShare {
                class: ClassId(row.class_id),
                title: row.title.0,
                messages: row.messages,
            },
        )
    });
    Ok(shares.fetch_all(db).await?)
}

/// The sends of one replay or of all, by replay and message. Each comes with its edit, if that is still stored.
pub async fn sends(
    db: &mut PgConnection,
    scope: &Scope,
    id: Option<ReplayId>,
    filter: SendFilter,
    after: Option<[i64; 2]>,
    rows: i64,
) -> Result<Vec<(ReplayedMessage, Option<i64>)>> {
    let [after_replay, after_message] = after.unwrap_or_default();
    let rows = query_file!(
        "src/replays/store/sql/views_sends.sql",
        id.map(|id| id.0),
        filter.outcome as _,
        after_replay,
        after_message,
        rows,
        filter.rehearsal,
        scope.ids(),
        filter.not_sent,
    );
    let rows = rows.fetch_all(&mut *db).await?;
    let summaries = summaries::load(db, &column(&rows, |row| row.message_id)).await?;
    let sends = rows.into_iter().zip(summaries).map(|(row, summary)| {
        (
            ReplayedMessage {
                replay: ReplayId(row.replay_id),
                message: MessageId(row.message_id),
                destination: row.destination,
                business_keys: summary.business_keys,
                preview: summary.preview,
                stage: row.stage,
                outcome: row.outcome,
                detail: row.detail.map(String::from),
                tried_at: row.tried_at.map(Timestamp),
                sqs_message_id: row.sqs_message_id,
            },
            row.edit_id,
        )
    });
    let (mut sends, mut secrets) = (Vec::from_iter(sends), Secrets::default());
    for (send, _) in &mut sends {
        // Only a consumer's error can quote the message, and opening each of a million would be slow.
        if send.outcome == SendState::Returned {
            let detail = Vec::from_iter(send.detail.as_mut());
            secrets.hide(db, None, &[send.message.0], detail).await?;
        }
    }
    Ok(sends)
}
