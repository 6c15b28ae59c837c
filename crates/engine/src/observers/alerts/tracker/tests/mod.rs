mod days;
mod outages;
mod properties;

use nixie_domain::{AlertKind::*, Urgency};

use self::days::{Event::*, Script, every, live, told};
use super::{DAY, HOUR, MINUTE};

const NOON: i64 = 12 * HOUR;

/// Nine old messages, which Nixie finds when it first starts.
fn leftovers() -> Script {
    vec![(0, Late(1, 9, 3 * DAY))]
}

#[test]
fn a_trickle_is_one_incident_with_a_reminder_each_day_until_someone_takes_it() {
    let script = [
        every(2 * HOUR, HOUR, 42, Fail(1, 1)),
        vec![(2 * DAY + NOON, Assign(1)), (3 * DAY + NOON, Clear)],
    ];
    check(
        told(&script, 4),
        &[
            "0 01:00:00 #1 first_message: 1 dead letter arrived",
            "1 01:00:00 #1 update: nobody has taken 13 dead letters; the queue's oldest is 24 hours old",
            "2 01:00:00 #1 update: nobody has taken 25 dead letters; the queue's oldest is 2 days old",
            "3 12:00:00 #1 resolved: no class is failing any more",
        ],
    );
}

#[test]
fn a_slow_pile_is_said_at_each_tenfold_although_someone_has_it() {
    let script = [every(5 * MINUTE, 0, 600, Fail(1, 1)), vec![(0, Assign(1))]];
    check(
        told(&script, 3),
        &[
            "0 00:00:00 #1 first_message: 1 dead letter arrived",
            "0 04:05:06 #1 update: 50 dead letters are waiting now",
            "1 17:35:06 #1 update: 500 dead letters are waiting now",
        ],
    );
}

#[test]
fn a_nightly_spike_becomes_usual_and_a_worse_night_does_not() {
    let script = [
        leftovers(),
        vec![(0, Assign(1))],
        every(DAY, 2 * HOUR, 6, Fail(1, 300)),
        vec![(6 * DAY + 2 * HOUR, Fail(1, 2000))],
    ];
    check(
        told(&script, 7),
        &[
            "0 00:00:00 #1 first_message: Nixie found a backlog of 9 dead letters; the oldest is 3 days old",
            "0 02:00:06 #2 surge: a surge of 300 dead letters within a minute; 309 waiting in all",
            "0 02:15:00 #2 resolved: the surge is over after 300 dead letters; 309 waiting in all",
            "1 02:00:06 #3 surge: a surge of 300 dead letters within a minute; 609 waiting in all",
            "1 02:15:00 #3 resolved: the surge is over after 300 dead letters; 609 waiting in all",
            "2 02:00:06 #4 surge: a surge of 300 dead letters within a minute; 909 waiting in all",
            "2 02:15:00 #4 resolved: the surge is over after 300 dead letters; 909 waiting in all",
            "6 02:00:06 #5 surge: a surge of 2,000 dead letters within a minute, against a usual 300 an hour; 3,809 waiting in all",
            "6 02:15:00 #5 resolved: the surge is over after 2,000 dead letters; 3,809 waiting in all",
        ],
    );
}

#[test]
fn an_outage_on_top_of_leftovers_is_an_incident_of_its_own() {
    let script = [leftovers(), every(2, NOON, 3600, Fail(2, 4))];
    check(
        told(&script, 2),
        &[
            "0 00:00:00 #1 first_message: Nixie found a backlog of 9 dead letters; the oldest is 3 days old",
            "0 12:00:00 #2 new_class: 4 dead letters arrived with 1 new error",
            "0 12:00:42 #2 update: a surge of 84 dead letters within a minute; 97 waiting in all",
            "0 12:07:16 #2 update: the surge has grown to 872 dead letters within 8 minutes; 885 waiting in all",
            "0 12:08:36 #2 update: the surge has grown to 1,032 dead letters within 9 minutes; 1,045 waiting in all",
            "0 13:26:16 #2 update: the surge has grown to 10,352 dead letters within 87 minutes; 10,365 waiting in all",
            "0 14:00:04 #2 update: the surge has grown to 14,396 dead letters within 2 hours; 14,409 waiting in all",
            "0 14:15:00 #2 update: the surge is over after 14,396 dead letters; 14,409 waiting in all",
            "1 14:01:00 #1 update: nobody has taken 14,409 dead letters; the queue's oldest is 5 days old",
        ],
    );
}

