//! An event for PagerDuty's Events API v2.

use nixie_domain::AlertKind::*;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::Url;

use super::Notice;

pub fn events_url() -> Url {
    Url::parse("https://events.pagerduty.com/v2/enqueue").expect("it is a URL")
}

pub fn event(notice: &Notice, routing_key: &SecretString) -> Value {
    let (alert, routing_key) = (notice.alert, routing_key.expose_secret());
    if notice.resolves {
        return json!({ "routing_key": routing_key, "event_action": "resolve", "dedup_key": alert.key });
    }
    let severity = match alert.kind {
        ApprovalWaiting | Checkpoint | Test => "info",
        _ if !notice.is_urgent => "warning",
        ReplayPaused | OldestAge | Backlog => "warning",
        NearExpiry | StalledIntake | TrailChanged | Restored => "critical",
        FirstMessage | NewClass | Depth | CameBack | ReplayHalted | InDoubt | BreakGlass
        | StoredRaw | Surge => "error",
    };
    json!({
        "routing_key": routing_key,
        "event_action": "trigger",
        "dedup_key": alert.key,
        "payload": {
            "summary": alert.summary,
            "source": alert.queue.as_deref().unwrap_or("nixie"),
            "severity": severity,
            "timestamp": alert.latest().at,
            "class": alert.kind,
            "custom_details": { "detail": alert.detail },
        },
        "client": "Nixie",
        "client_url": notice.link,
        "links": [{ "href": notice.link, "text": "Open in Nixie" }],
    })
}
