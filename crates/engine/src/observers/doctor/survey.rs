//! What AWS says of one account's queues in one region, and what it would not say.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use futures::{StreamExt, stream};
use nixie_aws::{
    Alarm, Arn, Aws, AwsError, AwsLocation, Consumer, QueueFacts, function_name, queue_name,
};
use nixie_domain::IntakeMode;

use crate::{Result, foundation::queues::QueueSettings};

const CALLS_AT_ONCE: usize = 16;

#[derive(Default)]
pub struct Survey<'a> {
    pub location: AwsLocation,
    /// By ARN.
    pub queues: BTreeMap<String, Surveyed<'a>>,
    /// The ARNs that a redrive policy names, and SQS does not know.
    pub gone: HashSet<String>,
    /// None where they could not be read.
    pub alarms: Option<Vec<Alarm>>,
    pub consumers: Vec<Consumer>,
    /// In seconds, by function.
    pub timeouts: HashMap<String, i64>,
    /// By IAM action.
    pub gaps: BTreeMap<&'static str, Gap>,
}

#[derive(Default)]
pub struct Surveyed<'a> {
    pub facts: QueueFacts,
    /// The ARNs of the queues whose redrive policy names this one.
    pub sources: Vec<String>,
    pub settings: Option<&'a QueueSettings>,
    pub tagged_owner: Option<String>,
    pub tags_are_unknown: bool,
    /// It is in another account, whose alarms and functions these credentials do not show.
    pub is_foreign: bool,
    /// It is named as MassTransit names the companions of another queue.
    pub is_error_queue: bool,
}

pub struct Gap {
    pub first_error: AwsError,
    /// The queues or functions that it was refused for.
    pub about: Vec<String>,
}

impl<'a> Survey<'a> {
    pub async fn of_queues(
        aws: &Aws,
        location: AwsLocation,
        configured: &[&'a QueueSettings],
    ) -> Self {
        let mut survey = Self {
            location,
            ..Self::default()
        };
        let listed = survey
            .answer_or_gap("sqs:ListQueues", None, aws.queue_urls().await)
            .unwrap_or_default();
        survey.read(aws, listed.clone()).await;
        let own_account = survey
            .queues
            .values()
            .next()
            .map(|queue| queue.facts.address().account.to_owned());

        // The config may spell a URL differently, or name a queue that the listing leaves out.
        let named = configured
            .iter()
            .flat_map(|settings| [&settings.url].into_iter().chain(&settings.source));
        let listed: HashSet<_> = listed.iter().map(|url| path_of(url)).collect();
        let unlisted: BTreeSet<_> = named
            .filter(|url| !listed.contains(&path_of(url)))
            .cloned()
            .collect();
        survey.read(aws, Vec::from_iter(unlisted)).await;
        survey
            .follow_redrive_policies(aws, &listed.iter().map(|(_, name)| *name).collect())
            .await;

        let settings: HashMap<_, _> = configured
            .iter()
            .map(|&settings| (path_of(&settings.url), settings))
            .collect();
        let arns: HashSet<_> = survey.queues.keys().cloned().collect();
        for (arn, queue) in &mut survey.queues {
            queue.is_error_queue = ["_error", "_skipped"]
                .iter()
                .filter_map(|ending| arn.strip_suffix(ending))
                .any(|stem| arns.contains(stem));
            queue.settings = settings.get(&path_of(&queue.facts.url)).copied();
            queue.is_foreign = own_account
                .as_ref()
                .is_some_and(|own| own != queue.facts.address().account);
        }
        survey
    }

    pub async fn add_owners(&mut self, aws: &Aws) {
        let queues = self
            .queues
            .values()
            .map(|queue| (queue.facts.arn.clone(), queue.facts.url.clone()))
            .collect();
        for ((arn, url), owner) in
            ask_each(
                queues,
                |(_, url)| async move { aws.tagged_owner(&url).await },
            )
            .await
        {
            let owner = self.answer_or_gap("sqs:ListQueueTags", Some(queue_name(&url)), owner);
            let queue = self.queues.get_mut(&arn).expect("it was just listed");
            (queue.tags_are_unknown, queue.tagged_owner) = (owner.is_none(), owner.flatten());
        }
    }

    /// Owners, alarms and Lambda consumers.
    pub async fn add_watchers(&mut self, aws: &Aws) {
        if self.queues.is_empty() {
            return;
        }
        self.add_owners(aws).await;
        let (alarms, consumers) = tokio::join!(aws.alarms(), aws.consumers());
        self.alarms = self.answer_or_gap("cloudwatch:DescribeAlarms", None, alarms);
        self.consumers = self
            .answer_or_gap("lambda:ListEventSourceMappings", None, consumers)
            .unwrap_or_default();
        self.consumers
            .retain(|consumer| self.queues.contains_key(&consumer.queue_arn));
        let functions: BTreeSet<_> = self
            .consumers
            .iter()
            .map(|consumer| consumer.function_arn.clone())
            .collect();
        for (function, timeout) in ask_each(Vec::from_iter(functions), |function| async move {
            aws.timeout_seconds(&function).await
        })
        .await
        {
            let timeout = self.answer_or_gap(
                "lambda:GetFunctionConfiguration",
                Some(function_name(&function)),
                timeout,
            );
            self.timeouts
                .extend(timeout.map(|seconds| (function, seconds)));
        }
    }

    async fn read(&mut self, aws: &Aws, urls: Vec<String>) {
        for (url, facts) in ask_each(urls, |url| async move { aws.facts(&url).await }).await {
            if let Some(facts) =
                self.answer_or_gap("sqs:GetQueueAttributes", Some(queue_name(&url)), facts)
            {
                self.add(facts);
            }
        }
    }

    async fn follow_redrive_policies(&mut self, aws: &Aws, listed: &HashSet<&str>) {
        let policies = self.queues.values().filter_map(|queue| {
            Some((
                queue.facts.dead_letter_arn.clone()?,
                queue.facts.arn.clone(),
            ))
        });
        for (target, source) in Vec::from_iter(policies) {
            let name = Arn::of_queue(&target).unwrap_or_default().name;
            // SQS also says of a queue that it hides that there is none, so a listed one is never gone.
            if !self.queues.contains_key(&target)
                && !listed.contains(name)
                && !self.gone.contains(&target)
            {
                match self.answer_or_gap(
                    "sqs:GetQueueUrl",
                    Some(name),
                    aws.facts_by_arn(&target).await,
                ) {
                    Some(Some(facts)) => self.add(facts),
                    Some(None) => _ = self.gone.insert(target.clone()),
                    None => {}
                }
            }
            if let Some(target) = self.queues.get_mut(&target) {
                target.sources.push(source);
            }
        }
    }

    fn add(&mut self, facts: QueueFacts) {
        self.queues.entry(facts.arn.clone()).or_insert(Surveyed {
            facts,
            ..Surveyed::default()
        });
    }

    pub fn answer_or_gap<T>(
        &mut self,
        action: &'static str,
        about: Option<&str>,
        answer: Result<T, AwsError>,
    ) -> Option<T> {
        let note = |error: AwsError| {
            let first = || Gap {
                first_error: error,
                about: vec![],
            };
            self.gaps
                .entry(action)
                .or_insert_with(first)
                .about
                .extend(about.map(String::from));
        };
        answer.map_err(note).ok()
    }

    pub fn sources_of<'s>(&'s self, queue: &'s Surveyed) -> impl Iterator<Item = &'s Surveyed<'a>> {
        queue.sources.iter().map(|arn| &self.queues[arn])
    }

