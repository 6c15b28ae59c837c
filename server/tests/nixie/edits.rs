use std::{fs, process::Stdio};

use base64::{Engine, prelude::BASE64_STANDARD};
use nixie_testkit::*;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::process::Command;

const ORDER: &str = r#"{"orderId":123456789012345678901234567890,"total":1.10,"password":"hunter2","country":"UK"}"#;

fn to_britain() -> Value {
    json!([{ "op": "test", "path": "/country", "value": "UK" }, { "op": "replace", "path": "/country", "value": "GB" }])
}

#[tokio::test]
async fn a_patch_changes_only_what_it_names_and_the_approver_sees_the_difference() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world
        .park(&[
            letter(ORDER)
                .failed_with("no such country")
                .with("trace", "String", "t"),
            letter(r#"{"country":"FR"}"#),
        ])
        .await;
    let unedited = world.request(json!({})).await.ok();
    world.control(&unedited, "cancel").await.ok();

    let replay = world.request(json!({ "patch": to_britain() })).await.ok();
    assert_eq!(
        (
            &replay["plan"]["edit"]["messages"],
            text(&replay["plan"]["left_out"][0]["why"])
        ),
        (&json!(1), "edit_fails")
    );
    let diff = world
        .list(&format!("{}/differences", path_of(&replay)))
        .await[0]["diff"]
        .to_string();
    assert!(
        diff.contains(r#"-  \"country\": \"UK\"\n+  \"country\": \"GB\""#)
            && !diff.contains("hunter2"),
        "{diff}"
    );

    world.approve(&replay).await.ok();
    consumer
        .expect(&[letter(ORDER.replace("UK", "GB")).with("trace", "String", "t")])
        .await;
    assert!(
        text(&world.get("/messages/1").await["payload"]).contains("UK"),
        "the original is kept"
    );
}

#[tokio::test]
async fn a_patchs_own_numbers_keep_their_digits_and_its_secrets_stay_out_of_the_database() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&[letter("{}")]).await;
    let patch = r#"[{"op":"add","path":"/n","value":123456789012345678901234567890.10},{"op":"add","path":"/apiKey","value":"hunter2"}]"#;
    let request = format!(
        r#"{{"selection":{{"queue":"orders"}},"reason":"x","cause_fixed":true,"consumer_idempotent":true,"patch":{patch}}}"#
    );
    let replay = Reply::to(
        world
            .acting("triager")
            .request(Method::POST, "/replays")
            .body(request),
    )
    .await
    .ok();
    let shown = replay.to_string();
    assert!(
        shown.contains("add /apiKey") && !(shown + &world.opened_dump().await).contains("hunter2")
    );
    world.approve(&replay).await.ok();
    consumer
        .expect(&[letter(
            r#"{"n":123456789012345678901234567890.10,"apiKey":"hunter2"}"#,
        )])
        .await;
}

#[tokio::test]
async fn one_message_is_edited_around_its_secrets_and_the_edit_is_offered_again() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&[letter(ORDER)]).await;
    let preview = async || {
        world
            .acting("triager")
            .post(
                "/replays/preview",
                json!({ "selection": { "messages": ["1"] } }),
            )
            .await
            .ok()
    };
    let editable = text(&preview().await["editable"]).to_owned();
    assert_eq!(editable, ORDER.replace("hunter2", "[masked:1]"));
    world
        .request(json!({ "body": editable.replace("password", "note") }))
        .await
        .refused(422, "does not apply");
    world
        .request(json!({ "patch": [{ "op": "copy", "from": "/password", "path": "/note" }] }))
        .await
        .refused(422, "does not apply");

    let edited = letter(ORDER.replace("UK", "GB"));
    let mut sent = vec![];
    for (settings, expected) in [
        (json!({ "body": editable.replace("UK", "GB") }), &edited),
        (json!({ "send": "edited" }), &edited),
        (json!({}), &letter(ORDER)),
    ] {
        assert_eq!(preview().await["edited_before"], sent.len().min(1));
        world
            .until_state(&world.replay(settings).await, "completed")
            .await;
        sent.push(expected.clone());
        consumer.expect(&sent).await;
        world.park(&[expected.failed_with("again")]).await;
        assert_eq!(world.counts().await, "parked 1");
    }
}

async fn first_difference(world: &World, replay: &Value) -> String {
    let differences = world
        .list(&format!("{}/differences", path_of(replay)))
        .await;
    text(&differences[0]["diff"]).to_owned()
}

