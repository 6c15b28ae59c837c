use nixie_domain::{
    AccountId, ClassId, EarlierNote, Entry, MessageId, NamedClass, NoteId, NoteTarget,
    TimelineEvent, Timestamp,
};
use sqlx::{PgConnection, query, query_file};
use time::OffsetDateTime;

use crate::{Result, foundation::keys::SealedText};

fn columns(topic: NoteTarget) -> (Option<i64>, Option<i64>) {
    match topic {
        NoteTarget::Class(id) => (Some(id.0), None),
        NoteTarget::Message(id) => (None, Some(id.0)),
    }
}

pub async fn add(
    db: &mut PgConnection,
    topic: NoteTarget,
    author: AccountId,
    text: &str,
) -> Result<(NoteId, Timestamp)> {
    let (class, message) = columns(topic);
    let row = query!(
        "INSERT INTO notes (class_id, message_id, author_id, text) VALUES ($1, $2, $3, $4)
         RETURNING id, created_at",
        class,
        message,
        author.0,
        SealedText::from(text) as _,
    );
    Ok(row
        .map(|row| (NoteId(row.id), Timestamp(row.created_at)))
        .fetch_one(db)
        .await?)
}

/// What a note is about, and who wrote it.
pub async fn find(db: &mut PgConnection, id: NoteId) -> Result<Option<(NoteTarget, AccountId)>> {
    let row = query!(
        r#"SELECT class_id, coalesce(message_id, 0) AS "message!", author_id FROM notes WHERE id = $1"#,
        id.0
    );
    let found = row.map(|row| {
        let topic = row
            .class_id
            .map_or(NoteTarget::Message(MessageId(row.message)), |class| {
                NoteTarget::Class(ClassId(class))
            });
        (topic, AccountId(row.author_id))
    });
    Ok(found.fetch_optional(db).await?)
}

/// Keeps what the note said. Gives when it was first written, and how many corrections it has now had.
pub async fn correct(db: &mut PgConnection, id: NoteId, text: &str) -> Result<(Timestamp, i64)> {
    let row = query_file!(
        "src/desk/notes/sql/correct.sql",
        id.0,
        SealedText::from(text) as _
    );
    Ok(row
        .map(|row| (Timestamp(row.created_at), row.corrections))
        .fetch_one(db)
        .await?)
}

pub async fn of(
    db: &mut PgConnection,
    topic: NoteTarget,
    before: Option<OffsetDateTime>,
    rows: i64,
) -> Result<Vec<Entry>> {
    latest(db, topic, false, before, rows).await
}

/// The notes on a message, and on the classes that it is or has been part of.
pub async fn around(db: &mut PgConnection, id: MessageId, rows: i64) -> Result<Vec<Entry>> {
    latest(db, NoteTarget::Message(id), true, None, rows).await
}

async fn latest(
    db: &mut PgConnection,
    topic: NoteTarget,
    with_classes: bool,
    before: Option<OffsetDateTime>,
    rows: i64,
) -> Result<Vec<Entry>> {
    let (class, message) = columns(topic);
    let rows = query_file!(
        "src/desk/notes/sql/notes_on_subject.sql",
        class,
        message,
        before,
        rows,
        with_classes,
    );
    let entries = rows.map(|row| Entry {
        at: Timestamp(row.created_at),
        what: TimelineEvent::Noted {
            note: NoteId(row.id),
            author: row.name,
            text: row.text.0,
            earlier: row.earlier.into_iter().map(earlier_note).collect(),
            on: row.class.zip(row.title).map(|(id, title)| NamedClass {
                id: ClassId(id),
                title: title.0,
            }),
        },
    });
    Ok(entries.fetch_all(db).await?)
}

fn earlier_note((at, text): (OffsetDateTime, SealedText)) -> EarlierNote {
    EarlierNote {
        text: text.0,
        corrected_at: Timestamp(at),
    }
}
