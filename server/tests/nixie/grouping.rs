use nixie_testkit::*;
use serde_json::{Value, json};

fn failed(errors: &[&str]) -> Vec<Letter> {
    orders(0..errors.len() as u32)
        .iter()
        .zip(errors)
        .map(|(order, error)| order.failed_with(error))
        .collect()
}

fn id_of(class: &str) -> &str {
    class.trim_start_matches("/classes/")
}

async fn act(world: &World, class: &str, action: &str, body: Value) -> Reply {
    world
        .acting("triager")
        .post(&format!("{class}/{action}"), body)
        .await
}

async fn merge(world: &World, class: &str, into: &str) -> Reply {
    act(world, class, "merge", json!({ "into": id_of(into) })).await
}

async fn notes(world: &World, class: &str) -> Vec<String> {
    let timeline = world.list(&format!("{class}/timeline")).await;
    timeline
        .iter()
        .filter_map(|entry| Some(entry["text"].as_str()?.to_owned()))
        .collect()
}

fn rule(when: Value) -> Value {
    json!({ "queue": "orders", "title": "By rule", "when": when })
}

#[tokio::test]
async fn a_merge_takes_later_arrivals_too_and_each_merge_is_undone_alone() {
    let world = World::start().await;
    world.park(&failed(&["red", "green", "blue"])).await;
    let (red, green, blue) = (
        world.class("red").await,
        world.class("green").await,
        world.class("blue").await,
    );
    act(&world, &red, "notes", json!({ "text": "About red" }))
        .await
        .ok();

    merge(&world, &red, &red)
        .await
        .refused(422, "another class");
    assert_eq!(merge(&world, &red, &green).await.ok()["parked"], 2);
    merge(&world, &green, &red)
        .await
        .refused(409, "already part of");
    merge(&world, &green, &blue).await.ok();
    world.park(&failed(&["red"])).await;
    assert_eq!(world.classes().await, ["4 × blue"]);
    assert_eq!(notes(&world, &blue).await, ["About red"]);

    world
        .acting("admin")
        .post("/queues/orders/regrouping", json!({}))
        .await
        .ok();
    assert_eq!(world.until_regrouped().await["moved"], 0);

    act(&world, &green, "unmerge", json!({})).await.ok();
    assert_eq!(world.classes().await, ["1 × blue", "3 × green"]);
    act(&world, &red, "unmerge", json!({})).await.ok();
    assert_eq!(world.classes().await, ["1 × blue", "1 × green", "2 × red"]);
    assert_eq!(
        (
            notes(&world, &red).await.len(),
            notes(&world, &blue).await.len()
        ),
        (1, 0)
    );
    act(&world, &red, "unmerge", json!({}))
        .await
        .refused(409, "not merged");
}

#[tokio::test]
async fn no_move_frees_a_message_from_its_hold() {
    let world = World::start().await;
    world.park(&failed(&["red", "green"])).await;
    let ids = world.park(&orders(0..1)).await;
    let (red, green) = (world.class("red").await, world.class("green").await);
    for class in [&red, &world.class("No error known").await] {
        act(
            &world,
            class,
            "hold",
            json!({ "reason": "Legal is looking" }),
        )
        .await
        .ok();
    }
    let free = async || {
        world
            .acting("triager")
            .post(
                "/replays/preview",
                json!({ "selection": { "queue": "orders" } }),
            )
            .await
            .ok()["plan"]["destinations"][0]["messages"]
            .as_u64()
            .unwrap_or(0)
    };

    assert_eq!(
        merge(&world, &red, &green).await.ok()["hold"]["reason"],
        "Legal is looking"
    );
    assert_eq!(free().await, 1, "green's own message");
    act(&world, &red, "unmerge", json!({})).await.ok();
    assert_eq!(world.get(&green).await["hold"], Value::Null);
    assert_eq!(free().await, 1);

    world.report(&ids, "blue").await;
    assert_eq!(free().await, 1);
    world
        .acting("admin")
        .post("/rules", rule(json!([{ "on": "error", "matches": "red" }])))
        .await
        .ok();
    world.until_regrouped().await;
    assert_eq!(
        world.get(&world.class("By rule").await).await["hold"]["by"],
        "triager"
    );
    assert_eq!(free().await, 1);
}

