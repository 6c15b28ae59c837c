//! A decision acts on what was seen. The trail's newest `seq` is the version of everything.

use nixie_domain::{Actor, Deed, Problem};
use sqlx::PgConnection;

use super::{Parts, store::events, summary};
use crate::{Database, Result, text::storable};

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

/// Refuses a deed that an event which the actor has not seen makes stale. Recording the deed asks too.
/// A use case asks sooner so that the actor hears who did what, rather than that the state is wrong.
pub(crate) async fn check_seen(
    db: &mut PgConnection,
    actor: &Actor,
    deed: &Deed,
    subject: &str,
) -> Result<()> {
    let actions = deed.outdated_by();
    let Some(seen) = actor.seen.filter(|_| !actions.is_empty()) else {
        return Ok(());
    };
    let Parts { action, detail } = Parts::of(deed);
    let message: Option<i64> = subject
        .strip_prefix("message/")
        .and_then(|id| id.parse().ok());
    // What was done to some messages of a class or a queue says nothing about the others.
    if action.starts_with("message.") && message.is_none() {
        return Ok(());
    }
    let rivals = events::Rivals {
        after: seen,
        actions: actions.iter().map(|&action| action.into()).collect(),
        subject: storable(subject),
        message,
        // A subject has many notes.
        detail: matches!(deed, Deed::CorrectNote { .. }).then(|| detail.get().into()),
    };
    let Some(event) = events::first_rival(db, &rivals).await? else {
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
