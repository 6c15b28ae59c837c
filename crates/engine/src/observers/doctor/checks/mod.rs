//! The checks: pure functions of a survey. docs/doctor.md gives the reasoning behind each.

mod consumers;
mod gaps;
mod redrive;
#[cfg(test)]
mod tests;
mod watching;

use nixie_aws::Arn;
use nixie_domain::{Finding, Severity};

pub use self::watching::unrouted;
use super::{
    fix::Fix,
    survey::{Survey, Surveyed},
};

/// Its text is a finding's `check`. A test compares these with the manual.
#[derive(Clone, Copy, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Check {
    DlqRetention,
    NoDlq,
    MissingDlq,
    MaxReceiveCount,
    DlqRedrive,
    VisibilityTimeout,
    PartialBatch,
    MaxConcurrency,
    NoOwner,
    NoAlarm,
    BlindAgeAlarm,
    NoAlertRoute,
    /// Whether the queues could be read at all.
    Queues,
}

impl Check {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

pub fn findings(survey: &Survey) -> Vec<Finding> {
    let groups = [
        redrive::findings,
        consumers::findings,
        watching::findings,
        gaps::findings,
    ];
    groups
        .into_iter()
        .flat_map(|findings| findings(survey))
        .collect()
}

impl Surveyed<'_> {
    fn finding(&self, check: Check, severity: Severity, message: String, fix: Fix) -> Finding {
        let target = self
            .facts
            .dead_letter_arn
            .as_deref()
            .and_then(Arn::of_queue)
            .map(|arn| arn.name);
        let dead_letter_queue = if self.is_dead_letter_queue() {
            Some(self.facts.name())
        } else {
            target
        };
        Finding {
            check: check.to_string(),
            queue: self.facts.name().into(),
            dead_letter_queue: dead_letter_queue.map(String::from),
            pair: Some(self.pair_arn().into()),
            severity,
            message,
            fix: fix.command,
            terraform: fix.terraform,
        }
    }
}

/// In the largest unit that is exact, since two settings can differ by a second.
fn exactly(seconds: i64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| seconds > 0 && seconds % size == 0)
        .unwrap_or((1, "second"));
    nixie_domain::count(seconds / size, unit)
}
