use std::time::{Duration, SystemTime};

use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::json;

const GROUP: &str = "/aws/lambda/orders";
const HOUR: Duration = Duration::from_secs(3600);

fn log(world: &World, id: &str, ago: Duration, error: &str) {
    let line = json!({ "level": "ERROR", "message": "orders.message.failed", "messageId": id, "error": { "name": "Error", "message": error } });
    world
        .cloud
        .log(GROUP, "stream", SystemTime::now() - ago, &line.to_string());
}

/// Twenty dead letters that failed an hour apart, which make four pages of log. Nixie is not running yet.
async fn logged_world() -> World {
    let world = World::prepare("orders").await;
    world.configure("", &format!("log_groups = ['{GROUP}']"));
    for (hours, id) in (1..).zip(world.dlq.send(&orders(0..20)).await) {
        log(&world, &id, HOUR * hours, "tax service is down");
    }
    world
}

async fn until_all_joined(world: &World) {
    let joined = async || {
        // Passes the time of a backoff, a poll or a dead reader's claim.
        world.sql("UPDATE log_cursors SET due_at = now() WHERE due_at > now() AND asked_at < now() - interval '2 seconds'").await;
        world.list("/messages?q=tax").await.len()
    };
    until(joined, |&joined| joined == 20).await;
}

#[tokio::test]
async fn a_log_group_is_read_through_empty_pages_and_throttling_and_then_followed() {
    let world = logged_world().await;
    world.proxy.inject("FilterLogEvents", Fault::Throttle, 4);
    let world = world.serving().await;
    until_all_joined(&world).await;
    assert_eq!(world.proxy.hits(), 4);
    until(
        async || world.list("/log-groups").await,
        |groups| groups[0]["reading_past"] == false,
    )
    .await;

    let ids = world.park(&orders(20..21)).await;
    log(
        &world,
        &ids[0],
        Duration::from_secs(60),
        "missing customerId",
    );
    let followed = async || {
        world
            .sql("UPDATE log_cursors SET due_at = now() WHERE NOT is_past")
            .await;
        world.list("/messages?q=customerId").await.len()
    };
    until(followed, |&found| found == 1).await;
}

#[tokio::test]
async fn reading_goes_on_where_it_was_after_a_crash_even_if_its_token_has_expired() {
    for expired in [false, true] {
        let mut world = logged_world().await.serving().await;
        until(
            async || world.list("/messages?q=tax").await.len(),
            |&joined| joined >= 10,
        )
        .await;
        world.kill().await;
        if expired {
            world.cloud.expire_log_tokens();
        }
        world.serve().await;
        until_all_joined(&world).await;
        // One page may have been in hand, and a window with no token starts at the last event read.
        assert!(
            world.cloud.log_events_served() <= 26,
            "{}",
            world.cloud.log_events_served()
        );
    }
}

#[tokio::test]
async fn an_error_joins_the_message_that_the_page_before_it_names() {
    let world = World::prepare("orders").await;
    world.configure("", &format!("log_groups = ['{GROUP}']"));
    let ids = world.dlq.send(&orders(0..1)).await;
    let start =
        json!({ "level": "INFO", "message": "received", "requestId": "r-1", "messageId": ids[0] });
    let error = json!({ "level": "ERROR", "requestId": "r-1", "error": "tax service is down" });
    // A page has five events.
    let other = json!({ "level": "INFO", "message": "tick" });
    let at = SystemTime::now() - HOUR;
    for line in [&start, &other, &other, &other, &other, &error] {
        world.cloud.log(GROUP, "stream", at, &line.to_string());
    }
    let world = world.serving().await;
    until(
        async || world.list("/messages?q=tax").await.len(),
        |&joined| joined == 1,
    )
    .await;
}

#[tokio::test]
async fn a_log_group_that_cannot_be_read_says_why_and_does_not_stop_intake() {
    let world = World::with("log_groups = ['/no/such/group']").await;
    let groups = until(
        async || world.list("/log-groups").await,
        |groups| groups[0]["problem"].is_string(),
    )
    .await;
    assert!(
        text(&groups[0]["problem"]).contains("does not exist"),
        "{groups:?}"
    );
    world.park(&orders(0..1)).await;
    assert_eq!(world.counts().await, "parked 1");
}
