//! What an admin teaches a queue holds as its config does, with no restart.

use nixie_testkit::*;
use reqwest::Method;
use serde_json::{Value, json};

use crate::sealed::readable_in;

const SHAPE: &str = "3 × No error known: job";

fn job(id: u32, verdict: &str) -> Letter {
    letter(json!({
        "type": "job", "orderId": id, "plantedverdict": verdict, "plantedref": format!("ref{id}"),
        "people": [{ "surname": "Quillfeather" }], "password": "swordfish", "paidWith": "4111111111111111",
    }))
}

async fn world_with_jobs() -> World {
    let world = World::start().await;
    let jobs = [
        job(1, "shelf is empty"),
        job(2, "shelf is empty"),
        job(3, "door is locked"),
    ];
    world.park(&jobs).await;
    world
}

fn field(role: &str, pointer: &str) -> Value {
    json!({ "queue": "orders", "role": role, "pointer": pointer })
}

async fn preview(world: &World, role: &str, pointer: &str) -> Value {
    let admin = world.acting("admin");
    admin
        .post("/fields/preview", field(role, pointer))
        .await
        .ok()
}

async fn teach(world: &World, role: &str, pointer: &str) -> Value {
    let admin = world.acting("admin");
    admin.post("/fields", field(role, pointer)).await.ok();
    world.until_regrouped().await
}

async fn restart(world: &mut World, config: &str) {
    world.configure("", config);
    world.kill().await;
    world.serve().await;
}

#[tokio::test]
async fn an_error_is_previewed_taught_once_kept_over_a_restart_and_removed() {
    let mut world = world_with_jobs().await;
    let tried = preview(&world, "error", "/plantedverdict").await;
    assert_eq!((&tried["found"], &tried["moved"]), (&json!(3), &json!(3)));
    assert_eq!(
        tried["classes"],
        json!([{ "title": "shelf is empty", "messages": 2 }, { "title": "door is locked", "messages": 1 }])
    );
    assert_eq!(world.classes().await, [SHAPE]);

    let regrouping = teach(&world, "error", "/plantedverdict").await;
    // The class keeps its id with most of its messages.
    assert_eq!(regrouping["moved"], 1);
    assert_eq!(teach(&world, "error", "/plantedverdict").await, regrouping);
    assert_eq!(
        preview(&world, "error", "/plantedverdict").await["moved"],
        0
    );
    restart(&mut world, "").await;
    assert_eq!(world.until_regrouped().await, regrouping);
    world.park(&[job(4, "door is locked")]).await;
    assert_eq!(
        world.classes().await,
        ["2 × door is locked", "2 × shelf is empty"]
    );

    let (admin, auditor) = (world.acting("admin"), world.acting("auditor"));
    let listed = auditor.list("/fields").await;
    let sources = listed
        .iter()
        .map(|it| json!([it["pointer"], it["taught_by"]]));
    assert_eq!(
        Value::from_iter(sources),
        json!([["/orderId", null], ["/plantedverdict", "admin"]])
    );
    let removal = field("error", "/plantedverdict");
    admin.post("/fields/remove", removal.clone()).await.ok();
    world.until_classes(&["4 × No error known: job"]).await;
    admin
        .post("/fields/remove", removal)
        .await
        .refused(404, "was not taught");
    for action in ["field.add", "field.remove"] {
        assert_eq!(
            auditor.list(&format!("/audit?action={action}")).await.len(),
            1
        );
    }
}

#[tokio::test]
async fn a_taught_key_names_and_finds_messages_and_no_dump_shows_its_field() {
    let world = world_with_jobs().await;
    teach(&world, "business_key", "/plantedref").await;
    let queues = world.list("/queues").await;
    assert_eq!(
        queues[0]["business_keys"],
        json!(["/orderId", "/plantedref"])
    );
    let found = world.list(&searching("/messages", "key:ref2")).await;
    assert_eq!(found[0]["business_keys"], json!(["2", "ref2"]));

    let path = "/key-lists?queue=orders&key=/plantedref";
    let upload = world.acting("triager").request(Method::POST, path);
    let list = Reply::to(upload.body("ref1\nref3\n")).await.ok();
    assert_eq!(
        (&list["key"], &list["matching_parked"]),
        (&json!("/plantedref"), &json!(2))
    );
    assert_eq!(readable_in(&world.dump().await, &["plantedref"]), [""; 0]);
}

