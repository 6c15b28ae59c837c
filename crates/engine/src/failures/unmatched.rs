//! The failures whose message was never parked.

use futures::Stream;
use nixie_domain::{Action, Actor, Deed, Page, Paging, UnmatchedFailure};

use super::store::failures;
use crate::{Engine, Result, audit, export, queues};

impl Engine {
    /// Those first reported last come first. A failure that names no queue is listed under every queue,
    /// for those who see them all.
    pub async fn unmatched_failures(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<UnmatchedFailure>> {
        self.db.authorize(actor, Action::Read, "failures").await?;
        let mut tx = self.db.read().await?;
        let (queue, scope) = (
            queues::id_named(&mut tx, actor, queue).await?,
            queues::seen_by(&mut tx, actor).await?,
        );
        let rows = failures::unmatched(
            &mut tx,
            queue,
            scope.as_deref(),
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        Ok(paging.page_numbered(rows))
    }

    /// As JSON Lines.
    pub async fn export_failures(
        &self,
        actor: &Actor,
        queue: Option<String>,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        self.unmatched_failures(actor, queue.as_deref(), &Paging::new(1, None))
            .await?;
        let mut tx = self.db.write().await?;
        audit::record(
            &mut tx,
            actor,
            Deed::ExportFailures {},
            &queue
                .as_ref()
                .map_or("failures".into(), |queue| format!("queue/{queue}")),
            None,
        )
        .await?;
        tx.commit().await?;
        let (engine, actor) = (self.clone(), actor.clone());
        Ok(export::json_lines(200, move |paging| {
            let (engine, actor, queue) = (engine.clone(), actor.clone(), queue.clone());
            async move {
                engine
                    .unmatched_failures(&actor, queue.as_deref(), &paging)
                    .await
            }
        }))
    }
}
