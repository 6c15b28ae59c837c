//! The times in Rebus's error details, which .NET writes in the consumer's culture.

use std::ops::Range;

use crate::logs::timestamp;

const DAY_MS: i64 = 24 * 60 * 60 * 1000;
/// SQS keeps a message for 14 days at most, and clocks differ. Swapping the day and the month moves a
/// date by 27 days or more, so only one of the two can be in this range.
const SINCE_SENT_MS: Range<i64> = -DAY_MS..15 * DAY_MS;

/// The first time in `text`, in Unix milliseconds. `09/11/2026` is in September or November, and
/// stays unknown unless the time at which the message was sent decides.
pub fn parse(text: &str, sent_at_ms: Option<i64>) -> Option<i64> {
    let parts = verbose!(
        r"([0-9]{1,4}) [./-]\ ? ([0-9]{1,2}) [./-]\ ? ([0-9]{1,4}) [T.,\ ]+
        ([0-9]{1,2}) [:.] ([0-9]{2}) [:.] ([0-9]{2} (?:\.[0-9]+)?) \s? ((?i-u:[ap]m)?) \s? ([+-][0-9]{2}:[0-9]{2})"
    );
    let (_, [first, middle, last, hour, minute, second, half, offset]) =
        parts.captures(text)?.extract();
    let hour: u8 = hour.parse().ok()?;
    let hour = match half {
        "" => hour,
        _ if half.eq_ignore_ascii_case("am") => hour % 12,
        _ => hour % 12 + 12,
    };
    let on = |year: &str, month: &str, day: &str| {
        timestamp::of_value(&format!(
            "{year}-{month:0>2}-{day:0>2}T{hour:02}:{minute}:{second}{offset}"
        ))
    };
    if first.len() == 4 {
        return on(first, middle, last);
    }
    match (on(last, first, middle), on(last, middle, first)) {
        (Some(one), Some(other)) if one != other => {
            let sent_at_ms = sent_at_ms?;
            [one, other]
                .into_iter()
                .find(|at| SINCE_SENT_MS.contains(&(at - sent_at_ms)))
        }
        (one, other) => one.or(other),
    }
}
