//! One `[[queues]]` table.

use std::{collections::HashSet, path::Path};

use nixie_aws::{PayloadBucket, queue_name};
use nixie_domain::{Capacity, IntakeMode, MAX_WATCH_SECONDS, Policy, Retention, check_rate};
use nixie_engine::{QueueSettings, Staging};
use serde::Deserialize;
use toml::Spanned;
use url::Url;

use super::{
    ConfigError, alerts::ThresholdTable, duration, location, protobuf::ProtobufTable, require,
    web_address,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Queue {
    name: Spanned<String>,
    url: Spanned<String>,
    region: Option<Spanned<String>>,
    role: Option<Spanned<String>>,
    external_id: Option<Spanned<String>>,
    intake: Option<IntakeMode>,
    owner: Option<String>,
    source: Option<Spanned<String>>,
    #[serde(default)]
    business_keys: Vec<Spanned<String>>,
    #[serde(default)]
    mask: Vec<Spanned<String>>,
    #[serde(default)]
    error: Vec<Spanned<String>>,
    #[serde(default)]
    kind: Vec<Spanned<String>>,
    protobuf: Option<ProtobufTable>,
    #[serde(default)]
    log_groups: Vec<Spanned<String>>,
    log_filter: Option<String>,
    #[serde(default)]
    destinations: Vec<Spanned<String>>,
    #[serde(default)]
    functions: Vec<Spanned<String>>,
    #[serde(default)]
    payload_buckets: Vec<Spanned<String>>,
    staging: Option<StagingPair>,
    stale_after: Option<Spanned<String>>,
    capacity: Option<Spanned<Capacity>>,
    policy: Option<Spanned<Policy>>,
    #[serde(default)]
    alerts: ThresholdTable,
    #[serde(default)]
    drill: bool,
    #[serde(default)]
    retention: RetentionTable,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct RetentionTable {
    replayed: Option<Spanned<String>>,
    discarded: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StagingPair {
    url: Spanned<String>,
    dlq: Spanned<String>,
}

fn queue_address(text: &Spanned<String>) -> Result<Url, ConfigError> {
    let rule = "write a queue's URL, such as \"https://sqs.eu-west-1.amazonaws.com/123456789012/orders-dlq\", not its name or ARN";
    web_address(text)
        .filter(|url| !url.path().ends_with('/'))
        .ok_or_else(|| ConfigError(text.span(), rule.into()))
}

fn payload_buckets(texts: &[Spanned<String>]) -> Result<Vec<PayloadBucket>, ConfigError> {
    let rule = "`payload_buckets` are S3 buckets' names with any prefix and no wildcard, such as \"large-payloads\" or \"large-payloads/orders/\"";
    let parse = |text: &Spanned<String>| {
        PayloadBucket::parse(text.as_ref()).ok_or_else(|| ConfigError(text.span(), rule.into()))
    };
    texts.iter().map(parse).collect()
}

/// `config` is the config file's own path.
pub fn settings(queues: Vec<Queue>, config: &Path) -> Result<Vec<QueueSettings>, ConfigError> {
    let live = queues
        .iter()
        .flat_map(|queue| queue.source.iter().chain(&queue.destinations));
    let mut sent_to = live.map(queue_address).collect::<Result<HashSet<_>, _>>()?;
    let stagings: Vec<_> = queues
        .iter()
        .filter_map(|queue| queue.staging.as_ref())
        .collect();
    for StagingPair { url, .. } in &stagings {
        require(
            !sent_to.contains(&queue_address(url)?),
            url,
            "this is a real destination too; a rehearsal needs a queue of its own",
        )?;
    }
    sent_to.extend(
        stagings
            .iter()
            .filter_map(|staging| web_address(&staging.url)),
    );

    let (mut names, mut urls) = (HashSet::new(), HashSet::new());
    let never_a_source = "this is a `source` or a destination, and Nixie never receives from one; name its dead-letter queue";
    for Queue { name, url, .. } in &queues {
        require(
            names.insert(name.as_ref()),
            name,
            "another queue has this name; give each its own",
        )?;
        require(!sent_to.contains(&queue_address(url)?), url, never_a_source)?;
        require(
            urls.insert(queue_address(url)?),
            url,
            "another queue has this URL; list each dead-letter queue once",
        )?;
    }
    for StagingPair { dlq, .. } in stagings {
        require(!sent_to.contains(&queue_address(dlq)?), dlq, never_a_source)?;
        require(
            !urls.contains(&queue_address(dlq)?),
            dlq,
            "Nixie takes this queue in, and would store a rehearsal's copies as real messages",
        )?;
    }
    queues
        .into_iter()
        .map(|queue| queue.into_settings(config))
        .collect()
}

impl Queue {
    fn into_settings(self, config: &Path) -> Result<QueueSettings, ConfigError> {
        let name = self.name.as_ref();
        require(
            (1..=80).contains(&name.trim().chars().count()) && !name.contains(char::is_control),
            &self.name,
            "a queue's `name` has 1 to 80 characters",
        )?;
        let choose = "this queue has no `intake`; add intake = \"move\" to move its messages into Postgres, or \"copy\" to leave them in SQS too";
        let intake = self
            .intake
            .ok_or_else(|| ConfigError(self.name.span(), choose.into()))?;
        for (key, pointers) in [
            ("business_keys", &self.business_keys),
            ("mask", &self.mask),
            ("error", &self.error),
            ("kind", &self.kind),
        ] {
            for pointer in pointers {
                require(
                    pointer.as_ref().starts_with('/'),
                    pointer,
                    &format!(
                        "`{key}` lists JSON Pointers, which start with a slash, such as \"/order/id\""
                    ),
                )?;
            }
        }
        for group in &self.log_groups {
            let fits = |character: char| {
                character.is_ascii_alphanumeric() || "-_./#:*".contains(character)
            };
            require(
                !group.as_ref().is_empty() && group.as_ref().chars().all(fits),
                group,
                "`log_groups` are CloudWatch Logs groups' names or ARNs, such as \"/aws/lambda/orders\"",
            )?;
        }
        for function in &self.functions {
            let fits =
                |character: char| character.is_ascii_alphanumeric() || "-_.:$".contains(character);
            require(
                !function.as_ref().is_empty() && function.as_ref().chars().all(fits),
                function,
                "`functions` are Lambda functions' names or ARNs",
            )?;
        }
        let mut names = HashSet::new();
        for url in self.source.iter().chain(&self.destinations) {
            require(
                names.insert(queue_name(url.as_ref())),
                url,
                "a request names its destination, and another one has this name",
            )?;
        }
        if let Some(capacity) = &self.capacity {
            require(
                capacity.as_ref().is_sound(),
                capacity,
                "`workers` and `seconds_per_message` are above 0, and `live_per_day` is at least 0",
            )?;
        }
        if let Some(policy) = &self.policy {
            check_policy(policy, self.staging.is_some())?;
        }
        let staging = self.staging.iter().flat_map(|pair| [&pair.url, &pair.dlq]);
        let urls = [&self.url]
            .into_iter()
            .chain(&self.source)
            .chain(&self.destinations)
            .chain(staging);
        let location = location::of_queue(urls, [&self.region, &self.role, &self.external_id])?;
        let plain =
            |list: Vec<Spanned<String>>| list.into_iter().map(Spanned::into_inner).collect();
        let seconds = |key, text| Ok(duration(key, text)?.map(|time| time.as_secs() as i64));
        Ok(QueueSettings {
            name: self.name.into_inner(),
            url: self.url.into_inner(),
            location,
            intake,
            owner: self.owner,
            source: self.source.map(Spanned::into_inner),
            business_keys: plain(self.business_keys),
            masked: plain(self.mask),
            errors: plain(self.error),
            kinds: plain(self.kind),
            protobuf: self.protobuf.map(|table| table.load(config)).transpose()?,
            log_groups: plain(self.log_groups),
            log_filter: self.log_filter,
            destinations: plain(self.destinations),
            functions: plain(self.functions),
            payload_buckets: payload_buckets(&self.payload_buckets)?,
            staging: self.staging.map(|pair| Staging {
                url: pair.url.into_inner(),
                dead_letter_url: pair.dlq.into_inner(),
            }),
            stale_after: duration("stale_after", self.stale_after)?,
            capacity: self.capacity.map(Spanned::into_inner),
            policy: self.policy.map(Spanned::into_inner).unwrap_or_default(),
            alerts: self.alerts.thresholds()?,
            drill: self.drill,
            retention: Retention {
                replayed_seconds: seconds("replayed", self.retention.replayed)?,
                discarded_seconds: seconds("discarded", self.retention.discarded)?,
            },
        })
    }
}

fn check_policy(table: &Spanned<Policy>, has_staging: bool) -> Result<(), ConfigError> {
    let policy = table.as_ref();
    [
        (policy.approvers >= 1, "`approvers` is at least 1"),
        (
            !policy.require_rehearsal || has_staging,
            "`require_rehearsal` needs the queue's `staging`",
        ),
        (
            policy
                .max_rate_per_second
                .is_none_or(|rate| check_rate(rate).is_ok()),
            "`max_rate_per_second` is at least 0.001",
        ),
        (
            (0..=MAX_WATCH_SECONDS).contains(&policy.min_observe_seconds),
            "`min_observe_seconds` is from 0 to 1209600",
        ),
        (
            policy
                .max_tolerance
                .is_none_or(|share| (0.0..=1.0).contains(&share)),
            "`max_tolerance` is from 0 to 1",
        ),
        (
            policy.max_canary.is_none_or(|size| size >= 1),
            "`max_canary` is at least 1",
        ),
        (
            policy.max_backlog.is_none_or(|bound| bound >= 1),
            "`max_backlog` is at least 1",
        ),
    ]
    .into_iter()
    .try_for_each(|(holds, rule)| require(holds, table, rule))
}
