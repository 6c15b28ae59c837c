//! What holds on any days at all.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    super::{DAY, HOUR, MINUTE, Step},
    days::{Event::*, Script, every, live},
};

const SEEDS: u64 = 40;
const BUSY_FOR: i64 = 2 * DAY;

/// Two days of anything, and then the queue is cleared.
fn random_script(seed: u64) -> Script {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut script = vec![(BUSY_FOR, Clear)];
    for _ in 0..random.i64(1..40) {
        let (class, messages) = (random.i64(1..6), 3_i64.pow(random.u32(0..7)));
        let event = match random.i64(0..14) {
            0..5 => Fail(class, messages),
            5 => Late(class, messages, DAY),
            6..8 => Clear,
            8 => Assign(class),
            9 => Snooze(class),
            10 => Resolve(class),
            11 => Move(class, random.i64(1..30)),
            12 => Down(random.i64(0..HOUR)),
            _ => Behind(random.i64(0..HOUR)),
        };
        let (gap, times) = (2 * 5_i64.pow(random.u32(0..6)), random.i64(1..60));
        script.extend(every(gap, random.i64(0..BUSY_FOR), times, event));
    }
    script.retain(|&(at, _)| at <= BUSY_FOR);
    script.sort_by_key(|&(at, event)| (at, matches!(event, Clear)));
    script
}

#[test]
fn messages_are_few_no_growth_goes_untold_and_every_incident_ends() {
    for seed in 0..SEEDS {
        let (mut open, mut by_day) = (BTreeSet::new(), BTreeMap::<i64, i64>::new());
        let (mut most_when_told, mut untold_for, mut unalerted_for) = (0, 0, 0);
        let mut last_look = 0;
        live(
            random_script(seed),
            BUSY_FOR + 9 * HOUR,
            |at, look, news| {
                for news in news {
                    let is_in_order = match news.step {
                        Step::Opens => open.insert(news.incident),
                        Step::Updates => open.contains(&news.incident),
                        Step::Ends => open.remove(&news.incident),
                    };
                    assert!(is_in_order, "seed {seed} at {at}");
                    *by_day.entry(at / DAY).or_default() += 1;
                    most_when_told = match open.is_empty() {
                        true => 0,
                        false => look.failing().max(most_when_told),
                    };
                }
                // Time in which Nixie was down does not count.
                let watched = (at - last_look).min(MINUTE);
                let lasted = |so_far: i64, holds: bool| if holds { so_far + watched } else { 0 };
                untold_for = lasted(untold_for, look.failing() > 100 + 20 * most_when_told);
                unalerted_for = lasted(unalerted_for, look.failing() > 0 && open.is_empty());
                assert!(untold_for < 10 * MINUTE, "seed {seed} at {at}");
                assert!(unalerted_for < 10 * MINUTE, "seed {seed} at {at}");
                last_look = at;
            },
        );
        assert!(open.is_empty(), "seed {seed}");
        assert!(
            by_day.values().all(|&sent| sent <= 100),
            "seed {seed}: {by_day:?}"
        );
    }
}
