//! Working off the outbox. A notice is delivered at least once, and carries an id by which to tell a repeat.
//! It says what the alert says now, so a route that was down gets one notice and not each that it missed.

use std::time::Duration;

use nixie_domain::Urgency;

use super::{Alerts, channels::Notice, settings::ConfiguredRoute, store::outbox};
use crate::{
    Result,
    foundation::{backoff, text::excerpt},
};

const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_mins(15);

impl Alerts {
    pub(super) async fn deliver_next(&self, route: &ConfiguredRoute) -> Result<bool> {
        let name = &route.audience.name;
        let Some(mut due) = outbox::claim(&mut *self.db.pool().acquire().await?, name).await?
        else {
            return Ok(false);
        };
        due.alert.kind = route.audience.kind_for(&due.alert);
        let is_urgent = due
            .alert
            .updates
            .iter()
            .any(|update| update.number > due.told_update && update.urgency == Urgency::Urgent);
        let site = self
            .alerting
            .public_url
            .as_ref()
            .map_or("", |url| url.as_str().trim_end_matches('/'));
        let notice = Notice {
            link: format!("{site}{}", due.alert.path),
            alert: &due.alert,
            resolves: due.told_firing,
            is_urgent,
        };
        let sent = route.channel.send(&notice, &mut due.receipts).await;
        let mut db = self.db.pool().acquire().await?;
        match sent {
            Ok(()) => outbox::note_delivered(&mut db, name, &due).await?,
            Err(problem) => {
                let (problem, wait) = (
                    excerpt(&problem),
                    backoff::between(FIRST_WAIT, LONGEST_WAIT, due.failures as u32 + 1),
                );
                tracing::warn!(route = name, problem, "an alert was not delivered");
                outbox::note_failure(&mut db, name, &due, &problem, wait).await?;
            }
        }
        Ok(true)
    }
}
