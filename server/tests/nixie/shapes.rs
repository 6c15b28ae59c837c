//! A plan warns when what it sends is shaped unlike anything else that its queue has held.

use std::ops::Range;

use nixie_testkit::*;
use serde_json::{Value, json};

use crate::planning::{add_country, preview, warning};

/// Nothing in these says that they are wrappers.
fn crates(ids: Range<u32>) -> Vec<Letter> {
    ids.map(|id| letter(json!({ "lorry": "north", "cargo": { "orderId": id } })))
        .collect()
}

fn only(ids: &[&str]) -> Value {
    json!({ "selection": { "messages": ids } })
}

async fn unfamiliar(world: &World, request: Value) -> u64 {
    let found = warning(&preview(world, request).await, "unfamiliar_shape");
    found.map_or(0, |(messages, _)| messages)
}

#[tokio::test]
async fn a_new_shape_is_named_beside_the_usual_one_and_sent_unless_left_out() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&crates(0..2)).await;
    assert_eq!(unfamiliar(&world, json!({})).await, 0);
    world.park(&orders(2..5)).await;
    // Several types of event, with others of each.
    for request in [json!({}), only(&["1"]), only(&["1", "3"])] {
        assert_eq!(unfamiliar(&world, request).await, 0);
    }

    let replay = world.request(only(&["1", "2", "3"])).await.ok();
    let detail = "They go as JSON {cargo, lorry}, and the others are JSON {orderId, type}.";
    let expected = json!({ "caution": "unfamiliar_shape", "messages": 2, "left_out": false, "detail": detail });
    let warnings = replay["plan"]["warnings"].as_array().unwrap();
    assert_eq!(warnings.last(), Some(&expected));
    assert!(!world.dump().await.contains("lorry"));

    // What arrives later changes neither the plan nor its digest.
    world.park(&crates(5..6)).await;
    assert_eq!(world.get(&path_of(&replay)).await["plan"], replay["plan"]);
    world.approve(&replay).await.ok();
    consumer.until_received(3).await;
}

#[tokio::test]
async fn what_is_judged_is_what_would_be_sent() {
    let world = World::start().await;
    let envelope = |id| orders(id..id + 1)[0].failed_with("timed out");
    world.park(&[envelope(0)]).await;
    assert_eq!(unfamiliar(&world, json!({ "send": "verbatim" })).await, 0);
    world.park(&[envelope(1), envelope(2)]).await;

    let renamed = json!([{ "op": "move", "from": "/orderId", "path": "/order" }]);
    for (request, expected) in [
        (json!({}), 0),
        (json!({ "send": "verbatim" }), 3),
        (json!({ "patch": add_country("NO") }), 0),
        (json!({ "patch": renamed }), 3),
    ] {
        let found = unfamiliar(&world, request.clone()).await;
        assert_eq!(found, expected, "{request}");
    }
}

#[tokio::test]
async fn what_sqs_moved_is_proof_and_a_sample_speaks_for_its_class() {
    let world = World::start().await;
    let failing = world.source.consume(|_| false);
    world.source.send(&orders(0..1)).await;
    world.until_counts("parked 1").await;
    drop(failing);
    world.dlq.flood(&crates(1..301)).await;
    world.until_counts("parked 301").await;

    assert_eq!(unfamiliar(&world, only(&["1"])).await, 0);
    assert_eq!(unfamiliar(&world, json!({})).await, 300);
    let without = json!({ "leave_out": ["unfamiliar_shape"] });
    assert_eq!(world.request(without).await.ok()["counts"]["total"], 1);
}
