//! Notes on classes and messages, and the timelines that show them.

mod store;
mod timeline;

use nixie_domain::{Action, Actor, AuditAction, Note, NoteId, NoteTarget, Problem, Subject};

use self::store::notes;
use crate::{
    Result,
    foundation::{accounts, audit, database::Database, text},
};

const MAX_CORRECTIONS: i64 = 20;

/// Writes and corrects notes.
#[derive(Clone)]
pub struct Notes {
    pub(crate) db: Database,
}

impl Notes {
    pub async fn add(&self, actor: &Actor, topic: NoteTarget, typed: &str) -> Result<Note> {
        self.db
            .authorize(actor, Action::Note, &subject(topic))
            .await?;
        let text = text::required("note", typed)?;
        let mut tx = self.db.write().await?;
        let (id, at) = notes::add(&mut tx, topic, accounts::id_of(actor)?, &text)
            .await
            .map_err(|error| {
                error
                    .on_constraint("note_class_exists", || not_found(topic))
                    .on_constraint("note_message_exists", || not_found(topic))
            })?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::Note { note: id.0 },
            &subject(topic),
            Some(&text),
        )
        .await?;
        tx.commit().await?;
        Ok(Note {
            id,
            at,
            author: actor.name.clone(),
            text,
        })
    }

    /// Changes a note's text. What it said before is kept, and shown with it.
    pub async fn correct(&self, actor: &Actor, id: NoteId, typed: &str) -> Result<Note> {
        let found = notes::find(&mut *self.db.read().await?, id).await?;
        let own = found.is_none_or(|(_, author)| Some(author) == actor.id);
        self.db
            .authorize(actor, Action::CorrectNote { own }, &Subject::Note(id))
            .await?;
        let ((topic, _), text) = (
            found.ok_or_else(|| id.not_found())?,
            text::required("note", typed)?,
        );
        let mut tx = self.db.write().await?;
        let (at, corrections) = notes::correct(&mut tx, id, &text).await?;
        if corrections > MAX_CORRECTIONS {
            return Err(Problem::Conflict(
                "A note can be corrected 20 times. Write a new one.".into(),
            )
            .into());
        }
        audit::record(
            &mut tx,
            actor,
            AuditAction::CorrectNote { note: id.0 },
            &subject(topic),
            Some(&text),
        )
        .await?;
        tx.commit().await?;
        Ok(Note {
            id,
            at,
            author: actor.name.clone(),
            text,
        })
    }
}

fn subject(topic: NoteTarget) -> Subject {
    match topic {
        NoteTarget::Class(id) => Subject::Class(id),
        NoteTarget::Message(id) => Subject::Message(id),
    }
}

fn not_found(topic: NoteTarget) -> Problem {
    match topic {
        NoteTarget::Class(id) => id.not_found(),
        NoteTarget::Message(id) => id.not_found(),
    }
}
