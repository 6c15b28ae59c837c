//! The settings of a process, and how they are shown under the config file's own keys.

use std::sync::Arc;

use nixie_domain::{Action, Actor, Configured, Subject, span};
use serde_json::{Value, json};

use crate::{
    Result,
    desk::people::SignOn,
    foundation::{database::Database, queues::QueueSettings},
    observers::{alerts::Alerting, mail::MailSettings},
};

pub struct Settings {
    pub queues: Vec<QueueSettings>,
    /// How long a request waits for approval.
    pub request_expiry: time::Duration,
    /// How long a failure waits for its message.
    pub keep_failures_for: std::time::Duration,
    pub alerting: Arc<Alerting>,
    /// Where in CloudWatch to publish Nixie's own metrics, if anywhere.
    pub metrics_namespace: Option<String>,
    pub sign_on: SignOn,
    /// Set if there is a mail server.
    pub mail: Option<Arc<MailSettings>>,
    pub checkpoint_every: std::time::Duration,
    /// How far SQS's counts can lag behind, if not as far as its endpoint suggests.
    pub count_lag: Option<std::time::Duration>,
}

/// Shows the settings that this process runs with.
#[derive(Clone)]
pub struct Configuration {
    pub(crate) db: Database,
    pub(crate) settings: Arc<Settings>,
    pub(crate) count_lag: time::Duration,
}

impl Configuration {
    pub async fn get(&self, actor: &Actor) -> Result<Vec<Configured>> {
        let scope = self
            .db
            .authorize(actor, Action::ReadConfiguration, &Subject::Configuration)
            .await?;
        let settings = &self.settings;
        let top = json!({
            "request_expiry_hours": settings.request_expiry.as_seconds_f64() / 3600.0,
            "keep_failures_for": words(settings.keep_failures_for),
            "count_lag": words(self.count_lag.unsigned_abs()),
            "checkpoint_every": words(settings.checkpoint_every),
            "sso": settings.sign_on.provider.as_ref().map(|label| {
                json!({
                    "label": label,
                    "passwords": settings.sign_on.passwords,
                    "tokens_lapse_after": words(settings.sign_on.tokens_lapse_after),
                })
            }),
            "public_url": settings.alerting.public_url,
            "cloudwatch": { "namespace": settings.metrics_namespace },
        });
        let queues = settings
            .queues
            .iter()
            .filter(|queue| scope.includes(&queue.name))
            .map(|queue| table(Some(&queue.name), of_queue(queue)));
        Ok([table(None, top)].into_iter().chain(queues).collect())
    }
}

fn of_queue(queue: &QueueSettings) -> Value {
    json!({
        "url": queue.url,
        "region": queue.location.region,
        "role": queue.location.role,
        "intake": queue.intake,
        "owner": queue.owner,
        "source": queue.source,
        "business_keys": queue.business_keys,
        "mask": queue.masked,
        "error": queue.errors,
        "kind": queue.kinds,
        "protobuf": queue.protobuf.as_ref().map(|it| json!({ "descriptor_set": it.file, "message": it.message })),
        "log_groups": queue.log_groups,
        "log_filter": queue.log_filter,
        "destinations": queue.destinations,
        "functions": queue.functions,
        "payload_buckets": Vec::from_iter(queue.payload_buckets.iter().map(ToString::to_string)),
        "staging": queue.staging.as_ref().map(|staging| json!({ "url": staging.url, "dlq": staging.dead_letter_url })),
        "stale_after": queue.stale_after.map(words),
        "capacity": queue.capacity,
        "policy": queue.policy,
        "alerts": {
            "depth": queue.alerts.depth,
            "oldest_age": queue.alerts.oldest_age.map(words),
            "near_expiry": words(queue.alerts.near_expiry),
            "stalled_after": words(queue.alerts.stalled_after),
        },
        "retention": {
            "replayed": queue.retention.replayed_seconds.map(span),
            "discarded": queue.retention.discarded_seconds.map(span),
        },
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
