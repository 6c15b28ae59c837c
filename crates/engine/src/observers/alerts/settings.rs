//! The alert routes of the config file.

use nixie_domain::{Alert, AlertKind};
use url::Url;

use super::channels::Channel;
use crate::foundation::queues::QueueSettings;

#[derive(Default)]
pub struct Alerting {
    /// What links start with.
    pub public_url: Option<Url>,
    pub routes: Vec<ConfiguredRoute>,
}

pub struct ConfiguredRoute {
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

    /// An incident can stand for several kinds, and reaches a route as one that the route has asked for.
    pub(super) fn kind_for(&self, alert: &Alert) -> AlertKind {
        let mut kinds = alert.updates.iter().flat_map(|update| &update.kinds);
        *kinds
            .find(|kind| self.on.contains(kind))
            .unwrap_or(&alert.kind)
    }
}
