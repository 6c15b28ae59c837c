//! Connections that go silent, a database that takes no writes, and a lock that everybody waits for.

use std::time::Duration;

use futures::future::join_all;
use nixie_testkit::*;
use serde_json::json;
use sqlx::{Connection, PgConnection, query, query_scalar};

async fn relayed() -> World {
    let mut world = World::prepare("orders").await;
    world.add_relays().await;
    world.serving().await
}

/// The lock is held until the connection is dropped.
async fn lock_the_queue(world: &World) -> PgConnection {
    let mut db = PgConnection::connect(&world.postgres.url()).await.unwrap();
    for statement in ["BEGIN", "SELECT FROM queues FOR NO KEY UPDATE"] {
        query(statement).execute(&mut db).await.unwrap();
    }
    db
}

/// Gives the backends' process ids.
async fn until_waiting(world: &World, count: usize) -> Vec<i32> {
    let waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()";
    let look = async || {
        let pids = query_scalar::<_, i32>(waiting).fetch_all(world.db.pool());
        pids.await.unwrap()
    };
    until(look, |pids| pids.len() >= count).await
}

async fn until_ready(world: &World, status: u16) {
    let browser = Browser::new(world);
    let look = async || browser.open("/readyz").await.status;
    until(look, |seen| *seen == status).await;
}

#[tokio::test]
async fn work_goes_on_when_postgres_connections_go_silent() {
    let world = relayed().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..3)).await;
    // Intake's backend takes the lock, and the answer is lost.
    let lock = lock_the_queue(&world).await;
    world.dlq.send(&orders(3..6)).await;
    until_waiting(&world, 1).await;
    world.relays().postgres.silence_open_connections();
    drop(lock);

    world.dlq.until_depth(0).await;
    until_ready(&world, 200).await;
    assert_eq!(world.counts().await, "parked 6");
    let replay = world.replay(json!({})).await;
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(0..6)).await;
}

#[tokio::test]
async fn sigterm_stops_a_process_whose_connections_are_silent() {
    let mut world = relayed().await;
    world.park(&orders(0..3)).await;
    world.relays().postgres.silence_open_connections();
    world.relays().aws.silence_open_connections();
    assert_eq!(world.nixie.take().unwrap().terminate().await, Some(0));
}

#[tokio::test]
async fn a_slow_statement_is_not_taken_for_silence() {
    let world = World::start().await;
    let lock = lock_the_queue(&world).await;
    world.dlq.send(&orders(0..3)).await;
    let first = until_waiting(&world, 1).await[0];
    tokio::time::sleep(Duration::from_secs(12)).await;
    assert!(until_waiting(&world, 1).await.contains(&first));
    assert_eq!(Browser::new(&world).open("/readyz").await.status, 200);
    drop(lock);
    world.until_counts("parked 3").await;
}

#[tokio::test]
async fn intake_goes_on_when_sqs_connections_go_silent() {
    let world = relayed().await;
    // A flood leaves many connections in the pool.
    world.dlq.flood(&orders(0..500)).await;
    world.until_counts("parked 500").await;
    world.relays().aws.silence_open_connections();
    world.dlq.send(&orders(500..503)).await;
    world.until_counts("parked 503").await;
}

#[tokio::test]
async fn a_read_only_database_is_read_but_not_ready() {
    let world = World::on_own_server().await.serving().await;
    world.park(&orders(0..3)).await;
    let browser = Browser::signed_in(&world, "viewer").await;
    let lock_out = "ALTER SYSTEM SET default_transaction_read_only = on";
    world.sql(lock_out).await;
    world
        .sql("UPDATE sessions SET used_at = now() - interval '1 hour'; UPDATE api_tokens SET used_at = NULL")
        .await;
    world.sql("SELECT pg_reload_conf()").await;

    until_ready(&world, 503).await;
    assert_eq!(world.counts().await, "parked 3");
    for page in ["/", "/queues"] {
        assert_eq!(browser.open(page).await.status, 200, "{page}");
    }
    world.request(json!({})).await.refused(503, "read-only");

    world.dlq.send(&orders(3..5)).await;
    world
        .sql("ALTER SYSTEM RESET default_transaction_read_only")
        .await;
    world.sql("SELECT pg_reload_conf()").await;
    until_ready(&world, 200).await;
    world.until_counts("parked 5").await;
}

#[tokio::test]
async fn requests_that_wait_for_a_lock_starve_neither_pages_nor_brakes() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    let replay = world.request(json!({})).await.ok();
    let lock = lock_the_queue(&world).await;
    let crowd = join_all((0..20).map(|_| world.approve(&replay)));
    let others = async {
        until_waiting(&world, 6).await;
        let browser = Browser::signed_in(&world, "viewer").await;
        assert_eq!(browser.open("/").await.status, 200);
        let approver = world.acting("approver");
        approver
            .post("/replays/pause-all", json!({ "reason": "Incident" }))
            .await
            .ok();
        let release = async {
            until_waiting(&world, 7).await;
            drop(lock);
        };
        let (cancelled, ()) = tokio::join!(world.control(&replay, "cancel"), release);
        assert_eq!(cancelled.ok()["state"], "cancelled");
    };
    tokio::join!(crowd, others);
}
