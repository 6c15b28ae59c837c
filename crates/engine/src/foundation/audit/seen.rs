//! A decision acts on what was seen. The trail's newest `seq` is the version of everything.

use nixie_domain::{Actor, AuditAction, Problem, Subject};
use sqlx::PgConnection;

use super::{
    EncodedAction,
    store::{events, events::ConflictQuery},
    summary,
};
use crate::{
    Result,
    foundation::{database::Database, text::storable},
};

impl Database {
    /// What to give as [`Actor::seen`] with any data that is read after it.
    pub async fn newest_event(&self) -> Result<i64> {
        Ok(events::head(&mut *self.pool().acquire().await?).await?.seq)
    }

    /// Moves `seen` past the actor's own changes since then, which the answer to a change shows.
    pub async fn seen_by_acting(&self, actor: &Actor, seen: i64) -> Result<i64> {
        let mut db = self.pool().acquire().await?;
        let own = events::newest_caused_by(&mut db, &actor.credential, seen).await?;
        Ok(own.unwrap_or(seen))
    }
}

/// Refuses an action that an event which the actor has not seen makes stale. Recording the action asks too.
/// A use case asks sooner so that the actor hears who did what, rather than that the state is wrong.
pub async fn check_seen(
    db: &mut PgConnection,
    actor: &Actor,
    intended: &AuditAction,
    subject: &Subject,
) -> Result<()> {
    let actions = intended.outdated_by();
    let Some(seen) = actor.seen.filter(|_| !actions.is_empty()) else {
        return Ok(());
    };
    let EncodedAction { action, detail } = EncodedAction::of(intended);
    let message = match subject {
        Subject::Message(id) => Some(id.0),
        _ => None,
    };
    // What was done to some messages of a class or a queue says nothing about the others.
    if action.starts_with("message.") && message.is_none() {
        return Ok(());
    }
    let conflicts = ConflictQuery {
        after: seen,
        actions: actions.iter().map(|&action| action.into()).collect(),
        subject: storable(&subject.to_string()),
        message,
        // A subject has many notes.
        detail: matches!(intended, AuditAction::CorrectNote { .. }).then(|| detail.get().into()),
    };
    let Some(event) = events::first_conflict(db, &conflicts).await? else {
        return Ok(());
    };
    let who = match event.actor == Actor::worker().name {
        true => "Nixie",
        false => event.actor.as_str(),
    };
    let it = event.subject.replacen('/', " ", 1);
    let what = summary(&event.action, &event.detail, &event.subject, &it);
    Err(Problem::Conflict(format!(
        "Since you looked, {who} {}. Nothing was changed. Look again before you decide.",
        what.trim_end_matches('.')
    ))
    .into())
}
