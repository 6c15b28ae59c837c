use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use nixie_testkit::*;
use serde_json::{Value, json};

async fn half(world: &World, half: usize) -> Value {
    let ids: Vec<_> = world
        .list("/messages")
        .await
        .iter()
        .map(|message| message["id"].clone())
        .collect();
    json!({ "messages": ids.chunks(ids.len() / 2).nth(half) })
}

#[tokio::test]
async fn replays_into_one_destination_share_the_lowest_rate_across_processes() {
    let world = World::start().await;
    let _second = Nixie::start(&mut world.command("serve")).await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..200)).await;
    let slow = world
        .request(json!({ "selection": half(&world, 0).await, "rate_per_second": 10 }))
        .await
        .ok();
    let fast = world
        .request(json!({ "selection": half(&world, 1).await, "rate_per_second": 1000 }))
        .await
        .ok();
    let started = Instant::now();
    world.approve(&slow).await.ok();
    world.approve(&fast).await.ok();
    world
        .until_status(&fast, "they share its 10 a second")
        .await;
    let received = consumer.until_received(40).await.len();
    assert!(
        received as f64 <= started.elapsed().as_secs_f64() * 10.0 + 2.0,
        "{received} is more than the rate and one batch"
    );

    world.control(&slow, "cancel").await.ok();
    world.until_state(&fast, "completed").await;
}

#[tokio::test]
async fn replays_into_one_destination_take_turns() {
    let world = World::start().await;
    world.park(&orders(0..600)).await;
    for through in ["200", "400", "600"] {
        let selection = json!({ "queue": "orders", "through": through });
        world
            .replay(json!({ "selection": selection, "rate_per_second": 10 }))
            .await;
    }
    let sent = async || {
        let replays = world.list("/replays").await;
        Vec::from_iter(replays.iter().map(|replay| outcomes(replay)[0]))
    };
    let before = until(sent, |sent| !sent.contains(&0)).await;
    let gains = async || Vec::from_iter(sent().await.iter().zip(&before).map(|(a, b)| a - b));
    let gains = until(gains, |gains| gains.iter().sum::<u64>() >= 60).await;
    let spread = gains.iter().max().unwrap() - gains.iter().min().unwrap();
    assert!(spread <= 6, "{gains:?} are more than three waves apart");
}

#[tokio::test]
async fn a_replay_into_two_busy_destinations_gets_its_turns() {
    let world = World::start().await;
    let other = world.second_source().await;
    for (source, parked) in [(&world.source, "parked 100"), (&other, "parked 200")] {
        let _failing = source.consume(|_| false);
        source.send(&orders(0..100)).await;
        world.until_counts(parked).await;
    }
    let replay = async |ids: RangeInclusive<u32>| {
        let messages = Vec::from_iter(ids.map(|id| id.to_string()));
        world
            .replay(json!({ "selection": { "messages": messages }, "rate_per_second": 1 }))
            .await
    };
    let sent = async |replay| outcomes(&world.get(&path_of(replay)).await)[0];
    let first = replay(1..=90).await;
    // So that the two clocks are never free at once.
    tokio::time::sleep(Duration::from_millis(400)).await;
    let second = replay(111..=200).await;
    world
        .until_replay(&second, |second| outcomes(second)[0] > 0)
        .await;

    let both = replay(91..=110).await;
    let before = sent(&first).await;
    world
        .until_replay(&both, |both| outcomes(both)[0] >= 3)
        .await;
    let gain = sent(&first).await - before;
    assert!(gain <= 8, "it had 3 turns, and the first {gain}");
}

#[tokio::test]
async fn a_turn_that_a_dead_worker_never_takes_goes_to_the_next_in_line() {
    let world = World::start().await;
    world.park(&orders(0..220)).await;
    let through =
        |id| json!({ "selection": { "queue": "orders", "through": id }, "rate_per_second": 10 });
    world.replay(through("200")).await;
    // As a kill leaves it, but with a lease that outlasts the test.
    world
        .sql("UPDATE replays SET lease = 1, due_at = now() + interval '1 hour', turn_at = now(), next_send_at = 'epoch'")
        .await;
    let _consumer = world.source.accept_all();
    let next = world.replay(through("220")).await;
    world
        .until_replay(&next, |next| outcomes(next)[0] == 20)
        .await;
}

#[tokio::test]
async fn the_backlog_guard_waits_while_the_destination_is_full() {
    let world = World::start().await;
    world.source.send(&orders(100..104)).await;
    world.park(&orders(0..30)).await;
    let replay = world.replay(json!({ "max_backlog": 10 })).await;
    let waiting = world
        .until_status(&replay, "The backlog guard is waiting: orders holds 10")
        .await;
    assert_eq!(
        (text(&waiting["state"]), outcomes(&waiting)),
        ("running", [6, 0, 0])
    );

    world
        .source
        .accept_all()
        .expect(&[orders(0..30), orders(100..104)].concat())
        .await;
}

#[tokio::test]
async fn a_replay_is_slowed_without_approval_and_never_passes_its_approved_rate() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..100)).await;
    let replay = world.replay(json!({ "rate_per_second": 20 })).await;
    let set = async |role, rate: f64| {
        world
            .acting(role)
            .post("/replays/1/rate", json!({ "rate_per_second": rate }))
            .await
    };
    let slowed = set("triager", 0.001).await.ok();
    assert_eq!(slowed["digest"], replay["digest"]);
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    assert!(
        consumer.received().len() as u64 <= outcomes(&slowed)[0] + 5,
        "only the wave in hand and one message may follow"
    );

    set("triager", 20.0).await.refused(403, "approver");
    set("approver", 21.0).await.refused(422, "new plan");
    set("approver", 20.0).await.ok();
    consumer.expect(&orders(0..100)).await;
}

#[tokio::test]
async fn one_audited_action_pauses_every_replay() {
    let world = World::start().await;
    world.park(&orders(0..4)).await;
    for part in 0..2 {
        world
            .replay(json!({ "selection": half(&world, part).await, "observe_seconds": 600 }))
            .await;
    }
    assert_eq!(
        world
            .acting("triager")
            .post("/replays/pause-all", json!({ "reason": "An incident" }))
            .await
            .ok()["count"],
        2
    );
    assert_eq!(world.list("/replays?state=paused").await.len(), 2);
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=replay.pause_all")
            .await[0]["reason"],
        "An incident"
    );
}
