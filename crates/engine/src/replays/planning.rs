//! From a request to a frozen plan.

use std::collections::BTreeMap;

use nixie_domain::{
    Action, Actor, DEFAULT_RATE, Deed, LeftOut, MessageId, MessageState, Omission, Plan, Preview,
    Problem, Replay, ReplayRequest, count,
};

use super::{
    destinations::{Router, destination, watch_seconds},
    store::{plans, views},
    subject,
};
use crate::{Engine, Result, accounts, audit, queues, text, triage};

const CHUNK: usize = 10_000;

/// A plan that reserves nothing yet.
pub(super) struct Draft {
    pub queue: i32,
    pub queue_name: String,
    pub plan: Plan,
    /// In the order of sending, each with the index of its destination.
    pub messages: Vec<i64>,
    pub destinations: Vec<i32>,
    pub classes: BTreeMap<i64, i64>,
    through: MessageId,
}

impl Engine {
    pub async fn preview_replay(&self, actor: &Actor, request: &ReplayRequest) -> Result<Preview> {
        self.db
            .authorize(actor, Action::RequestReplay, "replays")
            .await?;
        let draft = self.draft(request).await?;
        let mut tx = self.db.read().await?;
        Ok(Preview {
            queue: draft.queue_name,
            plan: draft.plan,
            classes: views::class_shares(&mut tx, &draft.classes).await?,
            through: draft.through,
            approvers: accounts::approvers(&mut tx, accounts::id_of(actor)?).await?,
        })
    }

    pub async fn request_replay(&self, actor: &Actor, request: &ReplayRequest) -> Result<Replay> {
        self.db
            .authorize(actor, Action::RequestReplay, "replays")
            .await?;
        let reason = text::required("reason", &request.reason)?;
        if !request.cause_fixed || !request.consumer_idempotent {
            let why = "A replay needs your word that the cause is fixed (cause_fixed) and that the consumer is \
                       idempotent (consumer_idempotent).";
            return Err(Problem::invalid(why).into());
        }
        let draft = self.draft(request).await?;
        if draft.messages.is_empty() {
            let reasons = draft.plan.left_out.iter().map(|out| {
                format!(
                    " {} left out: {}",
                    count(out.messages, "message"),
                    out.why.words()
                )
            });
            return Err(Problem::Invalid(format!(
                "Nothing is left to replay.{}",
                reasons.collect::<String>()
            ))
            .into());
        }

        let mut tx = self.db.write().await?;
        queues::lock(&mut tx, draft.queue).await?;
        triage::move_messages(
            &mut tx,
            &draft.messages,
            MessageState::Parked,
            MessageState::Reserved,
        )
        .await?;
        let id = plans::insert(
            &mut tx,
            &draft,
            accounts::id_of(actor)?,
            &reason,
            self.request_expiry,
        )
        .await?;
        let digest = plans::digest(&mut tx, id).await?;
        plans::set_digest(&mut tx, id, &digest).await?;
        let deed = Deed::Request {
            queue: draft.queue_name,
            messages: draft.plan.total(),
            digest,
        };
        audit::record(&mut tx, actor, deed, &subject(id), Some(&reason)).await?;
        let replay = views::replay(&mut tx, id).await?;
        tx.commit().await?;
        Ok(replay)
    }

    async fn draft(&self, request: &ReplayRequest) -> Result<Draft> {
        request.check_settings()?;
        let mut tx = self.db.read().await?;
        let picked =
            triage::Picker::pick(&mut tx, &request.selection, MessageState::Parked).await?;
        let (url, _) = queues::health(&mut tx, picked.queue).await?;
        drop(tx);

        let source = self
            .settings_of(picked.queue)
            .and_then(|settings| settings.source.as_deref());
        let mut router = Router::new(&self.sqs, &url, source);
        let mut draft = Draft {
            queue: picked.queue,
            queue_name: picked.queue_name,
            plan: Plan {
                send: request.send.unwrap_or_default(),
                destinations: vec![],
                stages: vec![],
                tolerance: request.tolerance.unwrap_or(0.0),
                observe_seconds: 0,
                rate_per_second: request.rate_per_second.unwrap_or(DEFAULT_RATE),
                left_out: vec![],
            },
            messages: vec![],
            destinations: vec![],
            classes: BTreeMap::new(),
            through: MessageId(*picked.ids.last().expect("a pick is never empty")),
        };
        let mut left_out = BTreeMap::new();
        for chunk in picked.ids.chunks(CHUNK) {
            let candidates =
                plans::candidates(&mut *self.db.read().await?, chunk, draft.plan.send).await?;
            for candidate in candidates {
                let omission = match candidate.size {
                    None => Omission::NoOriginal,
                    Some(size) => match router.route(&candidate.source_arn).await? {
                        None => Omission::NoDestination,
                        Some(queue) if size > queue.max_message_size => Omission::TooLarge,
                        Some(queue) if queue.fifo && !candidate.has_group => Omission::NoGroup,
                        Some(queue) => {
                            draft.include(&candidate, queue);
                            continue;
                        }
                    },
                };
                *left_out.entry(omission).or_default() += 1;
            }
        }
        draft.plan.left_out = left_out
            .into_iter()
            .map(|(why, messages)| LeftOut { why, messages })
            .collect();
        draft.plan.stages = request.stage_sizes(draft.messages.len() as i64);
        draft.plan.observe_seconds = request
            .observe_seconds
            .unwrap_or(draft.plan.observe_seconds);
        Ok(draft)
    }
}

impl Draft {
    fn include(&mut self, candidate: &plans::Candidate, queue: &crate::aws::QueueFacts) {
        let known = &mut self.plan.destinations;
        let index = known
            .iter()
            .position(|known| known.arn == queue.arn)
            .unwrap_or_else(|| {
                known.push(destination(queue));
                known.len() - 1
            });
        known[index].messages += 1;
        self.plan.observe_seconds = self.plan.observe_seconds.max(watch_seconds(queue));
        self.messages.push(candidate.id);
        self.destinations.push(index as i32);
        *self.classes.entry(candidate.class_id).or_default() += 1;
    }
}
