//! The history of a class or a message.

use std::cmp::Reverse;

use nixie_domain::{
    Action, Actor, Entry, MessageContext, MessageId, NoteTarget, Page, Paging, Subject,
    TimelineEvent,
};
use sqlx::PgConnection;
use time::OffsetDateTime;

use super::{
    Notes, not_found,
    store::{entries, notes},
    subject,
};
use crate::{
    Result,
    classes::triage::store::{classes, holds},
    foundation::audit,
    messages::{secrets::Secrets, stored},
};

const NOTES_IN_CONTEXT: i64 = 50;

impl Notes {
    /// What people have said and decided that applies to this message.
    pub async fn context(&self, actor: &Actor, id: MessageId) -> Result<MessageContext> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Message(id))
            .await?;
        let mut tx = self.db.read().await?;
        let message = stored::load(&mut tx, &[id.0]).await?.pop();
        let class = message.ok_or_else(|| id.not_found())?.class;
        let class = classes::find(&mut tx, &scope, class).await?;
        let holding = holds::ids_on_message(&mut tx, id).await?;
        let holds = class.holds.iter().filter(|hold| holding.contains(&hold.id));
        let mut notes = notes::around(&mut tx, id, NOTES_IN_CONTEXT).await?;
        hide_secrets(&mut tx, NoteTarget::Message(id), &mut notes).await?;
        Ok(MessageContext {
            holds: holds.cloned().collect(),
            class,
            notes,
        })
    }

    /// What has happened to a class or a message, newest first.
    pub async fn timeline(
        &self,
        actor: &Actor,
        topic: NoteTarget,
        paging: &Paging,
    ) -> Result<Page<Entry>> {
        self.db
            .authorize(actor, Action::Read, &subject(topic))
            .await?;
        let rows = paging.rows()?;
        let before = paging.after_id()?.map(|micros| {
            OffsetDateTime::from_unix_timestamp_nanos(i128::from(micros.max(0)) * 1000)
        });
        let before = before.transpose().map_err(|_| Paging::unknown_cursor())?;
        let mut tx = self.db.read().await?;
        let mut found = notes::of(&mut tx, topic, before, rows).await?;
        let exists = match topic {
            NoteTarget::Class(id) => {
                found.extend(entries::replays_of_class(&mut tx, id, before, rows).await?);
                found.extend(entries::decisions_on_class(&mut tx, id, before, rows).await?);
                audit::queue_of(&mut tx, &subject(topic)).await?.is_some()
            }
            NoteTarget::Message(id) => {
                found.extend(entries::arrivals(&mut tx, id).await?);
                found.extend(entries::decisions(&mut tx, id).await?);
                found.extend(entries::replays_of_message(&mut tx, id).await?);
                !stored::load(&mut tx, &[id.0]).await?.is_empty()
            }
        };
        if !exists {
            return Err(not_found(topic).into());
        }
        found.retain(|entry| before.is_none_or(|before| entry.at.0 < before));
        hide_secrets(&mut tx, topic, &mut found).await?;
        found.sort_by_key(|entry| Reverse(entry.at));
        Ok(paging.page(found, |entry| {
            [(entry.at.0.unix_timestamp_nanos() / 1000) as i64]
        }))
    }
}

async fn hide_secrets(
    db: &mut PgConnection,
    topic: NoteTarget,
    entries: &mut [Entry],
) -> Result<()> {
    let mut texts = vec![];
    for entry in entries {
        match &mut entry.what {
            TimelineEvent::Arrived { .. } => {}
            TimelineEvent::Noted { text, earlier, .. } => {
                texts.push(text);
                texts.extend(earlier.iter_mut().map(|earlier| &mut earlier.text));
            }
            TimelineEvent::Decided { reason, .. } => texts.extend(reason.as_mut()),
            TimelineEvent::Requested { reason, .. } => texts.push(reason),
            TimelineEvent::Tried { detail, .. } => texts.extend(detail.as_mut()),
        }
    }
    let (mut secrets, about) = (Secrets::default(), subject(topic).to_string());
    secrets.hide_about(db, &about, texts).await
}
