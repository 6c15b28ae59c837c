//! Notes on classes and messages, and the timelines that show them.

mod store;
mod timeline;

use nixie_domain::{
    Action, Actor, AuditAction, Note, NoteId, NoteTarget, OnSecret, Problem, Subject,
};
use sqlx::PgConnection;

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
    pub async fn add(
        &self,
        actor: &Actor,
        topic: NoteTarget,
        typed: &str,
        on_secret: OnSecret,
    ) -> Result<Note> {
        self.db
            .authorize(actor, Action::Note, &subject(topic))
            .await?;
        let wording = Wording::of(typed, on_secret)?;
        let mut tx = self.db.write().await?;
        let (id, at) = notes::add(&mut tx, topic, accounts::id_of(actor)?, &wording.stored)
            .await
            .map_err(|error| {
                error
                    .on_constraint("note_class_exists", || not_found(topic))
                    .on_constraint("note_message_exists", || not_found(topic))
            })?;
        let action = AuditAction::Note { note: id.0 };
        wording.record(&mut tx, actor, action, id, topic).await?;
        tx.commit().await?;
        Ok(Note {
            id,
            at,
            author: actor.name.clone(),
            text: wording.stored,
            masked: wording.is_changed,
        })
    }

    /// Changes a note's text. What it said before is kept, and shown with it.
    pub async fn correct(
        &self,
        actor: &Actor,
        id: NoteId,
        typed: &str,
        on_secret: OnSecret,
    ) -> Result<Note> {
        let found = notes::find(&mut *self.db.read().await?, id).await?;
        let own = found.is_none_or(|(_, author)| Some(author) == actor.id);
        self.db
            .authorize(actor, Action::CorrectNote { own }, &Subject::Note(id))
            .await?;
        let (topic, _) = found.ok_or_else(|| id.not_found())?;
        let wording = Wording::of(typed, on_secret)?;
        let mut tx = self.db.write().await?;
        let (at, corrections) = notes::correct(&mut tx, id, &wording.stored).await?;
        if corrections > MAX_CORRECTIONS {
            return Err(Problem::Conflict(
                "A note can be corrected 20 times. Write a new one.".into(),
            )
            .into());
        }
        let action = AuditAction::CorrectNote { note: id.0 };
        wording.record(&mut tx, actor, action, id, topic).await?;
        tx.commit().await?;
        Ok(Note {
            id,
            at,
            author: actor.name.clone(),
            text: wording.stored,
            masked: wording.is_changed,
        })
    }
}

/// A note's text, once its writer's word on any secret in it has been applied.
struct Wording {
    stored: String,
    /// What the audit trail gets, whatever is stored: it is exported, and goes to people outside.
    masked: String,
    is_changed: bool,
}

impl Wording {
    fn of(typed: &str, on_secret: OnSecret) -> Result<Self, Problem> {
        let masked = text::required("note", typed)?;
        let (stored, is_changed) = match (text::secrets_objection(typed), on_secret) {
            (None, _) => (masked.clone(), false),
            (Some(_), OnSecret::Mask) => (masked.clone(), true),
            (Some(_), OnSecret::Keep) => (text::storable(typed.trim()), false),
            (Some(why), OnSecret::Refuse) => return Err(Problem::LooksSecret(why)),
        };
        Ok(Self {
            stored,
            masked,
            is_changed,
        })
    }

    async fn record(
        &self,
        db: &mut PgConnection,
        actor: &Actor,
        action: AuditAction,
        id: NoteId,
        topic: NoteTarget,
    ) -> Result<()> {
        audit::record(db, actor, action, &subject(topic), Some(&self.masked)).await?;
        if self.stored != self.masked {
            let kept = AuditAction::KeepSecret { note: id.0 };
            audit::record(db, actor, kept, &subject(topic), None).await?;
        }
        Ok(())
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
