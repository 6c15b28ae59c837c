//! Finding the dead-letter queues that a first config should list.

use nixie_aws::{Aws, AwsLocation};

use super::survey::{Survey, Surveyed};

pub struct Discovered {
    pub url: String,
    /// With its region spelt out.
    pub location: AwsLocation,
    pub owner: Option<String>,
    /// The URLs of the queues whose redrive policy names it. With none, only its name says what it is.
    pub sources: Vec<String>,
    pub has_redrive_policy: bool,
}

/// The dead-letter queues of one location, and what could not be read there.
pub async fn discover(aws: &Aws, location: &AwsLocation) -> (Vec<Discovered>, Vec<String>) {
    let (aws, location) = (aws.at(location).await, aws.in_full(location));
    let mut survey = Survey::of_queues(&aws, location.clone(), &[]).await;
    survey.add_owners(&aws).await;
    let found = |queue: &Surveyed| Discovered {
        url: queue.facts.url.clone(),
        location: location.clone(),
        owner: survey.owner_of(queue),
        sources: survey
            .sources_of(queue)
            .map(|source| source.facts.url.clone())
            .collect(),
        has_redrive_policy: queue.facts.dead_letter_arn.is_some(),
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