    /// A pair has one owner, named in the config or on any of its queues.
    pub fn owner_of(&self, queue: &Surveyed) -> Option<String> {
        let configured = queue.settings.and_then(|settings| settings.owner.clone());
        configured.or(queue.tagged_owner.clone()).or_else(|| {
            self.sources_of(queue)
                .find_map(|source| source.tagged_owner.clone())
        })
    }
}

impl Surveyed<'_> {
    /// The ARN of its dead-letter queue, or its own if it is one or has none.
    pub fn pair_arn(&self) -> &str {
        match &self.facts.dead_letter_arn {
            Some(target) if !self.is_dead_letter_queue() => target.as_str(),
            _ => self.facts.arn.as_str(),
        }
    }

    /// SQS drops a message from a standard queue's age metric after three receives, and each sweep is one.
    pub fn is_age_hidden_by_sweeps(&self) -> bool {
        let intake = self.settings.map(|settings| settings.intake);
        intake == Some(IntakeMode::Copy) && !self.facts.fifo
    }

    /// SQS does not mark the queues that Lambda, SNS, EventBridge or a framework use, so their names have to tell.
    pub fn is_dead_letter_queue(&self) -> bool {
        let looks_so = self.is_error_queue || has_dead_letter_name(self.facts.name());
        !self.sources.is_empty()
            || self.settings.is_some()
            || looks_so && self.facts.dead_letter_arn.is_none()
    }
}

/// `dlq-reprocessor` and `orders-no-dlq` are live queues.
fn has_dead_letter_name(name: &str) -> bool {
    let name = name
        .trim_end_matches(".fifo")
        .to_lowercase()
        .replace(['-', '_'], "");
    let marks_it = |(before, after): (&str, &str)| match before {
        "" => ["", "s", "queue"].contains(&after),
        _ => !["no", "without", "missing"]
            .iter()
            .any(|word| before.ends_with(word)),
    };
    ["dlq", "deadletter"]
        .into_iter()
        .filter_map(|word| name.rsplit_once(word))
        .any(marks_it)
}

/// The account and the name.
fn path_of(url: &str) -> (&str, &str) {
    let (rest, name) = url.rsplit_once('/').unwrap_or_default();
    (queue_name(rest), name)
}

pub async fn ask_each<T: Clone, Asking: Future>(
    subjects: Vec<T>,
    ask: impl Fn(T) -> Asking,
) -> Vec<(T, Asking::Output)> {
    let answers = stream::iter(subjects.clone())
        .map(ask)
        .buffered(CALLS_AT_ONCE);
    subjects
        .into_iter()
        .zip(answers.collect::<Vec<_>>().await)
        .collect()
}
