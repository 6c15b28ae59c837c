use serde_json::json;

use crate::world::*;

#[tokio::test]
async fn search_finds_whole_words_values_and_ids_in_any_case() {
    let world = World::start().await;
    let order = letter(
        json!({ "orderId": 48113, "email": "Buyer@Example.com", "city": "Köln", "note": "100% sure" }),
    );
    world
        .park(&[
            order.failed_with("Tax service timed out"),
            letter(json!({ "orderId": 481130 })),
        ])
        .await;
    let first = &world.list("/messages").await[0];
    for q in [
        "48113",
        "buyer@example.COM",
        "KÖLN",
        "tax timed",
        text(&first["sqs_message_id"]),
    ] {
        assert_eq!(
            world
                .list(&format!("/messages?queue=&class=&state=&q={q}"))
                .await,
            std::slice::from_ref(first),
            "{q}"
        );
    }
    for q in ["4811", "%25", "_", "tax 481130", "%00"] {
        assert_eq!(
            world.list(&format!("/messages?q={q}")).await.len(),
            0,
            "{q}"
        );
    }
}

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
