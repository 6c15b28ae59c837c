use nixie_testkit::*;
use serde_json::{Value, json};

async fn set(world: &World, status: Value) -> Reply {
    world
        .acting("triager")
        .post("/classes/1/status", status)
        .await
}

async fn until_class_is(world: &World, status: &str) {
    until(
        async || world.get("/classes/1").await,
        |class| class["status"] == status,
    )
    .await;
}

/// The tabs in which the triager sees the class.
async fn tabs(world: &World) -> String {
    let mut tabs = vec![];
    for tab in ["open", "mine", "came_back", "snoozed", "resolved"] {
        let classes = world
            .acting("triager")
            .list(&format!("/classes?tab={tab}"))
            .await;
        tabs.extend(classes.iter().find(|class| class["id"] == "1").map(|_| tab));
    }
    tabs.join(" ")
}

fn failure(version: &str) -> Letter {
    letter("{}").failed_in(version, "Timeout")
}

#[tokio::test]
async fn a_resolved_class_comes_back_unless_the_failure_is_of_an_older_version() {
    let world = World::start().await;
    world.park(&[failure("1.8.2")]).await;
    let triager = world.acting("triager");
    triager
        .post("/classes/1/assign", json!({ "assignee": "nobody" }))
        .await
        .refused(422, "No active account");
    triager
        .post("/classes/1/assign", json!({ "assignee": "TRIAGER" }))
        .await
        .ok();
    assert_eq!(tabs(&world).await, "open mine");

    set(&world, json!({ "status": "resolved", "fixed_in": "1.10" }))
        .await
        .ok();
    world.park(&[failure("1.8.2")]).await;
    let judged = "SELECT unchecked_from IS NULL FROM classes";
    until(
        async || {
            sqlx::query_scalar::<_, bool>(judged)
                .fetch_one(world.db.pool())
                .await
                .unwrap()
        },
        |&judged| judged,
    )
    .await;
    assert_eq!(tabs(&world).await, "resolved");

    world.park(&[failure("1.10.0")]).await;
    until_class_is(&world, "came_back").await;
    assert_eq!(tabs(&world).await, "open mine came_back");
    let timeline = world.list("/classes/1/timeline").await;
    assert_eq!(
        Vec::from_iter(timeline.iter().map(|entry| text(&entry["summary"]))),
        [
            "reopened this class, because it came back",
            "resolved this class",
            "assigned this class to triager"
        ]
    );
    assert_eq!(timeline[1]["reason"], "Fixed in 1.10");
    let events = world.acting("auditor").list("/audit").await;
    let resolved = events
        .iter()
        .find(|event| event["action"] == "class.resolve");
    assert_eq!(resolved.unwrap()["detail"], "{}");
}

#[tokio::test]
async fn a_failure_that_is_reported_later_brings_its_class_back_too() {
    let world = World::start().await;
    world.park(&[failure("1.8.2")]).await;
    set(&world, json!({ "status": "resolved" })).await.ok();
    let ids = world.park(&orders(0..1)).await;
    assert_eq!(tabs(&world).await, "resolved");
    world.report(&ids, "Timeout").await;
    until_class_is(&world, "came_back").await;
    assert_eq!(
        world.get("/classes/1/arrivals").await["counts"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_u64)
            .sum::<u64>(),
        2
    );
}

#[tokio::test]
async fn a_snooze_ends_at_its_count_or_its_time() {
    let world = World::start().await;
    world.park(&[failure("1")]).await;
    for (status, words) in [
        (json!({ "status": "snoozed" }), "needs a time"),
        (
            json!({ "status": "snoozed", "until": "2020-01-01T00:00:00Z" }),
            "has passed",
        ),
        (json!({ "status": "snoozed", "messages": 0 }), "after 1 to"),
        (json!({ "status": "came_back" }), "Only a new failure"),
        (
            json!({ "status": "resolved", "messages": 5 }),
            "Only a snooze",
        ),
    ] {
        set(&world, status).await.refused(422, words);
    }
    set(&world, json!({ "status": "snoozed", "messages": 2 }))
        .await
        .ok();
    world.park(&[failure("1")]).await;
    assert_eq!(
        (
            &*tabs(&world).await,
            &world.get("/classes/1").await["snoozed_for"]
        ),
        ("snoozed", &json!(1))
    );
    world.park(&[failure("1")]).await;
    until_class_is(&world, "open").await;

    let browser = Browser::signed_in(&world, "triager").await;
    browser
        .submit(
            "/forms/status",
            &[
                ("class", "1"),
                ("status", "snoozed"),
                ("hours", "4"),
                ("messages", ""),
            ],
        )
        .await;
    assert_eq!(tabs(&world).await, "snoozed");
    world
        .sql("UPDATE classes SET snoozed_until = snoozed_until - interval '4 hours'")
        .await;
    until_class_is(&world, "open").await;
}

#[tokio::test]
async fn classes_are_paged_in_each_order_and_filtered_by_title() {
    let world = World::start().await;
    for (error, times) in [
        ("Disk 100% full", 2),
        ("Refused", 3),
        ("Timeout at ΟΔΟΣΑ", 1),
    ] {
        world
            .park(&vec![letter("{}").failed_with(error); times])
            .await;
    }
    for (query, ids) in [
        ("order=oldest", "1 2 3"),
        ("order=largest", "2 1 3"),
        ("order=latest", "3 2 1"),
        ("title=%25", "1"),
        ("title=FUSED", "2"),
        ("title=%20fused%20", "2"),
        ("title=ΔΟΣ", "3"),
        ("title=δοσα", "3"),
        ("order=largest&title=FU", "2 1"),
        ("order=oldest&title=%20", "1 2 3"),
        ("title=nowhere", ""),
    ] {
        let classes = world.list(&format!("/classes?limit=1&{query}")).await;
        assert_eq!(
            Vec::from_iter(classes.iter().map(|class| text(&class["id"]))).join(" "),
            ids,
            "{query}"
        );
    }
}

#[tokio::test]
async fn a_message_that_comes_back_counts_towards_the_end_of_a_snooze() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    set(&world, json!({ "status": "snoozed", "messages": 1 }))
        .await
        .ok();
    let _consumer = world.source.consume(|_| false);
    world.replay(json!({})).await;
    until_class_is(&world, "open").await;
}

#[tokio::test]
async fn a_failed_function_replay_is_not_excused_by_the_version_of_the_first_failure() {
    let world = World::with("functions = ['orders']").await;
    world
        .cloud
        .add_function("orders", |_| Err("Timeout".into()));
    world.park(&[failure("1.8.2")]).await;
    set(&world, json!({ "status": "resolved", "fixed_in": "1.8.3" }))
        .await
        .ok();
    world.replay(json!({ "destination": "orders" })).await;
    until_class_is(&world, "came_back").await;
}

#[tokio::test]
async fn a_second_pause_is_a_new_outcome_too() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let replay = world.replay(json!({ "observe_seconds": 600 })).await;
    let is_new = async || world.get(&path_of(&replay)).await["new_outcome"] == true;
    world.control(&replay, "pause").await.ok();
    world
        .acting("triager")
        .post(&format!("{}/seen", path_of(&replay)), json!({}))
        .await;
    assert!(!is_new().await);
    for control in ["resume", "pause"] {
        world.control(&replay, control).await.ok();
    }
    assert!(is_new().await);
}
