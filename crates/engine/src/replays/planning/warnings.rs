//! Counting the messages that each of a plan's warnings applies to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use nixie_domain::{ReplayRequest, Warning, WarningKind};
use sqlx::PgConnection;

use super::store::candidates::{self, Candidate, ClassFacts};
use crate::{Result, foundation::queues::QueueSettings};

pub struct WarningCounter<'a> {
    request: &'a ReplayRequest,
    stale_seconds: f64,
    /// Whether the request chose the whole of messages whose original is unsure.
    chooses_whole: bool,
    classes: HashMap<i64, ClassFacts>,
    keys: BTreeSet<i64>,
    /// Of each FIFO group, the last message that the plan sends with nothing left ahead of it.
    heads: HashMap<Vec<u8>, i64>,
    counts: BTreeMap<WarningKind, i64>,
}

/// What the warnings need to know about where a message goes, and as what.
#[derive(Clone, Copy)]
pub struct RouteFacts {
    pub ordered: bool,
    pub filtered: bool,
    /// Whether what it sends has a shape that is new to the queue.
    pub unfamiliar: bool,
}

impl<'a> WarningCounter<'a> {
    /// `keys` are those of the messages in other unfinished replays.
    pub fn new(
        request: &'a ReplayRequest,
        settings: &QueueSettings,
        keys: BTreeSet<i64>,
        chooses_whole: bool,
    ) -> Self {
        let stale_seconds = settings
            .stale_after
            .map_or(f64::INFINITY, |age| age.as_secs_f64());
        Self {
            request,
            stale_seconds,
            chooses_whole,
            classes: HashMap::new(),
            keys,
            heads: HashMap::new(),
            counts: BTreeMap::new(),
        }
    }

    pub async fn learn_classes(
        &mut self,
        db: &mut PgConnection,
        chunk: &[Candidate],
    ) -> Result<()> {
        let new: HashSet<_> = chunk
            .iter()
            .map(|one| one.class_id)
            .filter(|id| !self.classes.contains_key(id))
            .collect();
        if !new.is_empty() {
            let facts = candidates::class_facts(db, &Vec::from_iter(new)).await?;
            self.classes
                .extend(facts.into_iter().map(|facts| (facts.id, facts)));
        }
        Ok(())
    }

    /// Counts a message's warnings, and says whether one leaves it out. In that case only the first such warning
    /// counts. Messages must come in the order of arrival.
    pub fn leaves_out(&mut self, candidate: &Candidate, route: RouteFacts) -> bool {
        let class = &self.classes[&candidate.class_id];
        let group = candidate.group_digest.as_ref().filter(|_| route.ordered);
        let is_behind = group.is_some_and(|group| {
            candidate
                .ahead
                .is_some_and(|ahead| self.heads.get(group) != Some(&ahead))
        });
        let applies = |kind: &WarningKind| match kind {
            WarningKind::Stale => candidate.age_seconds > self.stale_seconds,
            WarningKind::ReplayedBefore => candidate.returns > 0,
            WarningKind::DuplicateKey => candidate
                .keys_hash
                .is_some_and(|hash| self.keys.contains(&hash)),
            // An edit is itself a fix.
            WarningKind::Permanent => class.permanent && !class.replayed_since && !candidate.edited,
            WarningKind::StillFailing => class.still_failing,
            WarningKind::OrderChanges => route.ordered,
            WarningKind::Unchecked => candidate.unchecked,
            WarningKind::Vanished => candidate.vanished,
            WarningKind::ObjectGone => candidate.object_gone,
            WarningKind::BehindGroup => is_behind,
            WarningKind::Restored => candidate.restored,
            WarningKind::Filtered => route.filtered,
            WarningKind::KnownEnvelope => {
                self.chooses_whole && candidate.is_wrapped && !candidate.is_unsure()
            }
            WarningKind::UnfamiliarShape => route.unfamiliar,
        };
        let mut found: Vec<_> = WarningKind::ALL.iter().copied().filter(applies).collect();
        let unwanted = found
            .iter()
            .copied()
            .find(|&kind| self.request.leaves_out(kind));
        if let Some(kind) = unwanted {
            found = vec![kind];
        } else {
            self.keys.extend(candidate.keys_hash);
            let head = group
                .filter(|_| !is_behind)
                .map(|group| (group.clone(), candidate.id));
            self.heads.extend(head);
        }
        found
            .into_iter()
            .for_each(|kind| *self.counts.entry(kind).or_default() += 1);
        unwanted.is_some()
    }

    /// `shapes` names the fields that are unfamiliar, and the usual ones.
    pub fn warnings(self, shapes: Option<String>) -> Vec<Warning> {
        let warning = |(kind, messages)| Warning {
            kind,
            messages,
            left_out: self.request.leaves_out(kind),
            detail: shapes
                .clone()
                .filter(|_| kind == WarningKind::UnfamiliarShape),
        };
        self.counts.into_iter().map(warning).collect()
    }
}
