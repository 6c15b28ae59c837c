//! The entries of a timeline, apart from notes.

use nixie_domain::{
    ClassId, Entry, MessageId, ReplayId, ReplayState, SendState, TimelineEvent, Timestamp,
};
use sqlx::{PgConnection, query, query_file};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{audit, keys::SealedText},
};

fn entry(at: OffsetDateTime, what: TimelineEvent) -> Entry {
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
    let rows = query_file!(
        "src/desk/notes/sql/entries_replays_of_class.sql",
        id.0,
        before,
        rows,
    );
    let entries = rows.map(|row| {
        let (replay, requester, reason, state) =
            (ReplayId(row.id), row.name, row.reason, row.state);
        entry(
            row.requested_at,
            TimelineEvent::Requested {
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
    let rows = query_file!("src/desk/notes/sql/entries_replays_of_message.sql", id.0,);
    let entries = rows.fetch_all(db).await?.into_iter().flat_map(|row| {
        let (replay, requester, reason, state) =
            (ReplayId(row.id), row.name, row.reason, row.state);
        let requested = entry(
            row.requested_at,
            TimelineEvent::Requested {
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
                TimelineEvent::Tried {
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
    let rows = query_file!("src/desk/notes/sql/entries_arrivals.sql", id.0,);
    let entries = rows.map(|row| {
        let (sqs_message_id, class, class_title) =
            (row.sqs_message_id, ClassId(row.class_id), row.title.0);
        entry(
            row.arrived_at,
            TimelineEvent::Arrived {
                sqs_message_id,
                class,
                class_title,
                came_back: row.id != id.0,
                failed_at: row.failed_at.map(Timestamp),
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
            TimelineEvent::Decided {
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
    let rows = query_file!(
        "src/desk/notes/sql/entries_decisions_on_class.sql",
        id.0,
        before,
        rows,
    );
    let entries = rows.map(|row| {
        let it = match row.subject == format!("class/{id}") {
            true => "this class".into(),
            false => row.subject.replace('/', " "),
        };
        entry(
            row.at,
            TimelineEvent::Decided {
                summary: audit::summary(&row.action, &row.detail, "class/", &it),
                actor: row.actor,
                action: row.action,
                reason: row.reason,
            },
        )
    });
    Ok(entries.fetch_all(db).await?)
}