#[tokio::test]
async fn an_edit_reaches_through_wrappers_and_the_plan_says_that_a_signature_breaks() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let notification = |order: &str| {
        letter(json!({
            "Type": "Notification", "TopicArn": "arn:aws:sns:us-east-1:000000000000:orders",
            "Message": BASE64_STANDARD.encode(order), "Signature": "c2lnbmVk",
        }))
    };
    world.park(&[notification(ORDER)]).await;
    let one = json!({ "selection": { "messages": ["1"] } });
    let preview = world
        .acting("triager")
        .post("/replays/preview", one)
        .await
        .ok();
    let editable = text(&preview["editable"]);
    assert_eq!(editable, ORDER.replace("hunter2", "[masked:1]"));

    let replay = world
        .request(json!({ "body": editable.replace("UK", "GB") }))
        .await
        .ok();
    assert!(text(&replay["plan"]["edit"]["steps"][1]).contains("no longer verifies"));
    let diff = first_difference(&world, &replay).await;
    assert!(
        diff.contains(r#"+  "country": "GB""#)
            && !diff.contains("hunter2")
            && !diff.contains("Message"),
        "{diff}"
    );
    world.approve(&replay).await.ok();
    consumer
        .expect(&[notification(&ORDER.replace("UK", "GB"))])
        .await;
}

#[tokio::test]
async fn a_mask_that_starts_at_the_envelope_holds_when_only_its_payload_is_sent() {
    let world = World::with("mask = ['/payload/born']").await;
    let order = letter(r#"{"born":1971,"country":"UK"}"#);
    world.park(&[order.failed_with("no such country")]).await;
    world
        .request(json!({ "patch": [{ "op": "copy", "from": "/born", "path": "/note" }] }))
        .await
        .refused(422, "does not apply");
    let replay = world.request(json!({ "patch": to_britain() })).await.ok();
    let diff = first_difference(&world, &replay).await;
    assert!(diff.contains("GB") && !diff.contains("1971"), "{diff}");
}

#[tokio::test]
async fn a_message_that_its_encoding_takes_past_the_size_limit_is_left_out() {
    let world = World::start().await;
    world.source.set("MaximumMessageSize", "1024").await;
    let order = json!({ "note": "x".repeat(500) }).to_string();
    world
        .park(&[letter(BASE64_STANDARD.encode(&order)), letter(&order)])
        .await;
    let patch = json!([{ "op": "add", "path": "/more", "value": "y".repeat(300) }]);
    let plan = &world.request(json!({ "patch": patch })).await.ok()["plan"];
    assert_eq!(
        (&plan["edit"]["messages"], text(&plan["left_out"][0]["why"])),
        (&json!(1), "too_large")
    );
}

fn celery(world: &World, action: &str) -> Command {
    let mut python =
        Command::new(std::env::var("NIXIE_PYTHON").expect("./dev names a Python that has Celery"));
    python
        .args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nixie/celery_shop.py"),
            action,
        ])
        .current_dir(&world.folder)
        .kill_on_drop(true)
        .env_clear()
        .envs([
            ("QUEUE_URL", world.source.url.as_str()),
            ("AWS_ENDPOINT_URL", world.sqs.endpoint()),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", "dummy"),
            ("AWS_SECRET_ACCESS_KEY", "dummy"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ]);
    python
}

#[tokio::test]
async fn a_real_celery_worker_runs_a_task_whose_argument_was_mended() {
    let world = World::start().await;
    let mut worker = celery(&world, "work");
    let _worker = worker
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let published = Finished::run(&mut celery(&world, "publish"), "").await;
    assert_eq!(published.status, 0, "{}", published.error);
    world.until_counts("parked 1").await;
    // On a busy machine the worker can need more than a second to acknowledge.
    world.source.set("VisibilityTimeout", "60").await;

    let patch = json!([{ "op": "test", "path": "/0/1", "value": "two" }, { "op": "replace", "path": "/0/1", "value": 2 }]);
    let replay = world.request(json!({ "patch": patch })).await.ok();
    let diff = first_difference(&world, &replay).await;
    assert!(
        diff.contains("-    \"two\"\n+    2\n") && !diff.contains("hunter2"),
        "{diff}"
    );
    world.approve(&replay).await.ok();

    let shipped =
        async || fs::read_to_string(world.folder.path().join("shipped.txt")).unwrap_or_default();
    assert_eq!(
        until(shipped, |shipped| shipped.ends_with('\n')).await,
        format!("{} 48113 2 hunter2 (48113, 2)\n", published.out.trim())
    );
    world.source.until_depth(0).await;
    world.until_counts("replayed 1").await;
}

#[tokio::test]
async fn the_digest_covers_the_edit() {
    let world = World::start().await;
    world.park(&[letter(ORDER)]).await;
    let first = world
        .request(json!({ "patch": [{ "op": "remove", "path": "/total" }] }))
        .await
        .ok();
    world.control(&first, "cancel").await.ok();
    let replay = world.request(json!({ "patch": to_britain() })).await.ok();
    world.sql("UPDATE sends SET edit_id = 1").await;
    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;
    assert_eq!(
        (world.source.depth().await, &*world.counts().await),
        (0, "parked 1")
    );
}
