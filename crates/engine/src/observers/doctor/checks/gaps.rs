//! The checks that could not run. None passes in silence.

use nixie_aws::Fault;
use nixie_domain::{Finding, Severity::NotChecked, number};

use super::Check;
use crate::observers::doctor::survey::Survey;

const NAMES_SHOWN: usize = 5;
const OF_LAMBDA: [Check; 3] = [
    Check::MaxConcurrency,
    Check::PartialBatch,
    Check::VisibilityTimeout,
];
const ALARMS: &str = "cloudwatch:DescribeAlarms";

/// `is_swept` is whether the gap covers a queue whose age alarm would be blind.
fn checks_needing(action: &str, is_swept: bool) -> &'static [Check] {
    match action {
        "sqs:ListQueueTags" => &[Check::NoOwner],
        "sqs:GetQueueUrl" => &[Check::MissingDlq],
        ALARMS if is_swept => &[Check::NoAlarm, Check::BlindAgeAlarm],
        ALARMS => &[Check::NoAlarm],
        "lambda:ListEventSourceMappings" => &OF_LAMBDA,
        "lambda:GetFunctionConfiguration" => &[Check::VisibilityTimeout],
        _ => &[Check::Queues],
    }
}

pub fn findings(survey: &Survey) -> Vec<Finding> {
    let location = &survey.location;
    let role = location
        .role
        .as_ref()
        .map(|role| format!(" as {role}"))
        .unwrap_or_default();
    let finding = |check: &Check, names: &[String], why: &str, fix: &str| Finding {
        check: check.to_string(),
        queue: "*".into(),
        dead_letter_queue: None,
        pair: None,
        severity: NotChecked,
        message: format!(
            "This was not checked{} in {}{role}. {why}.",
            some_of(names),
            location.region.as_deref().unwrap_or_default()
        ),
        fix: format!("# {fix}"),
        terraform: String::new(),
    };
    let is_any_swept = |is_foreign: bool| {
        let mut queues = survey.queues.values();
        queues.any(|queue| queue.is_foreign == is_foreign && queue.is_age_hidden_by_sweeps())
    };
    let mut findings = vec![];
    for (action, gap) in &survey.gaps {
        let why = format!("{action} failed. {}", gap.first_error);
        let fix = match (gap.first_error.fault, &location.role) {
            (Fault::Denied, None) => format!(
                "Check that these credentials are allowed {action}, and that what it names exists."
            ),
            (Fault::Denied, Some(_)) => format!(
                "Check that these credentials are allowed sts:AssumeRole, and the role {action}."
            ),
            _ => "Check again when AWS answers.".into(),
        };
        findings.extend(
            checks_needing(action, is_any_swept(false))
                .iter()
                .map(|check| finding(check, &gap.about, &why, &fix)),
        );
    }
    let foreign = Vec::from_iter(
        survey
            .queues
            .values()
            .filter(|queue| queue.is_foreign)
            .map(|queue| queue.facts.name().to_owned()),
    );
    if !foreign.is_empty() {
        let why =
            "Another account's alarms and functions show only through a `role` in that account";
        let of_alarms = checks_needing(ALARMS, is_any_swept(true));
        findings.extend(of_alarms.iter().chain(&OF_LAMBDA).map(|check| {
            finding(
                check,
                &foreign,
                why,
                "Give the queue a `role` in the config file.",
            )
        }));
    }
    findings
}

fn some_of(names: &[String]) -> String {
    match names.split_at_checked(NAMES_SHOWN) {
        _ if names.is_empty() => String::new(),
        Some((shown, rest @ [_, ..])) => format!(
            " for {} and {} more",
            shown.join(", "),
            number(rest.len() as i64)
        ),
        _ => format!(" for {}", names.join(", ")),
    }
}
