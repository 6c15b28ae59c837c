use nixie_testkit::*;
use serde_json::json;

/// The business keys of what a search finds, sorted.
async fn found(world: &World, q: &str) -> String {
    let messages = world.list(&searching("/messages", q)).await;
    let mut keys = Vec::from_iter(
        messages
            .iter()
            .map(|message| text(&message["business_keys"][0])),
    );
    keys.sort();
    keys.join(" ")
}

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
async fn filters_narrow_a_search_and_a_wrong_one_names_its_cause() {
    let world = World::start().await;
    world
        .park(&[
            letter(json!({ "type": "placed", "orderId": "A-1", "city": "New York", "customer": 7 })).failed_in("1.8.2", "Timeout"),
            letter(json!({ "type": "placed", "orderId": "B-2", "city": "York", "ref": "A-1" })).failed_in("1.8.3", "Timeout"),
            letter(json!({ "type": "paid", "orderId": "C-3", "lines": [{ "sku": "x" }, { "sku": "y" }], "password": "hunter2" })),
        ])
        .await;
    let old = json!({ "selection": { "q": "key:c-3" }, "reason": "Old" });
    world
        .acting("triager")
        .post("/messages/discard", old)
        .await
        .ok();
    world
        .sql("UPDATE messages SET arrived_at = now() - interval '3 days' WHERE state = 'discarded'")
        .await;
    for (q, keys) in [
        ("a-1", "A-1 B-2"),
        ("key:a-1", "A-1"),
        ("KEY:a-1,C-3,none", "A-1 C-3"),
        ("queue:Orders state:parked", "A-1 B-2"),
        ("state:parked state:discarded", ""),
        ("version:1.8.2 timeout", "A-1"),
        ("version:1.8", ""),
        ("kind:paid", "C-3"),
        (r#"source:"topic orders""#, "A-1 B-2"),
        (r#"field:"/city=New York""#, "A-1"),
        ("field:/city=York", "B-2"),
        ("field:/lines/*/sku=y", "C-3"),
        ("lacks:/customer", "B-2 C-3"),
        ("lacks:/lines", "A-1 B-2"),
        ("lacks:/lines/0/sku", "A-1 B-2"),
        ("lacks:/password/hint", "A-1 B-2"),
        ("lacks:/password", "A-1 B-2"),
        ("field:/password=hunter2", ""),
        ("age:>2d", "C-3"),
        ("age:<2d", "A-1 B-2"),
        ("key:% key:_ key:'", ""),
    ] {
        assert_eq!(found(&world, q).await, keys, "{q}");
    }
    for (q, status, words) in [
        ("state:lost", 422, "A state is parked"),
        ("age:soon", 422, "such as <2h"),
        ("field:city", 422, "Write field:"),
        ("queue:none", 404, "no queue"),
    ] {
        world
            .acting("viewer")
            .get(&searching("/messages", q))
            .await
            .refused(status, words);
    }
}

#[tokio::test]
async fn a_message_is_found_by_the_id_that_its_replay_was_given() {
    let world = World::start().await;
    world.park(&orders(0..2)).await;
    let _consumer = world.source.accept_all();
    let replay = world.replay(json!({ "selection": { "q": "key:1" } })).await;
    world.until_counts("parked 1, replayed 1").await;
    let sends = world.list(&format!("{}/messages", path_of(&replay))).await;
    let id = text(&sends[0]["sqs_message_id"]).to_uppercase();
    let shown =
        async |q: String| world.list(&searching("/messages", &q)).await.remove(0)["state"].clone();
    assert_eq!(
        [shown(id.clone()).await, shown(format!("key:{id}")).await],
        ["replayed", "replayed"]
    );
}

#[tokio::test]
async fn a_pasted_list_finds_every_key_and_names_the_rest() {
    let world = World::start().await;
    let ids = world.park(&orders(48_113..48_116)).await;
    world
        .park(&[orders(48_116..48_117)[0].failed_with("HTTP 503 after 48113")])
        .await;
    for (typed, keys, not_found) in [
        (
            "48113\r\n48116\r\n\r\n99\r\n48113",
            "48113 48116",
            json!(["99"]),
        ),
        (&format!("'48114'; {}", ids[2]), "48114 48115", json!([])),
        ("98, 99", "", json!(["98", "99"])),
        ("48113 99 state:discarded", "", json!(["99"])),
        ("503 48116", "48116", json!([])),
        ("http nothing", "", json!([])),
    ] {
        let understood = world.get(&searching("/search", typed)).await;
        assert_eq!(
            (
                &*found(&world, text(&understood["q"])).await,
                &understood["not_found"]
            ),
            (keys, &not_found),
            "{typed}"
        );
    }
    let many = Vec::from_iter((0..1001).map(|key| key.to_string())).join(" ");
    world
        .acting("viewer")
        .get(&searching("/search", &many))
        .await
        .refused(422, "at most 1,000 keys");

    let browser = Browser::signed_in(&world, "viewer").await;
    let jump = browser.open(&searching("/search", "#48113")).await;
    let message = &world.list("/messages?q=key:48113").await[0];
    assert_eq!(
        jump.header("location"),
        format!("/messages/{}", text(&message["id"]))
    );
    let page = browser.open(&searching("/search", "%41")).await.text;
    assert!(
        page.contains("Messages with “%41”") && page.contains("Nixie last looked"),
        "{page}"
    );
}

#[tokio::test]
async fn filters_and_their_values_are_completed() {
    let world = World::start().await;
    world
        .park(&[
            letter(json!({ "orderId": 48113, "city": "New York", "token": "hunter2" }))
                .failed_in("1.8.2", "Timeout"),
        ])
        .await;
    let browser = Browser::signed_in(&world, "viewer").await;
    for (typed, offered) in [
        ("tax S", "tax state:|tax source:"),
        ("queue:", "queue:orders "),
        ("state:re", "state:reserved |state:replayed "),
        ("version:1", "version:1.8.2 "),
        ("key:481", "key:48113 "),
        ("key:%", ""),
        ("age:>", "age:>24h |age:>7d "),
        ("field:", r#"field:"/city=New York" |field:/orderId=48113 "#),
    ] {
        let offers = browser
            .open(&searching("/search/completions", typed))
            .await
            .ok();
        assert_eq!(
            Vec::from_iter(
                offers
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|offer| text(&offer["q"]))
            )
            .join("|"),
            offered
        );
    }
}

#[tokio::test]
async fn a_list_takes_every_condition_of_a_selection() {
    let world = World::start().await;
    world.park(&orders(0..4)).await;
    let found = world.list("/messages?messages=1,3,4&through=3").await;
    assert_eq!(
        Vec::from_iter(found.iter().map(|message| text(&message["id"]))),
        ["1", "3"]
    );
}

#[tokio::test]
async fn a_word_is_found_in_order_however_its_matches_are_spread() {
    let world = World::start().await;
    let has_it = |id: &u32| matches!(id, 3 | 100..200 | 333 | 350..480);
    let note = |id| if has_it(&id) { "outage" } else { "calm" };
    let letters = (0..500).map(|id| letter(json!({ "orderId": id, "note": note(id) })));
    world.park(&Vec::from_iter(letters)).await;
    let mut expected = world.list("/messages?limit=1000").await;
    expected.retain(|message| has_it(&text(&message["business_keys"][0]).parse().unwrap()));
    assert_eq!(expected.len(), 232);
    assert_eq!(world.list("/messages?q=outage&limit=7").await, expected);
    for (q, keys) in [
        ("outage field:/orderId=333", "333"),
        ("outage field:/orderId=334", ""),
        ("333 field:/note=outage", "333"),
        ("calm field:/note=outage", ""),
    ] {
        assert_eq!(found(&world, q).await, keys, "{q}");
    }

    let browser = Browser::signed_in(&world, "viewer").await;
    let page = browser.open("/search?q=outage").await.text;
    let links = page.split("href=\"/messages/").skip(1);
    let mut shown = Vec::from_iter(links.filter_map(|link| link.split('"').next()));
    shown.retain(|id| id.parse::<u32>().is_ok());
    shown.dedup();
    let newest_first = expected.iter().rev().map(|message| text(&message["id"]));
    assert!(
        shown.len() > 10 && page.contains(r#"class="count">232<"#),
        "{page}"
    );
    assert_eq!(shown, Vec::from_iter(newest_first.take(shown.len())));
}
