//! Joins what Nixie knows of the queues that it takes in with what the latest check found of every pair.

use std::{cmp::Reverse, collections::BTreeSet};

use leptos::prelude::*;
use nixie_domain::{Checkup, IntakeState, Pair, Queue, Severity};

use crate::ui::{Labelled, badge};

pub struct Row {
    /// What a URL calls it: its name in the config, or else its ARN.
    pub id: String,
    pub name: String,
    pub owner: Option<String>,
    pub sources: Vec<String>,
    /// None if Nixie does not take it in.
    pub queue: Option<Queue>,
    /// None if no check has read it.
    pub pair: Option<Pair>,
}

/// `seen` has the name of a queue with each source that its messages or its config name.
pub fn worst_first(queues: Vec<Queue>, checkup: &Checkup, seen: &[(String, String)]) -> Vec<Row> {
    let taken_in = queues.into_iter().map(|queue| {
        let pair = checkup
            .pairs
            .iter()
            .find(|pair| pair.queue.as_ref() == Some(&queue.name));
        let seen = seen
            .iter()
            .filter(|(name, _)| *name == queue.name)
            .map(|(_, source)| source);
        let sources =
            BTreeSet::from_iter(seen.chain(pair.into_iter().flat_map(|pair| &pair.sources)));
        Row {
            id: queue.name.clone(),
            name: queue.name.clone(),
            owner: queue.owner.clone().or_else(|| pair?.owner.clone()),
            sources: sources.into_iter().cloned().collect(),
            queue: Some(queue),
            pair: pair.cloned(),
        }
    });
    let others = checkup.other_pairs.iter().map(|pair| Row {
        id: pair.arn.clone(),
        name: pair.sqs_name().into(),
        owner: pair.owner.clone(),
        sources: pair.sources.clone(),
        queue: None,
        pair: Some(pair.clone()),
    });
    let mut rows = Vec::from_iter(taken_in.chain(others));
    rows.sort_by_cached_key(|row| {
        (
            !row.can_lose(),
            !row.has_intake_problem(),
            row.worst().is_none(),
            row.worst(),
            row.queue.is_none(),
            Reverse(row.pair.as_ref().map(|pair| pair.findings)),
            row.name.clone(),
        )
    });
    rows
}

impl Row {
    /// A pair that no check has read is not known to be sound.
    fn worst(&self) -> Option<Severity> {
        let pair = self.pair.as_ref();
        pair.map_or(Some(Severity::NotChecked), |pair| pair.worst)
    }

    pub fn can_lose(&self) -> bool {
        self.worst() == Some(Severity::Loss)
    }

    pub fn has_intake_problem(&self) -> bool {
        self.queue.as_ref().is_some_and(|Queue { intake, .. }| {
            intake.partial || matches!(intake.state, IntakeState::Failing | IntakeState::Stalled)
        })
    }

    /// Whether its name, its owner, a source or a check that it fails has this text, which is in lower case.
    pub fn mentions(&self, text: &str) -> bool {
        let checks = self.pair.iter().flat_map(|pair| &pair.checks);
        [&self.name]
            .into_iter()
            .chain(&self.owner)
            .chain(&self.sources)
            .chain(checks)
            .any(|words| words.to_lowercase().contains(text))
    }

    pub fn intake_badge(&self) -> AnyView {
        match self.queue.as_ref().map(|queue| &queue.intake) {
            Some(intake) if intake.partial && intake.state == IntakeState::Watching => {
                badge("Partly seen", "warn")
            }
            Some(intake) => intake.state.badge(),
            None => badge("Not taken in", "plain"),
        }
    }

    pub fn findings_badge(&self) -> AnyView {
        self.worst()
            .map_or_else(|| badge("No findings", "good"), Labelled::badge)
    }
}
