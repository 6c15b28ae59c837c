//! Reading consumers' CloudWatch Logs groups, a page at a time, across restarts and processes.

use nixie_aws::Fault;
use nixie_domain::{Action, Actor, LogGroup, Subject};
use tokio_util::sync::CancellationToken;

use super::{FailureReports, pages::LastPages, store::cursors};
use crate::{
    Result,
    classes::failures::{self, Report, Reporter},
    foundation::{access::Scope, backoff, periodic, queues::QueueId},
};

impl FailureReports {
    pub(crate) async fn read_log_groups(self, stop: CancellationToken) {
        if self.configured_log_groups(&Scope::everything()).is_empty() {
            return stop.cancelled().await;
        }
        let last_pages = LastPages::default();
        // Giving up on a page loses nothing: its cursor has not moved.
        let page = || async {
            stop.run_until_cancelled(self.read_log_page(&last_pages))
                .await
                .unwrap_or(Ok(false))
        };
        periodic::repeat("read log groups", &stop, page).await;
    }

    pub async fn log_groups(&self, actor: &Actor) -> Result<Vec<LogGroup>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::LogGroups)
            .await?;
        cursors::list(
            &mut *self.db.read().await?,
            &self.configured_log_groups(&scope),
        )
        .await
    }

    fn configured_log_groups(&self, scope: &Scope) -> Vec<(QueueId, &str)> {
        let groups = self.queues.configured_in(scope).flat_map(|queue| {
            queue
                .settings
                .log_groups
                .iter()
                .map(|group| (queue.id, group.as_str()))
        });
        groups.collect()
    }

    async fn read_log_page(&self, last_pages: &LastPages) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let Some(cursor) =
            cursors::claim(&mut tx, &self.configured_log_groups(&Scope::everything())).await?
        else {
            return Ok(false);
        };
        let queue = self.queues.handle(&mut tx, cursor.queue_id).await?;
        tx.commit().await?;
        let filter = queue.settings.log_filter.as_deref();
        let page = match queue
            .aws
            .log_events(
                &cursor.log_group,
                filter,
                cursor.from_ms..=cursor.until_ms,
                cursor.token.as_deref(),
            )
            .await
        {
            Ok(page) => page,
            Err(error) => {
                // A token lasts a day, and only for the filter that it was given with.
                let keep_token = matches!(error.fault, Fault::Transient | Fault::Unknown);
                let wait =
                    backoff::after(cursor.setbacks as u32 + 1) * if keep_token { 1 } else { 6 };
                cursors::set_back(
                    &mut *self.db.pool().acquire().await?,
                    &cursor,
                    &error.to_string(),
                    keep_token,
                    wait,
                )
                .await?;
                return Ok(true);
            }
        };

        let reporter =
            Reporter::of(&mut *self.db.read().await?, Some(cursor.queue_id), false).await?;
        let last_event_ms = page.events.iter().map(|event| event.at).max();
        let reports: Vec<_> = last_pages
            .read(&cursor, page.events, page.next.as_deref())
            .into_iter()
            .map(|logged| Report::logged(&self.keys, &reporter, logged))
            .collect();
        let mut tx = self.db.write().await?;
        let changed = if reports.is_empty() {
            vec![]
        } else {
            failures::upsert(&mut tx, &reports).await?
        };
        cursors::advance(&mut tx, &cursor, last_event_ms, page.next.as_deref()).await?;
        tx.commit().await?;
        self.join(&changed).await?;
        Ok(true)
    }
}
