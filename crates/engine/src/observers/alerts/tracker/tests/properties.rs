//! What holds on any days at all.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    super::{DAY, HOUR, MINUTE, Step, Topic},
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
            6 => Clear,
            7 => Discard(class, messages),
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

#[test]
fn a_surge_outlasts_whatever_is_done_to_other_messages_and_wherever_its_own_move() {
    for seed in 0..SEEDS {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut script = Vec::from_iter((1..5).map(|class| (0, Late(class, 300, DAY))));
        // Its messages start among leftovers or in a class of their own. Classes 1 to 3 never have any.
        let mut own = random.i64(4..6);
        let (mut size, mut leftovers) = (200, if own == 4 { 300 } else { 0 });
        script.push((HOUR, Fail(own, size)));
        let mut at = HOUR;
        for _ in 0..30 {
            at += 2 * random.i64(0..8);
            let (other, messages) = (random.i64(1..4), random.i64(0..300));
            let event = match random.i64(0..7) {
                0 => Snooze(other),
                1 => Resolve(other),
                2 => Discard(other, messages),
                3 => Move(other, random.i64(1..4)),
                4 => {
                    let discarded = messages.min(leftovers);
                    leftovers -= discarded;
                    Discard(own, discarded)
                }
                5 => {
                    own += 1;
                    Move(own - 1, own)
                }
                _ => {
                    size += messages;
                    Fail(own, messages)
                }
            };
            script.push((at, event));
        }
        let mut endings = vec![];
        live(script, 2 * HOUR, |_, _, news| {
            let ends = news.iter().filter(|news| news.step == Step::Ends);
            endings.extend(ends.map(|news| news.topic));
        });
        let is_usual_now = false;
        let over = Topic::SurgeOver { size, is_usual_now };
        assert_eq!(endings, [over], "seed {seed}");
    }
}
