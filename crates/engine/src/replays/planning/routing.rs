//! Where each message goes. An address inside a message counts only if it is configured.

use std::collections::HashMap;

use nixie_aws::{Aws, Consumer, MAX_EVENT_BYTES, QueueFacts, function_name, queue_name};
use nixie_domain::{Destination, Problem, ReplayRequest, time_to_fail};
use nixie_letters::{Letter, Remark, passes_filters};

use super::store::candidates::Candidate;
use crate::{Result, foundation::queues::QueueSettings};

/// What AWS recommends, for a source that has no redrive policy to say.
const USUAL_RECEIVE_COUNT: i64 = 5;

pub struct Route {
    pub destination: Destination,
    pub watch_seconds: i64,
    /// The queue's Lambda mappings, as far as Nixie may see them.
    mappings: Vec<Consumer>,
}

pub fn max_receives(queue: &QueueFacts) -> i64 {
    queue.max_receive_count.unwrap_or(USUAL_RECEIVE_COUNT)
}

/// Long enough for a message to fail every receive and be moved, given how long others have `taken`.
pub fn watch_seconds(queue: &QueueFacts, taken: Option<f64>) -> i64 {
    queue.delay_seconds + time_to_fail(queue.visibility_seconds, max_receives(queue), taken) as i64
}

impl Route {
    pub fn to_queue(queue: &QueueFacts) -> Self {
        let destination = Destination {
            name: queue_name(&queue.url).into(),
            url: queue.url.clone(),
            arn: queue.arn.clone(),
            fifo: queue.fifo,
            function: false,
            max_message_size: queue.max_message_size,
            dead_letter_arn: queue.dead_letter_arn.clone(),
            messages: 0,
        };
        Self {
            destination,
            watch_seconds: watch_seconds(queue, None),
            mappings: vec![],
        }
    }

