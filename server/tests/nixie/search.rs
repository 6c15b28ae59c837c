use nixie_testkit::*;
use serde_json::{Value, json};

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
        .sql("UPDATE messages SET sent_at = now() - interval '3 days' WHERE state = 'discarded'")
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
        ("key:#a-1", "A-1"),
        ("has:/customer", "A-1"),
        ("has:/lines/0/sku has:/password", "C-3"),
        ("-lacks:/customer", "A-1"),
        ("-has:/customer", "B-2 C-3"),
        ("-timeout", "C-3"),
        (r#"york -"new york""#, "B-2"),
        ("-key:a-1,c-3", "B-2"),
        ("-field:/city=York", "A-1 C-3"),
        ("-version:1.8.2 -kind:paid", "B-2"),
        ("-state:parked", "C-3"),
        ("-age:>2d", "A-1 B-2"),
        ("-queue:orders", ""),
    ] {
        assert_eq!(found(&world, q).await, keys, "{q}");
    }
    for (q, status, words) in [
        ("state:lost", 422, "A state is parked"),
        ("age:soon", 422, "such as <2h"),
        ("field:city", 422, "Write field:"),
        ("-has:city", 422, "has:/shipTo"),
        ("queue:none", 422, "Write one such as: orders"),
        ("-queue:none", 422, "no queue"),
        ("NOT timeout", 422, "Put a minus"),
        ("orderStatus:failed", 422, "no filter “orderStatus”"),
        ("attempts:10", 422, "no filter “attempts”"),
        ("saved:none", 422, "Paste it again"),
    ] {
        for path in ["/messages", "/search"] {
            let reply = world.acting("viewer").get(&searching(path, q)).await;
            reply.refused(status, words);
        }
    }
}

