//! Erasing by business key. What is erased is what the preview showed, or nothing.

use std::sync::Arc;

use nixie_domain::{
    Action, Actor, AuditAction, Erasure, ErasureRequest, Problem, Removal, Subject, TaskKind,
};

use super::{
    extent::{Extent, Holdings},
    mentions, store, traces,
};
use crate::{
    Error, Result,
    classes::failures,
    desk::discards,
    foundation::{
        audit,
        database::{Database, column},
        keys::Keyring,
        queues::{self, LockedQueue},
        submissions, text,
    },
    messages::{search::saved, stored},
    replays::store::drafts,
};

/// Previews an erasure, and carries it out.
#[derive(Clone)]
pub struct Erasures {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl Erasures {
    pub async fn preview(&self, actor: &Actor, request: &ErasureRequest) -> Result<Erasure> {
        Ok(self.survey(actor, request).await?.1)
    }

    /// It opens every note and reason, which takes too long to do under a queue's lock.
    async fn survey(&self, actor: &Actor, request: &ErasureRequest) -> Result<(Extent, Erasure)> {
        let scope = self
            .db
            .authorize(actor, Action::Erase, &Subject::Messages)
            .await?;
        let mut tx = self.db.read().await?;
        let extent = Extent::of(&mut tx, &self.keys, &scope, request).await?;
        let shown = extent.preview(&mut tx).await?;
        Ok((extent, shown))
    }

    pub async fn erase(&self, actor: &Actor, request: &ErasureRequest) -> Result<Erasure> {
        let (extent, shown) = self.survey(actor, request).await?;
        let reason = extent
            .key
            .left_out_of(&text::required("reason", &request.reason)?);
        let mut tx = queues::lock_each(self.db.write().await?, extent.queues_to_lock()).await?;
        failures::keep_reports_out(&mut tx).await?;
        let holdings = Holdings::of(&mut tx, &extent.key, extent.queues.as_deref()).await?;
        if let Some(obstacle) = holdings.obstacle() {
            return Err(Problem::Conflict(obstacle).into());
        }
        if shown.digest != request.digest || holdings != extent.holdings {
            return Err(outdated());
        }

        let mut reasons = remove_texts(&mut tx, &extent).await?;
        let by_queue = holdings.by_queue();
        // These lock rows that other queues share, so they come before the trail's lock.
        for (&queue, messages) in &by_queue {
            traces::remove(&mut tx, &self.keys, queue, messages, Removal::Erased).await?;
        }
        for (&queue, messages) in &by_queue {
            discards::change_state(
                &mut tx,
                actor,
                TaskKind::Discard,
                (queue, None),
                messages,
                None,
            )
            .await?;
            store::remove_payloads(&mut tx, messages, Removal::Erased).await?;
            let gone = std::mem::take(&mut reasons);
            let action = |messages, ids_digest| AuditAction::Erase {
                messages,
                ids_digest,
                reasons: gone.clone(),
            };
            discards::record_on(
                &mut tx,
                actor,
                action,
                (queue, None),
                messages,
                Some(&reason),
            )
            .await?;
            audit::erase_reasons(&mut tx, &gone).await?;
        }
        if by_queue.is_empty() {
            let action = AuditAction::Erase {
                messages: 0,
                ids_digest: audit::ids_digest(&[]),
                reasons: reasons.clone(),
            };
            audit::record(&mut tx, actor, action, &Subject::Messages, Some(&reason)).await?;
            audit::erase_reasons(&mut tx, &reasons).await?;
        }
        let examples =
            stored::load(&mut tx, &column(&shown.examples, |message| message.id.0)).await?;
        tx.commit().await?;
        // This answer is kept for a repeated call, so it quotes nothing that has gone.
        let mut erased = Erasure { examples, ..shown };
        for text in erased.texts.iter_mut().filter(|text| text.goes) {
            text.quote.clear();
        }
        Ok(erased)
    }
}

fn outdated() -> Error {
    let why =
        "That is not the digest of what would be erased now. Nothing was erased. Preview it again.";
    Problem::Conflict(why.into()).into()
}

/// Removes all but the messages. Gives the trail's reasons, which can go only once an event has named them.
async fn remove_texts(db: &mut LockedQueue, extent: &Extent) -> Result<Vec<i64>> {
    let (owned, going) = (&extent.holdings.owned, extent.mentions.going());
    let with_named = |kind: &str, ids: &[i64]| {
        let mut all = ids.to_vec();
        all.extend(going.iter().filter_map(|name| mentions::id_in(name, kind)));
        all.sort_unstable();
        all
    };
    let notes = with_named("note", &owned.notes);
    let failures = with_named("failure", &extent.mentions.failures);
    let reasons = with_named("reason", &owned.reasons);
    mentions::remove_notes(db, &notes).await?;
    mentions::blank(db, &going).await?;
    store::remove_failures(db, &failures).await?;
    store::remove_listed_keys(db, &extent.listed_keys).await?;
    saved::remove(db, &extent.saved_searches).await?;
    drafts::forget(db, true).await?;
    submissions::forget_answers(db).await?;
    Ok(reasons)
}