#[tokio::test]
async fn a_taught_mask_hides_everywhere_and_is_removed_only_by_name() {
    let (world, pointer) = (world_with_jobs().await, "/people/*/surname");
    let (admin, note) = (
        world.acting("admin"),
        json!({ "text": "Rang Quillfeather" }),
    );
    world
        .acting("triager")
        .post("/classes/1/notes", note)
        .await
        .ok();
    assert_eq!(
        preview(&world, "mask", pointer).await["examples"],
        json!(["Quillfeather"])
    );

    teach(&world, "mask", pointer).await;
    for path in ["/messages", "/messages/1", "/classes/1/timeline"] {
        assert!(
            !world.get(path).await.to_string().contains("Quillfeather"),
            "{path}"
        );
    }
    assert!(world.list("/messages?q=quillfeather").await.is_empty());

    let mut removal = field("mask", pointer);
    admin
        .post("/fields/remove", removal.clone())
        .await
        .refused(422, "`unmask`");
    removal["unmask"] = json!(true);
    admin.post("/fields/remove", removal).await.ok();
    world.until_regrouped().await;
    assert_eq!(world.list("/messages?q=quillfeather").await.len(), 3);
}

#[tokio::test]
async fn teaching_shows_nothing_that_is_masked() {
    let world = world_with_jobs().await;
    for role in ["business_key", "error", "kind"] {
        let tried = preview(&world, role, "/password").await;
        assert_eq!(
            (&tried["masked"], &tried["examples"]),
            (&json!(3), &json!([]))
        );
        teach(&world, role, "/password").await;
    }
    teach(&world, "mask", "/paidWith").await;
    for pointer in ["/password", "/paidWith"] {
        let mut key = field("business_key", pointer);
        let tried = preview(&world, "business_key", pointer).await;
        assert_eq!(
            (&tried["masked"], &tried["unmasked"]),
            (&json!(3), &json!(0))
        );
        key["unmask"] = json!(true);
        world.acting("admin").post("/fields", key).await.ok();
    }
    world.until_regrouped().await;

    assert_eq!(world.classes().await, [SHAPE]);
    for path in ["/messages", "/messages/1"] {
        let shown = world.get(path).await.to_string();
        assert!(
            !shown.contains("swordfish") && !shown.contains("41111111"),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn a_key_that_passes_for_a_card_is_counted_and_shows_only_once_that_is_agreed() {
    const LIKE_A_CARD: &str = "4611823905179";
    let world = World::start().await;
    let in_envelope = json!({
        "originalMessage": r#"{"seat":"4A"}"#, "error": { "message": "shelf is empty" }, "booking": LIKE_A_CARD,
    });
    let bookings = [LIKE_A_CARD, "4611823905170"].map(|id| letter(json!({ "booking": id })));
    world.park(&bookings).await;
    world.park(&[letter(in_envelope)]).await;

    let tried = preview(&world, "business_key", "/booking").await;
    assert_eq!(
        json!([tried["found"], tried["unmasked"], tried["examples"]]),
        json!([3, 2, ["4611823905170"]])
    );
    let browser = Browser::signed_in(&world, "admin").await;
    let path = "/fields/new?queue=orders&role=business_key&pointer=/booking";
    let page = browser.open(path).await.text;
    assert!(page.contains("2 masked values would show") && page.contains(r#"name="unmask""#));
    assert!(!page.contains(LIKE_A_CARD), "{page}");

    let (admin, mut key) = (world.acting("admin"), field("business_key", "/booking"));
    let refusal = admin.post("/fields", key.clone()).await;
    refusal.refused(422, "`unmask`");
    key["unmask"] = json!(true);
    admin.post("/fields", key).await.ok();
    world.until_regrouped().await;
    let search = searching("/messages", &format!("key:{LIKE_A_CARD}"));
    let found = world.list(&search).await;
    assert_eq!(found.len(), 2);
    assert_eq!(found[0]["business_keys"], json!([LIKE_A_CARD]));
    let events = world
        .acting("auditor")
        .list("/audit?action=field.add")
        .await;
    assert!(text(&events[0]["detail"]).contains(r#""unmask":true"#));
}

#[tokio::test]
async fn a_bad_pointer_is_refused_with_its_fault() {
    let world = World::start().await;
    let (admin, long) = (world.acting("admin"), "/a".repeat(101));
    for (role, pointer, fault) in [
        ("kind", "type", "starts with a slash"),
        ("kind", "/a\0", "control character"),
        ("kind", long.as_str(), "200 characters"),
        ("business_key", "/lines/*/sku", "one value"),
        (
            "mask",
            "/cards/4111111111111111/name",
            "looks like a secret",
        ),
    ] {
        admin
            .post("/fields", field(role, pointer))
            .await
            .refused(422, fault);
    }
}

#[tokio::test]
async fn only_an_admins_page_offers_the_fields_and_a_picked_index_becomes_a_star() {
    let world = world_with_jobs().await;
    let admin = Browser::signed_in(&world, "admin").await;
    let triager = Browser::signed_in(&world, "triager").await;
    let radio = r#"aria-label="/people/0/surname""#;
    assert!(admin.open("/messages/1").await.text.contains(radio));
    assert!(!triager.open("/messages/1").await.text.contains(radio));

    let path = "/fields/new?queue=orders&role=mask&at=%5B%22people%22,0,%22surname%22%5D";
    let page = admin.open(path).await.text;
    for words in [
        r#"value="/people/*/surname""#,
        "It is in 3 of 3",
        "Quillfeather",
    ] {
        assert!(page.contains(words), "{words}: {page}");
    }
}

#[tokio::test]
async fn the_config_names_errors_and_kinds_too() {
    let mut world = world_with_jobs().await;
    restart(&mut world, "kind = ['/people/*/surname']").await;
    world
        .until_classes(&["3 × No error known: Quillfeather"])
        .await;
    restart(&mut world, "error = ['/plantedverdict']").await;
    world
        .until_classes(&["1 × door is locked", "2 × shelf is empty"])
        .await;
}

/// `package shop; message Order { string NAME = 1; }`
fn descriptor_set(name: &str) -> Vec<u8> {
    let part =
        |number: u8, bytes: &[u8]| [&[(number << 3) | 2, bytes.len() as u8][..], bytes].concat();
    // Its number, and that it is an optional string.
    let field = [part(1, name.as_bytes()), vec![0x18, 1, 0x20, 1, 0x28, 9]].concat();
    let message = [part(1, b"Order"), part(2, &field)].concat();
    let file = [part(1, b"shop.proto"), part(2, b"shop"), part(4, &message)].concat();
    part(1, &file)
}

fn protobuf(file: &str, message: &str) -> String {
    format!("protobuf = {{ descriptor_set = '{file}', message = '{message}' }}")
}

#[tokio::test]
async fn only_a_change_of_the_protobuf_type_regroups_and_intake_goes_on() {
    let mut world = world_with_jobs().await;
    let config = protobuf("shop.binpb", "shop.Order");
    world.save("shop.binpb", descriptor_set("id"));
    restart(&mut world, &config).await;
    let first = world.until_regrouped().await;
    restart(&mut world, &config).await;
    world.park(&[job(4, "door is locked")]).await;
    assert_eq!(world.until_regrouped().await, first);

    world.save("shop.binpb", descriptor_set("reference"));
    restart(&mut world, &config).await;
    assert_eq!(world.until_regrouped().await["total"], 4);
}

#[tokio::test]
async fn a_bad_protobuf_type_stops_nixie_with_its_line() {
    let world = World::prepare("orders").await;
    world.save("shop.binpb", descriptor_set("id"));
    world.save("shop.proto", "syntax = \"proto3\";");
    world.save("huge.binpb", vec![0_u8; (8 << 20) + 1]);
    for (file, message, fault) in [
        (
            "missing.binpb",
            "shop.Order",
            "cannot read the descriptor set",
        ),
        ("shop.binpb", "shop.Refund", "shop.Refund"),
        ("shop.proto", "shop.Order", "--descriptor_set_out"),
        ("huge.binpb", "shop.Order", "at most 8 MiB"),
    ] {
        world.configure("", &protobuf(file, message));
        let Finished { status, error, .. } = world.run("serve").await;
        assert!(
            status == 2 && error.contains("line 8: ") && error.contains(fault),
            "{error}"
        );
    }
}
