//! A dump without the key holds nothing that a message, an error, a log or a person said.

use aws_lc_rs::digest::{SHA256, digest};
use nixie_testkit::*;
use reqwest::Method;
use serde_json::{Value, json};

/// Those of the texts that a dump shows as they are or in hex, or whose plain hash it shows, whole or as a number.
pub fn readable_in(dump: &str, texts: &[impl AsRef<str>]) -> Vec<String> {
    let dump = dump.to_lowercase();
    let shows = |text: &str| {
        let hash = digest(&SHA256, text.as_bytes());
        let start = *hash.as_ref().first_chunk().unwrap();
        let as_number = i64::from_be_bytes(start).to_string();
        [
            text.to_lowercase(),
            hex::encode(text),
            hex::encode(start),
            as_number,
        ]
        .iter()
        .any(|form| dump.contains(form))
    };
    let texts = texts.iter().map(AsRef::as_ref);
    let shown = texts.filter(|text| {
        let lower = text.to_lowercase();
        shows(text) || shows(&lower) || shows(&format!("key={lower}"))
    });
    shown.map(String::from).collect()
}

/// Gives out values that look like no id or secret, so that nothing masks them, and remembers them.
#[derive(Default)]
struct Marks(std::sync::Mutex<Vec<String>>);

impl Marks {
    fn of(&self, place: &str) -> String {
        let mark = format!("planted{place}");
        self.0.lock().unwrap().push(mark.clone());
        mark
    }
}

async fn upload(caller: &Caller, path: &str, file: String) -> Value {
    let request = caller.request(Method::POST, path).body(file);
    Reply::to(request).await.ok()
}

#[tokio::test]
async fn nothing_that_came_in_by_any_way_can_be_read_or_guessed_from_a_dump() {
    let (world, chat) = World::alerting("").await;
    let all = world.person("all", "triager approver auditor admin").await;
    let (marks, approver) = (Marks::default(), world.acting("approver"));
    let mark = |place| marks.of(place);
    let because = |place| json!({ "reason": mark(place) });
    let order = |key| {
        let (field, kind, email) = (mark("field"), mark("kind"), mark("email"));
        letter(json!({ "orderId": mark(key), "type": kind, field: { "email": email } })).with(
            &mark("attribute"),
            "String",
            mark("value"),
        )
    };
    let large =
        json!({ "orderId": mark("large"), "text": format!("{} ", mark("word")).repeat(999) });
    let ids = world
        .park(&[
            order("first"),
            order("second"),
            order("third").failed_in(&mark("version"), &format!("declined {}", mark("error"))),
            order("fourth"),
            order("fifth"),
            letter(large),
            letter(mark("text")),
            letter(json!({
                "specversion": "1.0", "id": mark("alias"), "source": mark("origin"), "type": mark("event"),
                "data": { "orderId": mark("sixth") },
            })),
        ])
        .await;

    let failure = |id: &str| {
        json!({
            "message_id": id, "error_type": mark("type"), "error_text": mark("report"),
            "stack": mark("stack"), "context": mark("context"),
        })
    };
    let failures = [&ids[3], &mark("alias"), &mark("job")].map(|id| failure(id));
    all.post("/failures", json!({ "failures": failures }))
        .await
        .ok();
    let by_alias = world.get("/messages/8").await;
    assert_eq!(by_alias["failure"]["error_text"], "plantedreport");
    assert_eq!(world.list("/failures").await[0]["message_id"], "plantedjob");
    let entry = json!({ "level": "ERROR", "messageId": ids[4], "error": mark("log") });
    upload(&all, "/logs?queue=orders", entry.to_string()).await;
    until(
        async || world.classes().await.concat(),
        |all| all.contains("plantedlog") && all.contains("plantedreport"),
    )
    .await;

    let (class, other) = (
        world.class("declined").await,
        world.class("plantedlog").await,
    );
    let into = json!({ "into": class.rsplit('/').next(), "reason": mark("merge") });
    let when = json!([{ "on": "error", "matches": format!("*{}*", mark("report")) }]);
    let rule = json!({ "queue": "orders", "title": mark("rule"), "when": when });
    let discard =
        json!({ "kind": "discard", "selection": { "messages": ["7"] }, "reason": mark("task") });
    let long_search = json!({ "q": format!("{} ", mark("search")).repeat(100) });
    for (path, body) in [
        (format!("{class}/notes"), json!({ "text": mark("note") })),
        ("/notes/1".into(), json!({ "text": mark("correction") })),
        (
            "/messages/1/notes".into(),
            json!({ "text": mark("remark") }),
        ),
        (format!("{other}/merge"), into),
        (
            format!("{class}/nature"),
            json!({ "permanent": true, "reason": mark("ruling") }),
        ),
        (
            format!("{class}/status"),
            json!({ "status": "resolved", "fixed_in": mark("fix") }),
        ),
        (format!("{class}/hold"), because("hold")),
        ("/rules".into(), rule),
        ("/tasks".into(), discard),
        ("/messages/6/discard".into(), because("discard")),
        ("/messages/3/reveal".into(), because("reveal")),
        ("/search".into(), long_search),
        ("/tokens".into(), json!({ "label": mark("label") })),
    ] {
        all.post(&path, body).await.ok();
    }
    all.download(&format!("/messages/export?q={}", mark("export")))
        .await;

    let keys = format!("orderId\n{}\n{}\n", mark("second"), mark("listed"));
    let list = upload(&all, "/key-lists?queue=orders", keys).await;
    let patch =
        json!([{ "op": "add", "path": format!("/{}", mark("path")), "value": mark("patch") }]);
    let _consumer = world.source.consume(|_| false);
    let request = json!({
        "selection": { "messages": ["1", "2"] }, "already_applied": list["id"], "patch": patch,
        "reason": mark("request"), "observe_seconds": 60,
    });
    let replay = world.replay(request).await;
    world.until_state(&replay, "halted").await;
    let cancel = format!("{}/cancel", path_of(&replay));
    approver.post(&cancel, because("cancel")).await.ok();
    let pending = json!({ "selection": { "messages": ["2"] }, "reason": mark("pending") });
    world.request(pending).await.ok();
    all.post("/replays/pause-all", because("pause")).await.ok();
    until_posted(&chat, 2).await;
    world.until_regrouped().await;

    // It is all there for those who have the key.
    for search in [
        "plantedemail",
        "key:plantedthird",
        "kind:plantedkind",
        "has:/plantedfield",
        "field:/plantedfield/email=plantedemail",
        "plantedlog",
    ] {
        assert_ne!(
            world.list(&searching("/messages", search)).await.len(),
            0,
            "{search}"
        );
    }
    let mut marks = marks.0.lock().unwrap().clone();
    let plain = nixie_letters::Letter {
        body: order_with_error().body,
        ..Default::default()
    };
    marks.push(nixie_letters::read(&plain, &Default::default()).fingerprint);
    let dump = world.dump().await;
    assert_eq!(readable_in(&dump, &marks), [""; 0]);
    assert_eq!(readable_in(&dump, &[&ids[0]]), [&*ids[0]]);
}

/// Its fingerprint is that of the third order above.
fn order_with_error() -> Letter {
    letter("{}").failed_with("declined plantederror")
}
