use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::world::*;

async fn scrape(url: &str) -> Reply {
    Reply::to(
        reqwest::Client::builder()
            .no_proxy()
            .build()
            .unwrap()
            .get(format!("{url}/metrics")),
    )
    .await
}

fn names(text: &str) -> BTreeSet<&str> {
    let words = text.split(|character: char| !character.is_ascii_lowercase() && character != '_');
    words.filter(|word| word.starts_with("nixie_")).collect()
}

#[tokio::test]
async fn metrics_need_no_sign_in_and_have_what_the_shipped_rules_use() {
    let (world, _chat) = World::alerting("").await;
    world.park(&orders(0..3)).await;
    world
        .request(json!({ "selection": { "messages": ["3"] } }))
        .await
        .ok();
    world
        .sql("UPDATE arrivals SET arrived_at = now() - interval '1000 seconds'")
        .await;
    let metrics = scrape(world.url()).await.text;
    for line in [
        "nixie_database_up 1\n",
        "nixie_intake_up{queue=\"orders\"} 1\n",
        "nixie_messages{queue=\"orders\",state=\"parked\"} 2\n",
        "nixie_replays{queue=\"orders\",state=\"pending\"} 1\n",
        "nixie_oldest_parked_age_seconds{queue=\"orders\"} 10",
    ] {
        assert!(metrics.contains(line), "{line} in {metrics}");
    }
    let used = names(include_str!("../../../deploy/prometheus/nixie.rules.yml"));
    assert!(
        !used.is_empty() && used.is_subset(&names(&metrics)),
        "{used:?}"
    );

    world.sql("ALTER TABLE intake_health RENAME TO gone").await;
    let metrics = scrape(world.url()).await.text;
    assert!(
        metrics.contains("nixie_database_up 0\n") && !metrics.contains("nixie_messages"),
        "{metrics}"
    );
}

#[tokio::test]
async fn metrics_move_to_a_private_listener() {
    let world = World::prepare("orders").await;
    world.configure("metrics_listen = '127.0.0.1:0'", "");
    let world = world.serving().await;
    let address_in = |log: &str| {
        log.lines().find_map(|line| {
            Some(
                serde_json::from_str::<Value>(line).ok()?["address"]
                    .as_str()?
                    .to_owned(),
            )
        })
    };
    let private = until(
        async || address_in(&world.nixie.as_ref().unwrap().log()),
        Option::is_some,
    )
    .await
    .unwrap();
    assert!(
        scrape(&format!("http://{private}"))
            .await
            .text
            .contains("nixie_database_up 1")
    );
    assert!(!scrape(world.url()).await.text.contains("nixie_database_up"));
}

#[tokio::test]
async fn cloudwatch_gets_a_heartbeat_and_each_queues_figures_only_if_asked() {
    let mut world = World::start().await;
    world.park(&orders(0..2)).await;
    world.kill().await;
    assert_eq!(world.proxy.calls("PutMetricData"), 0);

    world.configure("", "[cloudwatch]");
    world.serve().await;
    let published = until(async || world.cloud.published(), |data| data.len() >= 3).await;
    assert_eq!(
        published[..2],
        [
            ("Nixie/Heartbeat".into(), 1.0),
            ("Nixie/ParkedMessages/Queue=orders".into(), 2.0)
        ]
    );
    assert!(published[2].0 == "Nixie/OldestParkedAgeSeconds/Queue=orders" && published[2].1 > 0.0);
}
