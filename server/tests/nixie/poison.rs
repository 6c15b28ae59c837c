//! No message, and no pair of messages, stops a queue's intake.

use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::{Value, json};
use sqlx::query_scalar;

const RAW: &str = "Stored as it came, because Nixie could not file it";

#[tokio::test]
async fn two_returns_of_one_message_in_one_batch_both_count() {
    let mut world = World::start().await;
    world.park(&orders(0..1)).await;
    world.proxy.inject("SendMessageBatch", Fault::LoseReply, 1);
    let first = world.replay(json!({})).await;
    world.until_counts("in_doubt 1").await;
    let settlement = json!({ "sent": false, "reason": "Not in the log" });
    world
        .acting("approver")
        .post(&format!("{}/settle", path_of(&first)), settlement)
        .await
        .ok();
    let second = world.replay(json!({})).await;
    world.until_counts("replayed 1").await;

    assert_eq!(world.nixie.take().unwrap().terminate().await, Some(0));
    let _failing = world.source.consume(|_| false);
    world.dlq.until_depth(2).await;
    world.serve().await;
    world.dlq.until_depth(0).await;
    let messages = world.list("/messages").await;
    assert_eq!((messages.len(), &messages[0]["returns"]), (1, &json!(2)));
    for replay in [first, second] {
        assert_eq!(outcomes(&world.get(&path_of(&replay)).await), [1, 1, 0]);
    }
    world.park(&orders(1..2)).await;
    assert_eq!(world.counts().await, "parked 2");
    world.check_records().await;
}

/// `orders` and `emails`, which have each replayed three messages. Gives their dead-letter queues, and what they sent.
async fn two_queues() -> (World, [(Queue, Vec<Letter>); 2]) {
    let world = World::prepare("orders").await;
    let (source, emails) = world.pair("emails").await;
    let table = format!(
        "[[queues]]\nname = 'emails'\nurl = '{}'\nintake = 'move'\nbusiness_keys = ['/orderId']",
        emails.url
    );
    world.configure("", &table);
    let world = world.serving().await;
    let replay = async |name: &str, source: &Queue, dlq: &Queue, letters: Vec<Letter>| {
        let consumer = source.accept_all();
        dlq.send(&letters).await;
        dlq.until_depth(0).await;
        let replay = world
            .replay(json!({ "selection": { "queue": name } }))
            .await;
        world.until_state(&replay, "completed").await;
        (dlq.clone(), consumer.until_received(3).await)
    };
    let queues = [
        replay("orders", &world.source, &world.dlq, orders(0..3)).await,
        replay("emails", &source, &emails, orders(3..6)).await,
    ];
    (world, queues)
}

/// Keeps both queues locked until two transactions of `work` wait, so that those go on at the same instant.
async fn at_once(world: &World, work: impl Future) {
    let pool = world.db.pool();
    let mut gate = pool.begin().await.unwrap();
    sqlx::query("SELECT FROM queues ORDER BY id FOR NO KEY UPDATE")
        .execute(&mut *gate)
        .await
        .unwrap();
    let open = async {
        let waiting = async || {
            query_scalar("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()")
                .fetch_one(pool)
                .await
                .unwrap()
        };
        until(waiting, |&waiting: &i64| waiting >= 2).await;
        gate.rollback().await.unwrap();
    };
    tokio::join!(work, open);
}

async fn expect_no_deadlock(mut world: World) {
    world.check_records().await;
    let nixie = world.nixie.take().unwrap();
    let log = nixie.log();
    // A connection reports its counters when it ends.
    assert_eq!(nixie.terminate().await, Some(0));
    let deadlocks: i64 =
        query_scalar("SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()")
            .fetch_one(world.db.pool())
            .await
            .unwrap();
    assert_eq!((deadlocks, log.matches("deadlock").count()), (0, 0));
}

async fn returned(world: &World) -> Vec<u64> {
    let replays = world.list("/replays").await;
    replays.iter().map(|replay| outcomes(replay)[1]).collect()
}

#[tokio::test]
async fn two_queues_get_each_others_returns_at_once() {
    let (world, [(orders, of_orders), (emails, of_emails)]) = two_queues().await;
    for (order, email) in of_orders.chunks(1).zip(of_emails.chunks(1)) {
        let cross = async {
            orders.send(email).await;
            emails.send(order).await;
        };
        at_once(&world, cross).await;
        orders.until_depth(0).await;
        emails.until_depth(0).await;
    }
    assert_eq!(returned(&world).await, [3, 3]);
    expect_no_deadlock(world).await;
}

