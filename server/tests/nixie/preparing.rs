//! A large plan is written in chunks, and others get their turn between them.

use nixie_testkit::*;
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};

/// Three chunks and a part of a fourth.
const MESSAGES: u32 = 6100;

async fn flooded() -> World {
    let world = World::with("stale_after = '7 days'").await;
    world.dlq.flood(&orders(0..MESSAGES)).await;
    world.until_counts("parked 6100").await;
    world
}

/// Keeps a plan from getting past its second chunk, until it is closed. A pooled connection would be cut for idling.
async fn stall(world: &World) -> PgConnection {
    let mut db = PgConnection::connect(&world.postgres.url()).await.unwrap();
    let lock = "BEGIN; SELECT FROM messages WHERE id = (SELECT id FROM messages ORDER BY id OFFSET 3000 LIMIT 1) FOR NO KEY UPDATE";
    sqlx::raw_sql(lock).execute(&mut db).await.unwrap();
    db
}

/// Waits until a statement with these words waits for a lock.
async fn until_blocked(world: &World, words: &str) {
    let look = async || {
        let blocked = "SELECT count(*) FROM pg_stat_activity
            WHERE wait_event_type = 'Lock' AND datname = current_database() AND strpos(query, $1) > 0";
        let blocked = sqlx::query_scalar::<_, i64>(blocked).bind(words);
        blocked.fetch_one(world.db.pool()).await.unwrap()
    };
    until(look, |&blocked| blocked > 0).await;
}

async fn until_stalled(world: &World) -> Value {
    until_blocked(world, "UPDATE ").await;
    let look = async || world.list("/replays?state=preparing").await;
    until(look, |found| !found.is_empty()).await.remove(0)
}

/// Runs `act` between two chunks of what `ask` requests. Gives both replies.
async fn meanwhile(
    world: &World,
    ask: impl Future<Output = Reply>,
    act: impl AsyncFnOnce(&Value) -> Reply,
) -> (Reply, Reply) {
    let stalling = stall(world).await;
    tokio::join!(ask, async {
        let replay = until_stalled(world).await;
        let go_on = async {
            until_blocked(world, "FROM queues").await;
            stalling.close().await.unwrap();
        };
        tokio::join!(act(&replay), go_on).0
    })
}

/// Gives the replay that `ask` had begun.
async fn hang_up_midway(world: &World, ask: impl Future<Output = Reply>) -> Value {
    tokio::select! {
        reply = ask => panic!("it was not held up: {reply:?}"),
        replay = until_stalled(world) => replay,
    }
}

fn edited() -> Value {
    json!({ "patch": [{ "op": "add", "path": "/mended", "value": true }] })
}

async fn revise(world: &World, replay: &Value) -> Reply {
    let path = format!("{}/revise", path_of(replay));
    let triager = world.acting("triager");
    triager.post(&path, json!({ "leave_out": "stale" })).await
}

async fn act(world: &World, path: &str) -> Reply {
    let triager = world.acting("triager");
    triager.post(path, json!({ "reason": "Agreed" })).await
}

#[tokio::test]
async fn a_large_plan_shows_its_progress_and_is_finished_though_its_caller_hangs_up() {
    let world = flooded().await;
    let stalling = stall(&world).await;
    let replay = hang_up_midway(&world, world.request(json!({}))).await;
    assert_eq!(
        json!([replay["prepared"], replay["digest"], replay["new_outcome"]]),
        json!([2000, "", false])
    );
    let browser = Browser::signed_in(&world, "approver").await;
    let page = browser.open(&path_of(&replay)).await;
    assert!(page.text.contains("2,000 of 6,100 messages reserved"));

    stalling.close().await.unwrap();
    let replay = world.until_state(&replay, "pending").await;
    assert_eq!(replay["prepared"], Value::Null);
    assert_eq!(world.counts().await, "reserved 6100");

    world.control(&replay, "reject").await.ok();
    world.until_counts("parked 6100").await;
    let consumer = world.source.accept_all();
    let replay = world.replay(json!({ "stages": [1, 2500] })).await;
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(0..MESSAGES)).await;
}

