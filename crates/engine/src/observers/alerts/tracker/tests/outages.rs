//! Outages that meet leftovers, restarts, resolved classes and people who tidy up.

use nixie_domain::AlertKind::{CameBack, Depth};

use super::{
    super::{DAY, HOUR, MINUTE},
    check,
    days::{Event::*, Script, every, heard, told},
    leftovers,
};

/// The messages after the first, which tells of what was there before.
fn told_later(script: &[Script]) -> Vec<String> {
    let mut lines = told(script, 1);
    lines.remove(0);
    lines
}

#[test]
fn tidying_leftovers_does_not_end_a_surge() {
    for tidying in [Snooze(1), Resolve(1), Discard(1, 300), Move(2, 1)] {
        let script = [vec![
            (0, Late(1, 300, DAY)),
            (HOUR, Fail(2, 200)),
            (HOUR + MINUTE, tidying),
            (HOUR + 2 * MINUTE, Fail(2, 900)),
        ]];
        let mut told = told_later(&script);
        for line in &mut told {
            line.truncate(line.find(';').unwrap_or(line.len()));
        }
        check(
            told,
            &[
                "0 01:00:06 #2 surge: a surge of 200 dead letters within a minute",
                "0 01:02:06 #2 update: the surge has grown to 1,100 dead letters within 3 minutes",
                "0 01:17:00 #2 resolved: the surge is over after 1,100 dead letters",
            ],
        );
    }
}

#[test]
fn a_surge_ends_with_its_own_messages_wherever_a_log_has_moved_them() {
    for dealing in [Snooze(3), Discard(3, 200)] {
        let script = [vec![
            (0, Late(1, 300, DAY)),
            (HOUR, Fail(2, 200)),
            (HOUR + MINUTE, Move(2, 3)),
            (HOUR + 2 * MINUTE, dealing),
        ]];
        check(
            told_later(&script),
            &[
                "0 01:00:06 #2 surge: a surge of 200 dead letters within a minute; 500 waiting in all",
                "0 01:02:00 #2 resolved: the surge has been dealt with",
            ],
        );
    }
}

#[test]
fn a_surge_is_seen_while_its_class_shrinks() {
    let script = [
        vec![(0, Late(1, 3000, DAY))],
        every(2, HOUR, 5, Discard(1, 500)),
        every(2, HOUR, 5, Fail(1, 40)),
    ];
    check(
        told_later(&script),
        &[
            "0 01:00:14 #2 surge: a surge of 200 dead letters within a minute; 700 waiting in all",
            "0 01:16:00 #2 resolved: the surge is over after 200 dead letters; 700 waiting in all",
        ],
    );
}

#[test]
fn snoozing_a_surge_does_not_silence_other_classes() {
    let script = [
        leftovers(),
        vec![
            (HOUR, Fail(2, 200)),
            (HOUR + MINUTE, Snooze(2)),
            (HOUR + 2 * MINUTE, Fail(1, 900)),
        ],
    ];
    check(
        told_later(&script),
        &[
            "0 01:00:06 #2 surge: a surge of 200 dead letters within a minute; 209 waiting in all",
            "0 01:01:00 #2 resolved: the surge has been dealt with",
            "0 01:02:06 #3 surge: the surge has grown to 1,100 dead letters within 3 minutes; 1,109 waiting in all",
            "0 01:17:00 #3 resolved: the surge is over after 1,100 dead letters; 1,109 waiting in all",
        ],
    );
}

#[test]
fn an_old_trickle_is_no_part_of_a_surge() {
    let script = [
        every(HOUR / 2, 0, 40, Fail(1, 1)),
        vec![(22 * HOUR, Fail(2, 200)), (22 * HOUR + MINUTE, Snooze(2))],
    ];
    check(
        told_later(&script),
        &[
            "0 22:00:06 #2 surge: a surge of 200 dead letters within a minute, against a usual 2 an hour; 240 waiting in all",
            "0 22:01:00 #2 resolved: the surge has been dealt with",
        ],
    );
}

