//! Seeded runs of a queue and its consumer, second by second, watched as the engine watches them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, VecDeque},
    sync::LazyLock,
};

use super::*;

const SEEDS: u64 = 2000;
/// A run that is still watched after this long would be watched for ever.
const HORIZON: i64 = 6 * 3600;

/// SplitMix64, so that a seed means the same run in every version.
struct Random(u64);

impl Random {
    fn between(&mut self, least: i64, most: i64) -> i64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        least + ((mixed ^ (mixed >> 31)) % (most - least + 1) as u64) as i64
    }

    fn one_in(&mut self, odds: i64) -> bool {
        self.between(1, odds) == 1
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() as i64 - 1) as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Consumer {
    Healthy,
    Slow,
    FailsOnce,
    Stopped,
    /// Fails, and stops before the message has been dead-lettered.
    StopsMidway,
    /// Fails, and lets the visibility timeout run out.
    Fails,
    /// Fails, and doubles the visibility timeout each time.
    BacksOff,
    /// Fails, sends a copy with a delay, and then deletes the message.
    SendsAgain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Traffic {
    Idle,
    Light,
    /// Something is always in flight.
    NeverEmpty,
    /// Something is always visible, and the consumer lags behind by minutes.
    Backlog,
}

use Consumer::*;
use Traffic::*;

const CONSUMERS: [Consumer; 8] = [
    Healthy,
    Slow,
    FailsOnce,
    Stopped,
    StopsMidway,
    Fails,
    BacksOff,
    SendsAgain,
];
const TRAFFIC: [Traffic; 4] = [Idle, Light, NeverEmpty, Backlog];

/// All times are in seconds.
#[derive(Clone, Debug)]
struct Scenario {
    seed: u64,
    consumer: Consumer,
    traffic: Traffic,
    stage: i64,
    /// How many of the stage's messages the consumer fails, if it fails any.
    bad: i64,
    tolerated: i64,
    visibility: i64,
    max_receives: i64,
    delay: i64,
    /// The longest that handling a message takes.
    work: i64,
    /// The consumer takes `batch` messages this often.
    poll_every: i64,
    batch: i64,
    backlog: i64,
    /// The first backoff, or the delay of each copy.
    retry_after: i64,
    stops_after_receives: i64,
    reports_failures: bool,
    has_history: bool,
    count_lag: i64,
    /// How late the visible, in-flight and delayed counts really are.
    lags: [i64; 3],
    /// How long after its end a minute shows in CloudWatch.
    metrics_lag: i64,
    /// How long a sweep of the dead-letter queue takes: 1 under `move` intake, longer under `copy`.
    sweep: i64,
}

impl Scenario {
    fn new(seed: u64) -> Self {
        let random = &mut Random(seed);
        let (consumer, traffic) = (
            random.pick(&CONSUMERS),
            random.pick(&[Idle, Idle, Idle, Light, Light, NeverEmpty, Backlog]),
        );
        let some = random.between(2, 99);
        let stage = random.pick(&[1, 1, 10, some, 100]);
        let count_lag = random.pick(&[0, 60, 60]);
        let max_receives = random.pick(&[1, 2, 3, 3, 5, 5, 6]);
        let (poll_every, batch) = match (consumer, traffic) {
            (_, Backlog) => (random.between(2, 4), 1),
            (Slow, _) => (random.between(2, 9), 1),
            (Healthy, _) => (1, 50),
            _ => random.pick(&[(1, 50), (1, 10), (1, 2), (3, 1)]),
        };
        Self {
            seed,
            consumer,
            traffic,
            stage,
            bad: random.pick(&[1, (stage + 1) / 2, stage]),
            tolerated: random.pick(&[0, stage / 10]),
            visibility: random.pick(&[10, 30, 30, 120]),
            max_receives: max_receives.max(if consumer == FailsOnce { 2 } else { 1 }),
            delay: random.pick(&[0, 0, 0, 20, 300]),
            work: random.between(1, 9),
            poll_every,
            batch,
            backlog: random.between(60, 300),
            retry_after: match consumer {
                SendsAgain => random.pick(&[10, 60, 300, 900]),
                _ => random.pick(&[5, 30, 60, 100]),
            },
            stops_after_receives: random.between(1, max_receives),
            reports_failures: random.one_in(4),
            has_history: traffic != Idle && consumer != Healthy || random.one_in(2),
            count_lag,
            lags: [(); 3].map(|()| {
                let some = random.between(0, count_lag);
                random.pick(&[0, some, some, count_lag])
            }),
            metrics_lag: random.between(0, 3 * count_lag),
            sweep: random.pick(&[1, 1, 30, 200]),
        }
    }

    fn is_healthy(&self) -> bool {
        matches!(self.consumer, Healthy | Slow | FailsOnce)
    }

    /// The plan's default.
    fn watch_seconds(&self) -> i64 {
        self.delay + time_to_fail(self.visibility, self.max_receives, None) as i64
    }

    /// How long an earlier dead letter took from its first receive, with this consumer and this traffic.
    fn history(&self) -> Option<f64> {
        if !self.has_history {
            return None;
        }
        let consumer = match self.consumer {
            BacksOff | SendsAgain => self.consumer,
            _ => Fails,
        };
        let mut queue = Queue::in_use(&Self {
            consumer,
            ..self.clone()
        });
        queue.send(Origin::Bad);
        while queue.dead_letters.is_empty() {
            queue.tick();
        }
        Some((queue.now - queue.first_received_at?) as f64)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Other,
    Good,
    Bad,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Message {
    origin: Origin,
    sent_at: i64,
    receives: i64,
    /// Its receives, and those of the messages that it is a copy of.
    attempts: i64,
}

/// What happens when a hidden message's time is up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Next {
    DelayEnds,
    VisibilityEnds,
    Delete,
    SendAgain,
}

#[derive(Default)]
struct Minute {
    oldest: i64,
    deleted: i64,
}

struct Queue {
    scenario: Scenario,
    random: Random,
    now: i64,
    visible: VecDeque<Message>,
    hidden: BinaryHeap<Reverse<(i64, Next, Message)>>,
    delayed: i64,
    /// How many of the messages that CloudWatch's oldest age covers were sent at each time.
    aging: BTreeMap<i64, i64>,
    is_stopped: bool,
    /// The true counts at each second.
    counts: Vec<[i64; 3]>,
    minutes: Vec<Minute>,
    /// These four are about the stage's messages.
    unfinished: i64,
    first_received_at: Option<i64>,
    failed_at: Option<i64>,
    dead_letters: Vec<i64>,
}

impl Queue {
    /// A queue that has had its usual traffic for a while.
    fn in_use(scenario: &Scenario) -> Self {
        let mut queue = Self {
            scenario: scenario.clone(),
            random: Random(!scenario.seed),
            now: 0,
            visible: VecDeque::new(),
            hidden: BinaryHeap::new(),
            delayed: 0,
            aging: BTreeMap::new(),
            is_stopped: false,
            counts: vec![[0; 3]],
            minutes: vec![Minute::default()],
            unfinished: 0,
            first_received_at: None,
            failed_at: None,
            dead_letters: vec![],
        };
        let mut seconds = scenario.delay + queue.random.between(70, 130);
        if scenario.traffic == Backlog {
            seconds += scenario.backlog;
        }
        (0..seconds).for_each(|_| queue.tick());
        queue
    }

    fn send(&mut self, origin: Origin) {
        self.enqueue(origin, 0, self.scenario.delay);
    }

    fn enqueue(&mut self, origin: Origin, attempts: i64, delay: i64) {
        let message = Message {
            origin,
            sent_at: self.now,
            receives: 0,
            attempts,
        };
        self.unfinished += i64::from(origin != Origin::Other);
        self.delayed += 1;
        self.hide(message, delay, Next::DelayEnds);
    }

    fn hide(&mut self, message: Message, seconds: i64, next: Next) {
        self.hidden
            .push(Reverse((self.now + seconds, next, message)));
    }

    fn stop_aging(&mut self, message: Message) {
        if message.receives < RECEIVES_IN_OLDEST_AGE {
            let left = self.aging.get_mut(&message.sent_at).unwrap();
            *left -= 1;
            if *left == 0 {
                self.aging.remove(&message.sent_at);
            }
        }
    }

    fn tick(&mut self) {
        self.now += 1;
        if self.now % 60 == 0 {
            self.minutes.push(Minute::default());
        }
        self.produce();
        self.unhide();
        if !self.is_stopped && self.now % self.scenario.poll_every == 0 {
            self.consume();
        }
        let in_flight = self.hidden.len() as i64 - self.delayed;
        self.counts
            .push([self.visible.len() as i64, in_flight, self.delayed]);
        if let Some((sent_at, _)) = self.aging.first_key_value() {
            let minute = self.minutes.last_mut().unwrap();
            minute.oldest = minute.oldest.max(self.now - sent_at);
        }
    }

    fn produce(&mut self) {
        let Scenario {
            poll_every,
            backlog,
            delay,
            ..
        } = self.scenario;
        let arrives = match self.scenario.traffic {
            Idle => false,
            Light => self.random.one_in(30),
            NeverEmpty => self.now % (4 * poll_every) == 0 || self.random.one_in(4 * poll_every),
            // Arrivals match what the consumer takes, once they have built the backlog up.
            Backlog => match self.visible.len() as i64 + self.delayed {
                waiting if waiting * poll_every < backlog + delay => true,
                _ => self.random.one_in(2 * poll_every),
            },
        };
        if arrives {
            self.send(Origin::Other);
        }
    }

    fn unhide(&mut self) {
        while let Some(&Reverse((at, next, message))) = self.hidden.peek()
            && at <= self.now
        {
            self.hidden.pop();
            match next {
                Next::DelayEnds => {
                    self.delayed -= 1;
                    *self.aging.entry(message.sent_at).or_default() += 1;
                    self.visible.push_back(message);
                }
                Next::VisibilityEnds => self.visible.push_back(message),
                Next::SendAgain => {
                    self.enqueue(message.origin, message.attempts, self.scenario.retry_after);
                    self.hide(message, 1, Next::Delete);
                }
                Next::Delete => {
                    self.stop_aging(message);
                    self.minutes.last_mut().unwrap().deleted += 1;
                    self.unfinished -= i64::from(message.origin != Origin::Other);
                }
            }
        }
    }

    fn consume(&mut self) {
        let mut wanted = self.scenario.batch;
        while wanted > 0
            && let Some(message) = self.visible.pop_front()
        {
            // SQS moves a message only when a receive finds that it has had its last chance.
            if message.attempts == self.scenario.max_receives {
                self.stop_aging(message);
                self.unfinished -= 1;
                self.dead_letters.push(self.now);
            } else {
                wanted -= 1;
                self.receive(message);
            }
        }
    }

    fn receive(&mut self, mut message: Message) {
        if message.receives + 1 == RECEIVES_IN_OLDEST_AGE {
            self.stop_aging(message);
        }
        message.receives += 1;
        message.attempts += 1;
        let scenario = &self.scenario;
        let work = self.random.between(1, scenario.work);
        let (seconds, next) = match scenario.consumer {
            _ if message.origin == Origin::Other && scenario.traffic == NeverEmpty => {
                (work + 4 * scenario.poll_every, Next::Delete)
            }
            _ if message.origin != Origin::Bad => (work, Next::Delete),
            Healthy | Slow | Stopped => (work, Next::Delete),
            FailsOnce if message.attempts > 1 => (work, Next::Delete),
            FailsOnce | Fails | StopsMidway => (scenario.visibility, Next::VisibilityEnds),
            BacksOff => {
                let backoff = scenario.retry_after << (message.attempts - 1);
                let jitter = self.random.between(0, backoff / 5);
                (work + backoff - jitter, Next::VisibilityEnds)
            }
            SendsAgain if message.attempts < scenario.max_receives => (work, Next::SendAgain),
            SendsAgain => (scenario.visibility, Next::VisibilityEnds),
        };
        if next != Next::Delete {
            self.first_received_at.get_or_insert(self.now);
            self.failed_at = scenario.reports_failures.then_some(self.now);
            self.is_stopped |= scenario.consumer == StopsMidway
                && message.attempts >= scenario.stops_after_receives;
        }
        self.hide(message, seconds, next);
    }

    /// What SQS says now.
    fn look(&self, history: Option<f64>) -> Look {
        let scenario = &self.scenario;
        let count = |which: usize| self.counts[(self.now - scenario.lags[which]) as usize][which];
        Look {
            at: self.now as f64,
            visible: count(0),
            in_flight: count(1),
            delayed: count(2),
            delay_seconds: scenario.delay as f64,
            max_receives: scenario.max_receives,
            time_to_fail: time_to_fail(scenario.visibility, scenario.max_receives, history),
            ..Look::default()
        }
    }

    /// What CloudWatch has by now, from the minute of `since` on. An emulator has the current minute too.
    fn metrics(&self, since: i64) -> impl Iterator<Item = (f64, &Minute)> {
        let end = match self.scenario.count_lag {
            0 => self.now / 60 + 1,
            _ => (self.now - self.scenario.metrics_lag) / 60,
        };
        (since / 60..end).map(|minute| (minute as f64 * 60.0, &self.minutes[minute as usize]))
    }

    /// A sweep shows what was dead-lettered before it began, once it is over.
    fn swept_until(&self) -> i64 {
        (self.now / self.scenario.sweep - 1) * self.scenario.sweep
    }

    fn returns_seen(&self) -> i64 {
        let until = self.swept_until();
        self.dead_letters.partition_point(|&at| at <= until) as i64
    }
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Passed,
    Failed,
    Inconclusive(String),
    StillWatching,
}

#[derive(Debug)]
struct Run {
    scenario: Scenario,
    verdict: Verdict,
    /// From the last send until the verdict, or for a pass until the destination was found to have finished.
    seconds: i64,
    /// The stage's messages that were still in the queue at the verdict, or dead-lettered unseen.
    unsettled: i64,
    /// Whether nothing was visible at the end of the watch, while a message was yet to come back.
    fools_the_clock: bool,
}

fn observe(
    queue: &Queue,
    history: Option<f64>,
    watch: &Watch,
    seen: &mut Progress,
) -> Option<Wait> {
    let (mut look, sent_at) = (queue.look(history), watch.sent_at as i64);
    if look.visible > 0 {
        let minutes = queue.metrics(sent_at.max(queue.now - 3600));
        look.oldest = Vec::from_iter(minutes.map(|(at, minute)| (at, minute.oldest as f64)));
    }
    if seen.clone().observe(watch, &look).is_none() {
        let minutes = queue.metrics(sent_at);
        look.deleted = minutes
            .map(|(_, minute)| minute.deleted)
            .reduce(|a, b| a + b);
    }
    seen.observe(watch, &look)
}

fn simulate(scenario: Scenario) -> Run {
    let history = scenario.history();
    let mut queue = Queue::in_use(&scenario);
    let mut progress = Progress::before_sending(queue.look(history).held());
    queue.is_stopped = scenario.consumer == Stopped;
    for left in (0..scenario.stage).rev() {
        queue.send(match left < scenario.bad {
            true => Origin::Bad,
            false => Origin::Good,
        });
        if left % 50 == 0 {
            queue.tick();
        }
    }

    let (sent_at, length) = (queue.now, scenario.watch_seconds());
    let mut watch = Watch {
        destination: "orders".into(),
        sent_at: sent_at as f64,
        until: (sent_at + length) as f64,
        grace: (length as f64 / 10.0).clamp(3.0, 60.0),
        count_lag: scenario.count_lag as f64,
        ..Watch::default()
    };
    let mut nothing_visible_at_end = false;
    let verdict = loop {
        if queue.returns_seen() > scenario.tolerated {
            break Verdict::Failed;
        }
        watch.outstanding = scenario.stage - queue.returns_seen();
        watch.failed_at = queue.failed_at.map(|at| at as f64);
        if progress.finished_at(&watch).is_none()
            && let Some(wait) = observe(&queue, history, &watch, &mut progress)
            && queue.now as f64 >= wait.until
        {
            break Verdict::Inconclusive(wait.why);
        }
        let finished_at = progress.finished_at(&watch);
        if finished_at.is_some_and(|at| queue.swept_until() as f64 >= at) {
            break Verdict::Passed;
        }
        if queue.now > sent_at + HORIZON {
            break Verdict::StillWatching;
        }
        for _ in 0..((queue.now - sent_at) / 10).clamp(1, 5) {
            queue.tick();
            if queue.now == sent_at + length {
                nothing_visible_at_end = queue.look(history).visible == 0
                    && queue.dead_letters.is_empty()
                    && queue.unfinished > 0;
            }
        }
    };
    let ended_at = progress.finished_at(&watch).map(|at| at as i64);
    Run {
        seconds: ended_at.unwrap_or(queue.now) - sent_at,
        unsettled: queue.unfinished + queue.dead_letters.len() as i64 - queue.returns_seen(),
        fools_the_clock: nothing_visible_at_end && verdict == Verdict::Failed,
        scenario,
        verdict,
    }
}

static RUNS: LazyLock<Vec<Run>> =
    LazyLock::new(|| (0..SEEDS).map(Scenario::new).map(simulate).collect());

/// Checks every run whose scenario is chosen, of which there must be some.
#[track_caller]
fn check(is_chosen: impl Fn(&Scenario) -> bool, holds: impl Fn(&Run) -> bool) {
    let chosen = Vec::from_iter(RUNS.iter().filter(|run| is_chosen(&run.scenario)));
    assert!(!chosen.is_empty(), "no seed gives such a run");
    let broken = Vec::from_iter(chosen.iter().filter(|run| !holds(run)));
    assert!(
        broken.is_empty(),
        "{} of {} runs, such as {:#?}",
        broken.len(),
        chosen.len(),
        broken[0]
    );
}

#[test]
fn no_stage_passes_while_a_message_is_on_its_way_back() {
    check(
        |scenario| !scenario.is_healthy(),
        |run| run.verdict != Verdict::Passed || run.unsettled == 0,
    );
}

#[test]
fn every_healthy_run_passes() {
    check(Scenario::is_healthy, |run| run.verdict == Verdict::Passed);
}

#[test]
fn every_run_ends() {
    check(|_| true, |run| run.verdict != Verdict::StillWatching);
}

#[test]
fn a_stopped_consumer_is_inconclusive() {
    check(
        |scenario| matches!(scenario.consumer, Stopped | StopsMidway),
        |run| matches!(run.verdict, Verdict::Inconclusive(_)),
    );
}

#[test]
fn a_consumer_that_never_ran_is_asked_about_soon_after_the_watch() {
    check(
        |s| (s.consumer, s.traffic, s.count_lag) == (Stopped, Idle, 0),
        |run| {
            let watch = run.scenario.watch_seconds();
            matches!(&run.verdict, Verdict::Inconclusive(why) if why.ends_with("Is it running?"))
                && (watch..=watch + watch / 5 + 10).contains(&run.seconds)
        },
    );
}

#[test]
fn a_healthy_idle_queue_does_not_sit_out_the_watch() {
    let is_chosen = |s: &Scenario| (s.consumer, s.traffic) == (Healthy, Idle);
    // The counts fall late and then have to stay down, and CloudWatch is late to show the deletes.
    let at_most = |s: &Scenario| {
        s.delay + s.work + (2 * s.count_lag).max(s.count_lag + s.metrics_lag) + s.count_lag / 3 + 5
    };
    check(is_chosen, |run| run.seconds <= at_most(&run.scenario));
    check(
        |s| is_chosen(s) && s.visibility * s.max_receives >= 4 * s.count_lag,
        |run| run.seconds < run.scenario.watch_seconds(),
    );
}

#[test]
fn a_healthy_queue_that_is_never_empty_passes_soon_after_the_time_to_fail() {
    check(
        |s| {
            (s.consumer, s.traffic, s.count_lag, s.delay) == (Healthy, NeverEmpty, 0, 0)
                && !s.has_history
        },
        |run| run.seconds <= run.scenario.watch_seconds() + 60,
    );
}

#[test]
fn nothing_visible_at_the_end_of_the_watch_would_be_a_false_pass() {
    for consumer in [BacksOff, SendsAgain] {
        for traffic in [Idle, Light, NeverEmpty] {
            let fooled = RUNS.iter().any(|run| {
                run.fools_the_clock
                    && (run.scenario.consumer, run.scenario.traffic) == (consumer, traffic)
            });
            assert!(fooled, "{consumer:?} with {traffic:?}");
        }
    }
}

#[test]
fn the_seeds_cover_each_kind_of_run() {
    type Kind = fn(&Scenario) -> bool;
    let on_any_queue: [(&str, Kind); 2] = [
        ("no lag", |s| s.count_lag == 0),
        ("lag", |s| s.lags != [0; 3]),
    ];
    let on_some_queue: [(&str, Kind); 9] = [
        ("a canary", |s| s.stage == 1),
        ("a stage of 100", |s| s.stage == 100),
        ("a tolerance", |s| s.tolerated > 0),
        ("a delay", |s| s.delay > 0),
        ("no history", |s| !s.has_history),
        ("reported failures", |s| s.reports_failures),
        ("copy intake", |s| s.sweep > 1),
        ("counts a minute apart", |s| {
            s.lags.contains(&0) && s.lags.contains(&60)
        }),
        ("a backlog, and receives that leave the oldest age", |s| {
            s.traffic == Backlog && s.max_receives > RECEIVES_IN_OLDEST_AGE
        }),
    ];
    for consumer in CONSUMERS {
        let scenarios = || {
            let all = RUNS.iter().map(|run| &run.scenario);
            all.filter(|s| s.consumer == consumer)
        };
        for traffic in TRAFFIC {
            for (name, is_kind) in on_any_queue {
                let is_covered = scenarios().any(|s| s.traffic == traffic && is_kind(s));
                assert!(is_covered, "{consumer:?} with {traffic:?} and {name}");
            }
        }
        for (name, is_kind) in on_some_queue {
            assert!(scenarios().any(is_kind), "{consumer:?} with {name}");
        }
    }
    for longest in [(BacksOff, 100), (SendsAgain, 900)] {
        let is_covered = RUNS.iter().any(|Run { scenario: s, .. }| {
            (s.consumer, s.retry_after) == longest && s.max_receives >= 5 && !s.has_history
        });
        assert!(is_covered, "{longest:?}");
    }
}
