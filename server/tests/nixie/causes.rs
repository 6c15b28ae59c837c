use nixie_testkit::*;
use serde_json::{Value, json};

#[tokio::test]
async fn what_sets_a_class_apart_can_be_replayed_alone() {
    let world = World::start().await;
    let order =
        |id: u32, city: &str| letter(json!({ "orderId": id, "currency": "USD", "city": city }));
    let in_new_york = [1, 2, 3].map(|id| order(id, "New York"));
    let mut letters = Vec::from_iter(
        in_new_york
            .iter()
            .map(|order| order.failed_in("1.8.2", "Timeout")),
    );
    letters.push(order(4, "Leeds").failed_in("1.8.3", "Timeout"));
    letters.extend([5, 6].map(|id| order(id, "Leeds").failed_in("1.8.3", "Refused")));
    world.park(&letters).await;

    let class = world.class("Timeout").await;
    let profile = world.get(&format!("{class}/profile")).await;
    let told = |shares: &Value| {
        Vec::from_iter(shares.as_array().unwrap().iter().map(|share| {
            format!(
                "{} {}/{}",
                text(&share["q"]),
                share["messages"],
                share["others"]
            )
        }))
    };
    assert_eq!(
        told(&profile["distinctive"]),
        ["version:1.8.2 3/0", r#"field:"/city=New York" 3/0"#]
    );
    assert_eq!(
        told(&profile["breakdowns"])[..3],
        [
            "version:1.8.2 3/0",
            "version:1.8.3 1/2",
            r#"source:"topic orders" 4/2"#
        ]
    );

    let consumer = world.source.accept_all();
    world.replay(json!({ "selection": { "class": class.rsplit('/').next(), "q": profile["distinctive"][1]["q"] } })).await;
    consumer.expect(&in_new_york).await;
    world.until_counts("parked 3, replayed 3").await;
}

#[tokio::test]
async fn arrivals_follow_a_merge_and_widen_to_show_the_first() {
    let world = World::start().await;
    world.park(&[letter("{}").failed_with("Timeout")]).await;
    world
        .park(&vec![letter("{}").failed_with("Refused"); 2])
        .await;
    let seen = async |path: &str| {
        let arrivals = world.get(path).await;
        let total: u64 = arrivals["counts"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_u64)
            .sum();
        format!("{total} in the {}", text(&arrivals["period"]))
    };
    assert_eq!(
        [
            seen("/classes/1/arrivals").await,
            seen("/arrivals?queue=orders").await
        ],
        ["1 in the hour", "3 in the hour"]
    );
    world
        .acting("triager")
        .post("/classes/2/merge", json!({ "into": "1" }))
        .await
        .ok();
    assert_eq!(seen("/classes/1/arrivals").await, "3 in the hour");
    world
        .sql("UPDATE arrival_counts SET minute = minute - interval '5 hours'")
        .await;
    assert_eq!(
        [seen("/arrivals").await, seen("/arrivals?period=hour").await],
        ["3 in the day", "0 in the hour"]
    );
}
