use nixie_domain::{
    Action, Actor, Page, Paging, Replay, ReplayId, ReplayState, ReplayedMessage, SendState,
};

use super::{store::views, subject};
use crate::{Engine, Result};

impl Engine {
    /// Newest first.
    pub async fn replays(
        &self,
        actor: &Actor,
        state: Option<ReplayState>,
        paging: &Paging,
    ) -> Result<Page<Replay>> {
        self.db.authorize(actor, Action::Read, "replays").await?;
        let replays = views::replays(
            &mut *self.db.read().await?,
            None,
            state,
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        Ok(paging.page(replays, |replay| [replay.id.0]))
    }

    pub async fn replay(&self, actor: &Actor, id: ReplayId) -> Result<Replay> {
        self.db.authorize(actor, Action::Read, &subject(id)).await?;
        views::replay(&mut *self.db.read().await?, id).await
    }

    /// In the order of sending.
    pub async fn replayed_messages(
        &self,
        actor: &Actor,
        id: ReplayId,
        outcome: Option<SendState>,
        paging: &Paging,
    ) -> Result<Page<ReplayedMessage>> {
        self.db.authorize(actor, Action::Read, &subject(id)).await?;
        let mut tx = self.db.read().await?;
        views::requester(&mut tx, id)
            .await?
            .ok_or_else(|| id.not_found())?;
        let sends = views::sends(&mut tx, id, outcome, paging.after_id()?, paging.rows()?).await?;
        Ok(paging.page(sends, |send| [send.message.0]))
    }

    /// How many requests wait for an approver.
    pub async fn pending_replays(&self, actor: &Actor) -> Result<i64> {
        self.db.authorize(actor, Action::Read, "replays").await?;
        views::count_pending(&mut *self.db.read().await?).await
    }
}
