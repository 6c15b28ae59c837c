use nixie_testkit::*;
use serde_json::{Value, json};

#[tokio::test]
async fn the_keys_of_a_selection_are_counted_paged_and_exported_as_text() {
    let world = World::start().await;
    let keys = [
        json!(10),
        json!(9),
        json!(9),
        json!("=cmd|' /C x'!A0"),
        json!("Köln \"1\""),
        json!("4242424242424242"),
        Value::Null,
    ];
    world
        .park(&keys.map(|key| letter(json!({ "orderId": key }))))
        .await;
    let nine = &world.list("/messages?q=key:9").await[0];
    world
        .acting("triager")
        .post(
            &format!("/messages/{}/discard", text(&nine["id"])),
            json!({ "reason": "Twice" }),
        )
        .await
        .ok();

    let page = world.get("/affected?queue=orders&limit=1").await;
    assert_eq!(
        [
            &page["keys"],
            &page["without_key"],
            &page["items"][0]["messages"]
        ],
        [5, 1, 2]
    );
    let listed = world.list("/affected?queue=orders&limit=3").await;
    let viewer = world.acting("viewer");
    let lines = viewer.get("/affected/export?queue=orders").await.text;
    assert_eq!(
        Vec::from_iter(lines.lines().map(|line| line.parse::<Value>().unwrap())),
        listed
    );

    let csv = viewer.get("/affected/export?queue=orders&csv=true").await;
    assert_eq!(csv.header("content-type"), "text/csv; charset=utf-8");
    assert_eq!(
        Vec::from_iter(csv.text.split_terminator("\r\n")),
        [
            "\u{feff}\"key\",\"field\",\"messages\",\"parked\",\"reserved\",\"replayed\",\"in_doubt\",\"discarded\"",
            r#"9,"/orderId",2,1,0,0,0,1"#,
            r#"10,"/orderId",1,1,0,0,0,0"#,
            r#""Köln ""1""","/orderId",1,1,0,0,0,0"#,
            r#""'=cmd|' /C x'!A0","/orderId",1,1,0,0,0,0"#,
            r#""'4242424242424242","/orderId",1,1,0,0,0,0"#,
        ]
    );
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=message.export_keys")
            .await
            .len(),
        2
    );
    viewer
        .get("/affected/export?queue=none")
        .await
        .refused(404, "no queue");
}

#[tokio::test]
async fn a_value_in_two_key_fields_is_one_key_on_every_page() {
    let world = World::prepare("orders").await;
    world.write_config(&format!(
        "listen = '127.0.0.1:0'\n[[queues]]\nname = 'orders'\nurl = '{}'\nintake = 'move'\nbusiness_keys = ['/orderId', '/ref']",
        world.dlq.url
    ));
    let world = world.serving().await;
    world
        .park(&[7, 8].map(|id| letter(json!({ "orderId": id, "ref": id }))))
        .await;

    let (affected, profile) = (
        world.get("/affected").await,
        world.get("/classes/1/profile").await,
    );
    assert_eq!([&affected["keys"], &profile["distinct_keys"]], [2, 2]);
    let first = &affected["items"][0];
    assert_eq!(
        json!([first["key"], first["fields"], first["messages"]]),
        json!(["7", ["/orderId", "/ref"], 1])
    );
}
