use nixie_testkit::*;
use serde_json::{Value, json};

const ORDER: &str = r#"{"orderId":48113,"ref":12345678901234567890,"note":"=1+1","password":"hunter2x",
    "customer":{"city":"Köln","taxRef":"DE-5512-X"},"loyalty":{"tier":"platinum"},"lines":[{"sku":"A"},{"sku":"B"}]}"#;

/// An order in an envelope, and then a body that is not JSON.
async fn two_messages() -> World {
    let world = World::with("mask = ['/customer/taxRef', '/loyalty']").await;
    world
        .park(&[letter(ORDER).failed_with("no such user")])
        .await;
    world.park(&[letter("plain words")]).await;
    world
}

#[tokio::test]
async fn chosen_columns_come_masked_from_inside_the_envelope_and_are_on_the_record() {
    let world = two_messages().await;
    let viewer = world.acting("viewer");
    let names = "id error_text /ref /note /password /customer /loyalty/tier /lines/*/sku /absent";
    let path = format!("/messages/export?column={}", names.replace(' ', "&column="));

    let csv = viewer.get(&format!("{path}&csv=true")).await;
    assert_eq!(csv.header("content-type"), "text/csv; charset=utf-8");
    assert_eq!(
        Vec::from_iter(csv.text.split_terminator("\r\n")),
        [
            format!("\u{feff}\"{}\",\"problem\"", names.replace(' ', "\",\"")).as_str(),
            r#"1,"no such user","'12345678901234567890","'=1+1","[masked]","{""city"":""Köln"",""taxRef"":""[masked]""}","[masked]","A, B","","""#,
            r#"2,"","","","","","","","","Its payload is not JSON.""#,
        ]
    );
    let lines = viewer.get(&path).await.text;
    let first: Value = lines.lines().next().unwrap().parse().unwrap();
    assert_eq!(
        json!([first["/ref"], first["/note"], first["/lines/*/sku"]]),
        json!(["12345678901234567890", "=1+1", ["A", "B"]])
    );

    viewer
        .get("/messages/export?column=orderId")
        .await
        .refused(422, "starts with a slash");
    let auditor = world.acting("auditor");
    let events = auditor.list("/audit?action=message.export").await;
    assert_eq!(events.len(), 2);
    let named = format!("Columns: {}\n", names.replace(' ', ", "));
    assert!(text(&events[0]["reason"]).starts_with(&named), "{events:?}");
}

#[tokio::test]
async fn a_damaged_record_is_named_in_its_row_and_the_rest_is_exported() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    world
        .sql("UPDATE arrivals SET sealed = (SELECT sealed FROM arrivals WHERE id = 1) WHERE id = 2")
        .await;
    let damaged = "Message 2 cannot be read: its stored record is damaged.";
    for (query, field) in [("", "body"), ("?column=/type", "/type")] {
        let path = format!("/messages/export{query}");
        let export = world.acting("viewer").get(&path).await.text;
        let rows = Vec::from_iter(export.lines().map(|line| {
            let row: Value = line.parse().unwrap();
            let has_payload = row[field].to_string().contains("order.placed");
            json!([has_payload, row["problem"]])
        }));
        assert_eq!(
            json!(rows),
            json!([[true, null], [false, damaged], [true, null]])
        );
    }
}

#[tokio::test]
async fn a_damaged_message_says_so_on_its_page_and_stops_no_other() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    world
        .sql(
            "UPDATE arrivals SET sealed = sealed || '!'::bytea, business_keys = business_keys || '!'::bytea
             WHERE id = 3",
        )
        .await;
    let damaged = "Message 3 cannot be read: its stored record is damaged.";
    assert_eq!(world.get("/messages/3").await["problem"], damaged);
    assert!(world.get("/messages/2").await["problem"].is_null());
    let listed = world.list("/messages").await;
    let has_preview = listed.iter().map(|message| message["preview"] != "");
    assert_eq!(Vec::from_iter(has_preview), [true, true, false]);
    assert_eq!(world.get("/affected").await["keys"], 2);

    let browser = Browser::signed_in(&world, "viewer").await;
    assert!(browser.open("/messages/3").await.text.contains(damaged));
    let class = browser.open("/classes/1").await.text;
    assert!(class.contains("/messages/2"), "{class}");
}

#[tokio::test]
async fn the_page_offers_masked_fields_and_keeps_a_choice_that_it_refuses() {
    let world = two_messages().await;
    let browser = Browser::signed_in(&world, "viewer").await;
    let path = "/bulk/export?column=/customer/city&column=/orderid&more_columns=";
    let page = browser.open(path).await.text;
    for shown in [
        r#"value="/customer/city" checked"#,
        r#"value="/orderid" checked"#,
        r#"value="/lines/*/sku""#,
        "<td>Köln<",
        "No message of the sample has /orderid.",
    ] {
        assert!(page.contains(shown), "no {shown} in {page}");
    }
    for secret in ["hunter2x", "DE-5512-X", "platinum"] {
        assert!(!page.contains(secret), "{secret}");
    }

    let page = browser.open(&format!("{path}shipTo.zip")).await.text;
    for shown in [
        r#"value="/customer/city" checked"#,
        "shipTo.zip</textarea>",
        "“shipTo.zip” is not a column",
    ] {
        assert!(page.contains(shown), "no {shown} in {page}");
    }
}

#[tokio::test]
async fn lists_and_exports_give_the_time_of_sending_and_not_of_intake() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    world
        .sql("UPDATE messages SET sent_at = '2020-03-01 14:30Z'")
        .await;
    let browser = Browser::signed_in(&world, "viewer").await;
    for path in ["/search?state=parked", "/files/messages.csv"] {
        let shown = browser.open(path).await.text;
        assert!(shown.contains("2020-03-01 14:30:00 UTC"), "{shown}");
    }
}
