//! Finding the dead-letter queues that a first config should list, and what it can say of each.

use std::collections::{BTreeSet, HashMap};

use nixie_aws::{Aws, AwsError, AwsLocation, Consumer, QueueFacts, Sweep, default_log_group};
use nixie_letters::KeySample;

use super::survey::{Survey, Surveyed, ask_each};

const SAMPLE_SIZE: i64 = 20;

pub struct Discovered {
    pub facts: QueueFacts,
    /// With its region spelt out.
    pub location: AwsLocation,
    pub owner: Option<String>,
    /// The URLs of the queues whose redrive policy names it. With none, only its name says what it is.
    pub sources: Vec<String>,
    /// Those of the Lambda functions that read its sources. None if the functions could not be listed.
    pub log_groups: Option<LogGroups>,
    /// JSON Pointers, best first.
    pub business_keys: Vec<String>,
    pub why_not_sampled: Option<&'static str>,
}

#[derive(Default)]
pub struct LogGroups {
    pub known: BTreeSet<String>,
    /// Lambda's defaults, for the functions whose settings could not be read.
    pub guessed: BTreeSet<String>,
}

/// The Lambda functions that read a location's queues.
struct Functions {
    consumers: Vec<Consumer>,
    /// By function ARN.
    log_groups: HashMap<String, String>,
}

impl Discovered {
    pub fn can_be_sampled(&self) -> bool {
        self.why_not_sampled.is_none() && self.facts.depth.visible > 0
    }
}

/// The dead-letter queues of one location, and what could not be read there. It receives nothing.
pub async fn discover(aws: &Aws, location: &AwsLocation) -> (Vec<Discovered>, Vec<String>) {
    let (aws, location) = (aws.at(location).await, aws.in_full(location));
    let mut survey = Survey::of_queues(&aws, location.clone(), &[]).await;
    survey.add_owners(&aws).await;
    let functions = Functions::of(&aws, &mut survey).await;
    let found = |queue: &Surveyed| Discovered {
        facts: queue.facts.clone(),
        location: location.clone(),
        owner: survey.owner_of(queue),
        sources: survey
            .sources_of(queue)
            .map(|source| source.facts.url.clone())
            .collect(),
        log_groups: functions.as_ref().map(|all| all.log_groups_for(queue)),
        business_keys: vec![],
        why_not_sampled: why_not_sampled(queue, functions.as_ref()),
    };
    let queues = survey
        .queues
        .values()
        .filter(|queue| queue.is_dead_letter_queue());
    let gaps = survey
        .gaps
        .iter()
        .map(|(action, gap)| format!("{action} failed. {}", gap.first_error));
    (queues.map(found).collect(), gaps.collect())
}

impl Functions {
    async fn of(aws: &Aws, survey: &mut Survey<'_>) -> Option<Self> {
        let queues = survey.queues.values();
        let sources: BTreeSet<_> = queues.flat_map(|queue| queue.sources.clone()).collect();
        let listed = match sources.is_empty() {
            true => Ok(vec![]),
            false => aws.consumers().await,
        };
        let consumers = survey.answer_or_gap("lambda:ListEventSourceMappings", None, listed)?;
        let functions: BTreeSet<_> = consumers
            .iter()
            .filter(|consumer| sources.contains(&consumer.queue_arn))
            .map(|consumer| consumer.function_arn.clone())
            .collect();
        let ask = |function: String| async move { aws.log_group_of(&function).await };
        let mut log_groups = HashMap::new();
        for (function, group) in ask_each(Vec::from_iter(functions), ask).await {
            let group = survey.answer_or_gap("lambda:GetFunctionConfiguration", None, group);
            log_groups.extend(group.map(|group| (function, group)));
        }
        Some(Self {
            consumers,
            log_groups,
        })
    }

    fn log_groups_for(&self, queue: &Surveyed) -> LogGroups {
        let mut groups = LogGroups::default();
        let consumers = self.consumers.iter();
        for consumer in consumers.filter(|consumer| queue.sources.contains(&consumer.queue_arn)) {
            let function = &consumer.function_arn;
            match self.log_groups.get(function) {
                Some(group) => groups.known.insert(group.clone()),
                None => groups.guessed.insert(default_log_group(function)),
            };
        }
        groups
    }

    fn read_from(&self, queue: &QueueFacts) -> bool {
        let mut consumers = self.consumers.iter();
        consumers.any(|consumer| consumer.enabled && consumer.queue_arn == queue.arn)
    }
}

/// SQS has no peek, and a receive must not move a message on or keep it from a consumer. Not every consumer can be
/// listed, but one that is at work has messages in flight.
fn why_not_sampled(queue: &Surveyed, functions: Option<&Functions>) -> Option<&'static str> {
    let facts = &queue.facts;
    if queue.sources.is_empty() {
        Some("it may be a live queue")
    } else if facts.dead_letter_arn.is_some() {
        Some("it has its own redrive policy")
    } else if facts.depth.in_flight > 0 {
        Some("something else is receiving from it")
    } else if functions.is_some_and(|functions| functions.read_from(facts)) {
        Some("a Lambda function reads it")
    } else {
        None
    }
}

/// Looks at a few messages of each queue that can be sampled, which raises their receive counts.
/// Gives the first thing that went wrong.
pub async fn propose_business_keys(aws: &Aws, queues: &mut [Discovered]) -> Option<String> {
    let mut problem = None;
    for queues in queues.chunk_by_mut(|one, next| one.location == next.location) {
        let aws = &aws.at(&queues[0].location).await;
        let queues = Vec::from_iter(queues.iter_mut().filter(|queue| queue.can_be_sampled()));
        let facts = Vec::from_iter(queues.iter().map(|queue| queue.facts.clone()));
        let samples = ask_each(facts, |facts| sample_of(aws, facts)).await;
        for (queue, (_, sample)) in queues.into_iter().zip(samples) {
            match sample {
                Ok(sample) => queue.business_keys = sample.business_keys(),
                Err(error) => {
                    queue.why_not_sampled = Some("sqs:ReceiveMessage failed");
                    problem = problem.or(Some(format!("sqs:ReceiveMessage failed. {error}")));
                }
            }
        }
    }
    problem
}

/// Keeps what it has seen hidden until the end, so that each message is received only once.
async fn sample_of(aws: &Aws, queue: QueueFacts) -> Result<KeySample, AwsError> {
    let mut sweep = Sweep::new(aws, &queue.url, queue.depth.visible.min(SAMPLE_SIZE));
    let mut sample = KeySample::default();
    let outcome = loop {
        let received = match sweep.next().await {
            Ok(received) => received,
            Err(error) => break Err(error),
        };
        for one in &received {
            sample.add(&one.letter);
        }
        // A hidden FIFO message blocks its group, so a second receive may only wait.
        if queue.fifo || received.is_empty() || sweep.unseen() == 0 {
            break Ok(sample);
        }
    };
    sweep.release().await;
    outcome
}
