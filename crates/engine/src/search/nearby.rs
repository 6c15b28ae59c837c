//! The index lists every message with a word before a page can start, and in an outage a million have
//! the same words. So a search first reads the next few messages, which is enough where matches are dense.

use futures::TryStreamExt;
use nixie_domain::Tally;
use sqlx::PgConnection;

use super::{Picker, store};
use crate::Result;

/// Matches are dense if one message in this many is one.
const DENSE: i64 = 8;
const SAMPLE: i64 = 10;

/// The ids of the matching messages, each with its queue's.
pub async fn pick(
    db: &mut PgConnection,
    picker: &Picker,
    newest_first: bool,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<(i64, i32)>> {
    if let Some(picker) = picker.one_by_one() {
        let start = match after {
            Some(id) => id,
            None if newest_first => past_newest(db, &picker).await?,
            None => 0,
        };
        if is_dense(db, &picker, newest_first, start).await? {
            let found =
                store::pick_near(db, &picker, newest_first, start, rows * DENSE, rows).await?;
            if found.len() as i64 == rows {
                return Ok(found);
            }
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
    if let Some((picker, at_most)) = picker.one_by_one().zip(at_most) {
        let start = past_newest(db, &picker).await?;
        if is_dense(db, &picker, true, start).await? {
            let after = start - at_most.saturating_mul(DENSE);
            let tallies = store::tally(db, &picker, Some(after), Some(at_most)).await?;
            let counted: i64 = tallies.iter().map(|tally| tally.counts.total()).sum();
            if counted == at_most || after <= 0 {
                return Ok(tallies);
            }
        }
    }
    store::tally(db, picker, None, at_most).await
}

/// What has arrived after `through` never matches, and would make any search look sparse.
async fn past_newest(db: &mut PgConnection, picker: &Picker) -> Result<i64> {
    let newest = store::newest(db).await?.0;
    Ok(picker
        .through
        .map_or(newest, |through| through.clamp(0, newest))
        + 1)
}

async fn is_dense(
    db: &mut PgConnection,
    picker: &Picker,
    newest_first: bool,
    start: i64,
) -> Result<bool> {
    let found = store::pick_near(db, picker, newest_first, start, SAMPLE * DENSE, SAMPLE).await?;
    Ok(found.len() as i64 == SAMPLE)
}
