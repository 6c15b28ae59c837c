//! What someone in support may do, what a message's page tells them, and what becomes of their notes.

use nixie_testkit::*;
use serde_json::{Value, json};

const TICKS: [(&str, &str); 3] = [
    ("form[reason]", "The customer is waiting"),
    ("form[cause_fixed]", "true"),
    ("form[consumer_idempotent]", "true"),
];

fn of_one(id: &str) -> Value {
    json!({ "selection": { "messages": [id] } })
}

async fn note_texts(world: &World) -> Vec<String> {
    let entries = world.list("/messages/1/timeline").await;
    let notes = entries.iter().filter(|entry| entry["kind"] == "noted");
    notes.map(|note| text(&note["text"]).to_owned()).collect()
}

#[tokio::test]
async fn support_requests_one_message_as_it_is_and_withdraws_only_their_own() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    for order in orders(1..4) {
        world.park(&[order]).await;
    }
    let (support, browser) = (
        world.acting("support"),
        Browser::signed_in(&world, "support").await,
    );
    let one = json!({ "messages": ["1"] });
    for wider in [
        json!({ "selection": { "messages": ["1", "2"] } }),
        json!({ "selection": { "q": "1" } }),
        json!({ "selection": one, "body": "{}" }),
    ] {
        let preview = support.post("/replays/preview", wider.clone()).await;
        preview.refused(403, "one message at a time");
        world
            .request_as("support", wider)
            .await
            .refused(403, "one message at a time");
    }
    let (single, class) = (one.to_string(), json!({ "class": "1" }).to_string());
    for (form, selection, status) in [
        ("preview-replay", &class, 403),
        ("request-replay", &class, 403),
        ("save-draft", &single, 403),
        ("request-replay", &single, 303),
    ] {
        let mut fields = vec![("form[selection]", selection.as_str())];
        fields.extend(TICKS);
        let reply = browser.submit(&format!("/forms/{form}"), &fields).await;
        assert_eq!(reply.status, status, "{form}: {}", reply.text);
    }
    let revision = json!({ "leave_out": "still_failing" });
    support
        .post("/replays/1/revise", revision)
        .await
        .refused(403, "triager");

    world.request(of_one("2")).await.ok();
    support
        .post("/replays/2/cancel", json!({}))
        .await
        .refused(403, "someone else's");
    support.post("/replays/1/cancel", json!({})).await.ok();
    assert_eq!(world.counts().await, "parked 2, reserved 1");

    let form = browser.open("/replays/new?message=3&edit=1").await.text;
    assert!(form.contains("Request replay"), "{form}");
    assert!(!form.contains("form[body]") && !form.contains("Stages and pace"));
    let replay = world.request_as("support", of_one("3")).await.ok();
    world.approve(&replay).await.ok();
    consumer.expect(&orders(3..4)).await;
}

#[tokio::test]
async fn a_role_in_another_queue_does_not_widen_what_support_may_request() {
    let world = World::prepare("orders").await;
    let (_, hr) = world.pair("hr").await;
    world.configure(
        "",
        &format!(
            "[[queues]]\nname = 'hr'\nurl = '{}'\nintake = 'move'",
            hr.url
        ),
    );
    let world = world.serving().await;
    world.park(&orders(0..2)).await;
    let request = |selection: Value| json!({ "selection": selection });
    let (one, all) = (json!({ "messages": ["1"] }), json!({ "queue": "orders" }));
    for (name, roles, selection, status) in [
        ("here", "support:orders", &one, 200),
        ("mixed", "support:orders triager:hr", &all, 403),
        ("onlooker", "support:hr viewer", &one, 403),
        ("outsider", "support:hr", &one, 404),
    ] {
        let caller = world.person(name, roles).await;
        let reply = caller
            .post("/replays/preview", request(selection.clone()))
            .await;
        assert_eq!(reply.status, status, "{roles}: {}", reply.text);
    }
}

