use base64::{Engine, prelude::BASE64_STANDARD};
use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn encoded_text_is_found_and_shown_masked_until_it_is_revealed() {
    let world = World::with("mask = ['/2', '/data/word']").await;
    let message = BASE64_STANDARD.encode(b"\x0a\x09ORD-61005\x12\x08sunshine");
    let data = BASE64_STANDARD.encode(r#"{"id":"ORD-61006","word":"sunshine"}"#);
    world.park(&[letter(&message)]).await;
    world.park(&[letter(json!({ "data": data }))]).await;

    for (q, count) in [("ORD-61005", 1), ("ORD-61006", 1), ("sunshine", 0)] {
        let found = world.list(&format!("/messages?q={q}")).await;
        assert_eq!(found.len(), count, "{q}");
    }
    assert_eq!(
        world.get("/messages/1").await["payload"],
        r#"{"1":"ORD-61005","2":"[masked]"}"#
    );
    assert_eq!(
        world.get("/messages/2").await["decoded"],
        json!([{ "pointer": "/data", "attribute": null, "text": r#"{"id":"ORD-61006","word":"[masked]"}"# }])
    );

    let browser = Browser::signed_in(&world, "viewer").await;
    let page = browser.open("/messages/2").await.text;
    assert!(page.contains("Decoded from /data") && page.contains("ORD-61006"));
    let viewer = world.acting("viewer");
    let export = viewer.get("/messages/export?queue=orders").await.text;
    for shown in [page, browser.open("/messages/1").await.text, export] {
        for secret in ["sunshine", message.as_str(), data.as_str()] {
            assert!(!shown.contains(secret), "{shown}");
        }
    }

    let approver = world.acting("approver");
    let reason = json!({ "reason": "Checking the word" });
    let revealed = approver.post("/messages/2/reveal", reason).await.ok();
    assert!(text(&revealed["decoded"][0]["text"]).contains("sunshine"));
}