#[test]
fn a_surge_is_said_with_its_whole_size_within_seconds() {
    let surge = vec![(20, Fail(1, 50)), (22, Fail(1, 750)), (MINUTE, Clear)];
    check(
        told(&[vec![(0, Fail(1, 9))], surge.clone()], 1),
        &[
            "0 00:00:00 #1 first_message: 9 dead letters arrived",
            "0 00:00:28 #1 update: a surge of 800 dead letters within a minute; 809 waiting in all",
            "0 00:01:00 #1 resolved: no class is failing any more",
        ],
    );
    check(
        told(&[leftovers(), surge], 1),
        &[
            "0 00:00:00 #1 first_message: Nixie found a backlog of 9 dead letters; the oldest is 3 days old",
            "0 00:00:28 #2 surge: a surge of 800 dead letters within a minute; 809 waiting in all",
            "0 00:01:00 #1 resolved: no class is failing any more",
            "0 00:01:00 #2 resolved: the surge has been dealt with",
        ],
    );
}

#[test]
fn a_flood_is_one_incident_that_ends_on_its_true_size() {
    let flood = |gap, times, messages| {
        let by_class = |class| every(gap, 2 * (class - 1), times, Fail(class, messages));
        [by_class(1), by_class(2), vec![(HOUR, Clear)]]
    };
    check(
        told(&flood(2, 30, 50), 1),
        &[
            "0 00:00:00 #1 first_message: 50 dead letters arrived",
            "0 00:00:26 #1 update: the surge has grown to 1,350 dead letters within a minute",
            "0 00:01:06 #1 update: the surge has grown to 3,000 dead letters within 2 minutes",
            "0 00:16:00 #1 update: the surge is over after 3,000 dead letters; 3,000 waiting in all",
            "0 01:00:00 #1 resolved: no class is failing any more",
        ],
    );
    check(
        told(&flood(10, 6, 250), 1),
        &[
            "0 00:00:00 #1 first_message: 250 dead letters arrived",
            "0 00:00:08 #1 update: the surge has grown to 500 dead letters within a minute",
            "0 00:00:18 #1 update: the surge has grown to 1,000 dead letters within a minute",
            "0 00:01:10 #1 update: the surge has grown to 3,000 dead letters within 2 minutes",
            "0 00:16:00 #1 update: the surge is over after 3,000 dead letters; 3,000 waiting in all",
            "0 01:00:00 #1 resolved: no class is failing any more",
        ],
    );
}

#[test]
fn a_trickle_after_a_flood_does_not_keep_its_size_from_being_said() {
    let script = [
        every(2, 0, 30, Fail(1, 100)),
        every(2, MINUTE, 30, Fail(1, 1)),
        vec![(2 * MINUTE, Clear)],
    ];
    check(
        told(&script, 1),
        &[
            "0 00:00:00 #1 first_message: 100 dead letters arrived",
            "0 00:00:34 #1 update: the surge has grown to 1,800 dead letters within a minute",
            "0 00:01:04 #1 update: the surge has grown to 3,003 dead letters within 2 minutes",
            "0 00:02:00 #1 resolved: no class is failing any more",
        ],
    );
}

