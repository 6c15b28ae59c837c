//! Reading consumers' CloudWatch Logs groups, a page at a time, across restarts and processes.

use std::collections::BTreeMap;

use nixie_aws::{Fault, LogEvent};
use nixie_domain::{Action, Actor, LogGroup, Subject};
use tokio_util::sync::CancellationToken;

use super::{FailureReports, store::cursors};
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
        // Giving up on a page loses nothing: its cursor has not moved.
        let page = || async {
            stop.run_until_cancelled(self.read_log_page())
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

    async fn read_log_page(&self) -> Result<bool> {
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
        let reports = self.reports_in(&reporter, &page.events);
        let mut tx = self.db.write().await?;
        let changed = if reports.is_empty() {
            vec![]
        } else {
            failures::upsert(&mut tx, &reports).await?
        };
        cursors::advance(
            &mut tx,
            &cursor,
            page.events.iter().map(|event| event.at).max(),
            page.next.as_deref(),
        )
        .await?;
        tx.commit().await?;
        self.join(&changed).await?;
        Ok(true)
    }

    /// A trace can span several events, but only of one stream.
    fn reports_in(&self, reporter: &Reporter, events: &[LogEvent]) -> Vec<Report> {
        let mut streams = BTreeMap::<_, Vec<_>>::new();
        for event in events {
            streams
                .entry(&event.stream)
                .or_default()
                .push((event.at, event.text.as_str()));
        }
        let logged = streams
            .into_values()
            .flat_map(nixie_letters::read_log_events);
        logged
            .map(|logged| Report::logged(&self.keys, reporter, logged))
            .collect()
    }
}
