use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn an_approved_replay_goes_out_in_stages_and_later_arrivals_stay_behind() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..25)).await;
    let replay = world
        .request(json!({ "stages": null, "observe_seconds": 1 }))
        .await
        .ok();
    world.park(&orders(25..27)).await;
    assert_eq!(
        (text(&replay["state"]), &*world.counts().await),
        ("pending", "parked 2, reserved 25")
    );
    assert_eq!(world.proxy.calls("SendMessageBatch"), 0);

    world.approve(&replay).await.ok();
    let replay = world.until_state(&replay, "completed").await;
    let stages: Vec<_> = replay["stages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stage| (outcomes(stage)[0], text(&stage["verdict"])))
        .collect();
    assert_eq!(stages, [(1, "passed"), (10, "passed"), (14, "passed")]);
    consumer.expect(&orders(0..25)).await;
    assert_eq!(world.counts().await, "parked 2, replayed 25");
}

#[tokio::test]
async fn the_destination_gets_the_same_bytes_and_all_ten_typed_attributes() {
    let world = World::start().await;
    let full = (0..5).fold(
        letter(" {\"b\": 1.50,\r\n \"a\":\"\\u00e9é\"} "),
        |letter, n| letter.with(&format!("extra{n}"), "String", "x"),
    );
    let full = full
        .with("text", "String.custom", "é <b>")
        .with("count", "Number", "12345678901234567890123456789012345678")
        .with("ratio", "Number.float", "1.5")
        .with("bytes", "Binary", [0, 255, 10])
        .with("image", "Binary.png", [137, 80]);
    let large = |n: u32| letter(format!("{n}{}", "x".repeat(262_143)));
    let letters: Vec<_> = [full, letter("small")]
        .into_iter()
        .chain((0..9).map(large))
        .collect();
    let failing = world.source.consume(|_| false);
    world.source.send(&letters).await;
    world.until_counts("parked 11").await;
    drop(failing);

    let consumer = world.source.accept_all();
    world.replay(json!({})).await;
    consumer.expect(&letters).await;
    let marked: Vec<_> = consumer
        .received()
        .into_iter()
        .filter(|letter| letter.attributes.contains_key("nixie.replay"))
        .collect();
    assert_eq!(
        marked
            .iter()
            .map(|letter| &*letter.body)
            .collect::<Vec<_>>(),
        ["small"],
        "the marker is added only where it fits"
    );
    assert_eq!(
        world.proxy.calls("SendMessageBatch"),
        3,
        "2.25 MiB need three batches"
    );
}

#[tokio::test]
async fn an_envelope_goes_back_as_the_payload_inside_it() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let payload = letter(r#"{ "z":123456789012345678901234567890, "a": [1.10] }"#);
    let hollow = letter(
        json!({ "original": { "topic": "orders", "partition": 2, "offset": 9 }, "error": "boom" }),
    );
    world
        .park(&[
            payload.failed_with("boom"),
            letter(json!("plain\ntext")).failed_with("boom"),
            hollow.clone(),
        ])
        .await;
    let replay = world.replay(json!({})).await;
    let why = "The envelope holds no payload. \
        Export it, or send the envelope verbatim to a configured queue.";
    assert_eq!(
        replay["plan"]["left_out"],
        json!([{ "why": "no_original", "messages": 1, "example": why }])
    );
    consumer
        .expect(&[payload.clone(), letter("plain\ntext")])
        .await;

    world.request(json!({})).await.refused(422, "verbatim");
    world.replay(json!({ "send": "verbatim" })).await;
    consumer
        .expect(&[payload, letter("plain\ntext"), hollow])
        .await;
}

#[tokio::test]
async fn each_message_goes_back_to_its_own_source_and_never_where_it_claims() {
    let mut world = World::start().await;
    let other = world.second_source().await;
    let failing = other.consume(|_| false);
    other.send(&orders(0..2)).await;
    let claiming = letter(json!({ "source": other.url })).with(
        "DeadLetterQueueSourceArn",
        "String",
        "arn:aws:sqs:us-east-1:000000000000:other",
    );
    world.park(std::slice::from_ref(&claiming)).await;
    world.until_counts("parked 3").await;
    drop(failing);
    let replay = world.request(json!({})).await.ok();
    assert_eq!(
        replay["plan"]["left_out"],
        json!([{ "why": "no_destination", "messages": 1, "example": null }])
    );
    world.control(&replay, "cancel").await.ok();

    world.kill().await;
    world.configure("", &format!("source = '{}'", world.source.url));
    world.serve().await;
    let (at_source, at_other) = (world.source.accept_all(), other.accept_all());
    world.replay(json!({})).await;
    at_other.expect(&orders(0..2)).await;
    at_source.expect(&[claiming]).await;
}

