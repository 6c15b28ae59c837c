//! A message's age counts from when it was first sent, and a backlog is not failing now.

use std::time::Duration;

use nixie_testkit::*;
use serde_json::{Value, json};
use time::{OffsetDateTime, format_description::well_known::Rfc3339};

const DAYS_13: Duration = Duration::from_hours(13 * 24);

fn days_since(at: &Value) -> i64 {
    let at = OffsetDateTime::parse(text(at), &Rfc3339).unwrap();
    (OffsetDateTime::now_utc() - at).whole_days()
}

fn failed_ago(ago: Duration, error: &str) -> Letter {
    let at = (OffsetDateTime::now_utc() - ago)
        .replace_nanosecond(0)
        .unwrap()
        .format(&Rfc3339)
        .unwrap();
    let failed = letter("{}").failed_with(error);
    letter(format!(r#"{{"failedAt":"{at}",{}"#, &failed.body[1..]))
}

async fn charted(world: &World, period: &str) -> (u64, u64) {
    let chart = world.get(&format!("/arrivals?period={period}")).await;
    let bars = chart["counts"].as_array().unwrap().iter();
    (
        bars.filter_map(Value::as_u64).sum(),
        chart["undated"].as_u64().unwrap(),
    )
}

async fn is_still_failing(world: &World) -> bool {
    let selection = json!({ "selection": { "queue": "orders" } });
    let preview = world
        .acting("triager")
        .post("/replays/preview", selection)
        .await
        .ok();
    let warnings = preview["plan"]["warnings"].as_array().unwrap();
    warnings
        .iter()
        .any(|warning| warning["caution"] == "still_failing")
}

async fn until_query_holds(world: &World, condition: &'static str) {
    let holds = async || {
        let holds = sqlx::query_scalar::<_, bool>(condition).fetch_one(world.db.pool());
        holds.await.unwrap()
    };
    until(holds, |&holds| holds).await;
}

async fn assert_a_backlog_is_as_old_as_it_is(intake: &str) {
    let mut world = World::prepare("orders").await;
    world.configure("", intake);
    let backlog = world.dlq.flood(&orders(0..227)).await;
    world.proxy.backdate(&backlog, DAYS_13);
    world.serve().await;
    world.until_counts("parked 227").await;

    let message = world.get("/messages/1").await;
    assert_eq!(
        (
            days_since(&message["sent_at"]),
            days_since(&message["arrived_at"])
        ),
        (13, 0)
    );
    assert_eq!(message["failed_at"], Value::Null);
    let class = world.get("/classes/1").await;
    assert_eq!(
        (
            days_since(&class["oldest_parked"]),
            &class["last_seen_is_known"]
        ),
        (13, &json!(false))
    );
    assert_eq!(
        world.list(&searching("/messages", "age:>3d")).await.len(),
        227
    );
    assert_eq!(
        [
            charted(&world, "hour").await,
            charted(&world, "month").await
        ],
        [(0, 0), (0, 227)]
    );
    assert!(!is_still_failing(&world).await);

    // One that was retried for as long, and is dead-lettered while Nixie looks on, has only now failed.
    until_query_holds(&world, "SELECT caught_up_at IS NOT NULL FROM intake_health").await;
    world.proxy.delay(Duration::from_millis(200));
    let late = world.dlq.send(&orders(227..228)).await;
    world.proxy.backdate(&late, DAYS_13);
    world.until_counts("parked 228").await;
    assert_eq!(charted(&world, "hour").await, (1, 0));
    assert!(is_still_failing(&world).await);
}

#[tokio::test]
async fn a_backlog_that_is_moved_is_as_old_as_it_is() {
    assert_a_backlog_is_as_old_as_it_is("").await;
}

#[tokio::test]
async fn a_backlog_that_is_copied_is_as_old_as_it_is() {
    assert_a_backlog_is_as_old_as_it_is("intake = 'copy'").await;
}

#[tokio::test]
async fn only_a_failure_after_its_resolution_brings_a_class_back() {
    let world = World::start().await;
    world.park(&[failed_ago(DAYS_13, "Timeout")]).await;
    assert_eq!(days_since(&world.get("/messages/1").await["failed_at"]), 13);
    assert_eq!(
        [
            charted(&world, "hour").await,
            charted(&world, "month").await
        ],
        [(0, 0), (1, 0)]
    );
    let resolved = json!({ "status": "resolved" });
    world
        .acting("triager")
        .post("/classes/1/status", resolved)
        .await
        .ok();

    world
        .park(&[failed_ago(Duration::from_hours(1), "Timeout")])
        .await;
    until_query_holds(&world, "SELECT unchecked_from IS NULL FROM classes").await;
    assert_eq!(world.get("/classes/1").await["status"], "resolved");

    world
        .park(&[failed_ago(Duration::from_secs(2), "Timeout")])
        .await;
    until(
        async || world.get("/classes/1").await,
        |class| class["status"] == "came_back",
    )
    .await;
}

#[tokio::test]
async fn a_log_dates_an_old_failure_and_a_report_without_a_time_does_not() {
    let mut world = World::prepare("orders").await;
    let ids = world.dlq.send(&orders(0..2)).await;
    world.proxy.backdate(&ids, DAYS_13);
    world.serve().await;
    world.until_counts("parked 2").await;

    world.report(&ids[..1], "Timeout").await;
    let at = (OffsetDateTime::now_utc() - Duration::from_hours(12 * 24))
        .format(&Rfc3339)
        .unwrap();
    let line =
        json!({ "timestamp": at, "level": "ERROR", "messageId": ids[1], "error": "Timeout" });
    let upload = world
        .acting("triager")
        .request(reqwest::Method::POST, "/logs");
    Reply::to(upload.body(line.to_string())).await.ok();

    let of = async |id: &str| {
        world.list(&searching("/messages", id)).await.remove(0)["failed_at"].clone()
    };
    assert_eq!(of(&ids[0]).await, Value::Null);
    assert_eq!(days_since(&of(&ids[1]).await), 12);
    assert_eq!(charted(&world, "month").await, (1, 1));
    assert!(!is_still_failing(&world).await);
}
