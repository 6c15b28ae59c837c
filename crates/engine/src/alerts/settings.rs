use std::time::Duration;

use nixie_domain::AlertKind;
use url::Url;

use super::Channel;
use crate::QueueSettings;

#[derive(Default)]
pub struct Alerting {
    /// What links start with.
    pub public_url: Option<Url>,
    pub routes: Vec<Route>,
}

pub struct Route {
    pub audience: Audience,
    pub channel: Channel,
}

/// What a route hears of. An empty list means all.
pub struct Audience {
    pub name: String,
    pub owners: Vec<String>,
    pub on: Vec<AlertKind>,
}

impl Audience {
    pub(crate) fn hears(&self, queue: &QueueSettings, kind: AlertKind) -> bool {
        let owns = queue
            .owner
            .as_ref()
            .is_some_and(|owner| self.owners.contains(owner));
        (owns || self.owners.is_empty()) && (self.on.contains(&kind) || self.on.is_empty())
    }
}

#[derive(Clone, Copy)]
pub struct Thresholds {
    pub depth: Option<i64>,
    pub oldest_age: Duration,
    pub near_expiry: Duration,
    pub stalled_after: Duration,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            depth: None,
            oldest_age: Duration::from_hours(24),
            near_expiry: Duration::from_hours(24),
            stalled_after: Duration::from_mins(2),
        }
    }
}