#[tokio::test]
async fn what_people_do_between_chunks_is_respected() {
    let world = flooded().await;
    let ask = || world.request(json!({}));

    let cancel = async |replay: &Value| world.control(replay, "cancel").await;
    let (asked, cancelled) = meanwhile(&world, ask(), cancel).await;
    asked.refused(409, "was cancelled while its plan was being prepared");
    let cancelled = cancelled.ok();
    world
        .until_replay(&cancelled, |replay| {
            replay["counts"]["not_sent"] == MESSAGES
        })
        .await;
    assert_eq!(world.counts().await, "parked 6100");

    let last = sqlx::query_scalar::<_, i64>("SELECT max(id) FROM messages");
    let last = last.fetch_one(world.db.pool()).await.unwrap();
    let discard = async |_: &Value| act(&world, &format!("/messages/{last}/discard")).await;
    let (asked, discarded) = meanwhile(&world, ask(), discard).await;
    discarded.ok();
    asked.refused(409, "not all are still parked");
    world.until_counts("parked 6099, discarded 1").await;

    let class = world.class("").await;
    let hold = async |_: &Value| act(&world, &format!("{class}/hold")).await;
    let (asked, held) = meanwhile(&world, ask(), hold).await;
    held.ok();
    world.approve(&asked.ok()).await.refused(409, "is on hold");
    world.check_records().await;
}

#[tokio::test]
async fn a_plan_that_a_crash_cuts_short_is_finished_in_its_requesters_name() {
    let mut world = flooded().await;
    let stalling = stall(&world).await;
    let replay = hang_up_midway(&world, world.request(json!({ "stages": [1] }))).await;
    world.kill().await;
    stalling.close().await.unwrap();

    world.serve().await;
    world.end_leases().await;
    let replay = world.until_state(&replay, "pending").await;
    assert_eq!(world.counts().await, "reserved 6100");
    let auditor = world.acting("auditor");
    let requests = auditor.list("/audit?action=replay.request").await;
    assert_eq!(requests.len(), 1);
    assert_eq!(requests[0]["actor"], "triager");
    assert!(text(&requests[0]["credential"]).starts_with("token/"));

    let consumer = world.source.accept_all();
    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(0..MESSAGES)).await;
    world.check_records().await;
}

#[tokio::test]
async fn a_cut_connection_only_delays_the_answer_and_keeps_the_edits() {
    let world = flooded().await;
    let stalling = stall(&world).await;
    let (asked, ()) = tokio::join!(world.request(edited()), async {
        until_stalled(&world).await;
        let cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE wait_event_type = 'Lock' AND datname = current_database() AND strpos(query, 'WITH reserved') > 0";
        until_blocked(&world, "WITH reserved").await;
        world.sql(cut).await;
        stalling.close().await.unwrap();
    });
    let replay = asked.ok();
    assert_eq!(replay["state"], "pending");
    assert_eq!(world.counts().await, "reserved 6100");
    world.approve(&replay).await.ok();
}

#[tokio::test]
async fn a_plan_whose_requester_has_lost_the_role_is_undone() {
    let world = flooded().await;
    let stalling = stall(&world).await;
    let (asked, replay) = tokio::join!(world.request(json!({})), async {
        let replay = until_stalled(&world).await;
        world
            .sql("UPDATE accounts SET roles = '{viewer}' WHERE name = 'triager'")
            .await;
        stalling.close().await.unwrap();
        replay
    });
    asked.refused(409, "triager may no longer request");
    world.until_status(&replay, "may no longer request").await;
    world.until_counts("parked 6100").await;
}

#[tokio::test]
async fn an_erasure_undoes_a_plan_that_a_worker_has_taken_over_and_no_part_stays() {
    let mut world = flooded().await;
    let stalling = stall(&world).await;
    let replay = hang_up_midway(&world, world.request(edited())).await;
    world.kill().await;
    stalling.close().await.unwrap();
    world
        .sql("UPDATE replays SET due_at = now() + interval '1 hour'")
        .await;
    world.serve().await;
    world
        .approve(&replay)
        .await
        .refused(409, "You cannot approve a replay that is");

    let admin = world.acting("admin");
    let parked = world.get("/messages?state=parked&limit=1").await;
    let mut erasure = json!({ "key": parked["items"][0]["business_keys"][0] });
    let preview = admin.post("/erasures/preview", erasure.clone()).await.ok();
    erasure["digest"] = preview["digest"].clone();
    erasure["reason"] = json!("Asked");
    admin.post("/erasures", erasure).await.ok();

    world.end_leases().await;
    world
        .until_status(&replay, "not all are still parked")
        .await;
    world.until_counts("parked 6099, discarded 1").await;
    let left = async || {
        let left = "SELECT (SELECT count(*) FROM plan_parts) + (SELECT count(request) FROM replays)
            + (SELECT count(*) FROM edits e WHERE NOT EXISTS (SELECT FROM sends WHERE edit_id = e.id))";
        let left = sqlx::query_scalar::<_, i64>(left);
        left.fetch_one(world.db.pool()).await.unwrap()
    };
    until(left, |&left| left == 0).await;
}

