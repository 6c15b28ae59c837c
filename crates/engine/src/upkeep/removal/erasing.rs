//! Erasing by business key. What is erased is what the preview showed, or nothing.

use std::collections::BTreeMap;

use nixie_domain::{
    Action, Actor, AuditAction, Erasure, ErasureRequest, MessageState, Problem, Removal, Subject,
    TaskKind,
};
use sqlx::PgConnection;

use super::{
    mentions::{Mention, Texts},
    remove, store,
};
use crate::{
    Result,
    classes::failures,
    desk::discards,
    foundation::{
        access::Scope,
        audit,
        database::{Database, column},
        queues::{self, QueueId},
        submissions, text,
    },
    messages::{
        search::{key_term, saved, term_hashes},
        stored,
    },
    replays::store::drafts,
};

const EXAMPLES: usize = 50;
const MAX_MESSAGES: usize = 10_000;
const MAX_KEY_BYTES: usize = 1000;

/// All that an erasure takes.
struct Extent {
    by_queue: BTreeMap<QueueId, Vec<i64>>,
    mention: Mention,
    texts: Texts,
    shown: Erasure,
}

/// Previews an erasure, and carries it out.
#[derive(Clone)]
pub struct Erasures {
    pub(crate) db: Database,
}

impl Erasures {
    pub async fn preview(&self, actor: &Actor, request: &ErasureRequest) -> Result<Erasure> {
        let scope = self
            .db
            .authorize(actor, Action::Erase, &Subject::Messages)
            .await?;
        Ok(extent_of(&mut *self.db.read().await?, &scope, request)
            .await?
            .shown)
    }

    pub async fn erase(&self, actor: &Actor, request: &ErasureRequest) -> Result<Erasure> {
        let scope = self
            .db
            .authorize(actor, Action::Erase, &Subject::Messages)
            .await?;
        let reason = text::required("reason", &request.reason)?;
        let mut tx = self.db.write().await?;
        let locked = Vec::from_iter(
            extent_of(&mut tx, &scope, request)
                .await?
                .by_queue
                .into_keys(),
        );
        let mut tx = queues::lock_each(tx, locked.clone()).await?;
        failures::keep_reports_out(&mut tx).await?;
        let Extent {
            by_queue,
            mention,
            texts,
            shown,
        } = extent_of(&mut tx, &scope, request).await?;
        if let Some(obstacle) = shown.obstacle {
            return Err(Problem::Conflict(obstacle).into());
        }
        if shown.digest != request.digest || !by_queue.keys().eq(&locked) {
            return Err(Problem::Conflict(
                "That is not the digest of what would be erased now. Nothing was erased. Preview \
                 it again."
                    .into(),
            )
            .into());
        }

        let reason = mention.without_key(&mut tx, &reason).await?;
        mention.erase(&mut tx, &texts.notes).await?;
        store::remove_failures(&mut tx, &texts.failures).await?;
        drafts::forget(&mut tx, true).await?;
        saved::forget(&mut tx, true).await?;
        submissions::forget_answers(&mut tx).await?;
        let mut reasons = texts.reasons;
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
            remove(&mut tx, messages, Removal::Erased).await?;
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
        let examples =
            stored::load(&mut tx, &column(&shown.examples, |message| message.id.0)).await?;
        tx.commit().await?;
        Ok(Erasure { examples, ..shown })
    }
}

async fn extent_of(
    db: &mut PgConnection,
    scope: &Scope,
    request: &ErasureRequest,
) -> Result<Extent> {
    let key = text::storable(request.key.trim());
    if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
        return Err(Problem::invalid("A business key has 1 to 1,000 bytes.").into());
    }
    let (queue, field) = (
        queues::id_named(db, scope, request.queue.as_deref()).await?,
        request.field.as_deref().map(text::storable),
    );
    let with_key = store::messages_with_key(
        db,
        &term_hashes(&[key_term(&key)]),
        &key,
        queue,
        field.as_deref(),
    )
    .await?;
    if with_key.is_empty() {
        return Err(Problem::NotFound("No stored message has that business key.".into()).into());
    } else if with_key.len() > MAX_MESSAGES {
        return Err(Problem::invalid(
            "One erasure takes at most 10,000 messages. Name a queue or a field.",
        )
        .into());
    }
    let (messages, mut by_queue) = (
        column(&with_key, |message| message.id),
        BTreeMap::<_, Vec<_>>::new(),
    );
    for message in &with_key {
        by_queue
            .entry(message.queue_id)
            .or_default()
            .push(message.id);
    }
    let mention = Mention::new(
        &key,
        field,
        by_queue.keys().map(|queue| queue.0).collect(),
        messages.clone(),
    );
    let mut texts = mention.find(db).await?;
    texts
        .failures
        .extend(store::failures_of(db, &messages).await?);
    texts.failures.sort_unstable();
    texts.failures.dedup();

    let parked = column(&with_key, |message| {
        i64::from(message.state == MessageState::Parked)
    });
    let parts = [
        &messages,
        &parked,
        &texts.notes,
        &texts.reasons,
        &texts.failures,
    ]
    .map(|ids| audit::ids_digest(ids));
    let under_way = with_key
        .iter()
        .find_map(|message| message.replay_under_way)
        .or(texts.unstarted_replay);
    let shown = Erasure {
        digest: hex::encode(audit::Digester::of(parts)),
        messages: messages.len() as i64,
        parked: parked.iter().sum(),
        examples: stored::load(db, &messages[..messages.len().min(EXAMPLES)]).await?,
        notes: texts.notes.len() as i64,
        failures: texts.failures.len() as i64,
        reasons: texts.reasons.len() as i64,
        mentions: store::count_others(
            db,
            &term_hashes(&nixie_letters::query_terms(&key)),
            &messages,
        )
        .await?,
        obstacle: under_way
            .map(|replay| {
                format!(
                    "Replay {replay} involves this key. Let it end or cancel it, and settle what \
                     it has in doubt."
                )
            })
            .or(texts
                .rule
                .map(|rule| format!("Rule {rule} has this key in a condition. Remove it first."))),
    };
    Ok(Extent {
        by_queue,
        mention,
        texts,
        shown,
    })
}
