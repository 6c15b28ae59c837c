//! Collects a letter's terms without keeping their repeats, of which a long text can have a million.

use crate::messages::index::Term;

const FIRST_CAPACITY: usize = 1024;

#[derive(Default)]
pub struct DistinctTerms(Vec<Term>);

impl DistinctTerms {
    pub fn push(&mut self, term: Term) {
        if self.0.len() == self.0.capacity() {
            self.drop_repeats();
            self.0.reserve(self.0.len().max(FIRST_CAPACITY));
        }
        self.0.push(term);
    }

    pub fn extend(&mut self, terms: impl IntoIterator<Item = Term>) {
        terms.into_iter().for_each(|term| self.push(term));
    }

    pub fn finish(mut self) -> Vec<Term> {
        self.drop_repeats();
        self.0.shrink_to_fit();
        self.0
    }

    fn drop_repeats(&mut self) {
        self.0.sort_unstable();
        self.0.dedup();
    }
}
