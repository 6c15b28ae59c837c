//! The index lists every message with a word before a page can start, and in an outage a million have
//! the same words. So where a sample shows that many have them, a search reads message by message instead.

use std::iter::successors;

use futures::TryStreamExt;
use nixie_domain::Tally;
use sqlx::PgConnection;

use super::{Picker, store};
use crate::Result;

/// Fewer matches in the sample could be chance.
const HITS: usize = 3;
/// Reading goes on to this many times the distance of those.
const OVERSHOOT: i64 = 8;

/// The ids that are worth reading one by one, from where a page starts.
struct Stretch {
    picker: Picker,
    above: i64,
    below: i64,
    /// Whether nothing lies beyond it.
    is_whole: bool,
}

/// The ids of the matching messages, each with its queue's.
pub async fn pick(
    db: &mut PgConnection,
    picker: &Picker,
    newest_first: bool,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, i32)>> {
    if let Some(near) = stretch(db, picker, newest_first, after).await? {
        let found =
            store::pick_between(db, &near.picker, newest_first, near.above, near.below, rows)
                .await?;
        if near.is_whole || found.len() as i64 == rows {
            return Ok(found);
        }
    }
    store::pick(db, picker, newest_first, after, rows)
        .try_collect()
        .await
}

pub async fn tally(
    db: &mut PgConnection,
    picker: &Picker,
    at_most: Option<i64>,
) -> Result<Vec<Tally>> {
    if at_most.is_some()
        && let Some(near) = stretch(db, picker, true, None).await?
    {
        let tallies = store::tally(db, &near.picker, Some(near.above), at_most).await?;
        let counted = tallies.iter().map(|tally| tally.counts.total()).sum();
        if near.is_whole || Some(counted) == at_most {
            return Ok(tallies);
        }
    }
    store::tally(db, picker, None, at_most).await
}

async fn stretch(
    db: &mut PgConnection,
    picker: &Picker,
    newest_first: bool,
    after: Option<i64>,
) -> Result<Option<Stretch>> {
    let indexed = picker.indexed_terms();
    if indexed.is_empty() {
        return Ok(None);
    }
    let newest = store::newest(db).await?.0;
    let end = picker.through.map_or(newest, |id| id.clamp(0, newest)) + 1;
    let (first, last, sign) = if newest_first {
        (end, 0, -1)
    } else {
        (0, end, 1)
    };
    let start = after.map_or(first, |id| id.clamp(0, end));
    let left = (last - start).abs();

    // The sample thins out with distance, so each hit stands for about as many matches as there are messages before it.
    let distances = successors(Some(1), |near| Some(near + near / 2 + 1));
    let ids = distances
        .take_while(|&distance| distance < left)
        .map(|distance| start + sign * distance);
    let (mut picker, mut reaches) = (picker.clone(), vec![]);
    for terms in indexed {
        let sample = picker.sample(terms, ids.clone().collect());
        let farthest: Vec<_> = store::pick(db, &sample, !newest_first, None, HITS as i64)
            .try_collect()
            .await?;
        if let Some((id, _)) = farthest.get(HITS - 1) {
            picker.leave_the_index(terms);
            reaches.push((id - start).abs() * OVERSHOOT);
        }
    }
    Ok(reaches.into_iter().min().map(|reach| {
        let stop = start + sign * reach.min(left);
        Stretch {
            picker,
            above: start.min(stop),
            below: start.max(stop),
            is_whole: stop == last,
        }
    }))
}
