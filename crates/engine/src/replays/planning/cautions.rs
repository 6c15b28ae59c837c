//! Counting the reasons to think twice.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use nixie_domain::{Caution, ReplayRequest, Warning};
use sqlx::PgConnection;

use crate::{
    QueueSettings, Result,
    replays::store::candidates::{self, Candidate, ClassSigns},
};

pub struct Cautions<'a> {
    request: &'a ReplayRequest,
    stale_seconds: f64,
    classes: HashMap<i64, ClassSigns>,
    keys: BTreeSet<i64>,
    /// Of each FIFO group, the last message that the plan sends with nothing left ahead of it.
    heads: HashMap<Vec<u8>, i64>,
    counts: BTreeMap<Caution, i64>,
}

/// What only a message's route tells.
#[derive(Clone, Copy)]
pub struct OnItsWay {
    pub ordered: bool,
    pub filtered: bool,
}

impl<'a> Cautions<'a> {
    /// `keys` are those of the messages in other unfinished replays.
    pub fn new(request: &'a ReplayRequest, settings: &QueueSettings, keys: BTreeSet<i64>) -> Self {
        let stale_seconds = settings
            .stale_after
            .map_or(f64::INFINITY, |age| age.as_secs_f64());
        Self {
            request,
            stale_seconds,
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
            let signs = candidates::class_signs(db, &Vec::from_iter(new)).await?;
            self.classes
                .extend(signs.into_iter().map(|signs| (signs.id, signs)));
        }
        Ok(())
    }

    /// Counts a message's cautions, in the order of arrival. One that is left out counts only under the first reason for that.
    pub fn leaves_out(&mut self, candidate: &Candidate, way: OnItsWay) -> bool {
        let class = &self.classes[&candidate.class_id];
        let group = candidate.group_digest.as_ref().filter(|_| way.ordered);
        let is_behind = group.is_some_and(|group| {
            candidate
                .ahead
                .is_some_and(|ahead| self.heads.get(group) != Some(&ahead))
        });
        let applies = |caution: &Caution| match caution {
            Caution::Stale => candidate.age_seconds > self.stale_seconds,
            Caution::ReplayedBefore => candidate.returns > 0,
            Caution::DuplicateKey => candidate
                .keys_hash
                .is_some_and(|hash| self.keys.contains(&hash)),
            // An edit is itself a fix.
            Caution::Permanent => class.permanent && !class.replayed_since && !candidate.edited,
            Caution::StillFailing => class.still_failing,
            Caution::OrderChanges => way.ordered,
            Caution::Unchecked => candidate.unchecked,
            Caution::Vanished => candidate.vanished,
            Caution::BehindGroup => is_behind,
            Caution::Restored => candidate.restored,
            Caution::Filtered => way.filtered,
        };
        let mut found: Vec<_> = Caution::ALL.iter().copied().filter(applies).collect();
        let unwanted = found
            .iter()
            .copied()
            .find(|&caution| self.request.leaves_out(caution));
        if let Some(caution) = unwanted {
            found = vec![caution];
        } else {
            self.keys.extend(candidate.keys_hash);
            let head = group
                .filter(|_| !is_behind)
                .map(|group| (group.clone(), candidate.id));
            self.heads.extend(head);
        }
        found
            .into_iter()
            .for_each(|caution| *self.counts.entry(caution).or_default() += 1);
        unwanted.is_some()
    }

    pub fn warnings(self) -> Vec<Warning> {
        let warning = |(caution, messages)| Warning {
            caution,
            messages,
            left_out: self.request.leaves_out(caution),
        };
        self.counts.into_iter().map(warning).collect()
    }
}
