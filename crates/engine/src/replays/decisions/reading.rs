//! Listing replays, their sends and their edits.

use nixie_domain::{
    Action, Actor, Difference, Message, Page, Paging, Problem, Replay, ReplayFilter, ReplayId,
    ReplayedMessage, SendFilter, SendState, Subject, TracedSend, WaitingCounts,
};
use sqlx::PgConnection;

use super::Replays;
use crate::{
    Result,
    foundation::{access::Scope, queues},
    replays::{
        contents::{arrivals, content, difference},
        store::{edits, plans, views},
    },
};

impl Replays {
    /// Newest first.
    pub async fn list(
        &self,
        actor: &Actor,
        filter: ReplayFilter,
        paging: &Paging,
    ) -> Result<Page<Replay>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Replays)
            .await?;
        let mut tx = self.db.read().await?;
        let replays = views::replays(
            &mut tx,
            &scope,
            None,
            filter,
            actor.id,
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        Ok(paging.page(replays, |replay| [replay.id.0]))
    }

    pub async fn get(&self, actor: &Actor, id: ReplayId) -> Result<Replay> {
        self.db
            .authorize(actor, Action::Read, &Subject::Replay(id))
            .await?;
        views::replay(&mut *self.db.read().await?, id).await
    }

    /// Oldest first.
    pub async fn messages(
        &self,
        actor: &Actor,
        id: ReplayId,
        filter: SendFilter,
        paging: &Paging,
    ) -> Result<Page<ReplayedMessage>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Replay(id))
            .await?;
        views::replay(&mut *self.db.read().await?, id).await?;
        self.sends(&scope, Some(id), filter, paging).await
    }

    /// The sends of every replay that wait for a person's word.
    pub async fn sends_in_doubt(
        &self,
        actor: &Actor,
        paging: &Paging,
    ) -> Result<Page<ReplayedMessage>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Replays)
            .await?;
        self.sends(
            &scope,
            None,
            SendFilter {
                outcome: Some(SendState::InDoubt),
                ..SendFilter::default()
            },
            paging,
        )
        .await
    }

    async fn sends(
        &self,
        scope: &Scope,
        id: Option<ReplayId>,
        filter: SendFilter,
        paging: &Paging,
    ) -> Result<Page<ReplayedMessage>> {
        let mut tx = self.db.read().await?;

        let sends =
            views::sends(&mut tx, scope, id, filter, paging.after()?, paging.rows()?).await?;
        let Page { items, next } = paging.page(sends, |(send, _)| [send.replay.0, send.message.0]);
        let mut shown = vec![];
        for (mut send, edit) in items {
            if edit.is_some() {
                send.preview = self.preview_of_edit(&mut tx, &send, edit).await?;
            }
            shown.push(send);
        }
        Ok(Page { items: shown, next })
    }

    async fn preview_of_edit(
        &self,
        db: &mut PgConnection,
        send: &ReplayedMessage,
        edit: Option<i64>,
    ) -> Result<String> {
        let queue = plans::queue_of(db, send.replay)
            .await?
            .ok_or_else(|| send.replay.not_found())?;
        let pointers = queues::pointers_of(db, queue).await?;
        let stored = edits::stored(db, &[(send.message.0, None), (send.message.0, edit)]).await?;
        let letters = stored
            .into_iter()
            .map(|stored| self.keys.open(stored.sealed));
        let [original, mut edited] = <[_; 2]>::try_from(letters.collect::<Result<Vec<_>>>()?)
            .map_err(|_| Problem::Internal)?;
        // An edit can move a secret, so the original's are masked too.
        edited.body = nixie_letters::mask_for(&original, &pointers)
            .text(&edited.body)
            .into_owned();
        Ok(nixie_letters::summarize(&edited, &pointers).preview)
    }

    /// How each edited message differs from its original, made from the very bytes that are sent.
    pub async fn differences(
        &self,
        actor: &Actor,
        id: ReplayId,
        paging: &Paging,
    ) -> Result<Page<Difference>> {
        let replay = self.get(actor, id).await?;
        let mut tx = self.db.read().await?;
        let queue = queues::id_of(&mut tx, &replay.queue).await?;
        let (send, pointers) = (replay.plan.send, queues::pointers_of(&mut tx, queue).await?);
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
            let messages: Vec<_> = chunk.iter().map(|&(message, _)| message).collect();
            let arrived = arrivals(&mut *self.db.read().await?, &self.keys, &messages).await?;
            for ((&message, arrival), pair) in messages.iter().zip(&arrived).zip(letters.chunks(2))
            {
                differences.push(difference(message, arrival, pair, &pointers));
            }
        }
        Ok(Page {
            items: differences,
            next,
        })
    }

    /// Reads a replay. If it is the actor's own, its outcome is no longer new.
    pub async fn see(&self, actor: &Actor, id: ReplayId) -> Result<Replay> {
        let replay = self.get(actor, id).await?;
        if replay.new_outcome && Some(replay.requester_id) == actor.id {
            let mut db = self.db.pool().acquire().await?;
            let marked = views::mark_seen(&mut db, id, replay.state).await;
            marked.or_else(|error| error.unless_read_only())?;
        }
        Ok(replay)
    }

    pub async fn waiting(&self, actor: &Actor) -> Result<WaitingCounts> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Replays)
            .await?;
        let mut tx = self.db.read().await?;
        views::count_waiting(&mut tx, &scope, actor.id).await
    }

    /// Each replay that a message was in, with the masked bytes that went out.
    pub(crate) async fn traced_sends(
        &self,
        scope: &Scope,
        message: &Message,
    ) -> Result<Vec<TracedSend>> {
        let (id, mut tx, mut traced) = (message.id.0, self.db.read().await?, vec![]);
        let queue = queues::id_of(&mut tx, &message.queue).await?;
        let pointers = queues::pointers_of(&mut tx, queue).await?;
        for (replay, edit) in edits::of_message(&mut tx, id).await? {
            let (send, _) = views::sends(
                &mut tx,
                scope,
                Some(replay),
                SendFilter::default(),
                Some([replay.0, id - 1]),
                1,
            )
            .await?
            .remove(0);
            let replay = views::replay(&mut tx, replay).await?;
            let mut letters = vec![];
            for stored in edits::stored(&mut tx, &[(id, None), (id, edit)]).await? {
                if send.tried_at.is_some() && !stored.sealed.is_removed() {
                    letters.extend(content(&self.keys, stored, replay.plan.send)?);
                }
            }
            // An edit can move a secret, so the original's are masked too.
            let mask = |body: String, letter| {
                nixie_letters::mask_for(letter, &pointers)
                    .text(&body)
                    .into_owned()
            };
            let body = letters
                .last()
                .map(|sent| letters.iter().fold(sent.body.clone(), mask));
            traced.push(TracedSend { replay, send, body });
        }
        Ok(traced)
    }
}