#[test]
fn a_flapping_consumer_becomes_one_incident() {
    let cleared = [
        every(20 * MINUTE, 0, 72, Fail(1, 5)),
        every(20 * MINUTE, 5 * MINUTE, 72, Clear),
    ];
    check(
        told(&cleared, 2),
        &[
            "0 00:00:00 #1 first_message: 5 dead letters arrived",
            "0 00:05:00 #1 resolved: no class is failing any more",
            "0 00:20:00 #2 first_message: 5 dead letters arrived",
            "0 00:25:00 #2 resolved: no class is failing any more",
            "0 00:40:00 #3 first_message: 5 dead letters arrived",
            "0 00:45:00 #3 resolved: no class is failing any more",
            "0 01:00:00 #4 first_message: 5 dead letters arrived",
            "1 00:00:00 #4 resolved: no class is failing any more",
        ],
    );
    let piling_up = [
        leftovers(),
        every(40 * MINUTE, HOUR, 18, Fail(1, 200)),
        vec![(20 * HOUR, Clear)],
    ];
    check(
        told(&piling_up, 1),
        &[
            "0 00:00:00 #1 first_message: Nixie found a backlog of 9 dead letters; the oldest is 3 days old",
            "0 01:00:06 #2 surge: a surge of 200 dead letters within a minute; 209 waiting in all",
            "0 01:15:00 #2 resolved: the surge is over after 200 dead letters; 209 waiting in all",
            "0 01:40:06 #3 surge: a surge of 200 dead letters within a minute; 409 waiting in all",
            "0 01:55:00 #3 resolved: the surge is over after 200 dead letters; 409 waiting in all",
            "0 02:20:06 #4 surge: a surge of 200 dead letters within a minute; 609 waiting in all",
            "0 02:35:00 #4 resolved: the surge is over after 200 dead letters; 609 waiting in all",
            "0 03:00:06 #5 surge: a surge of 200 dead letters within a minute; 809 waiting in all",
            "0 03:30:00 #5 resolved: the surge is over after 200 dead letters; 809 waiting in all",
            "0 03:40:06 #6 surge: a surge of 200 dead letters within a minute; 1,009 waiting in all",
            "0 04:21:00 #6 update: the surge has grown to 400 dead letters within 41 minutes; 1,209 waiting in all",
            "0 05:02:00 #6 update: the surge has grown to 600 dead letters within 82 minutes; 1,409 waiting in all",
            "0 06:20:06 #6 update: the surge has grown to 1,000 dead letters within 3 hours; 1,809 waiting in all",
            "0 09:02:00 #6 update: the surge has grown to 1,800 dead letters within 5 hours; 2,609 waiting in all",
            "0 13:05:00 #6 resolved: the surge is over after 2,800 dead letters; 3,609 waiting in all",
            "0 20:00:00 #1 resolved: no class is failing any more",
        ],
    );
}

#[test]
fn a_backlog_at_first_start_is_one_calm_message() {
    let script = [
        vec![
            (0, FirstStart(2 * MINUTE)),
            (23 * HOUR, Assign(1)),
            (23 * HOUR, Assign(2)),
        ],
        every(2, 0, 30, Late(1, 1000, 13 * DAY)),
        every(2, MINUTE, 30, Late(2, 10, DAY)),
    ];
    check(
        told(&script, 3),
        &[
            "0 00:02:00 #1 first_message: Nixie found a backlog of 30,300 dead letters; the oldest is 13 days old",
        ],
    );
    live(script.concat(), HOUR, |_, look, news| {
        for news in news {
            assert_eq!(news.urgency(), Urgency::Calm);
            assert_eq!(news.kinds(look), [FirstMessage, Backlog, OldestAge]);
            assert!(news.words(look, true).ends_with("is at least 13 days old"));
        }
    });
}

#[test]
fn a_backlog_is_told_of_although_intake_never_catches_up() {
    let script = [leftovers(), vec![(0, Behind(DAY)), (HOUR, Clear)]];
    check(
        told(&script, 1),
        &[
            "0 00:00:20 #1 first_message: Nixie found a backlog of 9 dead letters; the oldest is 3 days old",
            "0 01:00:00 #1 resolved: no class is failing any more",
        ],
    );
}

#[test]
fn what_failed_while_nixie_was_down_is_told_of_and_is_no_surge() {
    let script = [
        leftovers(),
        vec![
            (HOUR, Down(DAY)),
            (DAY + HOUR, Behind(10)),
            (2 * DAY, Clear),
        ],
        every(2, DAY + HOUR, 5, Late(1, 1000, NOON)),
    ];
    check(
        told(&script, 2),
        &[
            "0 00:00:00 #1 first_message: Nixie found a backlog of 9 dead letters; the oldest is 3 days old",
            "1 01:00:14 #2 backlog: Nixie found 5,000 dead letters that had failed earlier; 5,009 waiting in all",
            "2 00:00:00 #1 resolved: no class is failing any more",
            "2 00:00:00 #2 resolved: no class is failing any more",
        ],
    );
}

#[test]
fn a_surge_is_not_over_while_intake_cannot_see() {
    let script = [vec![
        (0, Fail(1, 100)),
        (MINUTE, Behind(HOUR)),
        (NOON, Clear),
    ]];
    check(
        told(&script, 1),
        &[
            "0 00:00:00 #1 first_message: 100 dead letters arrived",
            "0 01:01:00 #1 update: the surge is over after 100 dead letters; 100 waiting in all",
            "0 12:00:00 #1 resolved: no class is failing any more",
        ],
    );
}

