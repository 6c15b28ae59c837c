//! How long to wait before trying again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(250);
const LONGEST: Duration = Duration::from_secs(10);

/// How long to wait after this many failures in a row: doubling, with jitter.
pub fn after(failures: u32) -> Duration {
    between(FIRST, LONGEST, failures)
}

pub fn between(first: Duration, longest: Duration, failures: u32) -> Duration {
    let ceiling = first
        .saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1)))
        .min(longest);
    ceiling.mul_f64(0.5 + fastrand::f64() / 2.0)
}
