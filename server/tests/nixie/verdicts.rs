//! A stage passes on evidence that its destination has finished with it, and never on time alone.

use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::{Duration, SystemTime},
};

use aws_sdk_sqs::types::Message;
use nixie_sandbox::{Counts, Fault};
use nixie_testkit::*;
use serde_json::{Value, json};
use tokio::time::sleep;

const BACKLOG: Counts = Counts {
    visible: 500,
    in_flight: 10,
    delayed: 0,
};
const KEEPING_UP: Counts = Counts {
    visible: 0,
    ..BACKLOG
};

fn defaults() -> Value {
    json!({ "stages": null, "observe_seconds": null })
}

async fn with_lag(lag: &str) -> World {
    let world = World::prepare("orders").await;
    world.configure(&format!("count_lag = '{lag}'"), "");
    world.serving().await
}

/// Receives one message as the consumer, and keeps it in flight.
async fn take(queue: &Queue) -> Message {
    let receive = async || {
        let request = queue.client.receive_message().queue_url(&queue.url);
        let reply = request.visibility_timeout(60).send().await.unwrap();
        reply.messages.unwrap_or_default().pop()
    };
    until(receive, Option::is_some).await.unwrap()
}

async fn hide(queue: &Queue, message: &Message, seconds: i32) {
    let request = queue
        .client
        .change_message_visibility()
        .queue_url(&queue.url);
    let request = request.set_receipt_handle(message.receipt_handle.clone());
    request.visibility_timeout(seconds).send().await.unwrap();
}

async fn delete(queue: &Queue, message: Message) {
    let request = queue.client.delete_message().queue_url(&queue.url);
    request
        .set_receipt_handle(message.receipt_handle)
        .send()
        .await
        .unwrap();
}

async fn until_watched(world: &World, replay: &Value) -> Value {
    world
        .until_replay(replay, |replay| {
            replay["stages"][0]["watch_until"].is_string()
        })
        .await
}

/// Gives the replay as it is once a verdict by the clock alone would have been given.
async fn after_the_watch(world: &World, replay: &Value) -> Value {
    until_watched(world, replay).await;
    let watch = replay["plan"]["observe_seconds"].as_u64().unwrap();
    sleep(Duration::from_secs(watch + 5)).await;
    world.get(&path_of(replay)).await
}

/// Unlike `until_state`, this resumes nothing.
async fn until_stopped(world: &World, replay: &Value) -> Value {
    world
        .until_replay(replay, |replay| replay["state"] != "running")
        .await
}

/// Gives what the first stage is waiting for.
async fn until_waiting(world: &World, replay: &Value) -> String {
    let waits = |replay: &Value| {
        replay["stages"][0]["waiting_for"].is_string() || replay["state"] != "running"
    };
    text(&world.until_replay(replay, waits).await["stages"][0]["waiting_for"]).into()
}

#[track_caller]
fn expect(replay: &Value, state: &str, sent_returned_in_doubt: [u64; 3]) {
    assert_eq!(
        (text(&replay["state"]), outcomes(replay)),
        (state, sent_returned_in_doubt),
        "{replay:#}"
    );
}

/// Runs `test` while CloudWatch keeps saying that the oldest message of `orders` has only just been sent.
async fn with_fresh_traffic<T>(world: &World, test: impl Future<Output = T>) -> T {
    let publish = async {
        loop {
            world.cloud.set_oldest_age("orders", SystemTime::now(), 0.5);
            sleep(Duration::from_millis(250)).await;
        }
    };
    tokio::select! {
        outcome = test => outcome,
        never = publish => never,
    }
}

#[tokio::test]
async fn a_healthy_replay_does_not_sit_out_a_long_visibility_timeout() {
    let world = World::start().await;
    world.source.set("VisibilityTimeout", "900").await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..40)).await;
    let replay = world.replay(defaults()).await;
    assert!(replay["plan"]["observe_seconds"].as_u64().unwrap() > 900);
    assert_eq!(replay["plan"]["least_seconds"], 0);
    expect(
        &until_stopped(&world, &replay).await,
        "completed",
        [40, 0, 0],
    );
    consumer.expect(&orders(0..40)).await;
}

#[tokio::test]
async fn a_watch_that_the_request_or_the_policy_asks_for_is_sat_out() {
    for (policy, watch) in [
        ("", json!(600)),
        ("[queues.policy]\nmin_observe_seconds = 600", Value::Null),
    ] {
        let world = World::with(policy).await;
        let consumer = world.source.accept_all();
        world.park(&orders(0..5)).await;
        let replay = world
            .replay(json!({ "stages": [1], "observe_seconds": watch }))
            .await;
        assert_eq!(replay["plan"]["least_seconds"], 600);
        consumer.until_received(1).await;
        sleep(Duration::from_secs(3)).await;
        expect(&world.get(&path_of(&replay)).await, "running", [1, 0, 0]);
    }
}