#[tokio::test]
async fn nobody_approves_their_own_request_or_a_stale_digest() {
    let world = World::start().await;
    world.park(&orders(0..2)).await;
    let earlier = world.request(json!({})).await.ok();
    world.control(&earlier, "reject").await.ok();
    world.approve(&earlier).await.refused(409, "rejected");

    let replay = world.request_as("both", json!({})).await.ok();
    let approve = format!("{}/approve", path_of(&replay));
    world
        .acting("both")
        .post(&approve, json!({ "digest": replay["digest"] }))
        .await
        .refused(403, "someone else");
    world
        .acting("approver")
        .post(&approve, json!({ "digest": earlier["digest"] }))
        .await
        .refused(409, "digest");
    world
        .control(&replay, "resume")
        .await
        .refused(409, "pending");
    world
        .control(&replay, "promote")
        .await
        .refused(409, "pending");

    world
        .sql("UPDATE replays SET plan = jsonb_set(plan, '{rate_per_second}', '9999')")
        .await;
    assert_eq!(
        world.approve(&replay).await.status,
        500,
        "a plan changed in the database no longer has its digest"
    );
    assert_eq!(
        (
            world.proxy.calls("SendMessageBatch"),
            &*world.counts().await
        ),
        (0, "reserved 2")
    );
}

#[tokio::test]
async fn of_two_approvals_or_requests_at_once_one_counts() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..20)).await;
    let requests = futures::future::join_all((0..4).map(|_| world.request(json!({})))).await;
    let mut accepted: Vec<_> = requests
        .into_iter()
        .filter(|reply| ![409, 422].contains(&reply.status))
        .collect();
    assert_eq!(accepted.len(), 1);

    let replay = accepted.remove(0).ok();
    let (path, both) = (
        format!("{}/approve", path_of(&replay)),
        world.acting("both"),
    );
    let (first, second) = tokio::join!(
        world.approve(&replay),
        both.post(&path, json!({ "digest": replay["digest"] }))
    );
    assert_eq!(
        (
            first.status.min(second.status),
            first.status.max(second.status)
        ),
        (200, 409)
    );
    assert_eq!(
        world.until_state(&replay, "completed").await["approvals"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    consumer.expect(&orders(0..20)).await;
}

#[tokio::test]
async fn pause_resume_and_cancel_account_for_every_message() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    // One at a time, since a standard queue keeps no order.
    for order in orders(0..30) {
        world.park(&[order]).await;
    }
    world.park(&orders(30..200)).await;
    let replay = world.replay(json!({ "rate_per_second": 4 })).await;
    consumer.until_received(1).await;
    world.control(&replay, "pause").await.ok();
    world.control(&replay, "pause").await.refused(409, "paused");
    // Only the wave that was under way may still finish.
    let sent = outcomes(&world.get(&path_of(&replay)).await)[0] as usize;
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    assert!(consumer.received().len() <= sent + 1);

    world.control(&replay, "resume").await.ok();
    consumer.until_received(sent + 3).await;
    world.control(&replay, "cancel").await.ok();
    until(
        async || world.counts().await,
        |counts| !counts.contains("reserved"),
    )
    .await;
    let sent = outcomes(&world.get(&path_of(&replay)).await)[0] as u32;
    consumer.expect(&orders(0..sent)).await;
    assert_eq!(
        world.counts().await,
        format!("parked {}, replayed {sent}", 200 - sent)
    );
}

#[tokio::test]
async fn the_rate_holds_across_processes() {
    let world = World::start().await;
    let _second = Nixie::start(&mut world.command("serve")).await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..60)).await;
    let started = std::time::Instant::now();
    world.replay(json!({ "rate_per_second": 20 })).await;
    consumer.expect(&orders(0..60)).await;
    assert!(
        started.elapsed().as_secs_f64() >= 2.5,
        "all but one batch must wait for the rate"
    );
}

#[tokio::test]
async fn a_request_that_nobody_approves_expires() {
    let world = World::start().await;
    world.park(&orders(0..2)).await;
    let replay = world.request(json!({})).await.ok();
    world
        .sql("UPDATE replays SET expires_at = now(), due_at = now()")
        .await;
    world.approve(&replay).await.refused(409, "expired");
    world.until_state(&replay, "expired").await;
    assert_eq!(world.counts().await, "parked 2");
}

#[tokio::test]
async fn a_bad_request_names_its_cause_and_reserves_nothing() {
    let world = World::start().await;
    world.park(&orders(0..2)).await;
    for (settings, status, words) in [
        (json!({ "reason": " " }), 422, "reason"),
        (json!({ "cause_fixed": false }), 422, "cause_fixed"),
        (
            json!({ "consumer_idempotent": false }),
            422,
            "consumer_idempotent",
        ),
        (json!({ "tolerance": 1.5 }), 422, "tolerance"),
        (json!({ "stages": [0] }), 422, "stages"),
        (json!({ "rate_per_second": 0 }), 422, "rate"),
        (json!({ "observe_seconds": -1 }), 422, "watch"),
        (json!({ "selection": {} }), 422, "selection is empty"),
        (json!({ "send": "twice" }), 422, "send"),
        (
            json!({ "selection": { "queue": "orders", "clas": "1" } }),
            422,
            "clas",
        ),
        (
            json!({ "selection": { "queue": "orders", "q": "%" } }),
            422,
            "No parked message",
        ),
        (
            json!({ "selection": { "messages": [] } }),
            422,
            "No parked message",
        ),
        (json!({ "selection": { "queue": "nope" } }), 404, "nope"),
        (
            json!({ "selection": { "messages": ["1", "999"] } }),
            404,
            "999",
        ),
    ] {
        world.request(settings).await.refused(status, words);
    }
    assert_eq!(world.counts().await, "parked 2");
}