/// Each of these classes fails and is resolved.
fn resolved(classes: i64) -> Script {
    let of_class = |class| [(0, Fail(class, 1)), (MINUTE, Resolve(class))];
    (1..=classes).flat_map(of_class).collect()
}

#[test]
fn classes_that_come_back_together_are_one_incident_and_a_later_one_is_another() {
    let together = (1..=30).map(|class| (HOUR + 3 * class, Fail(class, 1)));
    let script = [
        resolved(31),
        together.collect(),
        vec![(2 * HOUR, Fail(31, 1))],
    ];
    check(
        told_later(&script),
        &[
            "0 00:01:00 #1 resolved: no class is failing any more",
            "0 01:00:03 #2 came_back: a resolved error came back",
            "0 01:01:03 #2 update: 20 resolved errors came back",
            "0 01:01:31 #2 update: 61 dead letters are waiting now",
            "0 01:03:00 #2 update: 9 resolved errors came back",
            "0 02:00:00 #3 came_back: a resolved error came back",
        ],
    );
}

#[test]
fn a_class_that_comes_back_late_in_a_young_incident_joins_it_after_its_wait() {
    let script = [
        resolved(2),
        vec![
            (HOUR, Fail(3, 1)),
            (HOUR + 280, Fail(1, 1)),
            (HOUR + 290, Fail(2, 1)),
        ],
    ];
    check(
        told_later(&script),
        &[
            "0 00:01:00 #1 resolved: no class is failing any more",
            "0 01:00:00 #2 first_message: 1 dead letter arrived",
            "0 01:04:40 #2 update: a resolved error came back",
            "0 01:06:00 #2 update: a resolved error came back",
        ],
    );
    check(heard(&script, CameBack), &["a resolved error came back"; 2]);
}

#[test]
fn a_class_that_comes_back_in_a_surge_joins_it_and_keeps_it_open() {
    let script = [
        resolved(1),
        vec![(0, Fail(2, 1)), (HOUR, Fail(2, 200))],
        vec![(HOUR + 10 * MINUTE, Fail(1, 1)), (2 * HOUR, Resolve(1))],
    ];
    check(
        told_later(&script),
        &[
            "0 01:00:06 #2 surge: a surge of 200 dead letters within a minute; 202 waiting in all",
            "0 01:10:00 #2 update: a resolved error came back",
            "0 01:25:00 #2 update: the surge is over after 201 dead letters; 203 waiting in all",
            "0 02:00:00 #2 resolved: the surge has been dealt with",
        ],
    );
    check(heard(&script, CameBack), &["a resolved error came back"]);
}

#[test]
fn a_class_that_comes_back_does_not_wait_while_nothing_is_firing() {
    let flapping = (1..=4).map(|class| (HOUR + class * MINUTE, Fail(class, 1)));
    let script = [
        resolved(5),
        vec![(HOUR, Fail(6, 1))],
        flapping.collect(),
        vec![(HOUR + 5 * MINUTE, Clear), (HOUR + 6 * MINUTE, Fail(5, 1))],
    ];
    let last = told(&script, 1).pop().unwrap();
    assert_eq!(last, "0 01:06:00 #3 came_back: a resolved error came back");
}

#[test]
fn what_failed_in_a_short_restart_is_a_surge() {
    let script = [
        leftovers(),
        vec![
            (MINUTE, Down(MINUTE)),
            (2 * MINUTE, Behind(4)),
            (2 * MINUTE, Late(1, 400, 50)),
        ],
    ];
    check(
        told_later(&script),
        &[
            "0 00:02:06 #2 surge: a surge of 400 dead letters within a minute; 409 waiting in all",
            "0 00:17:00 #2 resolved: the surge is over after 400 dead letters; 409 waiting in all",
        ],
    );
}

