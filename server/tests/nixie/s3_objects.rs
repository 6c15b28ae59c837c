use nixie_sandbox::{Fault, REGION};
use nixie_testkit::*;
use serde_json::{Value, json};

const ALLOWED: &str = "payload_buckets = ['large/in/', 'abroad']";

fn pointer(bucket: &str, key: &str) -> Letter {
    let object = json!({ "s3BucketName": bucket, "s3Key": key });
    let class = "software.amazon.payloadoffloading.PayloadS3Pointer";
    letter(json!([class, object])).with("ExtendedPayloadSize", "Number", "1482113")
}

/// Puts an order into the bucket `large`, and gives the pointer to it.
fn offload(world: &World, id: u32) -> Letter {
    let order = json!({ "type": "order.placed", "orderId": id, "note": "fragile", "password": "hunter2secret" });
    let key = format!("in/order {id}+ü.json");
    world.cloud.put_object("large", &key, order.to_string());
    pointer("large", &key)
}

fn delete(world: &World, id: u32) {
    let key = format!("in/order {id}+ü.json");
    world.cloud.delete_object("large", &key);
}

async fn world_with(more: &str) -> World {
    let world = World::with(more).await;
    world.cloud.add_bucket("large", REGION);
    world
}

async fn until_remark(world: &World, message: u32, words: &str) -> Value {
    until(
        async || world.get(&format!("/messages/{message}")).await,
        |detail| detail["remarks"].to_string().contains(words),
    )
    .await
}

async fn found(world: &World, q: &str) -> usize {
    world.list(&searching("/messages", q)).await.len()
}

fn warning(replay: &Value) -> Option<&Value> {
    let mut warnings = replay["plan"]["warnings"].as_array().unwrap().iter();
    warnings.find(|warning| warning["caution"] == "object_gone")
}

/// How many messages have a remark with these words.
fn remarked(replay: &Value, words: &str) -> u64 {
    let remarks = replay["plan"]["remarks"].as_array().unwrap().iter();
    remarks
        .filter(|remark| text(&remark["text"]).contains(words))
        .map(|remark| remark["messages"].as_u64().unwrap())
        .sum()
}

#[tokio::test]
async fn a_backlog_is_fetched_once_that_is_allowed_and_is_still_replayed_as_pointers() {
    let mut world = world_with("").await;
    let pointers = [offload(&world, 48113)];
    world.park(&pointers).await;
    until_remark(&world, 1, "payload_buckets").await;
    assert_eq!(world.proxy.calls("GetObject"), 0);

    world.kill().await;
    world.configure("", ALLOWED);
    world.proxy.inject("GetObject", Fault::ServerError, 3);
    world.serve().await;
    until_remark(&world, 1, "own copy").await;
    let detail = world.get("/messages/1").await;
    assert!(text(&detail["payload"]).contains("fragile"), "{detail}");
    assert!(!detail.to_string().contains("hunter2secret"), "{detail}");
    assert_eq!(text(&detail["body"]), pointers[0].body);
    assert_eq!(detail["business_keys"], json!(["48113"]));
    assert!(text(&detail["class_title"]).contains("order.placed"));
    assert_eq!(found(&world, "fragile").await, 1);
    assert_eq!(found(&world, "hunter2secret").await, 0);
    assert!(!world.dump().await.contains("fragile"));

    let consumer = world.source.accept_all();
    let replay = world.replay(json!({})).await;
    assert_eq!(remarked(&replay, "was in S3 when"), 1);
    assert_eq!(remarked(&replay, "not checked"), 0);
    consumer.expect(&pointers).await;
    world.until_state(&replay, "completed").await;
}

#[tokio::test]
async fn the_copy_outlasts_its_object_and_is_read_again_at_a_regrouping() {
    let mut world = world_with(ALLOWED).await;
    world.park(&[offload(&world, 48113)]).await;
    until_remark(&world, 1, "own copy").await;
    delete(&world, 48113);

    world.kill().await;
    world.configure("", "mask = ['/note']");
    world.serve().await;
    world.until_regrouped().await;
    assert_eq!(found(&world, "order.placed").await, 1);
    assert_eq!(found(&world, "fragile").await, 0);
}

#[tokio::test]
async fn the_copy_expires_with_its_message() {
    let world = world_with(&format!("{ALLOWED}\n[queues.retention]\nreplayed = '1d'")).await;
    let _consumer = world.source.accept_all();
    world.park(&[offload(&world, 48113)]).await;
    until_remark(&world, 1, "own copy").await;
    let replay = world.replay(json!({})).await;
    world.until_state(&replay, "completed").await;
    world
        .sql("UPDATE messages SET settled_at = now() - interval '2 days'")
        .await;
    let detail = until(
        async || world.get("/messages/1").await,
        |detail| detail["removed"] == "expired",
    )
    .await;
    assert!(!detail.to_string().contains("fragile"), "{detail}");
    assert_eq!(found(&world, "fragile").await, 0);
}

#[tokio::test]
async fn a_pointer_is_followed_only_to_where_the_config_allows() {
    let world = world_with(ALLOWED).await;
    world.cloud.add_bucket("payroll", REGION);
    let places = [
        ("payroll", "in/salaries"),
        ("large", "hr/salaries"),
        ("large", "in/../hr/salaries"),
    ];
    for (bucket, key) in places {
        world.cloud.put_object(bucket, key, "confidential");
    }
    let pointers = places.map(|(bucket, key)| pointer(bucket, key));
    world.park(&pointers).await;
    for message in 1..=3 {
        until_remark(&world, message, "payload_buckets").await;
    }
    let replay = world.request(json!({})).await.ok();
    assert_eq!(remarked(&replay, "not checked"), 3);
    assert_eq!(world.proxy.calls("GetObject"), 0);
    assert_eq!(world.proxy.calls("HeadObject"), 0);
}

