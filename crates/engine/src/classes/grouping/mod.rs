//! Which class each message is in: classifying letters, and the stored classes, rules and merges.

mod classification;
mod classifier;
mod distinct_terms;
mod matching;
pub mod store;
mod title_words;
mod trial;

use nixie_domain::{ClassId, Problem};

use self::store::merges::{self, MergePosition};
pub use self::{
    classification::{Classification, SendableContent},
    classifier::{Classifier, GroupingRule, keyed_fingerprint},
    matching::Conditions,
    store::class_rows::{Sighting, class_ids},
    trial::Trial,
};
use crate::{
    Result,
    foundation::{
        database::Database,
        queues::{self, LockedQueue},
    },
};

/// Locks the class's queue, and gives the class's position as it is under that lock.
pub async fn lock_class(db: &Database, id: ClassId) -> Result<(LockedQueue, MergePosition)> {
    let mut tx = db.write().await?;
    let queue = merges::position(&mut tx, id).await?.queue;
    let mut tx = queues::lock_each(tx, [queue]).await?;
    let position = merges::position(&mut tx, id).await?;
    Ok((tx, position))
}

/// A decision about a merged class would reach no message, so it is refused.
pub async fn lock_unmerged(db: &Database, id: ClassId) -> Result<LockedQueue> {
    let (tx, position) = lock_class(db, id).await?;
    match position.root {
        Some(root) => Err(Problem::Conflict(format!(
            "This class is now part of class {root}. Decide there."
        ))
        .into()),
        None => Ok(tx),
    }
}
