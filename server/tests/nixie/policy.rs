use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn floors_and_ceilings_shape_the_defaults_and_refuse_the_rest() {
    let rules = "max_rate_per_second = 5, min_observe_seconds = 30, max_tolerance = 0.1, max_canary = 2, max_backlog = 100";
    let mut world = World::with(&format!("policy = {{ {rules} }}")).await;
    world.park(&orders(0..5)).await;
    let request = async |world: &World, field: &str, value| {
        let mut settings =
            json!({ "rate_per_second": null, "observe_seconds": null, "stages": null });
        settings[field] = value;
        world.request(settings).await
    };
    for (field, value, words) in [
        ("rate_per_second", json!(6), "at most 5 a second"),
        ("observe_seconds", json!(29), "at least 30 seconds"),
        ("tolerance", json!(0.2), "at most 0.1"),
        ("stages", json!([]), "at most 2 messages"),
        ("max_backlog", json!(101), "at most 100"),
        ("rehearsal", json!(1), "no `staging`"),
    ] {
        request(&world, field, value).await.refused(422, words);
    }
    let replay = request(&world, "tolerance", json!(0)).await.ok();
    assert_eq!(
        ["rate_per_second", "observe_seconds", "max_backlog"]
            .map(|field| replay["plan"][field].as_f64()),
        [5.0, 30.0, 100.0].map(Some)
    );

    world.kill().await;
    world.configure("", "policy = { approvers = 2 }");
    world.serve().await;
    world
        .approve(&replay)
        .await
        .refused(409, "requires 2 approvers");

    world.kill().await;
    world.write_config("listen = '127.0.0.1:0'");
    world.serve().await;
    world
        .approve(&replay)
        .await
        .refused(409, "requires 2 approvers");
}

#[tokio::test]
async fn two_approvers_are_two_people_and_a_person_starts_each_stage() {
    let world = World::with("policy = { approvers = 2, pause_between_stages = true }").await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..3)).await;
    let replay = world.replay(json!({ "stages": [1] })).await;
    world.approve(&replay).await.refused(409, "another person");
    assert_eq!(world.get(&path_of(&replay)).await["state"], "pending");

    world
        .acting("both")
        .post(
            &format!("{}/approve", path_of(&replay)),
            json!({ "digest": replay["digest"] }),
        )
        .await
        .ok();
    assert_eq!(
        outcomes(&world.until_status(&replay, "Stage 1 passed").await),
        [1, 0, 0]
    );
    world.control(&replay, "resume").await.ok();
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(0..3)).await;
}

#[tokio::test]
async fn break_glass_is_off_by_default() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let replay = world.request_as("both", json!({})).await.ok();
    let consent =
        json!({ "digest": replay["digest"], "break_glass": true, "reason": "Nobody is awake" });
    world
        .acting("both")
        .post("/replays/1/approve", consent)
        .await
        .refused(403, "does not allow break glass");
}

#[tokio::test]
async fn break_glass_is_asked_for_by_name_marked_and_reviewed_by_another() {
    let world = World::with("policy = { break_glass = true, approvers = 2 }").await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..1)).await;
    let (both, digest) = (
        world.acting("both"),
        &world.request_as("both", json!({})).await.ok()["digest"],
    );
    both.post("/replays/1/approve", json!({ "digest": digest }))
        .await
        .refused(403, "someone else");
    both.post(
        "/replays/1/approve",
        json!({ "digest": digest, "break_glass": true }),
    )
    .await
    .refused(422, "reason");
    both.post(
        "/replays/1/approve",
        json!({ "digest": digest, "break_glass": true, "reason": "Nobody is awake" }),
    )
    .await
    .ok();
    consumer.expect(&orders(0..1)).await;

    let browser = Browser::signed_in(&world, "auditor").await;
    for page in ["/replays", "/replays/1", "/classes/1", "/messages/1"] {
        assert!(
            browser
                .open(page)
                .await
                .text
                .contains(r#"class="badge bad">Break glass<"#),
            "{page}"
        );
    }
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=replay.break_glass")
            .await[0]["reason"],
        "Nobody is awake"
    );
    let replay = &world.list("/replays?unreviewed=true").await[0];
    both.post("/replays/1/review", json!({ "reason": "Fine" }))
        .await
        .refused(403, "someone else");
    assert_eq!(
        world.control(replay, "review").await.ok()["break_glass"]["reviewer"],
        "approver"
    );
    world
        .control(replay, "review")
        .await
        .refused(409, "does not wait");
    assert_eq!(world.list("/replays?unreviewed=true").await.len(), 0);
}
