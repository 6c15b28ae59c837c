use nixie_domain::{
    ClassId, Entry, Happening, MessageId, ReplayId, ReplayState, SendState, Timestamp,
};
use sqlx::{PgConnection, query};
use time::OffsetDateTime;

use crate::{Result, foundation::audit};

fn entry(at: OffsetDateTime, what: Happening) -> Entry {
    Entry {
        at: Timestamp(at),
        what,
    }
}

pub async fn replays_of_class(
    db: &mut PgConnection,
    id: ClassId,
    before: Option<OffsetDateTime>,
    rows: i64,
) -> Result<Vec<Entry>> {
    let rows = query!(
        r#"SELECT r.id, r.requested_at, r.reason, r.state AS "state: ReplayState", a.name,
               r.break_glass_reason IS NOT NULL AS "break_glass!", c.messages
           FROM replay_classes c JOIN replays r ON r.id = c.replay_id JOIN accounts a ON a.id = r.requester_id
           WHERE c.class_id = $1 AND ($2::timestamptz IS NULL OR r.requested_at < $2)
           ORDER BY r.requested_at DESC LIMIT $3"#,
        id.0,
        before,
        rows,
    );
    let entries = rows.map(|row| {
        let (replay, requester, reason, state) =
            (ReplayId(row.id), row.name, row.reason, row.state);
        entry(
            row.requested_at,
            Happening::Requested {
                break_glass: row.break_glass,
                replay,
                requester,
                reason,
                state,
                messages: row.messages,
            },
        )
    });
    Ok(entries.fetch_all(db).await?)
}

pub async fn replays_of_message(db: &mut PgConnection, id: MessageId) -> Result<Vec<Entry>> {
    let rows = query!(
        r#"SELECT r.id, r.requested_at, r.reason, r.state AS "state: ReplayState", a.name,
               r.break_glass_reason IS NOT NULL AS "break_glass!",
               s.state AS "outcome: SendState", s.tried_at, s.detail
           FROM sends s JOIN replays r ON r.id = s.replay_id JOIN accounts a ON a.id = r.requester_id
           WHERE s.message_id = $1 AND s.stage > 0"#,
        id.0,
    );
    let entries = rows.fetch_all(db).await?.into_iter().flat_map(|row| {
        let (replay, requester, reason, state) =
            (ReplayId(row.id), row.name, row.reason, row.state);
        let requested = entry(
            row.requested_at,
            Happening::Requested {
                break_glass: row.break_glass,
                replay,
                requester,
                reason,
                state,
                messages: 1,
            },
        );
        let tried = row.tried_at.map(|at| {
            entry(
                at,
                Happening::Tried {
                    replay,
                    outcome: row.outcome,
                    detail: row.detail,
                },
            )
        });
        [Some(requested), tried]
    });
    Ok(entries.flatten().collect())
}

pub async fn arrivals(db: &mut PgConnection, id: MessageId) -> Result<Vec<Entry>> {
    let rows = query!(
        "SELECT a.id, a.arrived_at, a.sqs_message_id, c.id AS class_id, c.title
         FROM arrivals a JOIN classes own ON own.id = a.class_id JOIN classes c ON c.id = coalesce(own.root_id, own.id)
         WHERE a.message_id = $1",
        id.0,
    );
    let entries = rows.map(|row| {
        let (sqs_message_id, class, class_title) =
            (row.sqs_message_id, ClassId(row.class_id), row.title);
        entry(
            row.arrived_at,
            Happening::Arrived {
                sqs_message_id,
                class,
                class_title,
                came_back: row.id != id.0,
            },
        )
    });
    Ok(entries.fetch_all(db).await?)
}

pub async fn decisions(db: &mut PgConnection, id: MessageId) -> Result<Vec<Entry>> {
    let rows = query!(
        r#"SELECT e.at, e.actor, e.action, e.detail, r.text AS "reason?"
           FROM message_events m JOIN audit_events e USING (seq) LEFT JOIN audit_reasons r USING (seq)
           WHERE m.message_id = $1"#,
        id.0,
    );
    let entries = rows.map(|row| {
        entry(
            row.at,
            Happening::Decided {
                summary: audit::summary(&row.action, &row.detail, "message/", "this message"),
                actor: row.actor,
                action: row.action,
                reason: row.reason,
            },
        )
    });
    Ok(entries.fetch_all(db).await?)
}

pub async fn decisions_on_class(
    db: &mut PgConnection,
    id: ClassId,
    before: Option<OffsetDateTime>,
    rows: i64,
) -> Result<Vec<Entry>> {
    let rows = query!(
        r#"SELECT e.at, e.actor, e.action, e.detail, r.text AS "reason?" FROM audit_events e LEFT JOIN audit_reasons r USING (seq)
           WHERE e.subject = 'class/' || $1::bigint AND e.action NOT IN ('note.add', 'note.correct', 'access.refused', 'message.export', 'message.export_keys')
             AND ($2::timestamptz IS NULL OR e.at < $2)
           ORDER BY e.seq DESC LIMIT $3"#,
        id.0,
        before,
        rows,
    );
    let entries = rows.map(|row| {
        entry(
            row.at,
            Happening::Decided {
                summary: audit::summary(&row.action, &row.detail, "class/", "this class"),
                actor: row.actor,
                action: row.action,
                reason: row.reason,
            },
        )
    });
    Ok(entries.fetch_all(db).await?)
}
