//! The index lists every message with a word before a page can start, and in an outage a million have
//! the same words. So where a sample shows that many have them, a search reads message by message instead.

use std::iter::successors;

use futures::TryStreamExt;
use nixie_domain::Tally;
use sqlx::PgConnection;

use super::{message_filter::MessageFilter, store};
use crate::{Result, foundation::queues::QueueId};

/// Fewer matches in the sample could be chance.
const HITS: usize = 3;
/// A scan reads this many times as far as the sample's hits lie from its start.
const OVERSHOOT: i64 = 8;

/// The ids that are worth reading one by one, from where a page starts.
struct ScanRange {
    filter: MessageFilter,
    above: i64,
    below: i64,
    /// Whether nothing lies beyond it.
    is_whole: bool,
}

/// The ids of the matching messages, each with its queue's.
pub async fn matching_ids(
    db: &mut PgConnection,
    filter: &MessageFilter,
    newest_first: bool,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, QueueId)>> {
    if let Some(range) = scan_range(db, filter, newest_first, after).await? {
        let found = store::matching_between(
            db,
            &range.filter,
            newest_first,
            range.above,
            range.below,
            rows,
        )
        .await?;
        if range.is_whole || found.len() as i64 == rows {
            return Ok(found);
        }
    }
    store::matching(db, filter, newest_first, after, rows)
        .try_collect()
        .await
}

pub async fn tally(
    db: &mut PgConnection,
    filter: &MessageFilter,
    at_most: Option<i64>,
) -> Result<Vec<Tally>> {
    if let Some(most) = at_most
        && let Some(range) = scan_range(db, filter, true, None).await?
    {
        let is_full =
            |tallies: &[Tally]| tallies.iter().map(|one| one.counts.total()).sum::<i64>() == most;
        // Any matches will do for a count that stops, so the first that the index lists are often enough.
        let mut first = filter.clone();
        first.lookup_limit = Some(most + most / 4);
        let tallies = store::tally(db, &first, None, at_most).await?;
        if is_full(&tallies) || !store::reaches_lookup_limit(db, &first).await? {
            return Ok(tallies);
        }
        let tallies = store::tally(db, &range.filter, Some(range.above), at_most).await?;
        if is_full(&tallies) || range.is_whole {
            return Ok(tallies);
        }
    }
    store::tally(db, filter, None, at_most).await
}

async fn scan_range(
    db: &mut PgConnection,
    filter: &MessageFilter,
    newest_first: bool,
    after: Option<i64>,
) -> Result<Option<ScanRange>> {
    let indexed = filter.indexed_terms();
    if indexed.is_empty() {
        return Ok(None);
    }
    let newest = store::newest(db).await?.0;
    let end = filter.through.map_or(newest, |id| id.clamp(0, newest)) + 1;
    let (first, last, direction) = if newest_first {
        (end, 0, -1)
    } else {
        (0, end, 1)
    };
    let start = after.map_or(first, |id| id.clamp(0, end));
    let left = (last - start).abs();

    // The sample thins out with distance, so each hit stands for about as many matches as there are messages before it.
    let distances = successors(Some(1), |distance| Some(distance + distance / 2 + 1));
    let ids = distances
        .take_while(|&distance| distance < left)
        .map(|distance| start + direction * distance);
    let (mut filter, mut reaches) = (filter.clone(), vec![]);
    for terms in indexed {
        let sample = filter.sample(terms, ids.clone().collect());
        let farthest: Vec<_> = store::matching(db, &sample, !newest_first, None, HITS as i64)
            .try_collect()
            .await?;
        if let Some((id, _)) = farthest.get(HITS - 1) {
            filter.scan_instead_of_index(terms);
            reaches.push((id - start).abs() * OVERSHOOT);
        }
    }
    Ok(reaches.into_iter().min().map(|reach| {
        let stop = start + direction * reach.min(left);
        ScanRange {
            filter,
            above: start.min(stop),
            below: start.max(stop),
            is_whole: stop == last,
        }
    }))
}