#[tokio::test]
async fn a_message_shows_the_hold_assignee_and_notes_of_its_class_and_no_useless_replay() {
    let world = World::start().await;
    let order = letter(json!({ "orderId": 48113 }));
    world
        .park(&[order.failed_with("ValidationError: no customer")])
        .await;
    let (triager, browser) = (
        world.acting("triager"),
        Browser::signed_in(&world, "support").await,
    );
    let check = async |said: &[&str], unsaid: &[&str]| {
        let page = browser.open("/messages/1").await.text;
        assert!(
            said.iter().all(|words| page.contains(words)),
            "{said:?}: {page}"
        );
        assert!(
            !unsaid.iter().any(|words| page.contains(words)),
            "{unsaid:?}: {page}"
        );
    };
    let (waits, replay, anyway) = ("waits for a replay", "Replay this message", "Replay anyway");
    check(
        &["looks permanent", anyway, "Nobody is assigned"],
        &[waits, replay],
    )
    .await;

    for (action, body) in [
        ("status", json!({ "status": "resolved" })),
        ("assign", json!({ "assignee": "both" })),
        ("notes", json!({ "text": "Do not promise a date" })),
    ] {
        triager
            .post(&format!("/classes/1/{action}"), body)
            .await
            .ok();
    }
    check(
        &[
            waits,
            replay,
            "<strong>both",
            "Do not promise a date",
            "On the class",
        ],
        &[anyway],
    )
    .await;

    let hold = json!({ "reason": "Finance is checking" });
    triager.post("/classes/1/hold", hold).await.ok();
    check(
        &["On hold by triager", "Finance is checking"],
        &[waits, replay, anyway],
    )
    .await;
}

#[tokio::test]
async fn a_page_saves_nothing_that_masking_would_change_until_it_is_told_how() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let browser = Browser::signed_in(&world, "triager").await;
    let topic = ("topic", r#"{"message":"1"}"#);
    let (prose, secret) = (
        "Customer forgot password: sent her a link",
        "Her password: hunter2",
    );
    browser
        .submit("/forms/note", &[topic, ("text", prose)])
        .await;

    for (form, target) in [("/forms/note", topic), ("/forms/correct-note", ("id", "1"))] {
        let question = browser.submit(form, &[target, ("text", secret)]).await.text;
        for words in [
            "“hunter2” looks like a secret",
            "Her password: hunter2</textarea>",
            "Save it as typed",
        ] {
            assert!(question.contains(words), "{words}: {question}");
        }
    }
    let discard = browser
        .submit("/forms/discard", &[("id", "1"), ("reason", secret)])
        .await;
    assert!(discard.status == 422 && discard.text.contains("“hunter2” looks like a secret"));
    assert_eq!(world.counts().await, "parked 1");
    assert_eq!(note_texts(&world).await, [prose]);
    assert!(!world.opened_dump().await.contains("hunter2"));

    // The question is a page at the form's own address, which is nowhere to return to.
    for (back, location) in [("/messages/1", "/messages/1"), ("//example.com", "/")] {
        let fields = [
            topic,
            ("text", secret),
            ("on_secret", "mask"),
            ("back", back),
        ];
        let answer = browser.post("/forms/note").form(&fields);
        let reply =
            Reply::to(answer.header("referer", format!("{}/forms/note", world.url()))).await;
        assert_eq!(reply.header("location"), location);
    }
    let masked = "Her password: [masked]";
    assert_eq!(note_texts(&world).await, [masked, masked, prose]);
}

#[tokio::test]
async fn the_api_masks_a_note_and_says_so_unless_it_is_asked_to_refuse_or_to_keep_it() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let (support, auditor) = (world.acting("support"), world.acting("auditor"));
    let (secret, masked) = ("password: hunter2", "password: [masked]");
    for (note, stored, is_masked) in [
        (
            json!({ "text": "Authorization: pending" }),
            "Authorization: pending",
            false,
        ),
        (json!({ "text": secret }), masked, true),
        (
            json!({ "text": secret, "on_secret": "keep" }),
            secret,
            false,
        ),
        (
            json!({ "text": "Called her", "on_secret": "keep" }),
            "Called her",
            false,
        ),
    ] {
        let saved = support.post("/messages/1/notes", note).await.ok();
        assert_eq!(
            (text(&saved["text"]), &saved["masked"]),
            (stored, &json!(is_masked))
        );
    }
    let refused = json!({ "text": secret, "on_secret": "refuse" });
    support
        .post("/notes/1", refused)
        .await
        .refused(422, "“hunter2”");
    assert_eq!(
        note_texts(&world).await,
        ["Called her", secret, masked, "Authorization: pending"]
    );

    let kept = auditor.list("/audit?action=note.keep_secret").await;
    assert_eq!(
        Vec::from_iter(kept.iter().map(|event| text(&event["actor"]))),
        ["support"]
    );
    assert!(!auditor.get("/audit").await.text.contains("hunter2"));
}