#[tokio::test]
async fn a_canary_that_its_consumer_backs_off_from_holds_the_rest_until_it_comes_back() {
    let world = World::start().await;
    world.park(&orders(0..40)).await;
    let replay = world.replay(defaults()).await;
    let canary = take(&world.source).await;
    hide(&world.source, &canary, 600).await;
    expect(
        &after_the_watch(&world, &replay).await,
        "running",
        [1, 0, 0],
    );

    hide(&world.source, &canary, 0).await;
    let _failing = world.source.consume(|_| false);
    expect(&until_stopped(&world, &replay).await, "halted", [1, 1, 0]);
}

#[tokio::test]
async fn a_canary_that_its_consumer_sends_again_with_a_delay_holds_the_rest() {
    let world = World::start().await;
    world.park(&orders(0..40)).await;
    let replay = world.replay(defaults()).await;
    let canary = take(&world.source).await;
    let retry = world
        .sqs
        .client()
        .send_message()
        .queue_url(&world.source.url);
    retry
        .set_message_body(canary.body.clone())
        .delay_seconds(900)
        .send()
        .await
        .unwrap();
    delete(&world.source, canary).await;
    expect(
        &after_the_watch(&world, &replay).await,
        "running",
        [1, 0, 0],
    );
}

#[tokio::test]
async fn a_stage_says_what_it_is_waiting_for_until_it_passes() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let replay = world.replay(defaults()).await;
    let canary = take(&world.source).await;
    assert!(until_waiting(&world, &replay).await.contains("orders"));

    delete(&world.source, canary).await;
    let stage = &world.until_state(&replay, "completed").await["stages"][0];
    assert_eq!(
        (text(&stage["verdict"]), &stage["waiting_for"]),
        ("passed", &Value::Null)
    );
}

#[tokio::test]
async fn a_reported_failure_shows_before_the_message_comes_back() {
    let world = World::start().await;
    world.park(&orders(0..5)).await;
    let replay = world.replay(defaults()).await;
    let canary = take(&world.source).await;
    assert_eq!(
        until_watched(&world, &replay).await["stages"][0]["failing"],
        0
    );

    let ids = [canary.message_id.clone().unwrap()];
    for error in ["tax is down", "tax is still down"] {
        world.report(&ids, error).await;
    }
    let failing = world
        .until_replay(&replay, |replay| replay["stages"][0]["failing"] != 0)
        .await;
    assert_eq!(failing["stages"][0]["failing"], 1);
    expect(&failing, "running", [1, 0, 0]);

    delete(&world.source, canary).await;
    let _consumer = world.source.accept_all();
    expect(
        &until_stopped(&world, &replay).await,
        "completed",
        [5, 0, 0],
    );
}

#[tokio::test]
async fn a_slow_consumer_is_waited_for() {
    let world = World::start().await;
    world.park(&orders(0..12)).await;
    let replay = world.replay(json!({ "observe_seconds": 1 })).await;
    for _ in 0..12 {
        let message = take(&world.source).await;
        sleep(Duration::from_millis(600)).await;
        delete(&world.source, message).await;
    }
    expect(
        &until_stopped(&world, &replay).await,
        "completed",
        [12, 0, 0],
    );
}

#[tokio::test]
async fn a_purge_is_no_pass_where_cloudwatch_shows_that_nothing_was_deleted() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let replay = world.replay(defaults()).await;
    until_watched(&world, &replay).await;
    world.cloud.set_deleted("orders", SystemTime::now(), 0);
    let purge = world
        .sqs
        .client()
        .purge_queue()
        .queue_url(&world.source.url);
    purge.send().await.unwrap();
    let paused = until_stopped(&world, &replay).await;
    expect(&paused, "paused", [1, 0, 0]);
    assert_eq!(paused["stages"][0]["verdict"], "inconclusive");

    world.cloud.set_deleted("orders", SystemTime::now(), 1);
    world.control(&replay, "resume").await.ok();
    expect(
        &until_stopped(&world, &replay).await,
        "completed",
        [1, 0, 0],
    );
}

