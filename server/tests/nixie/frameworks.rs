use nixie_testkit::*;
use serde_json::{Value, json};

fn mass_transit() -> Letter {
    letter(json!({ "messageType": ["urn:message:Shop:Reserve"], "message": { "orderId": 1 } }))
        .with("tenant", "String", "acme")
}

fn faulted_on(queue: &str) -> Letter {
    mass_transit()
        .with("MT-Reason", "String", "fault")
        .with("MT-Fault-Message", "String", "Out of stock")
        .with(
            "MT-Fault-InputAddress",
            "String",
            format!("amazonsqs://us-east-1/{queue}"),
        )
}

#[track_caller]
fn assert_remarks(replay: &Value, words: &str) {
    let remarks = replay["plan"]["remarks"].as_array().unwrap();
    assert!(
        remarks
            .iter()
            .any(|remark| text(&remark["text"]).contains(words)),
        "{words} in {remarks:#?}"
    );
}

#[tokio::test]
async fn failure_headers_are_dropped_as_the_plan_says_and_the_message_goes_to_the_configured_queue_that_it_names()
 {
    let mut world = World::prepare("orders").await;
    let (stock, _) = world.pair("stock").await;
    world.configure("", &format!("destinations = ['{}']", stock.url));
    world.serve().await;
    let consumer = stock.accept_all();
    world.park(&[faulted_on("stock")]).await;

    assert_remarks(&world.replay(json!({})).await, "dropped");
    consumer.expect(&[mass_transit()]).await;
}

#[tokio::test]
async fn a_message_cannot_send_itself_to_a_queue_that_is_not_configured() {
    let world = World::start().await;
    let (payouts, _) = world.pair("payouts").await;
    let consumer = world.source.accept_all();
    world.park(&[faulted_on("payouts")]).await;

    assert_remarks(&world.replay(json!({})).await, "not configured");
    consumer.expect(&[mass_transit()]).await;
    assert_eq!(payouts.depth().await, 0);
}

#[tokio::test]
async fn an_s3_pointer_is_replayed_as_a_pointer_and_the_plan_says_that_its_object_was_not_checked()
{
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let body = json!(["software.amazon.payloadoffloading.PayloadS3Pointer", { "s3BucketName": "large", "s3Key": "9175c244" }]);
    let pointer = [letter(body).with("ExtendedPayloadSize", "Number", "1482113")];
    world.park(&pointer).await;

    assert_remarks(&world.replay(json!({})).await, "not checked");
    consumer.expect(&pointer).await;
}

#[tokio::test]
async fn a_record_from_a_topic_is_sent_only_verbatim() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let record = [letter(json!({ "orderId": 1 }))
        .with("kafka_dlt-exception-message", "String", "Negative amount")
        .with("kafka_dlt-original-topic", "String", "transfers")];
    world.park(&record).await;

    world.request(json!({})).await.refused(422, "topic");
    world.replay(json!({ "send": "verbatim" })).await;
    consumer.expect(&record).await;
}

#[tokio::test]
async fn a_scheduled_send_goes_to_its_fifo_queue_in_its_group() {
    let mut world = World::prepare("orders").await;
    let (ledger, _) = world.pair("ledger.fifo").await;
    world.configure("", &format!("destinations = ['{}']", ledger.url));
    world.serve().await;
    let consumer = ledger.accept_all();
    let request = letter(json!({ "QueueUrl": ledger.url, "MessageBody": "close the day", "MessageGroupId": "books" }))
        .with("SCHEDULE_ARN", "String", "arn:aws:scheduler:us-east-1:000000000000:schedule/default/nightly")
        .with("TARGET_ARN", "String", "arn:aws:scheduler:::aws-sdk:sqs:sendMessage")
        .with("ERROR_CODE", "String", "AccessDenied");
    world.park(&[request]).await;

    assert_remarks(&world.replay(json!({})).await, "Only the message inside");
    consumer
        .expect(&[letter("close the day").in_group("books")])
        .await;
}

#[tokio::test]
async fn a_fault_that_names_no_queue_goes_to_the_one_that_its_error_queue_is_named_after() {
    let mut world = World::prepare("orders").await;
    let ((stock, _), (errors, _)) = (world.pair("stock").await, world.pair("stock_error").await);
    errors.set("RedrivePolicy", "").await;
    world.write_config(&format!("listen = '127.0.0.1:0'\n[[queues]]\nname = 'orders'\nintake = 'move'\nurl = '{}'\ndestinations = ['{}']", errors.url, stock.url));
    world.serve().await;
    let consumer = stock.accept_all();
    errors
        .send(&[mass_transit().with("MT-Reason", "String", "fault")])
        .await;
    world.until_counts("parked 1").await;

    world.replay(json!({})).await;
    consumer.expect(&[mass_transit()]).await;
}

#[tokio::test]
async fn an_event_for_another_kind_of_target_goes_only_where_a_person_sends_it() {
    let mut world = World::prepare("orders").await;
    let (dispatch, _) = world.pair("dispatch").await;
    world.configure("", &format!("destinations = ['{}']", dispatch.url));
    world.serve().await;
    let consumer = dispatch.accept_all();
    let event = letter(json!({ "detail-type": "Order Packed" }));
    let undelivered = event
        .clone()
        .with(
            "RULE_ARN",
            "String",
            "arn:aws:events:us-east-1:000000000000:rule/packed",
        )
        .with(
            "TARGET_ARN",
            "String",
            "arn:aws:states:us-east-1:000000000000:stateMachine:dispatch",
        );
    world.park(&[undelivered]).await;

    world
        .request(json!({}))
        .await
        .refused(422, "Choose a destination");
    let replay = world.replay(json!({ "destination": "dispatch" })).await;
    assert_remarks(&replay, "may already have had this event");
    consumer.expect(&[event]).await;
}
