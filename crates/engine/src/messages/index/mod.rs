//! The search index. It is written with its arrivals, so it is never behind.

mod block;
mod store;
mod term_test;
mod terms;

use std::collections::HashMap;

use self::block::Block;
pub use self::{term_test::TermTest, terms::*};
use crate::{Result, foundation::queues::LockedQueue};

/// With more terms than this, an arrival's words go to `wide_terms`.
const MAX_INDEXED_TERMS: usize = 4096;

/// All the terms of an arrival, in any order.
pub struct Entry<'a> {
    pub arrival: i64,
    pub message: i64,
    pub terms: &'a [Term],
}

impl Entry<'_> {
    fn is_wide(&self) -> bool {
        self.terms.len() > MAX_INDEXED_TERMS
    }

    fn block_terms(&self) -> impl Iterator<Item = Term> {
        let terms = self.terms.iter().copied();
        terms.filter(|&term| !self.is_wide() || !is_word(term))
    }
}

/// Indexes arrivals that are in no block yet, and gives the block of each.
pub async fn add(db: &mut LockedQueue, entries: &[Entry<'_>]) -> Result<Vec<i64>> {
    let blocks = Block::pack(entries);
    store::put_blocks(db, &blocks).await?;
    add_wide(db, entries).await?;
    let ids = blocks.iter();
    Ok(ids
        .flat_map(|block| block.arrivals.iter().map(|_| block.id))
        .collect())
}

/// Gives stored arrivals these terms in place of those that they had.
pub async fn replace(db: &mut LockedQueue, entries: &[Entry<'_>]) -> Result<()> {
    let mut left: HashMap<_, _> = entries.iter().map(|entry| (entry.arrival, entry)).collect();
    let ids = Vec::from_iter(left.keys().copied());
    let mut blocks = store::lock_blocks_of(db, &ids).await?;
    blocks.retain_mut(|block| block.replace(&mut left));
    store::remove_wide(db, &ids).await?;

    // An arrival from before the index is in no block.
    let unindexed = entries
        .iter()
        .filter(|entry| left.contains_key(&entry.arrival));
    let new = Block::pack(unindexed);
    store::set_blocks(db, &new).await?;
    blocks.extend(new);
    store::put_blocks(db, &blocks).await?;
    add_wide(db, entries).await
}

async fn add_wide(db: &mut LockedQueue, entries: &[Entry<'_>]) -> Result<()> {
    for entry in entries.iter().filter(|entry| entry.is_wide()) {
        store::add_wide(db, entry).await?;
    }
    Ok(())
}