#[tokio::test]
async fn a_pointer_inside_sns_leads_to_a_bucket_in_another_region() {
    let world = world_with(ALLOWED).await;
    world.cloud.add_bucket("abroad", "eu-west-1");
    world.cloud.put_object("abroad", "7", "a crate of oranges");
    let notification = json!({
        "Type": "Notification",
        "TopicArn": "arn:aws:sns:us-east-1:000000000000:orders",
        "Message": pointer("abroad", "7").body,
    });
    world.park(&[letter(notification)]).await;
    until_remark(&world, 1, "own copy").await;
    assert_eq!(found(&world, "oranges").await, 1);
}

#[tokio::test]
async fn an_object_past_the_limit_is_not_read_and_its_pointer_can_be_replayed() {
    let world = world_with(ALLOWED).await;
    let huge = vec![b'x'; (16 << 20) + 1];
    world.cloud.put_object("large", "in/huge", huge);
    let (consumer, pointers) = (world.source.accept_all(), [pointer("large", "in/huge")]);
    world.park(&pointers).await;
    until_remark(&world, 1, "limit of 16 MiB").await;
    world.class("limit of 16 MiB").await;
    world.replay(json!({})).await;
    consumer.expect(&pointers).await;
}

#[tokio::test]
async fn a_message_whose_object_is_gone_is_sent_only_if_that_is_asked_for() {
    let world = world_with(ALLOWED).await;
    let consumer = world.source.accept_all();
    let pointers = [offload(&world, 1), pointer("large", "in/gone")];
    world.park(&pointers).await;
    until_remark(&world, 2, "was gone").await;

    let replay = world.replay(json!({})).await;
    let left_out = json!({ "caution": "object_gone", "messages": 1, "left_out": true });
    assert_eq!(warning(&replay), Some(&left_out));
    world.until_state(&replay, "completed").await;
    consumer.expect(&pointers[..1]).await;

    world.replay(json!({ "include": ["object_gone"] })).await;
    consumer.expect(&pointers).await;
}

#[tokio::test]
async fn a_refusal_is_neither_gone_nor_present() {
    let world = world_with(ALLOWED).await;
    world.cloud.forbid_listing("large");
    world.park(&[pointer("large", "in/gone")]).await;
    until_remark(&world, 1, "s3:ListBucket").await;

    let replay = world.request(json!({})).await.ok();
    assert_eq!(warning(&replay), None);
    assert_eq!(remarked(&replay, "not checked, because AWS denied"), 1);
}

#[tokio::test]
async fn an_object_that_goes_while_the_plan_waits_keeps_its_message_parked() {
    let world = world_with(ALLOWED).await;
    let consumer = world.source.accept_all();
    let mut letters = vec![offload(&world, 1), offload(&world, 2), offload(&world, 3)];
    letters.extend(orders(4..5));
    world.park(&letters).await;
    let requested = world.request(json!({ "rate_per_second": 10 })).await.ok();
    assert_eq!(remarked(&requested, "was in S3 when"), 3);

    delete(&world, 2);
    letters.remove(1);
    let replay = world.approve(&requested).await.ok();
    world.until_state(&replay, "completed").await;
    consumer.expect(&letters).await;
    world.until_counts("parked 1, replayed 3").await;
}

#[tokio::test]
async fn a_rehearsal_copies_no_pointer() {
    let world = World::prepare("orders").await;
    let (staging, dlq) = world.pair("staging").await;
    let config = format!(
        "staging = {{ url = '{}', dlq = '{}' }}",
        staging.url, dlq.url
    );
    world.configure("", &config);
    let (world, rehearser) = (world.serving().await, staging.accept_all());
    let rehearsed = json!({ "rehearsal": 3, "observe_seconds": 1 });
    world.park(&[pointer("large", "in/1")]).await;
    let refusal = world.request(rehearsed.clone()).await;
    refusal.refused(422, "would delete the object");

    world.park(&orders(2..3)).await;
    let replay = world.replay(rehearsed).await;
    world.until_status(&replay, "The rehearsal passed").await;
    rehearser.expect(&orders(2..3)).await;
}

#[tokio::test]
async fn the_policy_allows_reading_the_listed_buckets_only() {
    let world = World::prepare("orders").await;
    world.configure("", ALLOWED);
    assert_eq!(world.run("init --policy-only").await.status, 0);
    let policy = std::fs::read(world.folder.path().join("nixie-iam-policy.json")).unwrap();
    let policy: Value = serde_json::from_slice(&policy).unwrap();
    let statements = policy["Statement"].as_array().unwrap().iter();
    let for_s3 = statements
        .filter(|statement| statement["Action"].to_string().contains("s3:"))
        .map(|statement| json!([statement["Action"], statement["Resource"]]));
    let objects = ["arn:aws:s3:::abroad/*", "arn:aws:s3:::large/in/*"];
    let buckets = ["arn:aws:s3:::abroad", "arn:aws:s3:::large"];
    assert_eq!(
        Vec::from_iter(for_s3),
        [
            json!([["s3:GetObject"], objects]),
            json!([["s3:ListBucket"], buckets])
        ]
    );

    world.configure("", "payload_buckets = ['s3://large']");
    let refused = world.run("init --policy-only").await;
    assert_eq!(refused.status, 2);
    assert!(refused.error.contains("`payload_buckets`"), "{refused:?}");
}
