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
    counts: BTreeMap<Caution, i64>,
}

impl<'a> Cautions<'a> {
    pub fn new(request: &'a ReplayRequest, settings: &QueueSettings) -> Self {
        let stale_seconds = settings
            .stale_after
            .map_or(f64::INFINITY, |age| age.as_secs_f64());
        Self {
            request,
            stale_seconds,
            classes: HashMap::new(),
            keys: BTreeSet::new(),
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

    /// Counts a message's cautions. One that is left out counts only under the first reason for that.
    pub fn leaves_out(&mut self, candidate: &Candidate, ordered: bool) -> bool {
        let class = &self.classes[&candidate.class_id];
        let applies = |caution: &Caution| match caution {
            Caution::Stale => candidate.age_seconds > self.stale_seconds,
            Caution::ReplayedBefore => candidate.returns > 0,
            Caution::DuplicateKey => candidate
                .keys_hash
                .is_some_and(|hash| self.keys.contains(&hash)),
            // An edit is itself a fix.
            Caution::Permanent => class.permanent && !class.replayed_since && !candidate.edited,
            Caution::StillFailing => class.still_failing,
            Caution::OrderChanges => ordered,
            Caution::Unchecked => candidate.unchecked,
            Caution::Vanished => candidate.vanished,
        };
        let mut found: Vec<_> = Caution::ALL.iter().copied().filter(applies).collect();
        let unwanted = found
            .iter()
            .copied()
            .find(|caution| self.request.leave_out.contains(caution));
        match unwanted {
            Some(caution) => found = vec![caution],
            None => self.keys.extend(candidate.keys_hash),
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
            left_out: self.request.leave_out.contains(&caution),
        };
        self.counts.into_iter().map(warning).collect()
    }
}