#[tokio::test]
async fn a_live_replay_survives_a_merge_and_a_rule_and_heeds_its_new_class_s_hold() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&failed(&["red", "red", "red", "green"])).await;
    let (red, green) = (world.class("red").await, world.class("green").await);
    let request = json!({ "selection": { "class": id_of(&red) }, "stages": [1], "pause_between_stages": true });
    let replay = world.request(request).await.ok();

    merge(&world, &red, &green).await.ok();
    world.approve(&replay).await.ok();
    world.until_state(&replay, "paused").await;
    world
        .acting("admin")
        .post("/rules", rule(json!([{ "on": "error", "matches": "red" }])))
        .await
        .ok();
    assert_eq!(world.until_regrouped().await["moved"], 3);

    let ruled = world.class("By rule").await;
    act(&world, &ruled, "hold", json!({ "reason": "Wait" }))
        .await
        .ok();
    world
        .control(&replay, "resume")
        .await
        .refused(409, "on hold");
    act(&world, &ruled, "release", json!({})).await.ok();
    world.control(&replay, "resume").await.ok();
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(0..3)).await;
    assert_eq!(world.counts().await, "parked 1, replayed 3");
}

#[tokio::test]
async fn a_rule_moves_what_its_preview_showed_and_its_removal_moves_them_back() {
    let world = World::start().await;
    let mut letters = failed(&["no such user alpha", "No such user beta", "green"]);
    letters[2] = letters[2].clone().with("tenant", "String", "Acme");
    world.park(&letters).await;
    let (admin, before) = (world.acting("admin"), world.classes().await);
    act(
        &world,
        &world.class("green").await,
        "notes",
        json!({ "text": "About green" }),
    )
    .await
    .ok();

    for (when, moved) in [
        (json!([{ "on": "error", "matches": "no such user" }]), 2),
        (
            json!([{ "on": "error", "matches": "user" }, { "on": "pointer", "name": "/orderId", "matches": "1" }]),
            1,
        ),
        (
            json!([{ "on": "pointer", "name": "/type", "matches": "order.*" }]),
            3,
        ),
        (
            json!([{ "on": "attribute", "name": "tenant", "matches": "acme" }]),
            1,
        ),
        (
            json!([{ "on": "attribute", "name": "tenant", "matches": "acm" }]),
            0,
        ),
    ] {
        let preview = admin.post("/rules/preview", rule(when.clone())).await.ok();
        assert_eq!(
            (&preview["moved"], &preview["tried"]),
            (&json!(moved), &json!(3)),
            "{when}"
        );
        assert_eq!(world.classes().await, before);

        let added = admin.post("/rules", rule(when.clone())).await.ok();
        let regrouped = world.until_regrouped().await;
        assert_eq!(
            (&regrouped["moved"], &regrouped["done"]),
            (&json!(moved), &json!(3)),
            "{when}"
        );
        if moved == 3 {
            assert_eq!(
                notes(&world, &world.class("By rule").await).await,
                ["About green"]
            );
        }
        admin
            .post(&format!("/rules/{}/remove", text(&added["id"])), json!({}))
            .await
            .ok();
        world.until_regrouped().await;
        assert_eq!(world.classes().await, before);
    }
    admin
        .post("/rules", rule(json!([])))
        .await
        .refused(422, "1 to 8 conditions");
    admin
        .post(
            "/rules",
            rule(json!([{ "on": "pointer", "name": "type", "matches": "x" }])),
        )
        .await
        .refused(422, "starts with a slash");
}

#[tokio::test]
async fn a_rule_holds_for_later_arrivals_and_cannot_probe_a_secret() {
    let world = World::start().await;
    world
        .park(&[letter(json!({ "password": "hunter2" }))])
        .await;
    let admin = world.acting("admin");
    let probe = rule(json!([{ "on": "pointer", "name": "/password", "matches": "h*" }]));
    assert_eq!(admin.post("/rules/preview", probe).await.ok()["moved"], 0);

    admin
        .post("/rules", rule(json!([{ "on": "error", "matches": "re*" }])))
        .await
        .ok();
    world.park(&failed(&["red", "green"])).await;
    assert_eq!(world.get(&world.class("By rule").await).await["parked"], 2);
}

