//! The terms of arrivals that came together, as a row of `term_blocks`.

use std::collections::HashMap;

use super::{Entry, Term};

const MAX_ARRIVALS: usize = i32::BITS as usize;
/// A test of one arrival reads its whole block. Terms that arrivals share count for each.
const FULL_AT_TERMS: usize = 8192;

#[derive(Clone, Debug, Default, PartialEq, sqlx::Type)]
#[sqlx(type_name = "term_blocks")]
pub struct Block {
    pub id: i64,
    pub arrivals: Vec<i64>,
    pub messages: Vec<i64>,
    pub terms: Vec<Term>,
    pub holders: Vec<i32>,
}

impl Block {
    /// Keeps the order of the entries.
    pub fn pack<'a>(entries: impl IntoIterator<Item = &'a Entry<'a>>) -> Vec<Self> {
        let (mut blocks, mut entries) = (vec![], entries.into_iter().peekable());
        while let Some(first) = entries.peek() {
            let mut block = Self {
                id: first.arrival,
                ..Self::default()
            };
            let mut held = vec![];
            while block.arrivals.len() < MAX_ARRIVALS
                && held.len() < FULL_AT_TERMS
                && let Some(entry) = entries.next()
            {
                let bit = 1 << block.arrivals.len();
                held.extend(entry.block_terms().map(|term| (term, bit)));
                block.arrivals.push(entry.arrival);
                block.messages.push(entry.message);
            }
            (block.terms, block.holders) = merged(held);
            blocks.push(block);
        }
        blocks
    }

    /// Takes its own arrivals out of `entries`, and gives them those terms. False if that changes nothing.
    pub fn replace(&mut self, entries: &mut HashMap<i64, &Entry>) -> bool {
        let (mut replaced, mut held) = (0, vec![]);
        for (slot, arrival) in self.arrivals.iter().enumerate() {
            if let Some(entry) = entries.remove(arrival) {
                replaced |= 1 << slot;
                held.extend(entry.block_terms().map(|term| (term, 1 << slot)));
            }
        }
        let others = self.holders.iter().map(|holders| holders & !replaced);
        let others = self.terms.iter().copied().zip(others);
        held.extend(others.filter(|&(_, holders)| holders != 0));
        let (terms, holders) = merged(held);
        let has_changed = terms != self.terms || holders != self.holders;
        (self.terms, self.holders) = (terms, holders);
        has_changed
    }
}

fn merged(mut held: Vec<(Term, i32)>) -> (Vec<Term>, Vec<i32>) {
    held.sort_unstable_by_key(|&(term, _)| term);
    let same_term = held.chunk_by(|a, b| a.0 == b.0);
    same_term
        .map(|all| (all[0].0, all.iter().fold(0, |bits, (_, bit)| bits | bit)))
        .unzip()
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    fn entries(terms: &BTreeMap<i64, Vec<Term>>) -> Vec<Entry<'_>> {
        let entries = terms.iter().map(|(&arrival, terms)| Entry {
            arrival,
            message: arrival,
            terms,
        });
        entries.collect()
    }

    #[test]
    fn each_arrival_has_exactly_its_latest_terms() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let mut some_terms = |share| {
                let mut terms = BTreeMap::new();
                for arrival in 0..100 {
                    if random.f32() < share {
                        let count = random.usize(..30);
                        let own = (0..count).map(|_| random.i64(-50..50));
                        terms.insert(arrival, own.collect());
                    }
                }
                terms
            };
            let (mut latest, later) = (some_terms(1.0), some_terms(0.3));
            let mut blocks = Block::pack(&entries(&latest));
            for is_repeat in [false, true] {
                let entries = entries(&later);
                let mut left = entries.iter().map(|one| (one.arrival, one)).collect();
                for block in &mut blocks {
                    assert!(!(block.replace(&mut left) && is_repeat));
                }
                assert!(left.is_empty());
            }
            latest.extend(later);

            for block in blocks {
                assert!(block.terms.is_sorted_by(|a, b| a < b) && !block.holders.contains(&0));
                for (slot, arrival) in block.arrivals.iter().enumerate() {
                    let held = block.terms.iter().zip(&block.holders);
                    let own = held.filter(|(_, holders)| *holders & 1 << slot != 0);
                    let own = BTreeSet::from_iter(own.map(|(term, _)| *term));
                    assert_eq!(own, latest.remove(arrival).unwrap().into_iter().collect());
                }
            }
            assert!(latest.is_empty());
        }
    }
}
