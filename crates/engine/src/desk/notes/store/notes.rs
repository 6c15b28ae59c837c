use nixie_domain::{
    AccountId, ClassId, EarlierNote, Entry, Happening, MessageId, NoteId, Timestamp, Topic,
};
use sqlx::{PgConnection, query, types::Json};
use time::OffsetDateTime;

use crate::Result;

fn columns(topic: Topic) -> (Option<i64>, Option<i64>) {
    match topic {
        Topic::Class(id) => (Some(id.0), None),
        Topic::Message(id) => (None, Some(id.0)),
    }
}

pub async fn add(
    db: &mut PgConnection,
    topic: Topic,
    author: AccountId,
    text: &str,
) -> Result<(NoteId, Timestamp)> {
    let (class, message) = columns(topic);
    let row = query!(
        "INSERT INTO notes (class_id, message_id, author_id, text) VALUES ($1, $2, $3, $4) RETURNING id, created_at",
        class,
        message,
        author.0,
        text,
    );
    Ok(row
        .map(|row| (NoteId(row.id), Timestamp(row.created_at)))
        .fetch_one(db)
        .await?)
}

/// What a note is about, and who wrote it.
pub async fn find(db: &mut PgConnection, id: NoteId) -> Result<Option<(Topic, AccountId)>> {
    let row = query!(
        r#"SELECT class_id, coalesce(message_id, 0) AS "message!", author_id FROM notes WHERE id = $1"#,
        id.0
    );
    let found = row.map(|row| {
        let topic = row
            .class_id
            .map_or(Topic::Message(MessageId(row.message)), |class| {
                Topic::Class(ClassId(class))
            });
        (topic, AccountId(row.author_id))
    });
    Ok(found.fetch_optional(db).await?)
}

/// Keeps what the note said. Gives when it was first written, and how many corrections it has now had.
pub async fn correct(db: &mut PgConnection, id: NoteId, text: &str) -> Result<(Timestamp, i64)> {
    let row = query!(
        r#"WITH old AS (SELECT text FROM notes WHERE id = $1 FOR NO KEY UPDATE),
               kept AS (INSERT INTO earlier_notes (note_id, text) SELECT $1, text FROM old)
           UPDATE notes SET text = $2 FROM old WHERE id = $1
           RETURNING created_at, (SELECT count(*) + 1 FROM earlier_notes WHERE note_id = $1) AS "corrections!""#,
        id.0,
        text,
    );
    Ok(row
        .map(|row| (Timestamp(row.created_at), row.corrections))
        .fetch_one(db)
        .await?)
}

pub async fn of(
    db: &mut PgConnection,
    topic: Topic,
    before: Option<OffsetDateTime>,
    rows: i64,
) -> Result<Vec<Entry>> {
    let (class, message) = columns(topic);
    let rows = query!(
        r#"SELECT n.id, n.created_at, n.text, a.name,
               (SELECT jsonb_agg(e ORDER BY corrected_at) FROM earlier_notes e WHERE note_id = n.id) AS "earlier: Json<Vec<EarlierNote>>"
           FROM notes n JOIN accounts a ON a.id = n.author_id
           WHERE (n.id = ANY(ARRAY(SELECT notes_of_class($1))) OR message_id = $2)
             AND ($3::timestamptz IS NULL OR n.created_at < $3)
           ORDER BY n.created_at DESC LIMIT $4"#,
        class,
        message,
        before,
        rows,
    );
    let entries = rows.map(|row| Entry {
        at: Timestamp(row.created_at),
        what: Happening::Noted {
            note: NoteId(row.id),
            author: row.name,
            text: row.text,
            earlier: row.earlier.unwrap_or_default().0,
        },
    });
    Ok(entries.fetch_all(db).await?)
}
