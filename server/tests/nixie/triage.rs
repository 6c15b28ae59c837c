use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn notes_are_kept_on_classes_and_messages_up_to_their_limit() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let (triager, message) = (world.acting("triager"), &world.list("/messages").await[0]);
    for path in [
        format!("/classes/{}", text(&message["class"])),
        format!("/messages/{}", text(&message["id"])),
    ] {
        let note = async |text: String| {
            triager
                .post(&format!("{path}/notes"), json!({ "text": text }))
                .await
        };
        note("x".repeat(65_536)).await.ok();
        note("x".repeat(65_537)).await.refused(422, "64 KiB");
        note(" \n".into()).await.refused(422, "empty");
        note(format!("Told the customer, see {path}")).await.ok();
        let newest = &world.list(&format!("{path}/timeline?limit=1")).await[0];
        assert_eq!(
            (text(&newest["author"]), text(&newest["text"])),
            ("triager", &*format!("Told the customer, see {path}"))
        );
    }
    triager
        .post("/classes/999/notes", json!({ "text": "lost" }))
        .await
        .refused(404, "no class");
}

#[tokio::test]
async fn a_discarded_message_is_left_out_of_replays_until_it_is_restored() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    let triager = world.acting("triager");
    let path = format!(
        "/messages/{}",
        text(&world.list("/messages").await[0]["id"])
    );
    triager
        .post(&format!("{path}/discard"), json!({}))
        .await
        .refused(422, "reason");
    triager
        .post(
            &format!("{path}/discard"),
            json!({ "reason": "A test order" }),
        )
        .await
        .ok();
    assert_eq!(world.request(json!({})).await.ok()["counts"]["total"], 2);
    assert_eq!(world.counts().await, "reserved 2, discarded 1");

    let all = json!({ "selection": { "queue": "orders" }, "reason": "Tidying" });
    triager
        .post("/messages/discard", all.clone())
        .await
        .refused(422, "No parked message");
    assert_eq!(
        triager.post("/messages/restore", all).await.ok()["count"],
        1
    );
    triager
        .post(&format!("{path}/restore"), json!({}))
        .await
        .refused(409, "parked, not discarded");
    assert_eq!(world.counts().await, "parked 1, reserved 2");
}

#[tokio::test]
async fn only_its_author_corrects_a_note_and_what_it_said_is_kept() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let triager = world.acting("triager");
    let note = triager
        .post("/messages/1/notes", json!({ "text": "Ships Monday" }))
        .await
        .ok();
    let path = format!("/notes/{}", text(&note["id"]));
    world
        .acting("both")
        .post(&path, json!({ "text": "Never ships" }))
        .await
        .refused(403, "Only its author");
    for day in ["Tuesday", "**Wednesday**, password=hunter2"] {
        triager
            .post(&path, json!({ "text": format!("Ships {day}") }))
            .await
            .ok();
    }
    let entry = &world.list("/messages/1/timeline").await[0];
    assert_eq!(
        [
            &entry["earlier"][0]["text"],
            &entry["earlier"][1]["text"],
            &entry["text"]
        ]
        .map(text),
        [
            "Ships Monday",
            "Ships Tuesday",
            "Ships **Wednesday**, password=[masked]"
        ]
    );
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=note.correct")
            .await
            .len(),
        2
    );
    let page = Browser::signed_in(&world, "viewer")
        .await
        .open("/messages/1")
        .await
        .text;
    assert!(page.contains("Ships <strong>Wednesday</strong>") && page.contains("Ships Monday"));
}

#[tokio::test]
async fn each_outcome_of_a_request_is_new_until_its_requester_has_seen_it() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let (triager, replay) = (world.acting("triager"), world.request(json!({})).await.ok());
    let is_new = async || triager.list("/replays?mine=true").await[0]["new_outcome"] == true;
    assert!(
        !is_new().await
            && world
                .acting("both")
                .list("/replays?mine=true")
                .await
                .is_empty()
    );
    world.control(&replay, "reject").await.ok();
    world
        .acting("approver")
        .post("/replays/1/seen", json!({}))
        .await
        .ok();
    assert!(is_new().await);
    triager.post("/replays/1/seen", json!({})).await.ok();
    assert!(!is_new().await);
}
