use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use aws_sdk_sqs::types::Message;
use nixie_sandbox::{QueuePair, Shop, ShopQueue, Sqs};
use serde_json::{Value, value::RawValue};

use crate::{drain, eventually};

/// For each queue, a mark of each class, the class's size, and the cause that fixes it.
const CLASSES: [(&str, &str, usize, Option<&str>); 7] = [
    ("orders", "HTTP 503 for order", 120, Some("tax")),
    ("orders", "missing customerId", 40, Some("schema")),
    ("orders", "DeserializationError", 6, None),
    ("payments", "refund.requested", 36, Some("refunds")),
    ("payments", "dispute.opened", 18, None),
    ("emails", "TypeError", 52, Some("templates")),
    ("emails", "invoice-pdf", 28, None),
];

fn body(letter: &Message) -> &str {
    letter.body().unwrap()
}

/// What the consumer first received.
fn original(letter: &Message) -> &str {
    let fields: HashMap<&str, &RawValue> = serde_json::from_str(body(letter)).unwrap();
    let inner = fields.get("payload").or(fields.get("requestPayload"));
    inner.map_or(body(letter), |inner| inner.get())
}

async fn wait_until_worked_off(sqs: &Sqs, pair: &QueuePair) {
    eventually("the source is empty", async || {
        sqs.depth(&pair.source).await.unwrap() == 0
    })
    .await;
}

async fn comes_back(sqs: &Sqs, pair: &QueuePair, payload: &str) -> bool {
    let mut send = sqs
        .client()
        .send_message()
        .queue_url(&pair.source)
        .message_body(payload);
    if pair.source.ends_with(".fifo") {
        send = send
            .message_group_id("replay")
            .message_deduplication_id(fastrand::u64(..).to_string());
    }
    send.send().await.unwrap();
    wait_until_worked_off(sqs, pair).await;
    drain(sqs, &pair.dlq)
        .await
        .iter()
        .any(|letter| original(letter) == payload)
}

#[tokio::test]
async fn the_shop_parks_each_failure_until_its_cause_is_fixed() {
    let sqs = Sqs::start().await.unwrap();
    let shop = Shop::open(&sqs).await.unwrap();
    let pairs: HashMap<_, _> = shop
        .queues()
        .into_iter()
        .map(|queue| (queue.name, queue.pair))
        .collect();

    let mut letters = Vec::new();
    for (name, pair) in &pairs {
        let backlog: usize = CLASSES
            .iter()
            .filter(|class| class.0 == name)
            .map(|class| class.2)
            .sum();
        eventually("the backlog is parked", async || {
            sqs.depth(&pair.dlq).await.unwrap() >= backlog as u64
        })
        .await;
    }
    for pair in pairs.values() {
        wait_until_worked_off(&sqs, pair).await;
        letters.extend(drain(&sqs, &pair.dlq).await);
    }
    let class = |mark| {
        letters
            .iter()
            .filter(move |letter| body(letter).contains(mark))
    };
    assert_eq!(class("HTTP 503 for order 48113").count(), 1);
    assert!(class("DeserializationError").all(|letter| original(letter) == body(letter)));
    for letter in class("invoice-pdf") {
        let error = &letter.message_attributes().unwrap()["ErrorMessage"];
        assert!(error.string_value().unwrap().contains("Task timed out"));
    }

    for (queue, mark, size, cause) in CLASSES {
        assert!(class(mark).count() >= size, "too few of {mark}");
        let Some(cause) = cause else { continue };
        let payload = original(class(mark).next().unwrap());
        assert!(serde_json::from_str::<Value>(payload).unwrap()["orderId"].is_u64());
        assert!(
            comes_back(&sqs, &pairs[queue], payload).await,
            "{cause} is not yet fixed"
        );
        assert!(shop.set_fixed(cause, true));
        assert!(
            !comes_back(&sqs, &pairs[queue], payload).await,
            "{cause} is fixed"
        );
    }
    assert!(shop.causes().iter().all(|cause| cause.fixed));
    assert!(!shop.set_fixed("weather", true));
    let invoice = original(class("invoice-pdf").next().unwrap());
    assert!(
        comes_back(&sqs, &pairs["emails"], invoice).await,
        "no fix helps invoices"
    );
    shop.close();
}

const TAXED_ORDER: &str = r#"{"orderId":1,"customerId":"c","shipTo":{"country":"US"}}"#;

/// Returns once the opening backlog of orders is parked and cleared away.
async fn quiet_orders(sqs: &Sqs) -> (Shop, ShopQueue) {
    let shop = Shop::open(sqs).await.unwrap();
    let orders = shop.queues().remove(0);
    eventually("the backlog is parked", async || {
        sqs.depth(&orders.pair.dlq).await.unwrap() >= 166
    })
    .await;
    wait_until_worked_off(sqs, &orders.pair).await;
    drain(sqs, &orders.pair.dlq).await;
    (shop, orders)
}

async fn place_orders(sqs: &Sqs, pair: &QueuePair, count: u64) {
    for _ in 0..count {
        let send = sqs.client().send_message().queue_url(&pair.source);
        send.message_body(TAXED_ORDER).send().await.unwrap();
    }
}

#[tokio::test]
async fn staging_shares_the_fixes_but_not_the_stop() {
    let sqs = Sqs::start().await.unwrap();
    let shop = Shop::open(&sqs).await.unwrap();
    let staging = shop.queues().remove(0).staging.unwrap();
    assert!(staging.dlq.ends_with("/orders-staging-dlq"));
    shop.set_fixed("consumer", false);
    assert!(comes_back(&sqs, &staging, TAXED_ORDER).await);
    shop.set_fixed("tax", true);
    assert!(!comes_back(&sqs, &staging, TAXED_ORDER).await);
}

#[tokio::test]
async fn a_stopped_consumer_takes_nothing_until_it_is_started() {
    let sqs = Sqs::start().await.unwrap();
    let (shop, orders) = quiet_orders(&sqs).await;
    assert!(shop.set_fixed("consumer", false));
    place_orders(&sqs, &orders.pair, 5).await;
    tokio::time::sleep(Duration::from_millis(500)).await;
    let waiting = drain(&sqs, &orders.pair.source).await;
    assert_eq!(
        waiting
            .iter()
            .filter(|order| body(order) == TAXED_ORDER)
            .count(),
        5
    );
    shop.set_fixed("consumer", true);
    assert!(comes_back(&sqs, &orders.pair, TAXED_ORDER).await);
}

#[tokio::test]
async fn the_payments_consumer_backs_off_for_longer_than_its_queue_is_set_to() {
    let sqs = Sqs::start().await.unwrap();
    let started = Instant::now();
    let shop = Shop::open(&sqs).await.unwrap();
    let payments = shop.queues().remove(1).pair;
    eventually("a payment is parked", async || {
        sqs.depth(&payments.dlq).await.unwrap() > 0
    })
    .await;
    assert!(started.elapsed() >= Duration::from_secs(6));
}

#[tokio::test]
async fn a_slow_consumer_handles_eight_messages_a_second() {
    let sqs = Sqs::start().await.unwrap();
    let (shop, orders) = quiet_orders(&sqs).await;
    assert!(shop.set_fixed("speed", false));
    let started = Instant::now();
    place_orders(&sqs, &orders.pair, 17).await;
    wait_until_worked_off(&sqs, &orders.pair).await;
    assert!(started.elapsed() >= Duration::from_secs(2));
}
