use nixie_domain::{
    Action, Actor, Difference, Page, Paging, Replay, ReplayFilter, ReplayId, ReplayedMessage,
    SendFilter, SendState, Waiting,
};

use super::{
    planning::{content, difference},
    store::{edits, views},
    subject,
};
use crate::{Engine, Result, grouping, queues};

impl Engine {
    /// Newest first.
    pub async fn replays(
        &self,
        actor: &Actor,
        filter: ReplayFilter,
        paging: &Paging,
    ) -> Result<Page<Replay>> {
        self.db.authorize(actor, Action::Read, "replays").await?;
        let replays = views::replays(
            &mut *self.db.read().await?,
            None,
            filter,
            actor.id,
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

    /// Oldest first.
    pub async fn replayed_messages(
        &self,
        actor: &Actor,
        id: ReplayId,
        filter: SendFilter,
        paging: &Paging,
    ) -> Result<Page<ReplayedMessage>> {
        self.replay(actor, id).await?;
        self.sends(Some(id), filter, paging).await
    }

    /// The sends of every replay that wait for a person's word.
    pub async fn sends_in_doubt(
        &self,
        actor: &Actor,
        paging: &Paging,
    ) -> Result<Page<ReplayedMessage>> {
        self.db.authorize(actor, Action::Read, "replays").await?;
        self.sends(
            None,
            SendFilter {
                outcome: Some(SendState::InDoubt),
                rehearsal: false,
            },
            paging,
        )
        .await
    }

    async fn sends(
        &self,
        id: Option<ReplayId>,
        filter: SendFilter,
        paging: &Paging,
    ) -> Result<Page<ReplayedMessage>> {
        let sends = views::sends(
            &mut *self.db.read().await?,
            id,
            filter,
            paging.after()?,
            paging.rows()?,
        )
        .await?;
        Ok(paging.page(sends, |send| [send.replay.0, send.message.0]))
    }

    /// How each edited message differs from its original, made from the very bytes that are sent.
    pub async fn differences(
        &self,
        actor: &Actor,
        id: ReplayId,
        paging: &Paging,
    ) -> Result<Page<Difference>> {
        let replay = self.replay(actor, id).await?;
        let mut tx = self.db.read().await?;
        let queue = queues::id_of(&mut tx, &replay.queue).await?;
        let (send, masked) = (
            replay.plan.send,
            grouping::pointers_of(&mut tx, queue).await?.masked,
        );
        let edited = edits::of_replay(&mut tx, id, paging.after_id()?, paging.rows()?).await?;
        drop(tx);
        let Page { items, next } = paging.page(edited, |(message, _)| [*message]);
        let mut differences = vec![];
        for chunk in items.chunks(10) {
            let wanted: Vec<_> = chunk
                .iter()
                .flat_map(|&(message, edit)| [(message, None), (message, edit)])
                .collect();
            let stored = edits::stored(&mut *self.db.read().await?, &wanted).await?;
            let letters = stored
                .into_iter()
                .map(|stored| Ok(content(&self.keys, stored, send)?.unwrap_or_default()));
            let letters = letters.collect::<Result<Vec<_>>>()?;
            differences.extend(
                chunk
                    .iter()
                    .zip(letters.chunks(2))
                    .map(|((message, _), pair)| difference(*message, pair, &masked)),
            );
        }
        Ok(Page {
            items: differences,
            next,
        })
    }

    /// Reads a replay. If it is the actor's own, its outcome is no longer new.
    pub async fn see_replay(&self, actor: &Actor, id: ReplayId) -> Result<Replay> {
        let replay = self.replay(actor, id).await?;
        if replay.new_outcome && Some(replay.requester_id) == actor.id {
            views::mark_seen(&mut *self.db.pool().acquire().await?, id, replay.state).await?;
        }
        Ok(replay)
    }

    pub async fn waiting_replays(&self, actor: &Actor) -> Result<Waiting> {
        self.db.authorize(actor, Action::Read, "replays").await?;
        views::count_waiting(&mut *self.db.read().await?, actor.id).await
    }
}
