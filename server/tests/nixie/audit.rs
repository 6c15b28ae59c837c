use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn every_decision_is_on_the_record() {
    let world = World::start().await;
    let _consumer = world.source.accept_all();
    world.park(&orders(0..2)).await;
    let triager = world.acting("triager");
    Browser::new(&world)
        .sign_in("triager", "a wrong guess", "/")
        .await;
    Browser::signed_in(&world, "triager")
        .await
        .submit("/sign-out", &[])
        .await;
    triager
        .post("/classes/1/notes", json!({ "text": "Looking" }))
        .await
        .ok();
    triager
        .post("/messages/1/discard", json!({ "reason": "A test order" }))
        .await
        .ok();
    triager.post("/messages/1/restore", json!({})).await.ok();
    world
        .control(&world.request(json!({})).await.ok(), "reject")
        .await
        .ok();
    let replay = world.request(json!({})).await.ok();
    triager
        .post("/replays/2/approve", json!({ "digest": replay["digest"] }))
        .await
        .refused(403, "someone else");
    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;

    let events = world.acting("auditor").list("/audit?limit=7").await;
    let by_people = events.iter().filter(|event| event["actor"] != "system:cli");
    let lines: Vec<_> = by_people
        .map(|event| {
            ["action", "actor", "summary"]
                .map(|field| text(&event[field]))
                .join(" ")
        })
        .collect();
    insta::assert_snapshot!(lines.join("\n"), @r"
    queue.set_policy system:worker set the policy of queue orders from the config: 1 approver, no break glass; replayed payloads kept for ever, discarded ones for ever
    session.sign_in_failed system:anonymous failed to sign in to account triager
    session.sign_in triager signed in
    session.sign_out triager signed out
    note.add triager wrote a note on class 1
    message.discard triager discarded message 1
    message.restore triager restored message 1
    replay.request triager requested replay 1: 2 messages from orders
    replay.reject approver rejected replay 1
    replay.request triager requested replay 2: 2 messages from orders
    access.refused triager was not allowed to approve their own replay
    replay.approve approver approved replay 2
    replay.stage system:worker recorded stage 1 of replay 2 as passed: 2 sent, 0 came back, 0 in doubt
    replay.complete system:worker completed replay 2
    ");
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?actor=Approver&subject=replay/2")
            .await
            .len(),
        1
    );
}

#[tokio::test]
async fn a_change_that_cannot_be_recorded_is_not_made() {
    let world = World::start().await;
    world.park(&orders(0..2)).await;
    world
        .sql("ALTER TABLE audit_events ADD CHECK (false) NOT VALID")
        .await;
    assert_eq!(world.request(json!({})).await.status, 500);
    assert_eq!(
        world
            .acting("triager")
            .post("/messages/1/discard", json!({ "reason": "x" }))
            .await
            .status,
        500
    );
    assert_eq!(world.counts().await, "parked 2");
}
