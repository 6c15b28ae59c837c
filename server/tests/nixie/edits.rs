use nixie_testkit::*;
use reqwest::Method;
use serde_json::{Value, json};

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
