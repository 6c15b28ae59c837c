use nixie_testkit::*;
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

async fn upload(world: &World, options: &str, file: &str) -> Reply {
    Reply::to(
        world
            .acting("triager")
            .request(Method::POST, &format!("/key-lists?queue=orders{options}"))
            .body(file.to_owned()),
    )
    .await
}

#[tokio::test]
async fn listed_keys_are_left_out_or_discarded_and_the_unmatched_are_reported() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    let bodies = [
        r#"{"orderId":"007"}"#,
        r#"{"orderId":123456789012345678901234567890}"#,
        r#"{"orderId":7}"#,
        "no key",
        r#"{"orderId":"042"}"#,
    ];
    world.park(&bodies.map(letter)).await;

    let file = "Applied orders\r\n\r\nTotal;Order ID\r\n7;007\r\n8;123456789012345678901234567890\r\n9;0042\r\n9;007\r\n";
    let list = upload(&world, "", file).await.ok();
    assert_eq!(
        ["keys", "unmatched", "matching_parked", "unchecked_parked"]
            .map(|count| list[count].as_u64()),
        [3, 1, 2, 2].map(Some)
    );
    assert_eq!(world.list("/key-lists/1/unmatched").await, ["0042"]);

    let replay = world.replay(json!({ "already_applied": list["id"] })).await;
    assert_eq!(replay["plan"]["left_out"][0]["messages"], 2);
    assert!(
        replay["plan"]["warnings"]
            .as_array()
            .unwrap()
            .contains(&json!({ "caution": "unchecked", "messages": 2, "left_out": true }))
    );
    consumer.expect(&[letter(bodies[2])]).await;
    let discard = json!({ "selection": { "key_list": list["id"] }, "reason": "Already applied" });
    assert_eq!(
        world
            .acting("triager")
            .post("/messages/discard", discard)
            .await
            .ok()["count"],
        2
    );
    world
        .until_counts("parked 2, replayed 1, discarded 2")
        .await;
}

#[tokio::test]
async fn a_list_is_of_one_business_key_and_a_bad_one_leaves_nothing_behind() {
    let world = World::prepare("orders").await;
    let config = format!(
        "name = 'orders'\nurl = '{}'\nintake = 'move'\nbusiness_keys = ['/orderId', '/customerId']",
        world.dlq.url
    );
    world.write_config(&format!("listen = '127.0.0.1:0'\n[[queues]]\n{config}"));
    let world = world.serving().await;
    world
        .park(&[letter(json!({ "orderId": 1, "customerId": 2 }))])
        .await;

    upload(&world, "", "2")
        .await
        .refused(422, "/orderId or /customerId");
    let long_then_damaged: String = (0..30_000)
        .map(|key| format!("{key}\n"))
        .chain(["1.23457E+17\n".into()])
        .collect();
    upload(&world, "&key=/orderId", &long_then_damaged)
        .await
        .refused(422, "1.23457E+17");
    world
        .request(json!({ "already_applied": "1" }))
        .await
        .refused(404, "no key list");
    assert_eq!(
        upload(&world, "&key=/orderId", "2").await.ok()["matching_parked"],
        0
    );
    assert_eq!(
        upload(&world, "&key=/customerId", "2").await.ok()["matching_parked"],
        1
    );
}

#[tokio::test]
async fn an_upload_past_the_limit_is_refused_before_it_is_sent() {
    let world = World::start().await;
    let request = world
        .acting("triager")
        .request(Method::POST, "")
        .build()
        .unwrap();
    let (token, size) = (
        request.headers()["authorization"].to_str().unwrap(),
        (100 << 20) + 1,
    );
    let head = format!(
        "POST /api/v1/key-lists?queue=orders HTTP/1.1\r\nhost: nixie\r\nconnection: close\r\nauthorization: {token}\r\ncontent-length: {size}\r\n\r\n"
    );
    let mut connection = tokio::net::TcpStream::connect(world.url().trim_start_matches("http://"))
        .await
        .unwrap();
    connection.write_all(head.as_bytes()).await.unwrap();
    let mut answer = String::new();
    connection.read_to_string(&mut answer).await.unwrap();
    assert!(
        answer.starts_with("HTTP/1.1 422") && answer.contains("100 MiB"),
        "{answer}"
    );
}