#[tokio::test]
async fn a_queue_gets_anothers_return_during_an_erasure_in_both() {
    let (world, queues) = two_queues().await;
    let admin = world.acting("admin");
    for round in 0..4 {
        let key = format!("ord-xq{round}");
        for (dlq, _) in &queues {
            dlq.send(&[letter(json!({ "orderId": key }))]).await;
            dlq.until_depth(0).await;
        }
        let mut erasure = json!({ "key": key, "reason": "Asked" });
        let mut preview = admin.post("/erasures/preview", erasure.clone()).await.ok();
        erasure["digest"] = preview["digest"].take();

        let ((dlq, _), (_, sent)) = (&queues[round % 2], &queues[1 - round % 2]);
        let both = async {
            dlq.send(&sent[round / 2..][..1]).await;
            admin.post("/erasures", erasure).await.ok();
        };
        at_once(&world, both).await;
        dlq.until_depth(0).await;
    }
    assert_eq!(returned(&world).await, [2, 2]);
    expect_no_deadlock(world).await;
}

/// Stands for any fault that one message brings out in filing or storing it.
async fn refuse_arrivals(world: &World, condition: &str) {
    world
        .sql(&format!(
            "ALTER TABLE arrivals ADD CONSTRAINT refused CHECK (NOT ({condition}))"
        ))
        .await;
}

async fn a_message_that_cannot_be_filed_is_stored_raw(intake: &str) {
    let world = World::prepare("orders").await;
    world.configure("", intake);
    refuse_arrivals(&world, "verbatim_size > 60 AND format <> 'raw'").await;
    let poison = letter("{ \"hemlock\" : 1.10, \"orderId\": 77,\r\n\"password\": \"hunter2\" }")
        .with("signature", "Binary", [0, 255]);
    let letters = [orders(0..4), vec![poison], orders(4..9)].concat();
    world.dlq.send(&letters).await;
    let world = world.serving().await;
    world.until_counts("parked 10").await;

    let class = world.get(&world.class(RAW).await).await;
    assert_eq!(class["parked"], 1);
    let is_raw = |alert: &Value| alert["kind"] == "stored_raw" && alert["queue"] == "orders";
    let alerts = async || world.list("/alerts?firing=true").await;
    until(alerts, |alerts| alerts.iter().any(is_raw)).await;
    let listed = world
        .list(&format!("/messages?class={}", text(&class["id"])))
        .await;
    let page = world
        .get(&format!("/messages/{}", text(&listed[0]["id"])))
        .await;
    let shown = json!([listed, page, alerts().await]).to_string();
    assert!(!shown.contains("hunter2"), "{shown}");
    assert!(!world.nixie.as_ref().unwrap().log().contains("hunter2"));

    assert_eq!(world.list("/messages?q=key:77").await, listed);

    let consumer = world.source.accept_all();
    let replay = world.replay(json!({})).await;
    world.until_state(&replay, "completed").await;
    consumer.expect(&letters).await;
    world.dlq.until_depth(0).await;
}

#[tokio::test]
async fn under_move_a_message_that_cannot_be_filed_is_stored_raw() {
    a_message_that_cannot_be_filed_is_stored_raw("intake = 'move'").await;
}

#[tokio::test]
async fn under_copy_a_message_that_cannot_be_filed_is_stored_raw() {
    a_message_that_cannot_be_filed_is_stored_raw("intake = 'copy'").await;
}

async fn a_message_that_cannot_be_stored_stays_in_sqs(intake: &str, left_in_sqs: u64) {
    let mut world = World::prepare("orders").await;
    world.configure("", intake);
    let ids = world.dlq.send(&orders(0..5)).await;
    refuse_arrivals(&world, &format!("sqs_message_id = '{}'", ids[2])).await;
    world.serve().await;
    world.until_counts("parked 4").await;
    world.dlq.send(&orders(5..8)).await;
    world.until_counts("parked 7").await;
    world.dlq.until_depth(left_in_sqs).await;
    assert_eq!(world.list("/messages?q=key:2").await, [] as [Value; 0]);
    world.check_records().await;

    world
        .sql("ALTER TABLE arrivals DROP CONSTRAINT refused")
        .await;
    world.until_counts("parked 8").await;
    assert_eq!(world.classes().await.len(), 1, "it is filed as any other");
}

#[tokio::test]
async fn under_move_a_message_that_cannot_be_stored_stays_in_sqs_and_the_rest_go_on() {
    a_message_that_cannot_be_stored_stays_in_sqs("intake = 'move'", 1).await;
}

#[tokio::test]
async fn under_copy_a_message_that_cannot_be_stored_stays_in_sqs_and_the_rest_go_on() {
    a_message_that_cannot_be_stored_stays_in_sqs("intake = 'copy'", 8).await;
}
