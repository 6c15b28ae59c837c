use crate::wire;

/// The share of spare capacity that a replay is advised to take. Live traffic has peaks.
const SPARE_CAPACITY_SHARE: f64 = 2.0 / 3.0;
const FALLBACK_SHARE: f64 = 0.05;

wire! {
    /// What a destination's consumer can do, and what it already has to.
    #[derive(Copy)]
    #[serde(deny_unknown_fields)]
    pub struct Capacity {
        pub workers: f64,
        pub seconds_per_message: f64,
        pub live_per_day: f64,
    }
}

impl Capacity {
    pub fn is_sound(&self) -> bool {
        self.workers > 0.0
            && self.seconds_per_message > 0.0
            && self.live_per_day >= 0.0
            && self.spare_per_second().is_finite()
    }

    fn per_second(&self) -> f64 {
        self.workers / self.seconds_per_message
    }

    pub fn spare_per_second(&self) -> f64 {
        self.per_second() - self.live_per_day / 86_400.0
    }

    /// None if live traffic leaves no room.
    pub fn suggested_rate(&self) -> Option<f64> {
        two_digits(self.spare_per_second() * SPARE_CAPACITY_SHARE)
    }

    /// With no spare capacity any rate builds a backlog, so the fallback is a low rate.
    pub fn default_rate(&self) -> f64 {
        let fallback = || two_digits(self.per_second() * FALLBACK_SHARE);
        self.suggested_rate().or_else(fallback).unwrap_or(0.001)
    }

    /// How many seconds new work would wait behind `messages` that were all sent at once.
    pub fn delay_at_full_speed(&self, messages: i64) -> i64 {
        (messages as f64 / self.per_second()).round() as i64
    }
}

/// Rounded down. None below a thousandth.
fn two_digits(rate: f64) -> Option<f64> {
    let thousandths = (rate * 1000.0) as u64;
    let step = 10_u64.pow(thousandths.checked_ilog10()?.saturating_sub(1));
    Some((thousandths / step * step) as f64 / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Plan, span};

    #[test]
    fn twenty_workers_and_fifty_thousand_messages() {
        let capacity = Capacity {
            workers: 20.0,
            seconds_per_message: 1.2,
            live_per_day: 100_000.0,
        };
        assert_eq!(format!("{:.1}", capacity.spare_per_second()), "15.5");
        assert_eq!(capacity.suggested_rate(), Some(10.0));
        assert_eq!(
            span(Plan::default().seconds_for(50_000, 10.0, 0)),
            "83 minutes"
        );
        assert_eq!(span(capacity.delay_at_full_speed(50_000)), "50 minutes");
    }

    #[test]
    fn a_small_consumer_gets_a_small_rate_and_a_full_one_none() {
        let capacity = |live_per_day| Capacity {
            workers: 1.0,
            seconds_per_message: 4.0,
            live_per_day,
        };
        assert_eq!(capacity(0.0).suggested_rate(), Some(0.16));
        assert_eq!(capacity(30_000.0).suggested_rate(), None);
        assert_eq!(capacity(30_000.0).default_rate(), 0.012);
    }
}
