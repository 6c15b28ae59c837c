//! Under each fault, the destination's own record shows nothing lost and nothing doubled.

use std::time::Duration;

use nix::sys::signal::Signal;
use nixie_sandbox::Fault;
use nixie_testkit::{soak, *};
use serde_json::json;

const SEND: &str = "SendMessageBatch";
const ENTRY_SERVER_ERROR: Fault = Fault::FailFirstEntry {
    sender_fault: false,
};

#[tokio::test]
async fn a_kill_between_send_and_commit_leaves_doubt_and_the_replay_goes_on() {
    let mut world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..12)).await;
    world.proxy.inject(SEND, Fault::HoldReply, 1);
    let replay = world.replay(json!({ "stages": [2] })).await;
    world.until_hits(1).await;
    world.kill().await;

    world.end_leases().await;
    world.serve().await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [10, 0, 2]
    );
    consumer.expect(&orders(0..12)).await;
    assert_eq!(world.counts().await, "replayed 10, in_doubt 2");
    world
        .request(json!({}))
        .await
        .refused(422, "No parked message");
}

#[tokio::test]
async fn a_process_that_wakes_after_its_lease_changes_nothing() {
    let mut world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..12)).await;
    world.proxy.inject(SEND, Fault::HoldReply, 1);
    let replay = world.replay(json!({ "stages": [2] })).await;
    world.until_hits(1).await;
    let frozen = world.nixie.take().unwrap();
    frozen.signal(Signal::SIGSTOP);

    world.end_leases().await;
    world.serve().await;
    world.until_state(&replay, "completed").await;
    frozen.signal(Signal::SIGCONT);
    // It finishes its wave before it stops.
    assert_eq!(frozen.terminate().await, Some(0));
    consumer.expect(&orders(0..12)).await;
    assert_eq!(world.counts().await, "replayed 10, in_doubt 2");
}

#[tokio::test]
async fn a_lost_reply_or_a_server_error_is_never_sent_again_and_a_person_settles_it() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..6)).await;
    world.proxy.inject(SEND, Fault::LoseReply, 1);
    world.proxy.inject(SEND, Fault::ServerError, 1);
    let replay = world.replay(json!({ "stages": [1] })).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [4, 0, 2]
    );
    consumer
        .expect(&[orders(0..1), orders(2..6)].concat())
        .await;

    assert_eq!(
        world
            .list("/in-doubt?limit=1")
            .await
            .iter()
            .map(|send| text(&send["destination"]))
            .collect::<Vec<_>>(),
        ["orders", "orders"]
    );
    let doubts = world
        .list(&format!("{}/messages?outcome=in_doubt", path_of(&replay)))
        .await;
    let (approver, settle) = (
        world.acting("approver"),
        format!("{}/settle", path_of(&replay)),
    );
    approver.post(&settle, json!({ "messages": [doubts[0]["message"]], "sent": true, "reason": "In the consumer's log" })).await.ok();
    approver
        .post(
            &settle,
            json!({ "messages": [doubts[0]["message"]], "sent": false, "reason": "Again" }),
        )
        .await
        .refused(409, "not in doubt");
    approver
        .post(
            &settle,
            json!({ "sent": false, "reason": "Not in the consumer's log" }),
        )
        .await
        .ok();
    assert_eq!(world.counts().await, "parked 1, replayed 5");
    world.replay(json!({})).await;
    consumer.expect(&orders(0..6)).await;
}

#[tokio::test]
async fn an_outage_pauses_the_replay_before_much_is_in_doubt() {
    let world = World::start().await;
    world.park(&orders(0..50)).await;
    world.proxy.inject(SEND, Fault::ServerError, usize::MAX);
    let replay = world.replay(json!({ "rate_per_second": 10 })).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "paused").await),
        [0, 0, 4]
    );
}

#[tokio::test]
async fn definite_refusals_are_tried_again() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..30)).await;
    world.proxy.inject(SEND, Fault::Throttle, 4);
    let replay = world.replay(json!({})).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [30, 0, 0]
    );
    assert_eq!(world.proxy.hits(), 4);
    consumer.expect(&orders(0..30)).await;
}

#[tokio::test]
async fn an_entry_that_sqs_will_never_take_is_parked_again() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..5)).await;
    world
        .proxy
        .inject(SEND, Fault::FailFirstEntry { sender_fault: true }, 1);
    world
        .until_state(&world.replay(json!({})).await, "completed")
        .await;
    consumer.expect(&orders(1..5)).await;
    assert_eq!(world.counts().await, "parked 1, replayed 4");
}

#[tokio::test]
async fn a_denied_send_pauses_for_a_person() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..5)).await;
    world.proxy.inject(SEND, Fault::Deny, 1);
    let replay = world.replay(json!({})).await;
    assert!(text(&world.until_state(&replay, "paused").await["status"]).contains("AccessDenied"));
    world.control(&replay, "resume").await.ok();
    consumer.expect(&orders(0..5)).await;
}

#[tokio::test]
async fn redelivery_after_a_delete_and_a_replay_is_no_new_message_and_no_return() {
    let world = World::prepare("orders").await;
    let consumer = world.source.accept_all();
    world.dlq.send(&orders(0..5)).await;
    world
        .proxy
        .inject("DeleteMessageBatch", Fault::PretendSuccess, 1);
    let world = world.serving().await;
    world.until_counts("parked 5").await;
    let replay = world.replay(json!({})).await;
    world.dlq.until_depth(0).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [5, 0, 0]
    );
    assert_eq!(
        (world.proxy.hits(), &*world.counts().await),
        (1, "replayed 5")
    );
    consumer.expect(&orders(0..5)).await;
}