#[tokio::test]
async fn a_negation_takes_only_what_is_known_not_to_match_and_never_stands_alone() {
    let world = World::start().await;
    let mut wide = json!({ "zone": "live" });
    for field in 0..70 {
        wide[format!("field{field}")] = json!(field);
    }
    let wide = wide.to_string().replacen('{', r#"{"orderId":4,"#, 1);
    world
        .park(&[
            letter(json!({ "orderId": 1, "zone": "live" })),
            letter(json!({ "orderId": 2, "zone": "test" })),
            letter(json!({ "orderId": 3, "zone": "live, and too long to be recorded".repeat(3) })),
            letter(wide),
        ])
        .await;
    assert_eq!(found(&world, "-field:/zone=live").await, "2");
    assert_eq!(found(&world, "-lacks:/zone").await, "1 2 3 4");

    let triager = world.acting("triager");
    let discard = async |selection: Value| {
        let body = json!({ "selection": selection, "reason": "Tests" });
        triager.post("/messages/discard", body).await
    };
    for (selection, words) in [
        (
            json!({ "q": "-field:/zone=live" }),
            "only says what to leave out",
        ),
        (
            json!({ "queue": "orders", "q": "-key:" }),
            "needs its value",
        ),
        (json!({ "queue": "orders", "q": "-liv*" }), "no wildcards"),
    ] {
        discard(selection.clone()).await.refused(422, words);
        let request = world.request(json!({ "selection": selection })).await;
        request.refused(422, words);
    }
    let changed = discard(json!({ "queue": "orders", "q": "-live" }))
        .await
        .ok();
    assert_eq!(changed["count"], 1);
    assert_eq!(found(&world, "state:discarded").await, "2");
}

#[tokio::test]
async fn a_group_can_be_left_out() {
    let world = World::prepare("orders.fifo").await.serving().await;
    let in_group = |id: u32, group| letter(json!({ "orderId": id })).in_group(group);
    world
        .park(&[in_group(1, "savings"), in_group(2, "loans")])
        .await;
    assert_eq!(found(&world, "group:savings").await, "1");
    assert_eq!(found(&world, "-group:savings").await, "2");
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
        .park(&[
            orders(48_116..48_117)[0].failed_with("HTTP 503 after 48113"),
            letter(json!({ "orderId": "#71001" })),
        ])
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
        ("orderId\n48113\n99998", "48113", json!(["99998"])),
        ("48113 and 99999", "48113", json!(["99999"])),
        ("“48114”, “48115”, 71001.", "#71001 48114 48115", json!([])),
        ("Order ID⏎-48114⏎-#71001", "#71001 48114", json!([])),
        ("48114 48115 -key:48115", "48114", json!([])),
        ("key:48113,48116 503", "48116", json!([])),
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
        assert_eq!(found(&world, typed).await, keys, "{typed}");
    }
    for (q, keys) in [("48113 48116", "48116"), ("48113, 48116", "48113 48116")] {
        assert_eq!(found(&world, q).await, keys, "{q}");
    }
    for q in ["48113, 48114", "48113 and 99999", "-48113⏎-48114"] {
        let discard = json!({ "selection": { "queue": "orders", "q": q }, "reason": "Old" });
        let reply = world
            .acting("triager")
            .post("/messages/discard", discard)
            .await;
        reply.refused(422, "Write keys as key:");
    }
    let read = world
        .get(&searching(
            "/search",
            "Please check 48114 and 48115 state:parked -tax",
        ))
        .await;
    assert_eq!(
        json!([
            read["keys"],
            read["words"],
            read["filters"],
            read["without"],
            read["ignored"]
        ]),
        json!([
            ["48114", "48115"],
            [],
            ["state:parked"],
            ["tax"],
            ["Please", "check", "and"]
        ])
    );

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
async fn not_found_is_said_only_of_a_key_that_is_nowhere_and_with_what_was_not_searched() {
    let world = World::start().await;
    world
        .park(&[
            letter(json!({ "orderId": 48113 })),
            letter(r#"{"orderId": 48114, "cut"#),
        ])
        .await;
    let failure = json!({ "message_id": "lost", "queue": "orders", "error_text": "Card declined", "context": "order 48115" });
    world
        .acting("triager")
        .post("/failures", json!({ "failures": [failure] }))
        .await
        .ok();

    let list = "48113 48114 48115 48116";
    let answer = world.get(&searching("/search", list)).await;
    assert_eq!(
        json!([
            answer["mentioned"],
            answer["never_parked"],
            answer["not_found"]
        ]),
        json!([["48114"], ["48115"], ["48116"]])
    );
    let by_words = world.get(&searching("/search", "card declined")).await;
    assert_eq!(by_words["failures"][0]["message_id"], "lost");
    assert_eq!(answer["not_searched"]["other_queues"], false);

    world.person("agent", "viewer:orders").await;
    let browser = Browser::signed_in(&world, "agent").await;
    for path in ["/search", "/lookup"] {
        let page = browser.open(&searching(path, list)).await.text;
        for words in [
            "/messages/",
            "1 key not found",
            "1 key found only in the text",
            "Card declined",
            "Queues that your roles do not let you see",
            "Some messages have no business key",
        ] {
            assert!(page.contains(words), "{path} lacks {words}: {page}");
        }
    }
}

#[tokio::test]
async fn ten_thousand_keys_become_a_short_search_that_is_sealed_and_selects_anywhere() {
    let world = World::start().await;
    world.park(&orders(48_113..48_116)).await;
    let ids = Vec::from_iter((0..9998).map(|n| format!("ae5b5d1c-42d8-413b-8b8a-{n:012}")));
    let list = format!("Order\n48113\n{}\n48114", ids.join("\n"));
    let (viewer, triager) = (world.acting("viewer"), world.acting("triager"));

    let too_many = viewer
        .post("/search", json!({ "q": format!("{list}\n48115") }))
        .await;
    too_many.refused(422, "at most 10,000 keys, and this has 10,001");
    let answer = viewer.post("/search", json!({ "q": list })).await.ok();
    let q = text(&answer["q"]);
    assert_eq!(answer["not_found"], json!(ids));
    assert_eq!(found(&world, q).await, "48113 48114");
    assert_eq!(found(&world, &format!("-{q}")).await, "48115");

    let browser = Browser::signed_in(&world, "triager").await;
    let posted = browser
        .submit("/forms/search", &[("q", list.as_str())])
        .await;
    assert_eq!(posted.header("location"), searching("/search", q));
    let page = browser.open(posted.header("location")).await.text;
    assert!(page.contains("any of 10,000 keys") && page.contains("9,998 keys not found"));

    assert_eq!(
        viewer
            .get(&searching("/messages/export", q))
            .await
            .text
            .lines()
            .count(),
        2
    );
    let discard = json!({ "selection": { "q": format!("{q} -48114") }, "reason": "Done by hand" });
    assert_eq!(
        triager.post("/messages/discard", discard).await.ok()["count"],
        1
    );
    assert!(!world.dump().await.contains(&ids[7]));

    let (admin, mut erasure) = (
        world.acting("admin"),
        json!({ "key": "48113", "reason": "Asked" }),
    );
    erasure["digest"] =
        admin.post("/erasures/preview", erasure.clone()).await.ok()["digest"].take();
    admin.post("/erasures", erasure).await.ok();
    viewer
        .get(&searching("/messages", q))
        .await
        .refused(422, "Paste it again");
    assert_eq!(
        world.get("/search?q=48113").await["not_searched"]["erased"],
        true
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
        ("-has:/c", "-has:/city "),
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

#[tokio::test]
async fn a_common_word_or_facet_is_counted_exactly_up_to_the_cap() {
    let world = World::start().await;
    // More than the index is first asked for, which is a quarter above the cap of 10,000.
    let letters = Vec::from_iter((0..13_000_u32).map(|number| {
        let kind = if number.is_multiple_of(13) {
            "paid"
        } else {
            "placed"
        };
        let note = if number < 9_999 {
            "outage early"
        } else {
            "outage"
        };
        letter(json!({ "type": kind, "note": note }))
    }));
    for batch in letters.chunks(1000) {
        world.dlq.flood(batch).await;
        world.dlq.until_depth(0).await;
    }
    let browser = Browser::signed_in(&world, "viewer").await;
    for (q, count) in [
        ("outage", None),
        ("kind:placed", None),
        ("outage kind:placed", None),
        ("early", Some("9,999")),
        ("kind:paid", Some("1,000")),
        ("outage kind:paid", Some("1,000")),
        ("early kind:placed", Some("9,229")),
        ("outage -early", Some("3,001")),
        ("kind:placed -early", Some("2,771")),
    ] {
        let page = browser.open(&searching("/search", q)).await.text;
        let (_, tabs) = page.split_once("Message states").expect(q);
        let (tabs, _) = tabs.split_once("</nav>").unwrap();
        let first = tabs.split(r#"class="count">"#).nth(1);
        assert_eq!(first.and_then(|rest| rest.split('<').next()), count, "{q}");
    }
}