#[tokio::test]
async fn a_stale_zero_does_not_pass_a_stopped_consumer() {
    let world = with_lag("5m").await;
    world.park(&orders(0..5)).await;
    world.cloud.pin_counts("orders", Counts::default());
    let replay = world
        .replay(json!({ "stages": [1], "observe_seconds": 1 }))
        .await;
    expect(
        &after_the_watch(&world, &replay).await,
        "running",
        [1, 0, 0],
    );

    world.cloud.unpin_counts("orders");
    let says = |replay: &Value| {
        replay["stages"][0]["waiting_for"]
            .to_string()
            .contains("1 message")
    };
    expect(
        &world.until_replay(&replay, says).await,
        "running",
        [1, 0, 0],
    );
}

#[tokio::test]
async fn counts_that_lag_on_either_queue_only_delay_a_pass() {
    let world = with_lag("12s").await;
    let _consumer = world.source.accept_all();
    world.park(&orders(0..1)).await;
    world.cloud.pin_counts(
        "orders-dlq",
        Counts {
            visible: 1,
            ..Counts::default()
        },
    );
    let replay = world.replay(json!({})).await;
    until_watched(&world, &replay).await;
    // Longer than intake can hide a message, which is all that it needs where counts do not lag.
    sleep(Duration::from_secs(27)).await;
    expect(&world.get(&path_of(&replay)).await, "running", [1, 0, 0]);

    world.cloud.unpin_counts("orders-dlq");
    expect(
        &until_stopped(&world, &replay).await,
        "completed",
        [1, 0, 0],
    );
}

#[tokio::test]
async fn a_queue_that_always_has_other_work_in_flight_passes() {
    let world = World::start().await;
    world.source.send(&orders(100..101)).await;
    hide(&world.source, &take(&world.source).await, 600).await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..1)).await;
    let replay = world.replay(defaults()).await;
    expect(
        &until_stopped(&world, &replay).await,
        "completed",
        [1, 0, 0],
    );
    consumer.expect(&orders(0..1)).await;
}

#[tokio::test]
async fn a_queue_that_always_has_a_backlog_passes_while_its_consumer_keeps_up() {
    let world = World::start().await;
    world.cloud.pin_counts("orders", BACKLOG);
    let _consumer = world.source.accept_all();
    world.park(&orders(0..1)).await;
    let replay = world.replay(defaults()).await;
    let ended = with_fresh_traffic(&world, until_stopped(&world, &replay)).await;
    expect(&ended, "completed", [1, 0, 0]);
}

#[tokio::test]
async fn a_canary_that_has_dropped_out_of_the_oldest_age_does_not_pass_behind_a_backlog() {
    let world = World::start().await;
    let policy = json!({ "deadLetterTargetArn": "arn:aws:sqs:us-east-1:000000000000:orders-dlq", "maxReceiveCount": 5 });
    world.source.set("RedrivePolicy", &policy.to_string()).await;
    world.cloud.pin_counts("orders", BACKLOG);
    world.park(&orders(0..5)).await;
    let replay = world.replay(defaults()).await;
    until_watched(&world, &replay).await;
    world
        .cloud
        .set_oldest_age("orders", SystemTime::now(), 300.0);
    for _ in 0..3 {
        hide(&world.source, &take(&world.source).await, 0).await;
    }
    let waiting = with_fresh_traffic(&world, after_the_watch(&world, &replay)).await;
    expect(&waiting, "running", [1, 0, 0]);

    let _failing = world.source.consume(|_| false);
    expect(&until_stopped(&world, &replay).await, "halted", [1, 1, 0]);
}

#[tokio::test]
async fn a_busy_queue_is_watched_for_as_long_as_its_dead_letters_really_took() {
    // The queue's settings give 6 seconds.
    const BACKOFF_SECONDS: i32 = 12;
    let world = World::start().await;
    let queues = async || world.get("/queues").await;
    until(queues, |queues| {
        queues["items"][0]["intake"]["state"] == "watching"
    })
    .await;
    world.source.send(&orders(0..3)).await;
    for _ in 0..3 {
        hide(&world.source, &take(&world.source).await, BACKOFF_SECONDS).await;
    }
    let failing = world.source.consume(|_| false);
    world.until_counts("parked 3").await;
    drop(failing);

    world.cloud.pin_counts("orders", KEEPING_UP);
    let replay = world.replay(defaults()).await;
    hide(&world.source, &take(&world.source).await, BACKOFF_SECONDS).await;
    let _failing = world.source.consume(|_| false);
    expect(&until_stopped(&world, &replay).await, "halted", [1, 1, 0]);
}

