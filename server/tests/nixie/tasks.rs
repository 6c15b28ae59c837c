use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn a_task_spans_queues_and_does_nothing_to_another_count_than_was_confirmed() {
    let world = World::prepare("orders").await;
    let (_, emails) = world.pair("emails").await;
    world.configure(
        "",
        &format!(
            "[[queues]]\nname = 'emails'\nurl = '{}'\nintake = 'move'",
            emails.url
        ),
    );
    let world = world.serving().await;
    world.park(&orders(0..2)).await;
    emails.send(&orders(2..3)).await;
    emails.until_depth(0).await;

    let triager = world.acting("triager");
    let start = async |expected: Option<u32>| {
        triager.post("/tasks", json!({ "kind": "discard", "selection": {}, "expected": expected, "reason": "Tests" })).await
    };
    start(None).await.refused(422, "selection is empty");
    start(Some(2))
        .await
        .refused(409, "now has 3 messages, not 2");
    assert_eq!(world.counts().await, "parked 2");
    let path = format!("/tasks/{}", text(&start(Some(3)).await.ok()["id"]));
    let task = until(
        async || world.get(&path).await,
        |task| task["finished"] == true,
    )
    .await;
    assert_eq!([&task["done"], &task["skipped"]], [3, 0]);
    assert_eq!(world.list("/messages?state=discarded").await.len(), 3);
}

#[tokio::test]
async fn a_task_outlasts_its_process_and_skips_what_someone_else_took() {
    let mut world = World::start().await;
    world.dlq.flood(&orders(0..5010)).await;
    world.until_counts("parked 5010").await;
    // A later part is held back until the process has gone and one of its messages has been taken.
    world
        .sql(
            "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'not yet'; END $$;
             CREATE TRIGGER hold_back BEFORE DELETE ON task_parts FOR EACH ROW WHEN (OLD.id > 1) EXECUTE FUNCTION refuse()",
        )
        .await;
    let task =
        json!({ "kind": "discard", "selection": { "queue": "orders" }, "reason": "A load test" });
    world.acting("triager").post("/tasks", task).await.ok();
    until(
        async || world.list("/tasks").await,
        |tasks| tasks[0]["done"] == 5000,
    )
    .await;
    let page = Browser::signed_in(&world, "viewer")
        .await
        .open("/")
        .await
        .text;
    assert!(page.contains("Discarding 5,010 messages"));
    let taken = world.list("/messages?state=parked").await.remove(0);
    world
        .request(json!({ "selection": { "messages": [taken["id"]] } }))
        .await
        .ok();

    world.kill().await;
    world.sql("DROP TRIGGER hold_back ON task_parts").await;
    world.serve().await;
    world.until_counts("reserved 1, discarded 5009").await;
    let task = world.get("/tasks/1").await;
    assert_eq!(
        (&task["skipped"], &task["finished"]),
        (&json!(1), &json!(true))
    );
    let events = world
        .acting("auditor")
        .list("/audit?action=message.discard&actor=triager")
        .await;
    assert_eq!(
        Vec::from_iter(events.iter().map(|event| text(&event["summary"]))),
        [
            "discarded 5,000 messages of queue orders",
            "discarded 9 messages of queue orders"
        ]
    );
}

#[tokio::test]
async fn a_form_acts_on_no_messages_but_those_that_it_showed() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    let triager = world.acting("triager");
    let shift = async |path| triager.post(path, json!({ "reason": "Tests" })).await.ok();
    shift("/messages/1/discard").await;
    let browser = Browser::signed_in(&world, "triager").await;
    let hidden_in =
        async |path, name: &str| hidden_field(&browser.open(path).await.text, name).to_owned();
    let digest = hidden_in("/bulk/discard?class=1", "digest").await;
    let at_most = hidden_in("/replays/new?class=1", "form[at_most]").await;
    let class = r#"{"class":"1"}"#;

    shift("/messages/1/restore").await;
    let request = [
        ("form[selection]", class),
        ("form[at_most]", &at_most),
        ("form[reason]", "Fixed"),
        ("form[cause_fixed]", "true"),
        ("form[consumer_idempotent]", "true"),
    ];
    let reply = browser.submit("/forms/request-replay", &request).await;
    assert!(
        reply.text.contains("grown from 2 to 3 messages"),
        "{}",
        reply.text
    );

    shift("/messages/2/discard").await;
    let task = [
        ("kind", "discard"),
        ("selection", class),
        ("expected", "2"),
        ("digest", &digest),
        ("reason", "Tests"),
    ];
    let reply = browser.submit("/forms/start-task", &task).await;
    assert!(
        reply.text.contains("now has other messages"),
        "{}",
        reply.text
    );
    assert_eq!(world.counts().await, "parked 2, discarded 1");
}

#[tokio::test]
async fn a_form_counts_only_what_it_can_change_and_gives_the_true_reason_for_the_rest() {
    let world = World::start().await;
    world.park(&orders(0..4)).await;
    let act = async |name: &str, path: &str| {
        let caller = world.acting(name);
        caller.post(path, json!({ "reason": "Tests" })).await
    };
    act("both", "/messages/1/discard").await.ok();
    act("triager", "/messages/2/discard").await.ok();
    act("triager", "/messages/3/discard").await.ok();
    act("both", "/messages/2/confirm-discard").await.ok();
    act("both", "/messages/2/confirm-discard")
        .await
        .refused(409, "already confirmed");

    let browser = Browser::signed_in(&world, "both").await;
    let shows = async |path: &str, words: &[&str]| {
        let page = browser.open(path).await.text;
        assert!(words.iter().all(|&each| page.contains(each)), "{page}");
        page
    };
    let path = "/bulk/confirm-discard?class=1";
    let words = [
        "Confirm the discard of 1 message",
        "1 message whose discard is already confirmed",
        "1 message whose discard was your own",
        "1 message not discarded",
    ];
    let page = shows(path, &words).await;
    let task = [
        ("kind", "confirm_discard"),
        ("selection", r#"{"class":"1"}"#),
        ("expected", "1"),
        ("digest", hidden_field(&page, "digest")),
        ("reason", ""),
    ];
    browser.submit("/forms/start-task", &task).await;
    let task = world.get("/tasks/1").await;
    assert_eq!([&task["total"], &task["skipped"]], [1, 0]);
    until(
        async || world.get("/tasks/1").await,
        |task| task["done"] == 1,
    )
    .await;
    let words = [
        "Nothing to do",
        "2 messages whose discard is already confirmed",
    ];
    assert!(!shows(path, &words).await.contains("start-task"));

    act("triager", "/classes/1/hold").await.ok();
    let words = ["Nothing to do", "1 message on hold"];
    shows("/bulk/discard?class=1", &words).await;
}

fn hidden_field<'a>(page: &'a str, name: &str) -> &'a str {
    let (_, rest) = page
        .split_once(&format!(r#"name="{name}" value=""#))
        .unwrap();
    rest.split('"').next().unwrap()
}
