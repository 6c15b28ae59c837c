//! The least that IAM has to allow for a config.

use std::collections::{BTreeMap, BTreeSet};

use nixie_aws::{Arn, Aws, queue_name};
use nixie_domain::IntakeMode;
use serde_json::{Value, json};

use super::{
    by_location,
    survey::{Survey, Surveyed},
};
use crate::{Error, Result, foundation::queues::QueueSettings};

/// Each statement's id, with its actions.
type Statement = (&'static str, &'static [&'static str]);

const LIST: Statement = (
    "ListForDoctorAndReplays",
    &[
        "cloudwatch:DescribeAlarms",
        "cloudwatch:GetMetricStatistics",
        "lambda:ListEventSourceMappings",
        "sqs:ListQueues",
    ],
);
const READ_SETTINGS: Statement = (
    "ReadSettings",
    &[
        "lambda:GetFunctionConfiguration",
        "sqs:GetQueueAttributes",
        "sqs:GetQueueUrl",
        "sqs:ListQueueTags",
    ],
);
const TAKE_IN: Statement = (
    "TakeInDeadLetters",
    &["sqs:DeleteMessage", "sqs:ReceiveMessage"],
);
const SWEEP: Statement = ("ReleaseAfterSweeps", &["sqs:ChangeMessageVisibility"]);
const REDRIVE: Statement = (
    "RedriveNatively",
    &[
        "sqs:CancelMessageMoveTask",
        "sqs:ListMessageMoveTasks",
        "sqs:StartMessageMoveTask",
    ],
);
const SEND: Statement = ("Replay", &["sqs:SendMessage"]);
const INVOKE: Statement = ("ReplayToFunctions", &["lambda:InvokeFunction"]);
const READ_LOGS: Statement = ("ReadConsumerLogs", &["logs:FilterLogEvents"]);
const READ_OBJECTS: Statement = ("ReadPayloads", &["s3:GetObject"]);
/// Without it, S3 answers for an object that is gone as for one that is forbidden.
const SEE_GONE_OBJECTS: Statement = ("SeeThatPayloadsAreGone", &["s3:ListBucket"]);
const USE_KEYS: Statement = ("UseQueueKeys", &["kms:Decrypt", "kms:GenerateDataKey"]);
const ASSUME: Statement = ("ReachOtherAccounts", &["sts:AssumeRole"]);

#[derive(Default)]
struct Permissions {
    resources: BTreeMap<Statement, BTreeSet<String>>,
    /// IAM cannot name a key by its alias, only test for one.
    key_aliases: BTreeSet<String>,
}

/// A policy document for each role to assume, and under None for Nixie's own credentials.
pub async fn least_policies(
    aws: &Aws,
    configured: &[&QueueSettings],
    metrics_namespace: Option<&str>,
) -> Result<BTreeMap<Option<String>, Value>> {
    let mut permissions = BTreeMap::from([(None, Permissions::default())]);
    permissions.entry(None).or_default().allow(LIST, "*".into());
    for (location, configured) in by_location(aws, configured) {
        let survey =
            Survey::of_queues(&aws.at(&location).await, location.clone(), &configured).await;
        for settings in configured {
            let Some(queue) = survey
                .queues
                .values()
                .find(|queue| queue.settings.is_some_and(|its| its.name == settings.name))
            else {
                return Err(Error::Setup(format!(
                    "cannot read {}; a policy needs its ARN, its sources and their keys",
                    settings.url
                )));
            };
            permissions
                .entry(location.role.clone())
                .or_default()
                .add(&survey, queue, settings);
        }
        if let Some(role) = location.role {
            permissions.entry(None).or_default().allow(ASSUME, role);
        }
    }
    let document = |(role, permissions): (Option<String>, Permissions)| {
        let statements = permissions.statements(metrics_namespace.filter(|_| role.is_none()));
        (
            role,
            json!({ "Version": "2012-10-17", "Statement": statements }),
        )
    };
    Ok(permissions.into_iter().map(document).collect())
}

impl Permissions {
    fn allow(&mut self, statement: Statement, resource: String) {
        self.resources
            .entry(statement)
            .or_default()
            .insert(resource);
    }

    fn add(&mut self, survey: &Survey, queue: &Surveyed, settings: &QueueSettings) {
        let here = queue.facts.address();
        let arn_of = |url: &String| {
            let account = url.rsplit('/').nth(1).unwrap_or(here.account);
            Arn {
                account,
                ..queue.facts.address()
            }
            .beside("sqs", queue_name(url))
        };
        let staging = settings.staging.as_ref();
        let named = settings
            .source
            .iter()
            .chain(&settings.destinations)
            .chain(staging.map(|staging| &staging.url));
        let sent_to = Vec::from_iter(named.map(arn_of).chain(queue.sources.clone()));
        let read = Vec::from_iter(
            staging
                .map(|staging| arn_of(&staging.dead_letter_url))
                .into_iter()
                .chain([queue.facts.arn.clone()]),
        );

        self.allow(LIST, "*".into());
        self.allow(READ_SETTINGS, here.beside("lambda", "function:*"));
        for (statement, arns) in [(SEND, sent_to), (TAKE_IN, read)] {
            for arn in arns {
                self.allow(
                    READ_SETTINGS,
                    Arn::of_queue(&arn).unwrap_or_default().beside("sqs", "*"),
                );
                // A move does not encrypt anew, so reading a dead letter takes its source's key.
                if let Some(key) = survey
                    .queues
                    .get(&arn)
                    .and_then(|queue| queue.facts.kms_key.as_ref())
                {
                    self.add_key(&here, key);
                }
                self.allow(statement, arn);
            }
        }
        if settings.intake == IntakeMode::Copy {
            self.allow(REDRIVE, queue.facts.arn.clone());
            self.allow(SWEEP, queue.facts.arn.clone());
        }
        if let Some(staging) = staging {
            self.allow(SWEEP, arn_of(&staging.dead_letter_url));
        }
        let in_full = |service, kind: &str, name: &String| match name.starts_with("arn:") {
            true => name.clone(),
            false => here.beside(service, &format!("{kind}:{name}")),
        };
        for function in &settings.functions {
            self.allow(INVOKE, in_full("lambda", "function", function));
        }
        for bucket in &settings.payload_buckets {
            let arn = format!("arn:{}:s3:::{}", here.partition, bucket.name);
            self.allow(READ_OBJECTS, format!("{arn}/{}*", bucket.prefix));
            self.allow(SEE_GONE_OBJECTS, arn);
        }
        for group in &settings.log_groups {
            self.allow(
                READ_LOGS,
                in_full("logs", "log-group", group)
                    .trim_end_matches(":*")
                    .to_owned()
                    + ":*",
            );
        }
    }

    fn add_key(&mut self, here: &Arn, key: &str) {
        match key.find("alias/").map(|start| &key[start..]) {
            // Its own key policy lets the account's users of SQS in.
            Some("alias/aws/sqs") => {}
            Some(alias) => _ = self.key_aliases.insert(alias.into()),
            None if key.starts_with("arn:") => self.allow(USE_KEYS, key.into()),
            None => self.allow(USE_KEYS, here.beside("kms", &format!("key/{key}"))),
        }
    }

    fn statements(self, metrics_namespace: Option<&str>) -> Vec<Value> {
        let allow = |((id, actions), resources)| {
            json!({
                "Sid": id,
                "Effect": "Allow",
                "Action": actions,
                "Resource": resources,
            })
        };
        let allow_if = |id, actions: &[&str], condition| {
            json!({
                "Sid": id,
                "Effect": "Allow",
                "Action": actions,
                "Resource": "*",
                "Condition": condition,
            })
        };
        let by_alias = (!self.key_aliases.is_empty()).then(|| {
            allow_if(
                "UseQueueKeysByAlias",
                USE_KEYS.1,
                json!({ "ForAnyValue:StringEquals": { "kms:ResourceAliases": self.key_aliases } }),
            )
        });
        let publish = metrics_namespace.map(|namespace| {
            allow_if(
                "PublishMetrics",
                &["cloudwatch:PutMetricData"],
                json!({ "StringEquals": { "cloudwatch:namespace": namespace } }),
            )
        });
        self.resources
            .into_iter()
            .map(allow)
            .chain(by_alias)
            .chain(publish)
            .collect()
    }
}