#[tokio::test]
async fn default_stages_grow_tenfold_so_that_a_rare_failure_halts_a_copied_queue_soon() {
    let world = World::prepare("orders").await;
    world.configure("", "intake = 'copy'");
    world.dlq.flood(&orders(0..1200)).await;
    let world = world.serving().await;
    world.until_counts("parked 1200").await;
    let handed = AtomicUsize::new(1);
    let _consumer = world
        .source
        .consume(move |_| handed.fetch_add(1, SeqCst) % 100 != 78);
    let replay = world.replay(defaults()).await;
    assert_eq!(replay["plan"]["stages"], json!([1, 10, 100, 1000, 89]));
    let halted = until_stopped(&world, &replay).await;
    assert_eq!(halted["state"], "halted");
    assert!((78..=111).contains(&outcomes(&halted)[0]), "{halted:#}");
}

#[tokio::test]
async fn the_default_rate_fits_the_queues_capacity_and_its_policy() {
    const ONE_TO_SPARE: &str =
        "capacity = { workers = 2, seconds_per_message = 1, live_per_day = 86400 }";
    for (settings, rate) in [
        ("", 50.0),
        (ONE_TO_SPARE, 0.66),
        (
            &format!("{ONE_TO_SPARE}\n[queues.policy]\nmax_rate_per_second = 0.5"),
            0.5,
        ),
    ] {
        let world = World::with(settings).await;
        world.park(&orders(0..1)).await;
        let replay = world.request(json!({ "rate_per_second": null })).await.ok();
        assert_eq!(replay["plan"]["rate_per_second"], rate, "{settings}");
    }
}

fn map_function(world: &World, queue: &str, state: &str, patterns: &[Value]) {
    let filters = Vec::from_iter(
        patterns
            .iter()
            .map(|pattern| json!({ "Pattern": pattern.to_string() })),
    );
    let mapping = json!({
        "UUID": format!("{queue}-{state}"),
        "EventSourceArn": format!("arn:aws:sqs:us-east-1:000000000000:{queue}"),
        "FunctionArn": "arn:aws:lambda:us-east-1:000000000000:function:checkout",
        "State": state,
        "FilterCriteria": { "Filters": filters },
    });
    world.cloud.add_mapping(mapping, 1);
}

/// Requests a replay, and withdraws it.
async fn plan(world: &World, settings: Value) -> Value {
    let replay = world.request(settings).await.ok();
    world.control(&replay, "cancel").await.ok();
    replay["plan"].clone()
}

fn remarks_on(plan: &Value, word: &str) -> bool {
    plan["remarks"].to_string().to_lowercase().contains(word)
}

#[tokio::test]
async fn a_plan_says_when_its_destinations_mapping_is_disabled() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    map_function(&world, "other", "Disabled", &[]);
    assert!(!remarks_on(&plan(&world, json!({})).await, "disabled"));

    map_function(&world, "orders", "Disabled", &[]);
    let disabled = plan(&world, json!({})).await;
    assert!(
        remarks_on(&disabled, "disabled") && !remarks_on(&disabled, "filter"),
        "{disabled:#}"
    );

    world
        .proxy
        .inject("ListEventSourceMappings", Fault::Deny, usize::MAX);
    assert_eq!(plan(&world, json!({})).await["stages"], json!([1]));
}

#[tokio::test]
async fn an_edit_that_the_destinations_filter_would_drop_is_left_out_unless_included() {
    let world = World::start().await;
    let order = |id: u32, billed_in: &str| {
        letter(json!({ "orderId": id, "country": "UK", "billedIn": billed_in }))
    };
    world.park(&[order(1, "GB"), order(2, "FR")]).await;
    map_function(
        &world,
        "orders",
        "Enabled",
        &[json!({ "body": { "country": ["UK", "FR"] } })],
    );
    let filtered = |plan: &Value| {
        let mut warnings = plan["warnings"].as_array().unwrap().iter();
        warnings
            .find(|warning| warning["caution"] == "filtered")
            .cloned()
    };

    let unedited = plan(&world, json!({})).await;
    assert!(
        remarks_on(&unedited, "filter") && !remarks_on(&unedited, "disabled"),
        "{unedited:#}"
    );
    assert_eq!(filtered(&unedited), None);

    let patch = json!([{ "op": "copy", "from": "/billedIn", "path": "/country" }]);
    for (include, left_out, messages) in [(json!([]), true, 1), (json!(["filtered"]), false, 2)] {
        let edited = plan(&world, json!({ "patch": patch, "include": include })).await;
        let warning = json!({ "caution": "filtered", "messages": 1, "left_out": left_out });
        assert_eq!(
            (filtered(&edited), &edited["stages"]),
            (Some(warning), &json!([messages]))
        );
    }
}