#[tokio::test]
async fn a_large_revision_takes_all_of_the_request_or_leaves_it_standing() {
    let mut world = flooded().await;
    world
        .sql("UPDATE messages SET sent_at = now() - interval '8 days' WHERE id = 1")
        .await;
    let first = world.request(json!({})).await.ok();

    let stalling = stall(&world).await;
    let revision = hang_up_midway(&world, revise(&world, &first)).await;
    world.kill().await;
    stalling.close().await.unwrap();
    world
        .sql("UPDATE replays SET due_at = now() + interval '1 hour'")
        .await;
    world.serve().await;
    world.approve(&first).await.refused(409, "is being revised");
    world.control(&revision, "cancel").await.ok();
    world.end_leases().await;
    let standing = world
        .until_replay(&first, |replay| replay["revised_as"].is_null())
        .await;
    assert_eq!(
        json!([standing["state"], standing["counts"], standing["classes"]]),
        json!(["pending", first["counts"], first["classes"]])
    );
    assert_eq!(world.counts().await, "reserved 6100");

    let stalling = stall(&world).await;
    let second = hang_up_midway(&world, revise(&world, &first)).await;
    world.kill().await;
    stalling.close().await.unwrap();
    world.serve().await;
    world.end_leases().await;
    let second = world.until_state(&second, "pending").await;
    assert_eq!(second["revises"], first["id"]);
    assert_eq!(world.counts().await, "parked 1, reserved 6099");
    world.until_state(&first, "cancelled").await;
    world.approve(&second).await.ok();
}

#[tokio::test]
async fn a_restore_puts_all_of_a_half_revised_request_in_doubt_and_it_is_settled_in_chunks() {
    let mut world = flooded().await;
    world
        .sql("UPDATE messages SET sent_at = now() - interval '8 days' WHERE id = 1")
        .await;
    let first = world.request(json!({})).await.ok();
    let stalling = stall(&world).await;
    let revision = hang_up_midway(&world, revise(&world, &first)).await;
    world.kill().await;
    stalling.close().await.unwrap();

    world
        .sql(r#"UPDATE database_identity SET identity = identity || '{"database": "0"}'"#)
        .await;
    world.serve().await;
    world.until_counts("in_doubt 6100").await;
    world.until_status(&revision, "was restored").await;
    let standing = world.get(&path_of(&first)).await;
    assert_eq!(standing["counts"]["in_doubt"], MESSAGES);

    let path = format!("{}/settle", path_of(&first));
    let settlement = json!({ "sent": false, "expected": MESSAGES, "reason": "By the log" });
    world.acting("approver").post(&path, settlement).await.ok();
    assert_eq!(world.counts().await, "parked 6100");
    let auditor = world.acting("auditor");
    assert_eq!(auditor.list("/audit?action=replay.settle").await.len(), 4);
    world.check_records().await;
}

#[tokio::test]
async fn a_draft_from_before_a_restore_was_noticed_is_refused() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    let mut noticing = world.db.pool().begin().await.unwrap();
    let mark = sqlx::query("UPDATE queues SET restored_at = now(), restore_is_settled = false");
    mark.execute(&mut *noticing).await.unwrap();

    let has_drafted = async || {
        let storing = "SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
            WHERE datname = current_database() AND relation = 'plan_parts'::regclass AND mode = 'RowExclusiveLock')";
        let storing = sqlx::query_scalar::<_, bool>(storing);
        storing.fetch_one(world.db.pool()).await.unwrap()
    };
    let (asked, ()) = tokio::join!(world.request(json!({})), async {
        until(has_drafted, |&has| has).await;
        noticing.commit().await.unwrap();
    });
    asked.refused(409, "A restore of the database has just been noticed");
    assert_eq!(world.counts().await, "parked 3");
}

#[tokio::test]
async fn a_large_stage_reaches_the_audit_trail_after_its_cancel() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    let replay = world.replay(json!({ "observe_seconds": 3600 })).await;
    world
        .until_replay(&replay, |replay| replay["counts"]["sent"] == 3)
        .await;
    world.control(&replay, "pause").await.ok();
    world.sql("UPDATE stages SET size = 1000000").await;

    world.control(&replay, "cancel").await.ok();
    world.check_records().await;
    world.until_stage_is_recorded().await;
    let auditor = world.acting("auditor");
    let stages = auditor.list("/audit?action=replay.stage").await;
    assert_eq!(stages.len(), 1);
    assert!(text(&stages[0]["detail"]).contains(r#""sent":3"#));
    world.check_records().await;
}
