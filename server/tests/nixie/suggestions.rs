//! A suggested merge becomes a rule that takes its pattern and no other error, and can be undone.

use nixie_testkit::*;
use serde_json::{Value, json};

const PATTERN: &str = "no tax rate for <varies>";
const CITIES: [&str; 5] = ["Ghent", "Lyon", "Oslo", "Porto", "San Jose"];

async fn park(world: &World, errors: &[String]) {
    let letters = errors
        .iter()
        .map(|error| orders(0..1)[0].failed_with(error));
    world.park(&Vec::from_iter(letters)).await;
}

fn no_rate(city: &str) -> String {
    format!("no tax rate for {city}")
}

async fn world_with_cities() -> World {
    let world = World::start().await;
    park(&world, &CITIES.map(no_rate)).await;
    world
}

async fn only_suggestion(world: &World) -> Value {
    let suggestions = world.list("/suggestions?queue=orders").await;
    assert_eq!(suggestions.len(), 1, "{suggestions:?}");
    assert_eq!(suggestions[0]["pattern"], PATTERN);
    json!({ "queue": "orders", "id": suggestions[0]["id"] })
}

async fn merge(world: &World, title: &str, into: &str) -> String {
    let (class, into) = (world.class(title).await, world.class(into).await);
    let body = json!({ "into": into.trim_start_matches("/classes/") });
    let triager = world.acting("triager");
    triager.post(&format!("{class}/merge"), body).await.ok();
    class
}

#[tokio::test]
async fn an_accepted_merge_takes_later_values_only_and_its_undoing_restores_people_s_work() {
    let world = world_with_cities().await;
    let (admin, triager) = (world.acting("admin"), world.acting("triager"));
    let oslo = world.class("Oslo").await;
    merge(&world, "Porto", "Lyon").await;
    let (note, hold) = (json!({ "text": "Asked finance" }), json!({ "reason": "x" }));
    triager.post(&format!("{oslo}/notes"), note).await.ok();
    triager.post(&format!("{oslo}/hold"), hold).await.ok();

    let chosen = only_suggestion(&world).await;
    let rule = admin.post("/suggestions/accept", chosen).await.ok();
    world.until_regrouped().await;
    let later = [
        no_rate("Rio de Janeiro"),
        no_rate("Oslo because the service is down"),
        "refund failed: no tax rate for Oslo".to_owned(),
    ];
    park(&world, &later).await;
    world
        .until_classes(&[
            "1 × no tax rate for Oslo because the service is down",
            "1 × refund failed: no tax rate for Oslo",
            "6 × no tax rate for <varies>",
        ])
        .await;
    assert!(world.list("/suggestions").await.is_empty());
    let gathered = world.class(PATTERN).await;
    assert!(world.get(&gathered).await["hold"].is_object());
    let timeline = world.list(&format!("{gathered}/timeline")).await;
    assert!(
        timeline
            .iter()
            .any(|entry| entry["text"] == "Asked finance")
    );

    let remove = format!("/rules/{}/remove", text(&rule["id"]));
    admin.post(&remove, json!({})).await.ok();
    world
        .until_classes(&[
            "1 × no tax rate for Ghent",
            "1 × no tax rate for Oslo",
            "1 × no tax rate for Oslo because the service is down",
            "1 × no tax rate for Rio de Janeiro",
            "1 × no tax rate for San Jose",
            "1 × refund failed: no tax rate for Oslo",
            "2 × no tax rate for Lyon",
        ])
        .await;
    assert!(world.get(&oslo).await["hold"].is_object());
    only_suggestion(&world).await;
}

#[tokio::test]
async fn two_who_accept_at_once_make_one_rule() {
    let world = world_with_cities().await;
    let chosen = only_suggestion(&world).await;
    let (one, other) = (world.acting("admin"), world.person("owner", "admin").await);
    let (first, second) = tokio::join!(
        one.post("/suggestions/accept", chosen.clone()),
        other.post("/suggestions/accept", chosen.clone())
    );
    let mut statuses = [first.status, second.status];
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 409]);
    assert_eq!(world.list("/rules").await.len(), 1);
}

#[tokio::test]
async fn a_dismissed_merge_stays_away_as_more_values_come() {
    let world = world_with_cities().await;
    let (admin, chosen) = (world.acting("admin"), only_suggestion(&world).await);
    admin
        .post("/suggestions/dismiss", chosen.clone())
        .await
        .ok();
    park(&world, &["Bergen", "Leeds"].map(no_rate)).await;

    assert!(world.list("/suggestions").await.is_empty());
    let late = admin.post("/suggestions/accept", chosen).await;
    late.refused(409, "no longer suggested");
    let events = world.acting("auditor").list("/audit").await;
    assert!(
        events
            .iter()
            .any(|event| event["action"] == "suggestion.dismiss")
    );
}

#[tokio::test]
async fn no_merge_is_suggested_that_would_take_a_class_out_of_an_earlier_one() {
    let world = world_with_cities().await;
    park(&world, &["the ledger is closed".to_owned()]).await;
    let oslo = merge(&world, "Oslo", "ledger").await;
    assert!(world.list("/suggestions").await.is_empty());

    let triager = world.acting("triager");
    triager
        .post(&format!("{oslo}/unmerge"), json!({}))
        .await
        .ok();
    only_suggestion(&world).await;
}

#[tokio::test]
async fn a_suggestion_counts_only_the_messages_that_its_rule_would_take() {
    let world = world_with_cities().await;
    park(&world, &["the ledger is closed".to_owned()]).await;
    merge(&world, "ledger", "Oslo").await;
    merge(&world, "Porto", "Lyon").await;

    let suggestions = world.list("/suggestions").await;
    assert_eq!(suggestions[0]["classes"].as_array().unwrap().len(), 4);
    assert_eq!(suggestions[0]["messages"], 5);
}

#[tokio::test]
async fn everyone_sees_a_suggestion_on_the_inbox_and_on_its_classes() {
    let world = world_with_cities().await;
    let browser = Browser::signed_in(&world, "viewer").await;
    let oslo = world.class("Oslo").await;
    for (path, words) in [
        ("/", "would make 5 classes into 1."),
        (oslo.as_str(), "would gather this class into"),
        ("/suggestions", "5 messages in 5 classes of orders"),
        ("/suggestions", r#"class="refusal""#),
    ] {
        let page = browser.open(path).await.text;
        assert!(page.contains(words), "{words}: {page}");
    }
}
