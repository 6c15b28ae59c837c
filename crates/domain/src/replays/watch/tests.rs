//! The evidence table. Each row is a stage sent at 0, its looks, and what the last of them gives.

use Outcome::*;

use super::*;

#[derive(Clone, Copy, Debug)]
enum Outcome {
    Pass,
    /// With words from the reason.
    Waits(&'static str),
    GivesUp(&'static str),
}

enum Step {
    Sees(Look),
    CannotSee(f64),
    FailureReported(f64),
    WatchesAgain(f64),
}

const RUNNING: &str = "Is it running?";
const RETRYING: &str = "in flight or delayed";
const LAGGING: &str = "counts can lag";
const NEVER_EMPTY: &str = "never empty";
const KEEPING_UP: &str = "Is its consumer keeping up?";
const PURGED: &str = "Was it purged?";
const UNCHECKED: &str = "SQS did not answer";

const WATCH: f64 = 100.0;

/// A canary, watched for 100 seconds with 10 of grace, on a queue that takes 100 seconds to fail it.
struct Row {
    name: &'static str,
    watch: Watch,
    held_before: i64,
    queue: Look,
    steps: Vec<Step>,
}

fn row(name: &'static str) -> Row {
    Row {
        name,
        watch: Watch {
            destination: "orders".into(),
            until: WATCH,
            grace: 10.0,
            outstanding: 1,
            ..Watch::default()
        },
        held_before: 0,
        queue: Look {
            max_receives: 3,
            time_to_fail: 100.0,
            ..Look::default()
        },
        steps: vec![],
    }
}

impl Row {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn lagging(self) -> Self {
        self.with(|row| row.watch.count_lag = 60.0)
    }

    fn stage(self, messages: i64) -> Self {
        self.with(|row| row.watch.outstanding = messages)
    }

    fn held_before(self, messages: i64) -> Self {
        self.with(|row| row.held_before = messages)
    }

    fn delay(self, seconds: f64) -> Self {
        self.with(|row| row.queue.delay_seconds = seconds)
    }

    fn max_receives(self, receives: i64) -> Self {
        self.with(|row| row.queue.max_receives = receives)
    }

    /// What CloudWatch says from the next look on.
    fn oldest(self, minute: u32, age: u32) -> Self {
        self.with(|row| row.queue.oldest.push((minute.into(), age.into())))
    }

    fn deleted(self, messages: i64) -> Self {
        self.with(|row| row.queue.deleted = Some(messages))
    }

    fn then(self, step: Step) -> Self {
        self.with(|row| row.steps.push(step))
    }

    fn look(self, at: u32, [visible, in_flight, delayed]: [i64; 3]) -> Self {
        let look = Look {
            at: at.into(),
            visible,
            in_flight,
            delayed,
            ..self.queue.clone()
        };
        self.then(Step::Sees(look))
    }

    /// Every look but the last must leave the stage watched, unless it is taken up again.
    #[track_caller]
    fn gives(mut self, expected: Outcome) {
        let (name, watch) = (self.name, &mut self.watch);
        let mut progress = Progress::before_sending(self.held_before);
        let mut last: Option<(f64, Option<Wait>)> = None;
        for step in self.steps {
            if let Some((at, wait)) = last.take()
                && matches!(step, Step::Sees(_) | Step::CannotSee(_))
            {
                let waits = wait.as_ref().is_some_and(|wait| at < wait.until);
                assert!(waits, "{name}: over at {at}, with {wait:?}");
            }
            match step {
                Step::Sees(look) => last = Some((look.at, progress.observe(watch, &look))),
                Step::CannotSee(at) => {
                    last = Some((at, Some(progress.unseen(watch, UNCHECKED.into()))));
                }
                Step::FailureReported(at) => {
                    watch.failed_at = Some(at);
                    assert_eq!(progress.finished_at(watch), None, "{name}");
                }
                Step::WatchesAgain(at) => (progress, watch.until) = (progress.afresh(), at + WATCH),
            }
        }
        let (at, wait) = last.expect("a row ends with a look");
        let is_expected = match (expected, &wait) {
            (Pass, None) => progress.finished_at(watch) == Some(at),
            (Waits(words), Some(wait)) => at < wait.until && wait.why.contains(words),
            (GivesUp(words), Some(wait)) => at >= wait.until && wait.why.contains(words),
            _ => false,
        };
        assert!(is_expected, "{name}: {wait:?} at {at}, not {expected:?}");
    }
}

const EMPTY: [i64; 3] = [0, 0, 0];
const VISIBLE: [i64; 3] = [1, 0, 0];
const IN_FLIGHT: [i64; 3] = [0, 1, 0];
const DELAYED: [i64; 3] = [0, 0, 1];
const BUSY: [i64; 3] = [0, 5, 0];
const BACKLOG: [i64; 3] = [500, 10, 0];

#[test]
#[rustfmt::skip]
fn a_queue_that_held_nothing_for_as_long_as_counts_lag_has_finished() {
    row("worked off").look(1, IN_FLIGHT).look(2, EMPTY).gives(Pass);
    row("a zero that may be stale").lagging().look(0, EMPTY).look(65, EMPTY).gives(Waits(LAGGING));
    row("a zero that holds").lagging().look(0, EMPTY).look(70, EMPTY).gives(Pass);
    row("a zero that was stale").lagging().look(0, EMPTY).look(60, VISIBLE).look(170, VISIBLE).gives(GivesUp(RUNNING));
    row("zeros with a reading between").lagging().look(0, EMPTY).look(40, IN_FLIGHT).look(80, EMPTY).gives(Waits(LAGGING));
    row("zeros with a failed look between").lagging().look(0, EMPTY).then(Step::CannotSee(40.0)).look(80, EMPTY).gives(Waits(LAGGING));
    row("looks that keep failing").look(1, IN_FLIGHT).then(Step::CannotSee(110.0)).gives(GivesUp(UNCHECKED));
}

#[test]
#[rustfmt::skip]
fn a_purge_is_no_pass_where_cloudwatch_shows_it() {
    let emptied = |name| row(name).look(1, VISIBLE).deleted(0).look(2, EMPTY);
    emptied("nothing deleted yet").gives(Waits(PURGED));
    emptied("nothing deleted").look(110, EMPTY).gives(GivesUp(PURGED));
    emptied("CloudWatch was late").deleted(1).look(60, EMPTY).gives(Pass);
    row("CloudWatch has nothing").look(1, VISIBLE).look(2, EMPTY).gives(Pass);
}

#[test]
#[rustfmt::skip]
fn what_is_in_flight_or_delayed_on_an_idle_queue_may_be_a_retry() {
    row("backing off").look(1, IN_FLIGHT).look(3600, IN_FLIGHT).gives(Waits(RETRYING));
    row("sent again with a delay").look(1, IN_FLIGHT).look(900, DELAYED).gives(Waits(RETRYING));
    row("kept for over an hour").look(1, IN_FLIGHT).look(3710, IN_FLIGHT).gives(GivesUp(RETRYING));
    row("a retry that works").look(1, IN_FLIGHT).look(900, IN_FLIGHT).look(901, EMPTY).gives(Pass);
    row("one of many is left").stage(100).look(1, [50, 50, 0]).look(5, IN_FLIGHT).look(900, IN_FLIGHT).gives(Waits(RETRYING));
    row("missed by every count").lagging().look(60, EMPTY).look(90, DELAYED).look(900, DELAYED).gives(Waits(RETRYING));
    row("in every count").lagging().look(60, IN_FLIGHT).look(70, [1, 1, 1]).look(900, DELAYED).gives(Waits(RETRYING));
    row("there with its copy").look(1, IN_FLIGHT).look(2, [0, 1, 1]).look(900, DELAYED).gives(Waits(RETRYING));
    row("its copy is the oldest").look(1, DELAYED).oldest(60, 5).look(99, [1, 1, 0]).look(900, DELAYED).gives(Waits(RETRYING));
}

#[test]
#[rustfmt::skip]
fn a_consumer_is_waited_for_while_it_works() {
    row("stopped, within the grace").look(1, VISIBLE).look(109, VISIBLE).gives(Waits(RUNNING));
    row("stopped").look(1, VISIBLE).look(110, VISIBLE).gives(GivesUp(RUNNING));
    row("stopped, as traffic arrives").look(1, VISIBLE).look(110, [50, 0, 0]).gives(GivesUp(RUNNING));
    row("stopped midway").look(1, IN_FLIGHT).look(30, VISIBLE).look(210, VISIBLE).gives(GivesUp(RUNNING));
    row("slow").stage(3).look(1, [3, 0, 0]).look(100, [2, 0, 0]).look(200, VISIBLE).look(300, EMPTY).gives(Pass);
    row("slow, after a delay").stage(3).delay(20.0).look(1, [0, 0, 3]).look(20, [3, 0, 0]).look(100, [2, 0, 0]).look(200, VISIBLE).look(300, EMPTY).gives(Pass);
    row("slow, and retrying").stage(9).look(1, [8, 1, 0]).look(900, [8, 1, 0]).gives(Waits(RUNNING));
    row("at work, and no further for an hour").held_before(510).look(1, BACKLOG).look(3711, BACKLOG).gives(GivesUp(RUNNING));
}

#[test]
#[rustfmt::skip]
fn with_other_traffic_the_time_to_fail_counts_from_when_the_stage_was_reached() {
    let busy = |name| row(name).held_before(5);
    busy("too soon").look(1, BUSY).look(100, BUSY).gives(Waits(NEVER_EMPTY));
    busy("in time").look(1, BUSY).look(101, BUSY).gives(Pass);
    busy("reached late").look(1, [5, 1, 0]).look(50, BUSY).look(149, BUSY).gives(Waits(NEVER_EMPTY));
    busy("delayed").delay(50.0).look(1, BUSY).look(50, BUSY).look(149, BUSY).gives(Waits(NEVER_EMPTY));
    busy("counts that may be stale").lagging().look(1, BUSY).look(60, BUSY).look(219, BUSY).gives(Waits(KEEPING_UP));
    busy("counts that have caught up").lagging().look(60, BUSY).look(220, BUSY).gives(Pass);
    row("more than the stage explains").look(1, BUSY).look(101, BUSY).gives(Pass);
    row("a count that rises").stage(100).look(1, IN_FLIGHT).look(2, BUSY).look(101, BUSY).gives(Pass);
    row("never as low as before").lagging().stage(100).held_before(1).look(60, BUSY).look(70, [0, 2, 0]).look(80, BUSY).look(90, [0, 2, 0]).look(220, BUSY).gives(Pass);
    (0..10)
        .fold(row("a count that keeps rising").lagging(), |row, n| row.look(60 + 20 * n, EMPTY).look(70 + 20 * n, IN_FLIGHT))
        .gives(Pass);
}

#[test]
#[rustfmt::skip]
fn behind_a_backlog_the_oldest_age_shows_how_far_the_consumer_is() {
    let reached = |name, receives| row(name).held_before(510).max_receives(receives).oldest(60, 50).look(120, BACKLOG);
    row("not reached").held_before(510).oldest(60, 61).look(120, BACKLOG).gives(Waits(RUNNING));
    reached("still behind", 3).oldest(240, 50).look(300, BACKLOG).gives(Waits(KEEPING_UP));
    reached("kept up", 3).oldest(300, 50).look(360, BACKLOG).gives(Pass);
    reached("two more receives to wait for", 5).oldest(360, 50).look(420, BACKLOG).gives(Waits(KEEPING_UP));
    reached("both waited for", 5).oldest(420, 50).look(480, BACKLOG).gives(Pass);
    reached("stopped", 5).oldest(360, 300).look(420, [900, 0, 0]).gives(GivesUp(KEEPING_UP));
    let thrice = |name| row(name).held_before(1).look(1, IN_FLIGHT);
    thrice("stopped after three receives").oldest(120, 0).look(150, VISIBLE).gives(Waits(KEEPING_UP));
    thrice("and then another arrives").oldest(120, 5).look(150, [2, 0, 0]).gives(Waits(KEEPING_UP));
}

#[test]
#[rustfmt::skip]
fn a_reported_failure_starts_the_time_to_fail_again() {
    let failing = |name| row(name).held_before(5).look(1, BUSY).then(Step::FailureReported(80.0));
    failing("too soon").look(179, BUSY).gives(Waits(NEVER_EMPTY));
    failing("in time").look(180, BUSY).gives(Pass);
    failing("a retry that works").look(81, EMPTY).gives(Pass);
    row("after it had finished").held_before(5).look(1, BUSY).look(101, BUSY).then(Step::FailureReported(102.0)).look(103, BUSY).gives(Waits(NEVER_EMPTY));
    row("and the hour of patience").look(1, IN_FLIGHT).then(Step::FailureReported(3000.0)).look(6000, IN_FLIGHT).gives(Waits(RETRYING));
}

#[test]
#[rustfmt::skip]
fn watching_again_needs_new_evidence() {
    let again = Step::WatchesAgain;
    let stopped = |name| row(name).look(1, VISIBLE).look(110, VISIBLE).then(again(500.0));
    stopped("a whole new watch").look(500, VISIBLE).look(609, VISIBLE).gives(Waits(RUNNING));
    stopped("still stopped").look(500, VISIBLE).look(610, VISIBLE).gives(GivesUp(RUNNING));
    stopped("started meanwhile").look(500, EMPTY).gives(Pass);
    row("an old zero").lagging().look(0, EMPTY).then(again(500.0)).look(500, EMPTY).gives(Waits(LAGGING));
    row("what was there before is kept").stage(9).held_before(5).look(1, BUSY).then(again(500.0)).look(500, BUSY).look(600, BUSY).gives(Pass);
    row("stopped after three receives").held_before(1).then(again(500.0)).oldest(480, 0).look(500, VISIBLE).oldest(600, 0).look(610, VISIBLE).gives(GivesUp(RUNNING));
}

#[test]
fn a_stage_with_nothing_outstanding_needs_no_look() {
    let watch = Watch {
        sent_at: 7.0,
        ..Watch::default()
    };
    assert_eq!(Progress::default().finished_at(&watch), Some(7.0));
}

#[test]
fn the_time_to_fail_is_the_longer_of_the_settings_and_the_history() {
    for (visibility, receives, taken, expected) in [
        (1, 1, None, 6.0),
        (30, 3, None, 135.0),
        (900, 5, None, 4560.0),
        (30, 3, Some(10.0), 135.0),
        (30, 3, Some(700.0), 1050.0),
    ] {
        assert_eq!(time_to_fail(visibility, receives, taken), expected);
    }
}

#[test]
#[rustfmt::skip]
fn no_message_fails_while_its_consumer_is_down() {
    let restarted = |name| row(name).held_before(5).look(1, BUSY).look(30, BUSY).look(90, [9, 0, 0]).look(91, BUSY);
    restarted("the time to fail has only gone by").look(101, BUSY).gives(Waits(NEVER_EMPTY));
    restarted("it has been worked through").look(161, BUSY).gives(Pass);
}

#[test]
#[rustfmt::skip]
fn a_person_is_asked_however_long_failing_has_taken() {
    let slow = row("three days").held_before(5).with(|row| row.queue.time_to_fail = 259_200.0);
    slow.look(1, BUSY).look(21_000, BUSY).look(21_700, BUSY).gives(GivesUp(NEVER_EMPTY));
}

#[test]
fn zeros_on_either_side_of_a_pause_are_no_run() {
    let Row { watch, queue, .. } = row("paused").lagging();
    let mut progress = Progress::default();
    for at in [1.0, 600.0] {
        progress.forget_if_stale(at);
        let wait = progress.observe(
            &watch,
            &Look {
                at,
                ..queue.clone()
            },
        );
        assert!(wait.is_some_and(|wait| wait.why.contains(LAGGING)));
    }
}
