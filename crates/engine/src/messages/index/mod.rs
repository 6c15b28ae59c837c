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

/// Gives stored arrivals these terms in place of those that they had. Gives the block of each that was in none, as
/// during the upgrade, for the caller to store.
pub async fn replace(db: &mut LockedQueue, entries: &[Entry<'_>]) -> Result<HashMap<i64, i64>> {
    let mut left: HashMap<_, _> = entries.iter().map(|entry| (entry.arrival, entry)).collect();
    let ids = Vec::from_iter(left.keys().copied());
    let mut blocks = store::lock_blocks_of(db, &ids).await?;
    blocks.retain_mut(|block| block.replace(&mut left));
    store::remove_wide(db, &ids).await?;

    let unindexed = entries
        .iter()
        .filter(|entry| left.contains_key(&entry.arrival));
    let new = Block::pack(unindexed);
    let members = new
        .iter()
        .flat_map(|block| block.arrivals.iter().map(|&arrival| (arrival, block.id)));
    let placed = HashMap::from_iter(members);
    blocks.extend(new);
    store::put_blocks(db, &blocks).await?;
    add_wide(db, entries).await?;
    Ok(placed)
}

async fn add_wide(db: &mut LockedQueue, entries: &[Entry<'_>]) -> Result<()> {
    for entry in entries.iter().filter(|entry| entry.is_wide()) {
        store::add_wide(db, entry).await?;
    }
    Ok(())
}