#[test]
fn a_rate_that_lasts_for_a_day_is_not_said_to_be_over() {
    let script = [
        leftovers(),
        vec![(0, Assign(1))],
        every(MINUTE, HOUR, 2800, Fail(1, 10)),
    ];
    check(
        told(&script, 2),
        &[
            "0 00:00:00 #1 first_message: Nixie found a backlog of 9 dead letters; the oldest is 3 days old",
            "0 01:04:06 #2 surge: a surge of 50 dead letters within 5 minutes; 59 waiting in all",
            "0 01:49:06 #2 update: the surge has grown to 500 dead letters within 50 minutes; 509 waiting in all",
            "0 02:39:06 #2 update: the surge has grown to 1,000 dead letters within 2 hours; 1,009 waiting in all",
            "0 17:39:06 #2 update: the surge has grown to 10,000 dead letters within 17 hours; 10,009 waiting in all",
            "1 01:18:00 #2 resolved: the surge has gone on for a day and 14,590 dead letters, so its rate now counts as usual; 14,599 waiting in all",
        ],
    );
}

#[test]
fn a_snooze_ends_an_incident_until_it_has_grown_tenfold() {
    let script = [every(MINUTE, 0, 15, Fail(1, 100)), vec![(30, Snooze(1))]];
    check(
        told(&script, 1),
        &[
            "0 00:00:00 #1 first_message: 100 dead letters arrived",
            "0 00:00:30 #1 resolved: no class is failing any more",
            "0 00:09:06 #2 surge: the surge has grown to 1,000 dead letters within 10 minutes",
            "0 00:10:06 #2 update: the surge has grown to 1,100 dead letters within 11 minutes",
            "0 00:13:18 #2 update: the surge has grown to 1,400 dead letters within 14 minutes",
            "0 00:29:00 #2 resolved: the surge is over after 1,500 dead letters; 1,500 waiting in all",
        ],
    );
}

#[test]
fn new_classes_wait_for_each_other_and_those_of_a_log_are_no_new_incident() {
    let script = [vec![
        (0, Fail(1, 1)),
        (10, Fail(2, 1)),
        (MINUTE, Fail(3, 1)),
        (6 * MINUTE, Fail(3, 1)),
        (7 * MINUTE, Move(2, 4)),
        (7 * MINUTE, Move(3, 4)),
        (HOUR, Clear),
    ]];
    check(
        told(&script, 1),
        &[
            "0 00:00:00 #1 first_message: 1 dead letter arrived",
            "0 00:05:00 #2 new_class: 2 dead letters arrived with 2 new errors",
            "0 00:10:00 #2 update: 3 dead letters now listed under 1 new error",
            "0 01:00:00 #1 resolved: no class is failing any more",
            "0 01:00:00 #2 resolved: the new errors have been dealt with",
        ],
    );
}

#[test]
fn a_fix_that_did_not_work_is_one_incident() {
    let script = [
        vec![(0, Fail(1, 3)), (MINUTE, Resolve(1)), (2 * HOUR, Clear)],
        every(2, HOUR, 5, Fail(1, 100)),
    ];
    check(
        told(&script, 1),
        &[
            "0 00:00:00 #1 first_message: 3 dead letters arrived",
            "0 00:01:00 #1 resolved: no class is failing any more",
            "0 01:00:00 #2 came_back: a resolved error came back",
            "0 01:00:14 #2 update: a surge of 500 dead letters within a minute; 503 waiting in all",
            "0 01:16:00 #2 update: the surge is over after 500 dead letters; 503 waiting in all",
            "0 02:00:00 #2 resolved: the errors that came back have been dealt with",
        ],
    );
}

#[test]
fn each_drill_raises_an_alert_at_once() {
    let drill = |at| vec![(at, Drill(30)), (at + 4, Fail(2, 1)), (at + 20, Move(2, 1))];
    let script = [
        leftovers(),
        drill(MINUTE),
        drill(2 * MINUTE),
        vec![(HOUR, Clear)],
    ];
    check(
        told(&script, 1),
        &[
            "0 00:00:00 #1 first_message: Nixie found a backlog of 9 dead letters; the oldest is 3 days old",
            "0 00:01:04 #2 new_class: 1 dead letter arrived with 1 new error",
            "0 00:01:20 #2 resolved: the new errors have been dealt with",
            "0 00:02:04 #3 new_class: 1 dead letter arrived with 1 new error",
            "0 00:02:20 #3 resolved: the new errors have been dealt with",
            "0 01:00:00 #1 resolved: no class is failing any more",
        ],
    );
}

#[track_caller]
fn check(told: Vec<String>, expected: &[&str]) {
    assert_eq!(told.join("\n"), expected.join("\n"));
}
