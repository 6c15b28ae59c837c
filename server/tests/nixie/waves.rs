//! A replay that is fast enough for its waves to overlap keeps the promises of a slow one.

use std::time::Duration;

use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::{Value, json};

const SEND: &str = "SendMessageBatch";

fn at_full_speed() -> Value {
    json!({ "rate_per_second": 1e9 })
}

#[tokio::test]
async fn a_kill_leaves_at_most_500_in_doubt_and_the_rest_is_sent_once() {
    let mut world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..1100)).await;
    world.proxy.inject(SEND, Fault::HoldReply, 50);
    let replay = world.replay(at_full_speed()).await;
    world.until_hits(50).await;
    consumer.until_received(500).await;
    world.kill().await;

    world.end_leases().await;
    world.serve().await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [600, 0, 500]
    );
    consumer.expect(&orders(0..1100)).await;
}

#[tokio::test]
async fn a_pause_stops_the_wave_that_was_packed_ahead() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..800)).await;
    // The trigger pauses the replay in the commit of its first wave, so no timing decides what follows.
    world
        .sql(
            "CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
                 AS $$BEGIN UPDATE replays SET state = 'paused'; RETURN NULL; END$$;
             CREATE TRIGGER pause AFTER UPDATE ON sends
                 FOR EACH ROW WHEN (NEW.state = 'sending' AND NEW.message_id = 1) EXECUTE FUNCTION pause()",
        )
        .await;
    let replay = world.replay(at_full_speed()).await;
    world.until_counts("reserved 550, replayed 250").await;
    assert_eq!(world.proxy.calls(SEND), 25);

    world.control(&replay, "resume").await.ok();
    consumer.expect(&orders(0..800)).await;
}

#[tokio::test]
async fn failures_among_overlapping_waves_lose_and_double_nothing() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..1100)).await;
    world.proxy.delay(Duration::from_millis(50));
    world.proxy.inject(SEND, Fault::Throttle, 2);
    world.proxy.inject(SEND, Fault::LoseReply, 1);
    let replay = world.replay(at_full_speed()).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [1090, 0, 10]
    );
    consumer.expect(&orders(0..1100)).await;
}

#[tokio::test]
async fn large_messages_are_in_the_air_two_mebibytes_at_a_time() {
    let mut world = World::start().await;
    let consumer = world.source.accept_all();
    let letters = Vec::from_iter((0..20).map(|n| letter(format!("{n}{}", "x".repeat(250_000)))));
    world.park(&letters).await;
    world.proxy.inject(SEND, Fault::HoldReply, 2);
    let replay = world.replay(at_full_speed()).await;
    consumer.until_received(8).await;
    world.kill().await;

    world.end_leases().await;
    world.serve().await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [12, 0, 8]
    );
    consumer.expect(&letters).await;
}
