//! Every surveyed queue belongs to one pair, which sums up its findings.

use std::collections::{BTreeMap, HashMap};

use nixie_domain::{Finding, Pair};

use super::survey::{Survey, Surveyed};

/// The pairs, with no finding counted yet.
pub fn of(survey: &Survey) -> Vec<Pair> {
    let mut sources = BTreeMap::<&str, Vec<&Surveyed>>::new();
    for queue in survey.queues.values() {
        sources.entry(queue.pair_arn()).or_default();
        // The survey lacks a target that is missing or unreadable, but its sources are still a pair.
        if let Some(target) = &queue.facts.dead_letter_arn {
            sources.entry(target.as_str()).or_default().push(queue);
        }
    }
    let mut pairs = vec![];
    for (arn, sources) in sources {
        let queue = survey.queues.get(arn);
        let settings = queue.and_then(|queue| queue.settings);
        let owner = match queue {
            Some(queue) => survey.owner_of(queue),
            None => sources.iter().find_map(|each| each.tagged_owner.clone()),
        };
        pairs.push(Pair {
            queue: settings.map(|settings| settings.name.clone()),
            arn: arn.into(),
            sources: Vec::from_iter(sources.iter().map(|each| each.facts.name().to_owned())),
            owner,
            retention_seconds: queue.map(|queue| queue.facts.retention_seconds),
            ..Pair::default()
        });
    }
    pairs
}

/// Gives each pair once, with its findings counted. Those must come worst first.
pub fn tally(mut pairs: Vec<Pair>, findings: &[Finding]) -> Vec<Pair> {
    // A queue that is configured with a role can have been surveyed without it too.
    pairs.sort_by_cached_key(|pair| (pair.arn.clone(), pair.queue.is_none()));
    pairs.dedup_by(|later, first| later.arn == first.arn && later.queue.is_none());
    let mut by_pair = HashMap::<Option<String>, Vec<&Finding>>::new();
    for finding in findings {
        let own = by_pair.entry(finding.pair.clone()).or_default();
        own.push(finding);
    }
    for pair in &mut pairs {
        let Some(own) = by_pair.get(&Some(pair.arn.clone())) else {
            continue;
        };
        pair.findings = own.len() as i64;
        pair.worst = own.first().map(|finding| finding.severity);
        pair.checks = own.iter().map(|finding| finding.check.clone()).collect();
        pair.checks.dedup();
    }
    pairs
}
