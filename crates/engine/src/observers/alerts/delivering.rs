//! Working off the outbox. A notice is delivered at least once, and carries an id by which to tell a repeat.
//! It says what the alert says now, so a route that was down gets one notice and not each that it missed.

use std::time::Duration;

use nixie_domain::Medium;

use nixie_domain::Urgency;

use super::{Alerts, channels::Notice, settings::ConfiguredRoute, store::outbox};
use crate::{
    Result,
    foundation::{backoff, text::excerpt},
};

const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_mins(15);
/// Both are shorter than a claim on a delivery, so that no other process sends it meanwhile.
const POST_SECONDS: u64 = 10;
/// A mail server answers once for each address.
const MAIL_SECONDS: u64 = 25;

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
        let seconds = match route.channel.medium() {
            Medium::Email => MAIL_SECONDS,
            _ => POST_SECONDS,
        };
        let sent =
            tokio::time::timeout(Duration::from_secs(seconds), route.channel.send(&notice)).await;
        let mut db = self.db.pool().acquire().await?;
        match sent.unwrap_or_else(|_| Err(format!("It did not answer within {seconds} seconds"))) {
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
