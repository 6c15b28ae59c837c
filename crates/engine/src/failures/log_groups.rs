//! Reading consumers' CloudWatch Logs groups, a page at a time, across restarts and processes.

use std::collections::BTreeMap;

use nixie_domain::{Action, Actor, LogGroup};
use tokio_util::sync::CancellationToken;

use super::{
    report::{Report, Reporter},
    store::{cursors, failures},
};
use crate::{
    Engine, Result,
    aws::{Fault, LogEvent},
    backoff, chore,
};

pub async fn run(engine: Engine, stop: CancellationToken) {
    if engine.configured_log_groups().is_empty() {
        return stop.cancelled().await;
    }
    // Giving up on a page loses nothing: its cursor has not moved.
    let page = || async {
        stop.run_until_cancelled(engine.read_log_page())
            .await
            .unwrap_or(Ok(false))
    };
    chore::repeat("read log groups", &stop, page).await;
}

impl Engine {
    pub async fn log_groups(&self, actor: &Actor) -> Result<Vec<LogGroup>> {
        self.db.authorize(actor, Action::Read, "log_groups").await?;
        let mut groups =
            cursors::list(&mut *self.db.read().await?, &self.configured_log_groups()).await?;
        groups.retain(|group| actor.sees(&group.queue));
        Ok(groups)
    }

    fn configured_log_groups(&self) -> Vec<(i32, &str)> {
        let groups = self.watched.iter().flat_map(|queue| {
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
        let Some(cursor) = cursors::claim(&mut tx, &self.configured_log_groups()).await? else {
            return Ok(false);
        };
        let engine = self.for_queue(&mut tx, cursor.queue_id).await?;
        tx.commit().await?;
        let filter = self
            .settings_of(cursor.queue_id)
            .and_then(|settings| settings.log_filter.as_deref());
        let page = match engine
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