#[tokio::test]
async fn sigterm_during_a_replay_leaves_no_doubt() {
    let mut world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..300)).await;
    let replay = world.replay(json!({ "rate_per_second": 100 })).await;
    consumer.until_received(1).await;
    assert_eq!(world.nixie.take().unwrap().terminate().await, Some(0));
    world.serve().await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [300, 0, 0]
    );
    consumer.expect(&orders(0..300)).await;
}

#[tokio::test]
async fn bytes_that_changed_in_the_database_are_not_sent() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..2)).await;
    let replay = world.request(json!({})).await.ok();
    world
        .sql("UPDATE arrivals SET sealed = (SELECT sealed FROM arrivals WHERE id = 2) WHERE id = 1")
        .await;
    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(1..2)).await;
    assert_eq!(world.counts().await, "parked 1, replayed 1");
}

#[tokio::test]
async fn a_canary_in_doubt_is_replaced_before_the_rest_is_sent() {
    let world = World::start().await;
    let _consumer = world.source.consume(|_| false);
    world.park(&orders(0..20)).await;
    world.proxy.inject(SEND, Fault::ServerError, 1);
    let replay = world
        .replay(json!({ "stages": [1, 1], "observe_seconds": 600 }))
        .await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "halted").await),
        [1, 1, 1]
    );
}

#[tokio::test]
async fn a_send_that_was_wrongly_settled_is_still_the_same_message_when_it_comes_back() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    world.proxy.inject(SEND, Fault::LoseReply, 1);
    let replay = world.replay(json!({})).await;
    world.until_counts("in_doubt 1").await;
    let settlement = json!({ "sent": false, "reason": "Not in the log" });
    world
        .acting("approver")
        .post(&format!("{}/settle", path_of(&replay)), settlement)
        .await
        .ok();
    let _consumer = world.source.consume(|_| false);
    world
        .until_replay(&replay, |replay| outcomes(replay) == [1, 1, 0])
        .await;
    assert_eq!(world.counts().await, "parked 1");
}

#[tokio::test]
async fn an_entry_with_a_server_error_is_in_doubt_and_not_sent_again() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..3)).await;
    world.proxy.inject(SEND, ENTRY_SERVER_ERROR, 1);
    let replay = world.replay(json!({})).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [2, 0, 1]
    );
    consumer.expect(&orders(1..3)).await;
    assert_eq!(world.counts().await, "replayed 2, in_doubt 1");
}

#[tokio::test]
async fn a_fifo_entry_with_a_server_error_is_tried_again_in_its_place() {
    let world = World::prepare("orders.fifo").await.serving().await;
    let consumer = world.source.accept_all();
    let letters = Vec::from_iter(orders(0..3).into_iter().map(|order| order.in_group("a")));
    world.park(&letters).await;
    world.proxy.inject(SEND, ENTRY_SERVER_ERROR, 1);
    let replay = world.replay(json!({})).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [3, 0, 0]
    );
    let received = Vec::from_iter(consumer.received().into_iter().map(Letter::unmarked));
    assert_eq!((received, world.proxy.hits()), (letters, 1));
}

#[tokio::test]
async fn a_wave_that_was_held_up_for_half_a_lease_is_not_sent() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..1)).await;
    world
        .sql(
            "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(11); RETURN NULL; END';
             CREATE CONSTRAINT TRIGGER stall AFTER UPDATE ON sends INITIALLY DEFERRED
                 FOR EACH ROW WHEN (NEW.state = 'sending' AND OLD.detail IS NULL) EXECUTE FUNCTION stall()",
        )
        .await;
    let replay = world.replay(json!({})).await;
    // A second try is not stalled, and is the only one to reach SQS.
    world.proxy.inject(SEND, Fault::HoldReply, 1);
    world.until_hits(1).await;
    world.until_status(&replay, "held up for too long").await;
    consumer.expect(&orders(0..1)).await;
}

#[tokio::test]
async fn a_step_that_panics_leaves_the_wave_of_another_replay_alone() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let (approver, reason) = (world.acting("approver"), json!({ "reason": "Agreed" }));
    approver
        .post("/replays/pause-all", reason.clone())
        .await
        .ok();
    world.park(&orders(0..1)).await;
    world.replay(json!({})).await;
    // Its plan has no such destination.
    world.tamper("UPDATE sends SET destination = 7").await;
    world.park(&orders(1..2)).await;
    let sound = world.replay(json!({})).await;

    world.proxy.delay(Duration::from_secs(1));
    approver.post("/replays/lift-pause", reason).await.ok();
    let nixie = world.nixie.as_ref().unwrap();
    until(async || nixie.log(), |log| log.contains("a step panicked")).await;
    world
        .until_replay(&sound, |replay| outcomes(replay) == [1, 0, 0])
        .await;
    consumer.expect(&orders(1..2)).await;
    assert!(!nixie.log().contains("a worker panicked"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_short_soak_keeps_every_promise() {
    let reach = soak::run(soak::Scale {
        seed: 1,
        messages: 2000,
        rounds: 4,
        kills: 12,
        freezes: 1,
        restarts: 1,
        silences: 1,
    })
    .await;
    assert!(reach.spoilt_calls > 0, "{reach:?}");
}
