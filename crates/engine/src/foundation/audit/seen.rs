//! Refusing decisions that were made on an outdated page. The trail's newest `seq` serves as the version of all data.

use nixie_domain::{Actor, AuditAction, Problem, Subject};
use sqlx::PgConnection;

use super::{
    EncodedAction,
    store::events::{self, ConflictQuery},
    summary,
};
use crate::{
    Result,
    foundation::{database::Database, text::storable},
};

impl Database {
    /// The trail's newest `seq`. Data that is read after this goes with it as [`Actor::seen`].
    pub async fn newest_event(&self) -> Result<i64> {
        Ok(events::head(&mut *self.pool().acquire().await?).await?.seq)
    }

    /// Moves `seen` past the actor's own later changes, since the reply to each change has shown its result.
    pub async fn seen_after_own_changes(&self, actor: &Actor, seen: i64) -> Result<i64> {
        let mut db = self.pool().acquire().await?;
        let own = events::newest_caused_by(&mut db, &actor.credential, seen).await?;
        Ok(own.unwrap_or(seen))
    }
}

/// Refuses an action if an event that the actor has not seen makes it stale. Recording an action checks this too, but a
/// use case that checks sooner can say who did what, rather than only that the state is wrong.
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
        // A subject has many notes, and only a correction of the same one conflicts.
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
