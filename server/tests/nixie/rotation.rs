use nixie_testkit::*;
use serde_json::json;

async fn serve_with(world: &mut World, key: &str, old: &str) {
    let mut command = world.command("serve");
    world.nixie = Some(
        Nixie::start(
            command
                .env("NIXIE_SECRET_KEY", key)
                .env("NIXIE_OLD_SECRET_KEYS", old),
        )
        .await,
    );
}

async fn until_sealed(world: &World, holds: impl Fn(&[u64]) -> bool) {
    let records = async || {
        Vec::from_iter(
            world
                .acting("admin")
                .list("/keys")
                .await
                .iter()
                .map(|key| key["records"].as_u64().unwrap()),
        )
    };
    until(records, |records| holds(records)).await;
}

#[tokio::test]
async fn a_rotation_that_is_stopped_halfway_loses_nothing() {
    let mut world = World::start().await;
    world.dlq.flood(&orders(0..700)).await;
    world.until_counts("parked 700").await;
    let patch = json!([{ "op": "add", "path": "/country", "value": "GB" }]);
    let edited = world
        .request(json!({ "selection": { "q": "key:0" }, "patch": patch }))
        .await
        .ok();
    world.save("before.json", world.run("audit checkpoint").await.out);
    world.kill().await;
    // The second batch fails, so the stop comes halfway for certain.
    world
        .sql(
            "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                 IF (SELECT count(*) FROM arrivals WHERE key_id = 1) < 100 THEN RAISE 'not yet'; END IF; RETURN NULL; END $$;
             CREATE TRIGGER hold_back AFTER UPDATE OF sealed ON arrivals EXECUTE FUNCTION refuse()",
        )
        .await;
    serve_with(&mut world, OTHER_KEY, KEY).await;
    world.park(&orders(700..701)).await;
    until_sealed(&world, |records| records == [200, 503]).await;
    world.kill().await;
    let too_soon = Finished::run(
        world.command("serve").env("NIXIE_SECRET_KEY", OTHER_KEY),
        "",
    )
    .await;
    assert!(
        too_soon.status != 0 && too_soon.error.contains("NIXIE_OLD_SECRET_KEYS"),
        "{too_soon:?}"
    );
    assert!(
        Finished::run(world.command("keys").env_remove("NIXIE_SECRET_KEY"), "")
            .await
            .out
            .contains("current key: 200 records")
    );

    world.sql("DROP TRIGGER hold_back ON arrivals").await;
    serve_with(&mut world, OTHER_KEY, KEY).await;
    until_sealed(&world, |records| records == [0, 703]).await;
    world.kill().await;
    serve_with(&mut world, OTHER_KEY, "").await;
    let consumer = world.source.accept_all();
    world.approve(&edited).await.ok();
    world.replay(json!({})).await;
    let first = letter(orders(0..1)[0].body.replace('}', r#","country":"GB"}"#));
    consumer
        .expect(&[orders(1..701), vec![first]].concat())
        .await;
    let verdict = Finished::run(
        world
            .command("audit verify --checkpoint before.json")
            .env("NIXIE_SECRET_KEY", OTHER_KEY),
        "",
    )
    .await;
    assert_eq!(verdict.status, 0, "{verdict:?}");
}

#[tokio::test]
async fn processes_swap_keys_one_at_a_time_and_a_returned_message_is_still_known() {
    let mut world = World::prepare("orders").await;
    serve_with(&mut world, KEY, OTHER_KEY).await;
    world.park(&orders(0..2)).await;
    world.replay(json!({ "selection": { "q": "key:0" } })).await;
    world.source.until_depth(1).await;

    let earlier = world.nixie.take().unwrap();
    serve_with(&mut world, OTHER_KEY, KEY).await;
    let _still_broken = world.source.consume(|_| false);
    world.until_counts("parked 2").await;
    until_sealed(&world, |records| records[0] == 0).await;
    let viewer = Caller::new(&earlier.url, &world.acting("viewer").token);
    assert!(
        viewer
            .get("/messages/2")
            .await
            .ok()
            .to_string()
            .contains("order.placed")
    );
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=key.rotate")
            .await
            .len(),
        1
    );
}

#[tokio::test]
async fn a_saved_search_moves_to_the_new_key() {
    let mut world = World::start().await;
    let keys = Vec::from_iter((70_000..70_300).map(|key| key.to_string())).join(" ");
    let saved = world
        .acting("viewer")
        .post("/search", json!({ "q": keys }))
        .await
        .ok();
    world.kill().await;
    serve_with(&mut world, OTHER_KEY, KEY).await;
    until_sealed(&world, |records| records == [0, 1]).await;
    let again = world.get(&searching("/search", text(&saved["q"]))).await;
    assert_eq!(again["keys"], saved["keys"]);
}
