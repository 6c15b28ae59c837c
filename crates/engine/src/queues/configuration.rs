//! The running configuration, under the config file's own keys.

use nixie_domain::{Action, Actor, Configured, span};
use serde_json::{Value, json};

use super::QueueSettings;
use crate::{Engine, Result};

impl Engine {
    pub async fn configuration(&self, actor: &Actor) -> Result<Vec<Configured>> {
        self.db
            .authorize(actor, Action::ReadConfiguration, "configuration")
            .await?;
        let top = json!({
            "request_expiry_hours": self.request_expiry.as_seconds_f64() / 3600.0,
            "keep_failures_for": words(self.keep_failures_for),
            "count_lag": words(self.count_lag().unsigned_abs()),
            "checkpoint_every": words(self.checkpoint_every),
            "sso": self.sign_on.provider.as_ref().map(|label| {
                json!({ "label": label, "passwords": self.sign_on.passwords, "tokens_lapse_after": words(self.sign_on.tokens_lapse_after) })
            }),
            "public_url": self.alerting.public_url,
            "cloudwatch": { "namespace": self.metrics_namespace },
        });
        let queues = self
            .watched
            .iter()
            .filter(|watched| {
                actor
                    .within(&watched.settings.name)
                    .may(Action::ReadConfiguration)
                    .is_ok()
            })
            .map(|watched| table(Some(&watched.settings.name), of_queue(&watched.settings)));
        Ok([table(None, top)].into_iter().chain(queues).collect())
    }
}

fn of_queue(queue: &QueueSettings) -> Value {
    json!({
        "url": queue.url,
        "region": queue.place.region,
        "role": queue.place.role,
        "intake": queue.intake,
        "owner": queue.owner,
        "source": queue.source,
        "business_keys": queue.business_keys,
        "mask": queue.masked,
        "log_groups": queue.log_groups,
        "log_filter": queue.log_filter,
        "destinations": queue.destinations,
        "functions": queue.functions,
        "staging": queue.staging.as_ref().map(|staging| json!({ "url": staging.url, "dlq": staging.dead_letter_url })),
        "stale_after": queue.stale_after.map(words),
        "capacity": queue.capacity,
        "policy": queue.policy,
        "alerts": {
            "depth": queue.alerts.depth,
            "oldest_age": words(queue.alerts.oldest_age),
            "near_expiry": words(queue.alerts.near_expiry),
            "stalled_after": words(queue.alerts.stalled_after),
        },
        "retention": { "replayed": queue.retention.replayed_seconds.map(span), "discarded": queue.retention.discarded_seconds.map(span) },
        "drill": queue.drill,
    })
}

fn words(duration: std::time::Duration) -> String {
    span(duration.as_secs() as i64)
}

fn table(queue: Option<&String>, values: Value) -> Configured {
    let mut settings = vec![];
    flatten("", values, &mut settings);
    Configured {
        queue: queue.cloned(),
        settings,
    }
}

/// What is not set is left out.
fn flatten(key: &str, value: Value, settings: &mut Vec<(String, String)>) {
    match value {
        Value::Null => {}
        Value::Array(items) if items.is_empty() => {}
        Value::Object(members) => {
            for (name, value) in members {
                flatten(
                    format!("{key}.{name}").trim_start_matches('.'),
                    value,
                    settings,
                );
            }
        }
        value => settings.push((key.into(), value.to_string())),
    }
}
