//! Taking a person's word on whether sends in doubt reached their destination.

use nixie_domain::{
    Action, Actor, AuditAction, Problem, Replay, ReplayId, Settlement, Subject, number,
};

use super::{Replays, commit_and_show};
use crate::{
    Result,
    foundation::{audit, text},
    replays::{
        aftermath::{BETWEEN_CHUNKS, CHUNK},
        sends::{self, SendEvent},
        store::runs,
        transitions::authorize_decision,
    },
};

impl Replays {
    /// A restore can leave a million in doubt, so each chunk has its own transaction and its own event.
    pub async fn settle(
        &self,
        actor: &Actor,
        id: ReplayId,
        settlement: &Settlement,
    ) -> Result<Replay> {
        authorize_decision(&self.db, actor, id, |_| Action::Settle).await?;
        // Listing them can take long, so it comes before the lock. Each chunk checks that its own are still in doubt.
        let in_doubt = sends::in_doubt(&mut *self.db.read().await?, id).await?;
        let (mut tx, _) = runs::lock(&self.db, id).await?;
        let reason = text::required("reason", &settlement.reason)?;
        let messages = meant_by(settlement, in_doubt)?;
        let (mut actor, sent, mut done) = (actor.clone(), settlement.sent, 0_i64);
        for chunk in messages.chunks(CHUNK) {
            if done > 0 {
                tx.commit().await?;
                tokio::time::sleep(BETWEEN_CHUNKS).await;
                tx = runs::lock(&self.db, id).await?.0;
                actor.seen = None;
            }
            let settled =
                sends::transition_those_of(&mut tx, id, chunk, SendEvent::Settled { sent }).await?;
            if settled != chunk.len() {
                let why = format!(
                    "The sends in doubt changed after {} were settled. Look at the rest again.",
                    number(done)
                );
                return Err(Problem::Conflict(why).into());
            }
            let action = AuditAction::Settle {
                messages: settled as i64,
                sent,
                ids_digest: audit::ids_digest(chunk),
            };
            let event =
                audit::record(&mut tx, &actor, action, &Subject::Replay(id), Some(&reason)).await?;
            audit::link_to_event(&mut tx, chunk, event).await?;
            done += settled as i64;
        }
        commit_and_show(tx, id).await
    }
}

/// Which of the messages in doubt a settlement is about. Both lists ascend.
fn meant_by(settlement: &Settlement, in_doubt: Vec<i64>) -> Result<Vec<i64>, Problem> {
    let meant = match &settlement.messages {
        None => in_doubt,
        Some(named) => {
            let mut named = Vec::from_iter(named.iter().map(|id| id.0));
            if let Some(other) = named.iter().find(|id| in_doubt.binary_search(id).is_err()) {
                let why = format!("Message {other} is not in doubt in this replay.");
                return Err(Problem::Conflict(why));
            }
            named.sort_unstable();
            named.dedup();
            named
        }
    };
    if meant.is_empty() {
        return Err(Problem::Conflict(
            "Nothing in this replay is in doubt.".into(),
        ));
    }
    let messages = meant.len() as i64;
    if let Some(expected) = settlement.expected.filter(|&expected| expected != messages) {
        return Err(Problem::Conflict(format!(
            "The sends in doubt are now {messages}, not {expected}. Nothing was settled. Look at them again."
        )));
    }
    Ok(meant)
}