#[tokio::test]
async fn a_regrouping_goes_on_after_a_crash() {
    let mut world = World::start().await;
    world.park(&orders(0..600)).await;
    world
        .acting("admin")
        .post(
            "/rules",
            rule(json!([{ "on": "pointer", "name": "/orderId", "matches": "*0" }])),
        )
        .await
        .ok();
    until(
        async || world.get("/queues/orders/regrouping").await,
        |regrouping| regrouping["done"] != 0,
    )
    .await;
    world.kill().await;
    world.serve().await;
    let regrouped = world.until_regrouped().await;
    assert_eq!(
        ["total", "done", "moved"].map(|count| regrouped[count].as_u64().unwrap()),
        [600, 600, 60]
    );
    assert_eq!(world.get(&world.class("By rule").await).await["parked"], 60);
}

#[tokio::test]
async fn a_person_s_word_on_a_class_s_nature_stands_above_the_guess() {
    let world = World::start().await;
    world
        .park(&failed(&["connect ETIMEDOUT 10.0.0.7:5432"]))
        .await;
    let class = world.class("ETIMEDOUT").await;
    let guess = world.get(&class).await["nature"].clone();
    assert_eq!(
        (&guess["permanent"], &guess["by"]),
        (&json!(false), &Value::Null)
    );
    assert!(
        text(&guess["advice"]).contains("retries may be too few")
            && !text(&guess["reason"]).is_empty()
    );

    act(&world, &class, "nature", json!({ "permanent": true }))
        .await
        .refused(422, "reason");
    act(
        &world,
        &class,
        "nature",
        json!({ "permanent": true, "reason": "That host is gone" }),
    )
    .await
    .ok();
    world
        .acting("admin")
        .post("/queues/orders/regrouping", json!({}))
        .await
        .ok();
    world.until_regrouped().await;
    let ruled = &world.get(&class).await["nature"];
    assert_eq!(
        (
            &ruled["permanent"],
            text(&ruled["by"]),
            text(&ruled["reason"])
        ),
        (&json!(true), "triager", "That host is gone")
    );
    let preview = world
        .acting("triager")
        .post(
            "/replays/preview",
            json!({ "selection": { "queue": "orders" } }),
        )
        .await
        .ok();
    assert!(
        preview["plan"]["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|warning| warning["caution"] == "permanent"),
        "{preview}"
    );

    assert_eq!(
        act(&world, &class, "nature", json!({ "permanent": null }))
            .await
            .ok()["nature"],
        guess
    );
}

#[tokio::test]
async fn undoing_one_merge_keeps_the_hold_that_another_brought() {
    let world = World::start().await;
    world.park(&failed(&["red", "blue", "green"])).await;
    let (red, green) = (world.class("red").await, world.class("green").await);
    for class in [&red, &world.class("blue").await] {
        act(&world, class, "hold", json!({ "reason": "Wait" }))
            .await
            .ok();
        merge(&world, class, &green).await.ok();
    }
    act(&world, &red, "unmerge", json!({})).await.ok();
    for class in [red, green] {
        assert_eq!(world.get(&class).await["hold"]["reason"], "Wait");
    }
}

#[tokio::test]
async fn a_message_that_comes_back_with_a_new_error_keeps_its_hold_and_notes() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&failed(&["red"])).await;
    let red = world.class("red").await;
    world.replay(json!({})).await;
    let sent = consumer.until_received(1).await;
    act(&world, &red, "hold", json!({ "reason": "Wait" }))
        .await
        .ok();
    act(&world, &red, "notes", json!({ "text": "Ask legal" }))
        .await
        .ok();

    world.park(&[sent[0].failed_with("green")]).await;
    let green = world.class("green").await;
    assert_eq!(world.counts().await, "parked 1");
    assert_eq!(world.get(&green).await["hold"]["reason"], "Wait");
    assert_eq!(notes(&world, &green).await, ["Ask legal"]);
}
