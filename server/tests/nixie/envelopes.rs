//! A team's own envelope, from intake to its return.

use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn the_original_is_sent_and_is_known_when_it_comes_back_in_another_envelope() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let order = letter(r#"{"orderId": 6101}"#);
    let error = json!({ "message": "shelf is empty" });
    let parked = letter(json!({ "originalMessage": order.body, "error": error }));
    world.park(&[parked]).await;
    world.until_classes(&["1 × shelf is empty"]).await;
    let replay = world.replay(json!({ "observe_seconds": 600 })).await;
    consumer.expect(&[order]).await;

    let again = json!({ "FailedEvent": { "orderId": 6101 }, "ErrorMessage": "shelf is gone" });
    world.park(&[letter(again)]).await;
    world.until_state(&replay, "halted").await;
    world.until_classes(&["1 × shelf is gone"]).await;
}

#[tokio::test]
async fn a_pointer_has_a_command_that_fetches_its_record() {
    let world = World::start().await;
    let pointer = json!({ "topic": "orders", "partition": 3, "offset": 91822 });
    world.park(&[letter(pointer)]).await;
    let messages = world.list("/messages").await;
    let message = world
        .get(&format!("/messages/{}", text(&messages[0]["id"])))
        .await;
    assert_eq!(message["has_original"], false);
    assert_eq!(
        message["failure"]["fetch_command"],
        r#"kcat -C -b "$KAFKA_BROKERS" -t orders -p 3 -o 91822 -c 1 -e"#
    );
}
