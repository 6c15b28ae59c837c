use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::json;

const COPY: &str = "intake = 'copy'";

#[tokio::test]
async fn messages_stay_in_sqs_until_they_are_replayed_or_discarded() {
    let world = World::with(COPY).await;
    let consumer = world.source.accept_all();
    world.dlq.send(&orders(0..120)).await;
    world.until_counts("parked 120").await;
    world.dlq.send(&orders(120..125)).await;
    world.until_counts("parked 125").await;
    assert_eq!(
        (
            world.dlq.depth().await,
            world.proxy.calls("DeleteMessageBatch")
        ),
        (125, 0)
    );

    world
        .acting("triager")
        .post(
            "/messages/discard",
            json!({ "selection": { "queue": "orders", "q": "124" }, "reason": "x" }),
        )
        .await
        .ok();
    world.dlq.until_depth(124).await;
    let replay = world
        .replay(json!({ "stages": [1], "observe_seconds": 1 }))
        .await;
    world.until_state(&replay, "completed").await;
    world.dlq.until_depth(0).await;
    consumer.expect(&orders(0..124)).await;
    assert_eq!(world.counts().await, "replayed 124, discarded 1");
}

#[tokio::test]
async fn a_return_halts_the_replay_and_leaves_one_copy_and_a_send_in_doubt_keeps_its_own() {
    let world = World::with(COPY).await;
    world.dlq.send(&orders(0..3)).await;
    world.until_counts("parked 3").await;
    let _failing = world.source.consume(|_| false);
    world
        .proxy
        .inject("SendMessageBatch", Fault::ServerError, 1);
    let replay = world
        .replay(json!({ "stages": [1], "observe_seconds": 600 }))
        .await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "halted").await),
        [1, 1, 1]
    );
    world.dlq.until_depth(3).await;
    assert_eq!(world.counts().await, "parked 1, reserved 1, in_doubt 1");
}

#[tokio::test]
async fn a_message_that_vanishes_is_kept_marked_and_warned_of() {
    let world = World::with(COPY).await;
    world.dlq.send(&orders(0..2)).await;
    world.until_counts("parked 2").await;
    let other_reader = world.dlq.accept_all();
    other_reader.until_received(2).await;
    until(
        async || world.list("/messages").await,
        |messages| messages.iter().all(|message| message["vanished"] == true),
    )
    .await;
    world.request(json!({})).await.refused(422, "gone from SQS");
    let warnings =
        &world.request(json!({ "include": ["vanished"] })).await.ok()["plan"]["warnings"];
    assert!(
        warnings
            .as_array()
            .unwrap()
            .contains(&json!({ "caution": "vanished", "messages": 2, "left_out": false }))
    );
}

#[tokio::test]
async fn a_fifo_queue_shows_its_heads_is_marked_partial_and_passes_no_stage() {
    let world = World::prepare("orders.fifo").await;
    world.configure("", COPY);
    world
        .dlq
        .send(
            &orders(0..30)
                .into_iter()
                .map(|order| order.in_group("a"))
                .collect::<Vec<_>>(),
        )
        .await;
    let world = world.serving().await;
    let _consumer = world.source.accept_all();
    until(
        async || world.get("/queues").await,
        |queues| queues["items"][0]["intake"]["partial"] == true,
    )
    .await;
    assert!(
        world
            .list("/messages")
            .await
            .iter()
            .all(|message| message["vanished"] == false)
    );
    world
        .until_status(
            &world.replay(json!({})).await,
            "only the head of each group",
        )
        .await;
}

#[tokio::test]
async fn a_queue_with_its_own_redrive_policy_is_refused() {
    let world = World::prepare("orders").await;
    world.pair("deeper").await;
    world.dlq.set("RedrivePolicy", r#"{"deadLetterTargetArn":"arn:aws:sqs:us-east-1:000000000000:deeper-dlq","maxReceiveCount":3}"#).await;
    world.configure("", COPY);
    let world = world.serving().await;
    until(
        async || world.get("/queues").await.to_string(),
        |queues| queues.contains("its own redrive policy"),
    )
    .await;
    assert_eq!(world.proxy.calls("ReceiveMessage"), 0);
}

#[tokio::test]
async fn a_quiet_queue_is_not_swept_again_and_its_messages_are_released() {
    let world = World::prepare("orders").await;
    world.configure("", COPY);
    world.dlq.send(&orders(0..3)).await;
    let world = world.serving().await;
    until(
        async || world.proxy.calls("ChangeMessageVisibilityBatch"),
        |&calls| calls > 0,
    )
    .await;
    let (receives, looks) = (
        world.proxy.calls("ReceiveMessage"),
        world.proxy.calls("GetQueueAttributes"),
    );
    until(
        async || world.proxy.calls("GetQueueAttributes"),
        |&calls| calls > looks + 4,
    )
    .await;
    assert_eq!(world.proxy.calls("ReceiveMessage"), receives);
    let visible = world
        .sqs
        .client()
        .receive_message()
        .queue_url(&world.dlq.url)
        .max_number_of_messages(10)
        .send()
        .await;
    assert_eq!(visible.unwrap().messages().len(), 3);
}

#[tokio::test]
async fn a_message_that_vanishes_after_the_request_is_not_sent() {
    let world = World::with(COPY).await;
    world.dlq.send(&orders(0..1)).await;
    world.until_counts("parked 1").await;
    let replay = world.request(json!({})).await.ok();
    let other_reader = world.dlq.accept_all();
    other_reader.until_received(1).await;
    until(
        async || world.get("/messages/1").await,
        |message| message["vanished"] == true,
    )
    .await;
    world.approve(&replay).await.ok();
    world.until_counts("parked 1").await;
    assert_eq!(world.source.depth().await, 0);
}

#[tokio::test]
async fn messages_that_a_lost_reply_hid_are_found_when_they_show_again() {
    let world = World::prepare("orders").await;
    world.configure("", COPY);
    world.dlq.send(&orders(0..5)).await;
    world.proxy.inject("ReceiveMessage", Fault::LoseReply, 1);
    world.serving().await.until_counts("parked 5").await;
}

#[tokio::test]
async fn an_equal_body_that_was_hidden_behind_its_group_is_no_return() {
    let world = World::prepare("orders.fifo").await;
    world.configure("", COPY);
    world.dlq.send(&vec![letter("tick").in_group("a"); 2]).await;
    // The second has to be older than the send by more than a commit can take.
    tokio::time::sleep(std::time::Duration::from_secs(5)).await;
    let world = world.serving().await;
    let _consumer = world.source.accept_all();
    world.until_counts("parked 1").await;
    world.replay(json!({})).await;
    world.until_counts("parked 1, replayed 1").await;
}
