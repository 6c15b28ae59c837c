use std::collections::BTreeSet;

use nixie_sandbox::Receiver;
use nixie_testkit::*;
use serde_json::{Value, json};

async fn scrape(url: &str, token: Option<&str>) -> Reply {
    let client = http_client().build().unwrap();
    let request = client.get(format!("{url}/metrics"));
    Reply::to(match token {
        Some(token) => request.bearer_auth(token),
        None => request,
    })
    .await
}

fn names(text: &str) -> BTreeSet<&str> {
    let words = text.split(|character: char| !character.is_ascii_lowercase() && character != '_');
    words.filter(|word| word.starts_with("nixie_")).collect()
}

#[tokio::test]
async fn metrics_have_what_the_shipped_rules_use() {
    let (world, _chat) = World::alerting("").await;
    world.park(&orders(0..3)).await;
    world
        .request(json!({ "selection": { "messages": ["3"] } }))
        .await
        .ok();
    world
        .sql("UPDATE messages SET sent_at = now() - interval '1000 seconds'")
        .await;
    let token = Some(world.token("viewer"));
    let metrics = scrape(world.url(), token).await.text;
    for line in [
        "nixie_database_up 1\n",
        "nixie_intake_up{queue=\"orders\"} 1\n",
        "nixie_worker_up{queue=\"orders\",worker=\"intake\"} 1\n",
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
    let metrics = scrape(world.url(), token).await.text;
    assert!(
        metrics.contains("nixie_database_up 0\n") && !metrics.contains("nixie_messages"),
        "{metrics}"
    );
}

#[tokio::test]
async fn metrics_need_a_token_and_show_only_its_queues_and_their_routes() {
    let world = World::prepare("orders").await;
    let ((_, dlq), chat) = (
        world.pair("salaries").await,
        Receiver::start().await.unwrap(),
    );
    let more = format!(
        "[[queues]]\nname = 'salaries'\nurl = '{}'\nintake = 'move'\nowner = 'hr'\n{}owners = ['hr']",
        dlq.url,
        chat_route(&chat)
    );
    world.configure(PUBLIC_URL, &more);
    let world = world.serving().await;
    let (local, reporter) = (
        world.person("local", "viewer:orders").await,
        world.person("script", "reporter").await,
    );
    scrape(world.url(), None).await.refused(401, "Bearer");
    scrape(world.url(), Some("nixie_0"))
        .await
        .refused(401, "not known");
    assert_eq!(scrape(world.url(), Some(&reporter.token)).await.status, 403);

    let named = async |token: &str| {
        let metrics = scrape(world.url(), Some(token)).await.text;
        ["orders", "salaries", "chat"].map(|name| metrics.contains(name))
    };
    assert_eq!(named(world.token("viewer")).await, [true; 3]);
    assert_eq!(named(&local.token).await, [true, false, false]);

    world.sql("ALTER TABLE accounts RENAME TO gone").await;
    let unchecked = scrape(world.url(), Some(&local.token)).await.text;
    assert!(unchecked.contains("nixie_database_up 0\n"), "{unchecked}");
    assert_eq!(
        names(&unchecked),
        BTreeSet::from(["nixie_build_info", "nixie_database_up"])
    );
}

#[tokio::test]
async fn metrics_are_open_on_a_private_listener() {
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
        scrape(&format!("http://{private}"), None)
            .await
            .text
            .contains("nixie_database_up 1")
    );
    assert_eq!(scrape(world.url(), None).await.status, 401);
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
