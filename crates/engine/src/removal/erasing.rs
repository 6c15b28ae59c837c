//! Erasing by business key. What is erased is what the preview showed, or nothing.

use std::collections::BTreeMap;

use nixie_domain::{
    Action, Actor, Deed, Erasure, ErasureRequest, MessageState, Problem, Removal, TaskKind,
};
use sqlx::PgConnection;

use super::{
    mentions::{Mention, Texts},
    remove, store,
};
use crate::{
    Engine, Result, audit,
    database::column,
    failures, queues, replays,
    search::{key_term, term_hashes},
    submissions, text, triage,
};

const EXAMPLES: usize = 50;
const MAX_MESSAGES: usize = 10_000;
const MAX_KEY_BYTES: usize = 1000;

/// All that an erasure takes.
struct Reach {
    by_queue: BTreeMap<i32, Vec<i64>>,
    mention: Mention,
    texts: Texts,
    shown: Erasure,
}

impl Engine {
    pub async fn preview_erasure(
        &self,
        actor: &Actor,
        request: &ErasureRequest,
    ) -> Result<Erasure> {
        self.db.authorize(actor, Action::Erase, "messages").await?;
        Ok(reach(&mut *self.db.read().await?, actor, request)
            .await?
            .shown)
    }

    pub async fn erase(&self, actor: &Actor, request: &ErasureRequest) -> Result<Erasure> {
        self.db.authorize(actor, Action::Erase, "messages").await?;
        let reason = text::required("reason", &request.reason)?;
        let mut tx = self.db.write().await?;
        let locked = Vec::from_iter(reach(&mut tx, actor, request).await?.by_queue.into_keys());
        for &queue in &locked {
            queues::lock(&mut tx, queue).await?;
        }
        failures::hold_still(&mut tx).await?;
        let Reach {
            by_queue,
            mention,
            texts,
            shown,
        } = reach(&mut tx, actor, request).await?;
        if let Some(obstacle) = shown.obstacle {
            return Err(Problem::Conflict(obstacle).into());
        }
        if shown.digest != request.digest || !by_queue.keys().eq(&locked) {
            return Err(Problem::Conflict("That is not the digest of what would be erased now. Nothing was erased. Preview it again.".into()).into());
        }

        let reason = mention.without_key(&mut tx, &reason).await?;
        mention.erase(&mut tx, &texts.notes).await?;
        store::remove_failures(&mut tx, &texts.failures).await?;
        replays::forget_drafts(&mut tx, true).await?;
        submissions::forget_answers(&mut tx).await?;
        let mut reasons = texts.reasons;
        for (&queue, messages) in &by_queue {
            triage::shift(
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
            let deed = |messages, ids_digest| Deed::Erase {
                messages,
                ids_digest,
                reasons: gone.clone(),
            };
            triage::record_on(&mut tx, actor, deed, (queue, None), messages, Some(&reason)).await?;
            audit::erase_reasons(&mut tx, &gone).await?;
        }
        let examples =
            triage::load_messages(&mut tx, &column(&shown.examples, |message| message.id.0))
                .await?;
        tx.commit().await?;
        Ok(Erasure { examples, ..shown })
    }
}

async fn reach(db: &mut PgConnection, actor: &Actor, request: &ErasureRequest) -> Result<Reach> {
    let key = text::storable(request.key.trim());
    if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
        return Err(Problem::invalid("A business key has 1 to 1,000 bytes.").into());
    }
    let (queue, field) = (
        queues::id_named(db, actor, request.queue.as_deref()).await?,
        request.field.as_deref().map(text::storable),
    );
    let holders = store::holders(
        db,
        &term_hashes(&[key_term(&key)]),
        &key,
        queue,
        field.as_deref(),
    )
    .await?;
    if holders.is_empty() {
        return Err(Problem::NotFound("No stored message has that business key.".into()).into());
    } else if holders.len() > MAX_MESSAGES {
        return Err(Problem::invalid(
            "One erasure takes at most 10,000 messages. Name a queue or a field.",
        )
        .into());
    }
    let (messages, mut by_queue) = (
        column(&holders, |holder| holder.id),
        BTreeMap::<_, Vec<_>>::new(),
    );
    for holder in &holders {
        by_queue.entry(holder.queue_id).or_default().push(holder.id);
    }
    let mention = Mention::new(
        &key,
        field,
        by_queue.keys().copied().collect(),
        messages.clone(),
    );
    let mut texts = mention.find(db).await?;
    texts
        .failures
        .extend(store::failures_of(db, &messages).await?);
    texts.failures.sort_unstable();
    texts.failures.dedup();

    let parked = column(&holders, |holder| {
        i64::from(holder.state == MessageState::Parked)
    });
    let parts = [
        &messages,
        &parked,
        &texts.notes,
        &texts.reasons,
        &texts.failures,
    ]
    .map(|ids| audit::ids_digest(ids));
    let under_way = holders
        .iter()
        .find_map(|holder| holder.replay_under_way)
        .or(texts.unstarted_replay);
    let shown = Erasure {
        digest: hex::encode(audit::Digester::of(parts)),
        messages: messages.len() as i64,
        parked: parked.iter().sum(),
        examples: triage::load_messages(db, &messages[..messages.len().min(EXAMPLES)]).await?,
        notes: texts.notes.len() as i64,
        failures: texts.failures.len() as i64,
        reasons: texts.reasons.len() as i64,
        mentions: store::count_others(db, &term_hashes(&nixie_letters::query_terms(&key)), &messages).await?,
        obstacle: under_way.map(|replay| format!("Replay {replay} involves this key. Let it end or cancel it, and settle what it has in doubt."))
            .or(texts.rule.map(|rule| format!("Rule {rule} has this key in a condition. Remove it first."))),
    };
    Ok(Reach {
        by_queue,
        mention,
        texts,
        shown,
    })
}
