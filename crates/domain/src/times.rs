//! A moment, and a period as people type its ends.

use serde::{Deserialize, Deserializer, Serialize};
use time::{
    Date, Duration, OffsetDateTime, PrimitiveDateTime,
    format_description::well_known::Rfc3339,
    macros::{datetime, format_description},
};

use crate::Problem;

/// An offset can carry a time out of these years, where it has no date in UTC to be shown or stored with. Such a
/// time counts as the nearest one within them.
const EARLIEST: OffsetDateTime = datetime!(0001-01-01 0:00 UTC);
const LATEST: OffsetDateTime = datetime!(9999-12-31 23:59:59 UTC);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
pub struct Timestamp(#[serde(with = "time::serde::rfc3339")] pub OffsetDateTime);

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let at = time::serde::rfc3339::deserialize(deserializer)?;
        Ok(Self(at.clamp(EARLIEST, LATEST)))
    }
}

impl Timestamp {
    pub fn utc(self) -> String {
        let at = self.0.to_offset(time::UtcOffset::UTC);
        format!(
            "{} {:02}:{:02}:{:02} UTC",
            at.date(),
            at.hour(),
            at.minute(),
            at.second()
        )
    }
}

/// From its start, and up to but not including its end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub from: Option<OffsetDateTime>,
    pub until: Option<OffsetDateTime>,
}

impl Interval {
    /// If `until` is a day, the whole of that day is included.
    pub fn parse(from: Option<&str>, until: Option<&str>) -> Result<Self, Problem> {
        let read = |typed: Option<&str>, day_offset| {
            typed
                .map(|typed| moment(typed.trim(), day_offset))
                .transpose()
        };
        let (from, until) = (read(from, Duration::ZERO)?, read(until, Duration::DAY)?);
        if from.zip(until).is_some_and(|(from, until)| from >= until) {
            return Err(Problem::invalid("The period ends before it starts."));
        }
        Ok(Self { from, until })
    }

    pub fn contains(self, at: OffsetDateTime) -> bool {
        self.from.is_none_or(|from| from <= at) && self.until.is_none_or(|until| at < until)
    }
}

fn moment(typed: &str, day_offset: Duration) -> Result<OffsetDateTime, Problem> {
    let day = Date::parse(typed, format_description!("[year]-[month]-[day]"))
        .ok()
        .filter(|day| day.year() > 0);
    let in_utc = typed.trim_end_matches(" UTC").replace('T', " ");
    let without_zone = PrimitiveDateTime::parse(
        &in_utc,
        format_description!("[year]-[month]-[day] [hour]:[minute][optional [:[second]]]"),
    )
    .ok();
    day.map(|day| day.midnight().assume_utc().saturating_add(day_offset))
        .or(without_zone
            .filter(|time| time.year() > 0)
            .map(PrimitiveDateTime::assume_utc))
        .or(OffsetDateTime::parse(typed, &Rfc3339).ok())
        .map(|at| at.clamp(EARLIEST, LATEST))
        .ok_or_else(|| {
            Problem::Invalid(format!(
                "Write a day as 2026-03-01, or a time as 2026-03-01T14:30:00Z, not “{typed}”."
            ))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_past_the_calendar_is_its_nearest_end() {
        for (typed, shown) in [
            ("9999-12-31T23:59:59-05:00", "9999-12-31 23:59:59 UTC"),
            ("0000-01-01T00:00:00+05:00", "0001-01-01 00:00:00 UTC"),
        ] {
            let sent: Timestamp = serde_json::from_value(typed.into()).unwrap();
            assert_eq!(sent.utc(), shown);
            let until = Interval::parse(None, Some(typed)).unwrap().until;
            assert_eq!(until, Some(sent.0));
        }
    }

    #[test]
    fn a_day_is_whole_and_a_time_is_exact() {
        let day = Interval::parse(Some("2026-03-01"), Some(" 2026-03-01")).unwrap();
        assert!(
            day.contains(datetime!(2026-03-01 23:59:59 UTC))
                && !day.contains(datetime!(2026-03-02 0:00 UTC))
        );
        for typed in [
            "2026-03-01T14:30",
            "2026-03-01 14:30:00 UTC",
            "2026-03-01T15:30:00+01:00",
        ] {
            assert_eq!(
                Interval::parse(None, Some(typed)).unwrap().until,
                Some(datetime!(2026-03-01 14:30 UTC))
            );
        }
        for (from, until) in [
            ("01/03/2026", "2026-03-01"),
            ("2026-03-02", "2026-03-01"),
            ("-9999-01-01", "2026-03-01"),
        ] {
            assert!(Interval::parse(Some(from), Some(until)).is_err());
        }
    }
}