    pub fn remarks(&self) -> impl Iterator<Item = &'static str> {
        let is_off =
            !self.mappings.is_empty() && self.mappings.iter().all(|mapping| !mapping.enabled);
        let filters = self
            .mappings
            .iter()
            .any(|mapping| !mapping.filters.is_empty());
        let remarks = [
            is_off.then_some(
                "The destination's Lambda mapping is disabled, so they wait in the queue until \
                 someone enables it.",
            ),
            filters.then_some(
                "The destination's Lambda mapping has a filter, and deletes a message that \
                 misses it unhandled. That looks like a success.",
            ),
        ];
        remarks.into_iter().flatten()
    }

    /// Whether any mapping's filter would drop the letter, since any of the mappings may receive it.
    pub fn filters_out(&self, letter: &Letter) -> bool {
        self.mappings
            .iter()
            .any(|mapping| passes_filters(&mapping.filters, letter) == Some(false))
    }

    /// A function answers at once, so there is nothing to watch for.
    fn to_function(function: &str) -> Self {
        let destination = Destination {
            name: function_name(function).into(),
            url: function.into(),
            arn: function.into(),
            fifo: false,
            function: true,
            max_message_size: MAX_EVENT_BYTES,
            dead_letter_arn: None,
            messages: 0,
        };
        Self {
            destination,
            watch_seconds: 0,
            mappings: vec![],
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum RouteKey {
    Queue(String),
    Function(String),
    /// Back to the queue that SQS moved it from.
    Source(String),
    /// To the only queue whose redrive policy names this one.
    OnlySource,
}

/// What a request can name as its destination.
pub fn choices(settings: &QueueSettings) -> impl Iterator<Item = (&str, RouteKey)> {
    let queues = settings
        .source
        .iter()
        .chain(&settings.destinations)
        .map(|url| (queue_name(url), RouteKey::Queue(url.clone())));
    queues.chain(settings.functions.iter().map(|function| {
        (
            function_name(function),
            RouteKey::Function(function.clone()),
        )
    }))
}

pub struct Router<'a> {
    aws: &'a Aws,
    settings: &'a QueueSettings,
    chosen: Option<RouteKey>,
    /// AWS's own redrive cannot invoke a function.
    functions: &'a [String],
    routes: HashMap<RouteKey, Option<Route>>,
}

impl<'a> Router<'a> {
    pub fn new(aws: &'a Aws, settings: &'a QueueSettings, request: &ReplayRequest) -> Result<Self> {
        let usable = || {
            choices(settings)
                .filter(|(_, key)| !request.native || matches!(key, RouteKey::Queue(_)))
        };
        let choose = |asked: &str| {
            usable()
                .find(|(name, _)| *name == asked)
                .map(|(_, key)| key)
                .ok_or_else(|| {
                    let names: Vec<_> = usable().map(|(name, _)| name).collect();
                    let names = if names.is_empty() {
                        "none".into()
                    } else {
                        names.join(", ")
                    };
                    Problem::Invalid(format!(
                        "“{asked}” is not a configured destination of this queue. It has: {names}."
                    ))
                })
        };
        let chosen = request.destination.as_deref().map(choose).transpose()?;
        let functions = if request.native {
            &[][..]
        } else {
            &settings.functions
        };
        Ok(Self {
            aws,
            settings,
            chosen,
            functions,
            routes: HashMap::new(),
        })
    }

    pub async fn route(&mut self, candidate: &Candidate) -> Result<Option<&Route>> {
        let Some(key) = self.key_of(candidate) else {
            return Ok(None);
        };
        if !self.routes.contains_key(&key) {
            let route = self.look_up(&key).await?;
            self.routes.insert(key.clone(), route);
        }
        Ok(self.routes[&key].as_ref())
    }

    /// AWS redrives only a queue that is some other queue's redrive target.
    pub async fn has_a_source(&self) -> Result<bool> {
        let own = Some(self.aws.facts(&self.settings.url).await?.arn);
        Ok(self
            .routes
            .values()
            .flatten()
            .any(|route| route.destination.dead_letter_arn == own)
            || !self.aws.sources_of(&self.settings.url).await?.is_empty())
    }

    /// Whether any message was routed by the config, because it names no source.
    pub fn needed_settings(&self) -> bool {
        self.routes
            .keys()
            .any(|key| !matches!(key, RouteKey::Source(_)))
    }

    /// Whether a message names a destination that is not configured, and so would go to the queue's source instead.
    pub fn diverts(&self, candidate: &Candidate) -> bool {
        self.chosen.is_none()
            && candidate.source_arn.is_none()
            && candidate.claimed_destination.is_some()
            && self.claimed(candidate).is_none()
    }

    fn claimed(&self, candidate: &Candidate) -> Option<RouteKey> {
        // Older MassTransit names no input queue, but names its error queue after it.
        let by_name = || {
            let name = queue_name(&self.settings.url);
            name.strip_suffix("_error")
                .or(name.strip_suffix("_skipped"))
                .filter(|_| candidate.has(Remark::DropsMassTransitHeaders))
        };
        let claimed = candidate.claimed_destination.as_ref();
        let claimed = claimed.map(|name| name.0.as_str()).or_else(by_name)?;
        let function = self.functions.iter().find(|function| {
            claimed.contains(":function:") && nixie_letters::same_function(function, claimed)
        });
        let queue = || {
            self.settings
                .source
                .iter()
                .chain(&self.settings.destinations)
                .find(|url| queue_name(url) == claimed)
        };
        function
            .cloned()
            .map(RouteKey::Function)
            .or_else(|| queue().cloned().map(RouteKey::Queue))
    }

    fn key_of(&self, candidate: &Candidate) -> Option<RouteKey> {
        match (&candidate.source_arn, self.functions) {
            _ if self.chosen.is_some() => self.chosen.clone(),
            (Some(arn), _) => Some(RouteKey::Source(arn.clone())),
            // The queue's source can be another target of the same rule, which has had the event.
            _ if candidate.has(Remark::TargetNotAQueue) => None,
            (_, [_, ..]) if candidate.has(Remark::EventOnly) => self.claimed(candidate),
            // With several functions, a person has to choose.
            (_, [only, others @ ..]) if candidate.has(Remark::FunctionNotNamed) => {
                others.is_empty().then(|| RouteKey::Function(only.clone()))
            }
            _ => self.claimed(candidate).or_else(|| {
                Some(
                    self.settings
                        .source
                        .clone()
                        .map_or(RouteKey::OnlySource, RouteKey::Queue),
                )
            }),
        }
    }

    async fn look_up(&self, key: &RouteKey) -> Result<Option<Route>> {
        let queue = match key {
            RouteKey::Function(function) => return Ok(Some(Route::to_function(function))),
            RouteKey::Queue(url) => Some(self.aws.facts(url).await?),
            RouteKey::Source(arn) => self.aws.facts_by_arn(arn).await?,
            RouteKey::OnlySource => {
                let mut sources = self.aws.sources_of(&self.settings.url).await?;
                sources.pop().filter(|_| sources.is_empty())
            }
        };
        let Some(queue) = queue else {
            return Ok(None);
        };
        Ok(Some(Route {
            // Most consumers are no function, and Nixie need not be allowed to ask.
            mappings: self.aws.consumers_of(&queue.arn).await.unwrap_or_default(),
            ..Route::to_queue(&queue)
        }))
    }
}
