//! Parses the times in logs and envelopes to Unix milliseconds. A time without a zone is ambiguous,
//! so it is ignored.

use time::{OffsetDateTime, format_description::well_known::Rfc3339};

pub const TIME: &str = r"([0-9]{4}-[0-9]{2}-[0-9]{2})[T ]([0-9]{2}:[0-9]{2}:[0-9]{2})(?:[.,]([0-9]{1,9}))?(Z| UTC| ?[+-][0-9]{2}:?[0-9]{2})?";
/// From 2001 to 2286.
const PLAUSIBLE: std::ops::Range<f64> = 1e12..1e13;

/// A whole value: a date and time, or an epoch in seconds or any finer unit.
pub fn of_value(text: &str) -> Option<i64> {
    let Ok(epoch) = text.trim().parse::<f64>() else {
        return near_start(text);
    };
    let in_each_unit = [epoch * 1e3, epoch, epoch / 1e3, epoch / 1e6];
    let millis = in_each_unit.iter().find(|at| PLAUSIBLE.contains(at))?;
    Some(millis.round() as i64)
}

/// For telling which of one log's entries came first, where its times have no zone or no date.
pub fn ignoring_zone(text: &str) -> Option<i64> {
    let is_time_of_day = text.split(':').next()?.len() == 2;
    let date = if is_time_of_day { "2000-01-01T" } else { "" };
    near_start(&format!("{date}{}Z", text.replace('/', "-")))
}

/// The time that a line starts with, perhaps after its level.
pub fn near_start(line: &str) -> Option<i64> {
    let line = &line[..line.floor_char_boundary(64)];
    let parts = pattern!(format!(r"^\[?(?:[A-Z]+\]?[ \t]+\[?)?{TIME}")).captures(line)?;
    let zone = match parts.get(4)?.as_str().trim() {
        "Z" | "UTC" => "Z".into(),
        offset => format!("{}:{}", &offset[..3], &offset[offset.len() - 2..]),
    };
    let fraction = parts.get(3).map_or("0", |digits| digits.as_str());
    let text = format!("{}T{}.{fraction}{zone}", &parts[1], &parts[2]);
    let time = OffsetDateTime::parse(&text, &Rfc3339).ok()?;
    Some(time.unix_timestamp() * 1000 + i64::from(time.millisecond()))
}
