//! The failures whose message was never parked.

use futures::Stream;
use nixie_domain::{Action, Actor, AuditAction, Page, Paging, Subject, UnmatchedFailure};

use super::FailureReports;
use crate::{
    Result,
    classes::failures,
    foundation::{audit, export, queues},
};

impl FailureReports {
    /// Newest first, by each failure's first report. A failure that names no queue is listed under every queue, for
    /// those who see them all.
    pub async fn unmatched(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<UnmatchedFailure>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Failures)
            .await?;
        let mut tx = self.db.read().await?;
        let queue = queues::id_named(&mut tx, &scope, queue).await?;
        let rows = failures::unmatched(
            &mut tx,
            queue,
            &scope,
            paging.after_id()?,
            paging.rows()?,
            None,
        )
        .await?;
        Ok(paging.page_numbered(rows))
    }

    /// Streams the unmatched failures as JSON Lines.
    pub async fn export(
        &self,
        actor: &Actor,
        queue: Option<String>,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        self.unmatched(actor, queue.as_deref(), &Paging::new(1, None))
            .await?;
        let mut tx = self.db.write().await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::ExportFailures {},
            &queue.clone().map_or(Subject::Failures, Subject::Queue),
            None,
        )
        .await?;
        tx.commit().await?;
        let (reports, actor) = (self.clone(), actor.clone());
        Ok(export::json_lines(200, move |paging| {
            let (reports, actor, queue) = (reports.clone(), actor.clone(), queue.clone());
            async move { reports.unmatched(&actor, queue.as_deref(), &paging).await }
        }))
    }
}
