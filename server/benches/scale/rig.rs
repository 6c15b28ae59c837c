//! What every measurement shares: the messages, a durable Postgres, and an SQS that is 20 ms away.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use futures::{StreamExt, stream};
use nixie_sandbox::Proxy;
use nixie_testkit::*;
use serde_json::{Value, json};
use tokio::time::sleep;

pub const ROUND_TRIP: Duration = Duration::from_millis(20);
const LOOK_AGAIN: Duration = Duration::from_millis(50);
const MATERIALS: [&str; 10] = [
    "Cotton", "Linen", "Recycled", "Marbled", "Embossed", "Vellum", "Kraft", "Bamboo", "Ivory",
    "Ruled",
];
const GOODS: [&str; 10] = [
    "letter paper",
    "envelopes",
    "postcards",
    "gift tags",
    "notebooks",
    "place cards",
    "folders",
    "labels",
    "sketch pads",
    "bookmarks",
];

/// Nixie is not running yet. Postgres is sized as docs/operations.md advises.
pub async fn rig() -> World {
    let mut world = World::durable().await;
    world.sql("ALTER SYSTEM SET shared_buffers = '2GB'").await;
    world.sql("ALTER SYSTEM SET max_wal_size = '8GB'").await;
    world.postgres.server().restart().await.unwrap();
    world.proxy = Proxy::start(world.sqs.endpoint()).await.unwrap();
    world.proxy.delay(ROUND_TRIP);
    world
}

/// About 1 KB, with its own id, customer and secret, and eight lines from a catalogue of a thousand products.
pub fn order(id: u32, error: &str) -> Letter {
    let mut random = fastrand::Rng::with_seed(id.into());
    let line = |_| {
        let product = random.usize(..1000);
        let name = format!(
            "{} {}, pack of {}",
            MATERIALS[product % 10],
            GOODS[product / 10 % 10],
            product / 100 * 10 + 10
        );
        json!({ "sku": format!("SKU-{product}"), "name": name, "quantity": random.u8(1..10), "unitCents": 199 + product % 50 * 100 })
    };
    let order = json!({
        "type": "order.placed", "orderId": id, "email": format!("customer-{id}@example.com"),
        "password": format!("hunter-{id}"), "lines": Vec::from_iter((0..8).map(line)),
    });
    let version = if id.is_multiple_of(50) {
        "1.8.1"
    } else {
        "1.8.2"
    };
    letter(order).failed_in(version, error)
}

/// An error of its own class.
pub fn error_of(class: u32) -> String {
    let letters = class
        .to_string()
        .into_bytes()
        .into_iter()
        .map(|digit| char::from(digit - b'0' + b'k'));
    format!("missing {}", String::from_iter(letters))
}

/// An outage: nine in ten time out, and the rest fall into twenty classes.
pub fn outage(id: u32) -> Letter {
    match id % 10 {
        9 => order(id, &error_of(id / 10 % 20)),
        _ => order(id, "Timeout"),
    }
}

pub async fn flood(queue: &Queue, ids: Range<u32>, make: impl Fn(u32) -> Letter) {
    let (end, make) = (ids.end, &make);
    let sending = stream::iter(ids.step_by(1000)).map(async |start| {
        queue
            .flood(&Vec::from_iter((start..end.min(start + 1000)).map(make)))
            .await;
    });
    sending.buffered(4).collect::<()>().await;
}

pub async fn seconds(work: impl Future) -> f64 {
    let started = Instant::now();
    work.await;
    started.elapsed().as_secs_f64()
}

pub async fn drained(queue: &Queue) {
    while queue.depth().await > 0 {
        sleep(LOOK_AGAIN).await;
    }
}

/// Starts Nixie, and times it until the dead-letter queue is empty.
pub async fn take_in(world: &mut World) -> f64 {
    world.serve().await;
    seconds(drained(&world.dlq)).await
}

/// A fresh process, so that its peak memory is that of what follows.
pub async fn restart(world: &mut World) {
    world.nixie.take().unwrap().terminate().await;
    world.serve().await;
}

/// The most that has been resident, in bytes. Linux only.
pub fn peak_memory(world: &World) -> f64 {
    let pid = world.nixie.as_ref().unwrap().pid();
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    peak.unwrap().trim().parse::<f64>().unwrap() * 1024.0
}

pub async fn request_all(world: &World) -> Value {
    world.request(json!({ "rate_per_second": 1e9 })).await.ok()
}

/// Approves a replay, and waits until its destination has all of it.
pub async fn send_all(world: &World, replay: &Value) {
    world.approve(replay).await.ok();
    while world.source.depth().await < replay["counts"]["total"].as_u64().unwrap() {
        sleep(LOOK_AGAIN).await;
    }
}

pub async fn disk(world: &World) -> f64 {
    let size = sqlx::query_scalar("SELECT pg_database_size(current_database())::float8");
    size.fetch_one(world.db.pool()).await.unwrap()
}
