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
    let left = async || {
        sqlx::query_scalar::<_, i64>("SELECT count(*) FROM arrivals WHERE key_id = 1")
            .fetch_one(world.db.pool())
            .await
            .unwrap()
    };
    until(left, |left| *left == 200).await;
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
            .contains("Still to be moved to the current key")
    );

    world.sql("DROP TRIGGER hold_back ON arrivals").await;
    serve_with(&mut world, OTHER_KEY, KEY).await;
    until_sealed(&world, |records| records[0] == 0 && records[1] >= 703).await;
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

#[tokio::test]
async fn notes_titles_and_reasons_still_read_once_the_old_key_is_dropped() {
    let mut world = World::start().await;
    world.park(&orders(0..2)).await;
    let (note, reason) = ("Ask Wilhelmina", "Refunded to Bartholomew");
    world
        .acting("triager")
        .post("/classes/1/notes", json!({ "text": note }))
        .await
        .ok();
    let patch = json!([{ "op": "add", "path": "/loyaltyTier", "value": "gold" }]);
    let replay = world
        .request(json!({ "reason": reason, "patch": patch }))
        .await
        .ok();
    let title = world.get("/classes/1").await["title"].clone();
    let dump = world.dump().await;
    for said in [reason, "loyaltyTier"] {
        assert!(
            !dump.contains(said) && !dump.contains(&hex::encode(said)),
            "{said}"
        );
    }
    world.kill().await;

    // While one row is locked, the rest move, and that row's text alone keeps the old key needed.
    let mut holder = world.db.pool().begin().await.unwrap();
    sqlx::raw_sql(
        "SET LOCAL idle_in_transaction_session_timeout = 0; SELECT FROM audit_reasons LIMIT 1 FOR UPDATE",
    )
    .execute(&mut *holder)
    .await
    .unwrap();
    serve_with(&mut world, OTHER_KEY, KEY).await;
    let its_salt_and_text = 2;
    until_sealed(&world, |records| records[0] == its_salt_and_text).await;
    world.kill().await;
    holder.rollback().await.unwrap();
    let too_soon =
        Finished::run(world.command("keys").env("NIXIE_SECRET_KEY", OTHER_KEY), "").await;
    assert!(
        too_soon.error.contains("NIXIE_OLD_SECRET_KEYS"),
        "{too_soon:?}"
    );

    serve_with(&mut world, OTHER_KEY, KEY).await;
    until_sealed(&world, |records| records[0] == 0).await;
    world.kill().await;
    serve_with(&mut world, OTHER_KEY, "").await;
    assert_eq!(world.get("/classes/1").await["title"], title);
    let timeline = json!(world.list("/classes/1/timeline").await).to_string();
    assert!(
        timeline.contains(note) && timeline.contains(reason),
        "{timeline}"
    );
    let approved = world.approve(&replay).await.ok();
    assert_eq!(approved["plan"], replay["plan"]);
    let auditor = world.acting("auditor");
    let requests = auditor.list("/audit?action=replay.request").await;
    assert_eq!(requests[0]["reason"], reason);
    assert!(auditor.get("/audit/verify").await.ok()["flaw"].is_null());
}
