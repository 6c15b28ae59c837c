use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::json;

async fn fifo_world(letters: &[Letter]) -> World {
    let world = World::prepare("orders.fifo").await.serving().await;
    world.park(letters).await;
    world
}

fn in_groups(count: u32, groups: &[&str]) -> Vec<Letter> {
    orders(0..count)
        .into_iter()
        .zip(groups.iter().cycle())
        .map(|(order, group)| order.in_group(group))
        .collect()
}

fn of_group(letters: &[Letter], group: &str) -> Vec<String> {
    letters
        .iter()
        .filter(|letter| letter.group.as_deref() == Some(group))
        .map(|letter| letter.body.clone())
        .collect()
}

#[tokio::test]
async fn groups_keep_their_order_through_failed_entries_and_lost_replies() {
    let letters = in_groups(30, &["a", "b", "c"]);
    let world = fifo_world(&letters).await;
    let consumer = world.source.accept_all();
    world.proxy.inject("SendMessageBatch", Fault::LoseReply, 1);
    world.proxy.inject(
        "SendMessageBatch",
        Fault::FailFirstEntry {
            sender_fault: false,
        },
        2,
    );
    let replay = world.replay(json!({ "stages": [1, 10] })).await;
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [30, 0, 0]
    );
    consumer.expect(&letters).await;
    for group in ["a", "b", "c"] {
        assert_eq!(
            of_group(&consumer.received(), group),
            of_group(&letters, group)
        );
    }
}

#[tokio::test]
async fn equal_bodies_both_arrive_and_so_does_a_second_replay_within_five_minutes() {
    let twins = [letter("same").in_group("a"), letter("same").in_group("a")];
    let world = fifo_world(&twins).await;
    world.source.set("ContentBasedDeduplication", "true").await;
    let failing = world.source.consume(|_| false);
    world.replay(json!({ "tolerance": 1, "stages": [] })).await;
    failing.until_received(1).await;
    world.until_counts("parked 2").await;
    drop(failing);

    let consumer = world.source.accept_all();
    world.replay(json!({})).await;
    consumer.expect(&twins).await;
}

#[tokio::test]
async fn a_group_stops_at_its_first_failure() {
    let letters = in_groups(6, &["a", "b"]);
    let world = fifo_world(&letters).await;
    let consumer = world.source.accept_all();
    world.proxy.inject(
        "SendMessageBatch",
        Fault::FailFirstEntry { sender_fault: true },
        1,
    );
    world
        .until_state(&world.replay(json!({})).await, "completed")
        .await;
    assert_eq!(world.counts().await, "parked 3, replayed 3");
    let groups: std::collections::HashSet<_> = consumer
        .until_received(3)
        .await
        .into_iter()
        .map(|letter| letter.group)
        .collect();
    assert_eq!(groups.len(), 1);
}

#[tokio::test]
async fn a_crash_is_retried_inside_the_deduplication_window_and_in_doubt_after_it() {
    for (minutes_down, expected) in [(0, [2, 0, 0]), (5, [0, 0, 1])] {
        let letters = in_groups(2, &["a"]);
        let mut world = fifo_world(&letters).await;
        let consumer = world.source.accept_all();
        world.proxy.inject("SendMessageBatch", Fault::HoldReply, 1);
        let replay = world.replay(json!({})).await;
        world.until_hits(1).await;
        world.kill().await;

        world
            .sql(&format!(
                "UPDATE sends SET tried_at = tried_at - interval '{minutes_down} minutes'"
            ))
            .await;
        world.end_leases().await;
        world.serve().await;
        assert_eq!(
            outcomes(&world.until_state(&replay, "completed").await),
            expected
        );
        consumer
            .expect(&letters[..if minutes_down == 0 { 2 } else { 1 }])
            .await;
    }
}
