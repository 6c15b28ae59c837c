//! Whether the time at which Nixie takes a message in says when it failed.

use time::{Duration, OffsetDateTime};

use crate::foundation::queues::STALLED_AFTER;

/// How intake has kept up with one queue.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub now: OffsetDateTime,
    /// Since when it has worked without a break. None during one.
    pub since: Option<OffsetDateTime>,
    /// When it last found nothing more to take in.
    pub caught_up_at: Option<OffsetDateTime>,
}

impl Coverage {
    /// None if a message that arrives now has only just failed. Otherwise the earliest that it can have failed.
    pub fn failed_after(self, sent_at: Option<OffsetDateTime>) -> Option<OffsetDateTime> {
        let earliest = sent_at.max(self.caught_up_at)?;
        // SQS's time is kept in whole seconds.
        let was_watching = self
            .since
            .is_some_and(|since| earliest + Duration::SECOND > since);
        let is_recent = self.now - earliest < STALLED_AFTER;
        (!was_watching && !is_recent).then_some(earliest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arrival_is_a_failure_only_if_intake_was_keeping_up() {
        const DAY: i64 = 86_400;
        let now = OffsetDateTime::UNIX_EPOCH + Duration::days(1000);
        let ago = |seconds: Option<i64>| seconds.map(|seconds| now - Duration::seconds(seconds));
        #[rustfmt::skip]
        let cases = [
            ("a backlog at first start",           Some(2),   None,          13 * DAY, Some(13 * DAY)),
            ("before the first heartbeat",         None,      None,          13 * DAY, Some(13 * DAY)),
            ("sent while the backlog is taken in", Some(60),  None,          30,       None),
            ("retried for days, while watched",    Some(DAY), Some(20),      3 * DAY,  None),
            ("in a long flood",                    Some(DAY), Some(600),     3 * DAY,  None),
            ("during a restart",                   Some(1),   Some(10),      3 * DAY,  None),
            ("sent during an outage",              Some(1),   Some(2 * DAY), DAY,      Some(DAY)),
            ("dead-lettered during an outage",     Some(1),   Some(2 * DAY), 3 * DAY,  Some(2 * DAY)),
            ("sent just before the first start",   Some(2),   None,          20,       None),
            ("by a clock that is ahead",           None,      None,          -30,      None),
        ];
        for (case, since, caught_up, sent, earliest) in cases {
            let coverage = Coverage {
                now,
                since: ago(since),
                caught_up_at: ago(caught_up),
            };
            assert_eq!(
                coverage.failed_after(ago(Some(sent))),
                ago(earliest),
                "{case}"
            );
        }
    }
}