#[test]
fn a_first_start_is_one_message_however_recent_its_backlog() {
    let found = |first: i64, then: i64| {
        let script = [
            vec![(0, FirstStart(2 * MINUTE)), (0, Assign(1))],
            every(2, 0, 30, Late(1, 100, first)),
            every(2, MINUTE, 30, Late(1, 10, then)),
        ];
        told(&script, 1)
    };
    check(
        found(DAY, MINUTE),
        &[
            "0 00:02:00 #1 first_message: Nixie found a backlog of 3,300 dead letters; the oldest is 24 hours old",
        ],
    );
    check(
        found(MINUTE, DAY),
        &["0 00:02:00 #1 first_message: 3,300 dead letters arrived"],
    );
    check(
        found(MINUTE, MINUTE),
        &["0 00:02:00 #1 first_message: 3,300 dead letters arrived"],
    );
}

#[test]
fn an_outage_that_goes_on_after_a_calm_first_start_has_a_key_of_its_own() {
    let script = [vec![
        (0, FirstStart(10)),
        (0, Late(1, 3000, DAY)),
        (2, Late(1, 100, MINUTE)),
        (MINUTE, Fail(1, 100)),
    ]];
    check(
        told(&script, 1),
        &[
            "0 00:00:10 #1 first_message: Nixie found a backlog of 3,100 dead letters; the oldest is 24 hours old",
            "0 00:01:06 #2 surge: a surge of 100 dead letters within a minute; 3,200 waiting in all",
            "0 00:16:00 #2 resolved: the surge is over after 100 dead letters; 3,200 waiting in all",
        ],
    );
}

#[test]
fn a_burst_stands_for_depth_once_it_reaches_a_thousand() {
    let small = vec![(HOUR, Fail(1, 990)), (2 * HOUR, Late(1, 990, HOUR))];
    check(heard(&[leftovers(), small.clone()], Depth), &[]);
    check(heard(std::slice::from_ref(&small), Depth), &[]);
    let more = vec![(HOUR + MINUTE, Fail(1, 10))];
    check(
        heard(&[leftovers(), small, more], Depth),
        &["the surge has grown to 1,000 dead letters within 2 minutes; 1,009 waiting in all"],
    );
    check(
        heard(&[vec![(0, Fail(1, 1000))]], Depth),
        &[
            "1,000 dead letters arrived",
            "the surge is over after 1,000 dead letters; 1,000 waiting in all",
        ],
    );
}

#[test]
fn a_size_leaves_out_what_has_gone_or_been_told() {
    let gone = vec![
        (0, Fail(1, 5)),
        (10, Clear),
        (20, Fail(1, 5)),
        (22, Fail(1, 70)),
        (MINUTE, Clear),
    ];
    check(
        told_later(&[gone]),
        &[
            "0 00:00:10 #1 resolved: no class is failing any more",
            "0 00:00:20 #2 first_message: 5 dead letters arrived",
            "0 00:00:28 #2 update: a surge of 70 dead letters within a minute; 75 waiting in all",
            "0 00:01:00 #2 resolved: no class is failing any more",
        ],
    );
    let gone_untold = vec![
        (0, Fail(1, 1)),
        (0, Fail(2, 1)),
        (MINUTE, Fail(1, 40)),
        (2 * MINUTE, Discard(1, 41)),
        (10 * MINUTE, Fail(2, 75)),
    ];
    check(
        told_later(&[gone_untold]),
        &[
            "0 00:10:06 #2 surge: a surge of 75 dead letters within a minute; 76 waiting in all",
            "0 00:25:00 #2 resolved: the surge is over after 75 dead letters; 76 waiting in all",
        ],
    );
    let found = vec![(MINUTE, Late(1, 400, HOUR))];
    check(
        told_later(&[leftovers(), found]),
        &[
            "0 00:01:06 #1 update: Nixie found 400 dead letters that had failed earlier; 409 waiting in all",
        ],
    );
}
