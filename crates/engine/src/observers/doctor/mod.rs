//! Finding the settings that would lose a message or hide it. Nothing here changes anything in AWS,
//! but for the receive counts of the messages that `propose_business_keys` samples.

mod checks;
mod checkup;
mod discovery;
mod fix;
mod pairs;
mod policy;
mod store;
mod survey;

use std::collections::BTreeMap;

use nixie_aws::{Aws, AwsLocation};
use nixie_domain::{Finding, Pair};

use self::survey::Survey;
pub use self::{
    checks::Check,
    checkup::Doctor,
    discovery::{Discovered, discover, propose_business_keys},
    policy::least_policies,
};
use crate::{foundation::queues::QueueSettings, observers::alerts::Audience};

#[derive(Default)]
pub struct Diagnosis {
    /// How many SQS queues could be read.
    pub queues: usize,
    /// Worst first.
    pub findings: Vec<Finding>,
    pub pairs: Vec<Pair>,
}

/// Checks every queue in the process's own region and account, and in those of the configured queues.
pub async fn diagnose(
    aws: &Aws,
    configured: &[&QueueSettings],
    audiences: &[&Audience],
) -> Diagnosis {
    let mut locations = by_location(aws, configured);
    locations
        .entry(aws.in_full(&AwsLocation::default()))
        .or_default();
    let mut diagnosis = Diagnosis::default();
    for (location, configured) in locations {
        let aws = aws.at(&location).await;
        let mut survey = Survey::of_queues(&aws, location, &configured).await;
        survey.add_watchers(&aws).await;
        diagnosis.queues += survey.queues.len();
        diagnosis.pairs.extend(pairs::of(&survey));
        diagnosis.findings.extend(checks::findings(&survey));
    }
    let unrouted = checks::unrouted(configured, audiences, &diagnosis.pairs);
    diagnosis.findings.extend(unrouted);
    diagnosis.findings.sort_by_cached_key(|finding| {
        (
            finding.severity,
            finding.check.clone(),
            finding.queue.clone(),
        )
    });
    // A role can be in an account that was surveyed without it too.
    diagnosis.findings.dedup();
    diagnosis.pairs = pairs::tally(diagnosis.pairs, &diagnosis.findings);
    diagnosis
}

fn by_location<'a>(
    aws: &Aws,
    configured: &[&'a QueueSettings],
) -> BTreeMap<AwsLocation, Vec<&'a QueueSettings>> {
    let mut locations = BTreeMap::<_, Vec<_>>::new();
    for &settings in configured {
        locations
            .entry(aws.in_full(&settings.location))
            .or_default()
            .push(settings);
    }
    locations
}
