//! Finding the settings that would lose a message or hide it. Nothing here changes anything in AWS.

mod checks;
mod checkup;
mod discovery;
mod fix;
mod policy;
mod store;
mod survey;

use std::collections::BTreeMap;

use nixie_domain::{Finding, Pair};

pub(crate) use self::checkup::run;
use self::survey::Survey;
pub use self::{
    discovery::{Discovered, discover},
    policy::least_policies,
};
use crate::{Audience, Aws, AwsLocation, QueueSettings};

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
    let mut places = by_place(aws, configured);
    places
        .entry(aws.in_full(&AwsLocation::default()))
        .or_default();
    let mut diagnosis = Diagnosis::default();
    for (place, configured) in places {
        let aws = aws.at(&place).await;
        let mut survey = Survey::of_queues(&aws, place, &configured).await;
        survey.add_watchers(&aws).await;
        let findings = checks::findings(&survey);
        diagnosis.queues += survey.queues.len();
        diagnosis.pairs.extend(survey.pairs(&findings));
        diagnosis.findings.extend(findings);
    }
    diagnosis
        .findings
        .extend(checks::unrouted(configured, audiences));
    diagnosis.findings.sort_by_cached_key(|finding| {
        (
            finding.severity,
            finding.check.clone(),
            finding.queue.clone(),
        )
    });
    // A role can be in an account that was surveyed without it too.
    diagnosis.findings.dedup();
    diagnosis
}

fn by_place<'a>(
    aws: &Aws,
    configured: &[&'a QueueSettings],
) -> BTreeMap<AwsLocation, Vec<&'a QueueSettings>> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for &settings in configured {
        places
            .entry(aws.in_full(&settings.place))
            .or_default()
            .push(settings);
    }
    places
}
