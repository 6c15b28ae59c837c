//! The queries that run often read few rows of a large, lopsided database, whatever its statistics say.

use std::{fs, path::Path};

use nixie_testkit::World;
use serde_json::Value;
use sqlx::{AssertSqlSafe, PgConnection, Row};

/// A plan that has gone wrong reads at least 2,000 here.
const MOST_ROWS: f64 = 1500.0;

/// 20,000 messages, most of them in one class. A replay of 10,000 has sent 8,000, and 20 of the rest have a new class.
const FLOOD: &str = "
    SELECT pg_temp.arrive(102, 102, 41, 2000);
    SELECT pg_temp.arrive(101, 101, 2001, 18000);
    SELECT pg_temp.arrive(102, 103, 18001, 20000);
    SELECT pg_temp.replay(2, 2001, 10000, 12000);
    UPDATE arrivals SET class_id = 102 WHERE id BETWEEN 10001 AND 10020";

/// Statistics from when the replay had sent nothing. TRUNCATE keeps them, and leaves no dead rows to step over.
const ANALYSE_AS_REQUESTED: &str = "
    TRUNCATE sends;
    SELECT pg_temp.add_sends(2, 2001, 2000, 12000);
    ANALYZE messages, arrivals, sends;
    TRUNCATE sends;
    SELECT pg_temp.add_sends(1, 21, 25, 30);
    SELECT pg_temp.add_sends(2, 2001, 10000, 12000);
    SELECT pg_temp.follow_sends(2)";

/// A plan that Postgres has kept from when a table was tiny reads all of it in these, until the table is analysed.
const NEED_A_NEW_PLAN: &[&str] = &[
    "observers/alerts/sql/states_subjects.sql",
    "observers/alerts/sql/trackers_look.sql",
    "observers/live/sql/revision.sql",
    "replays/sends/sql/transition.sql",
];

/// The planner's settings in `Database::read`, under a queue's lock, and anywhere else.
const READ: &str = "SET LOCAL plan_cache_mode = force_custom_plan";
const LOCKED: &str = "SET LOCAL enable_seqscan = off";
const DEFAULT: &str = "";

/// Under a queue's lock, once Postgres has settled on one plan for all arguments.
const LOCKED_GENERIC: &str =
    "SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = force_generic_plan";

/// A file in the engine, its caller's settings, and its arguments.
const QUERIES: &[(&str, &str, &str)] = &[
    (
        "classes/causes/sql/arrivals_by_step.sql",
        READ,
        "NULL, '{101,0}', now() - interval '1 hour', 60",
    ),
    ("classes/causes/sql/sample_of_others.sql", READ, "102, 3500"),
    (
        "classes/failures/sql/of_arrivals.sql",
        LOCKED,
        "'{1,2}', '{5001,5002}', '{101,101}', '{f,f}'",
    ),
    (
        "classes/failures/sql/unmatched.sql",
        READ,
        "NULL, 99999, 50, NULL, NULL",
    ),
    (
        "classes/grouping/sql/arrivals_newest_messages.sql",
        LOCKED,
        "101, 99999, 50",
    ),
    (
        "classes/grouping/sql/moves_to_their_classes.sql",
        LOCKED,
        "pg_temp.ids(10001, 20)",
    ),
    (
        "classes/triage/sql/classes_list.sql",
        READ,
        "NULL, NULL, NULL, 'largest', NULL, NULL, 50, NULL, 'open', NULL, NULL, NULL",
    ),
    (
        "desk/discards/sql/obstacles_sort.sql",
        LOCKED,
        "pg_temp.ids(10001, 100), 'reserved', 'discard', 101",
    ),
    (
        "desk/discards/sql/states_set_state.sql",
        LOCKED,
        "pg_temp.ids(10001, 100), 'reserved', 'parked', false, 101",
    ),
    (
        "desk/intake/sql/upsert_messages.sql",
        LOCKED,
        "101, ARRAY[(5001, 101, NULL, now(), now(), true, NULL), (30001, 101, NULL, now(), now(), true, 'a')]::new_message[]",
    ),
    (
        "desk/notes/sql/entries_replays_of_message.sql",
        READ,
        "5001",
    ),
    ("foundation/keys/sql/keys_in_use.sql", DEFAULT, ""),
    (
        "messages/search/sql/matching.sql",
        READ,
        r#"pg_temp.filter('{"class": 101}'), enum_range(NULL::message_state), true, 17000, 50"#,
    ),
    (
        "messages/search/sql/matching.sql",
        READ,
        r#"pg_temp.filter('{"words": "10002"}'), enum_range(NULL::message_state), true, 99999, 50"#,
    ),
    (
        "messages/search/sql/matching.sql",
        READ,
        r#"pg_temp.filter('{"keys": [10003], "sqs_ids": [-5002]}'), enum_range(NULL::message_state), true, 99999, 50"#,
    ),
    (
        "messages/search/sql/matching.sql",
        READ,
        r#"pg_temp.filter('{"class": 101, "without_keys": [10003], "without_sqs_ids": [-5002]}'), enum_range(NULL::message_state), true, 17000, 50"#,
    ),
    ("desk/lookup/sql/failures.sql", READ, "NULL, 0"),
    ("desk/lookup/sql/not_searched.sql", READ, "'{103}', 45"),
    ("messages/search/sql/recent_arrivals.sql", READ, "NULL"),
    ("messages/search/sql/recent_by_queue.sql", READ, "NULL"),
    ("messages/sql/stored_load.sql", READ, "pg_temp.ids(5001, 1)"),
    (
        "messages/sql/summaries_load.sql",
        READ,
        "pg_temp.ids(5001, 50)",
    ),
    (
        "observers/alerts/sql/states_queues.sql",
        DEFAULT,
        "'{101,102,103}'",
    ),
    (
        "observers/alerts/sql/states_subjects.sql",
        DEFAULT,
        "'{101,102,103}'",
    ),
    (
        "observers/alerts/sql/trackers_look.sql",
        DEFAULT,
        "'{101,102,103}', 900, 45",
    ),
    (
        "observers/audit_review/sql/trail_list.sql",
        READ,
        "NULL, NULL, NULL, NULL, '{5001}', NULL, NULL, NULL, true, 50",
    ),
    ("observers/live/sql/revision.sql", READ, ""),
    (
        "replays/planning/sql/samples_of_classes.sql",
        READ,
        // The replay's class has thousands of dead index entries, which any plan would step over.
        "'{102,103}', 128, 'original-in-doubt'",
    ),
    (
        "replays/returns/sql/find.sql",
        LOCKED,
        "101, pg_temp.ids(-9100, 100), array_fill(2, '{100}'), pg_temp.ids(9001, 100), ARRAY[int8send(9001)], false",
    ),
    (
        "replays/sends/sql/chunk.sql",
        LOCKED,
        "2, 'waiting', 0, 0, NULL, 10",
    ),
    (
        "replays/sends/sql/of_messages.sql",
        LOCKED,
        "2, pg_temp.ids(10001, 20)",
    ),
    (
        "replays/sends/sql/transition.sql",
        LOCKED,
        "array_fill('waiting'::send_state, '{10}'), pg_temp.as_sent(2, 10001, 10)",
    ),
    ("replays/sends/sql/unanswered.sql", LOCKED, "2"),
    (
        "replays/sends/sql/waiting.sql",
        LOCKED_GENERIC,
        "2, 1, 10, false, 0",
    ),
    (
        "replays/sends/sql/waiting.sql",
        LOCKED,
        "2, 1, 10, false, 11000",
    ),
    (
        "replays/store/sql/views_sends.sql",
        READ,
        "2, NULL, 0, 0, 50, false, NULL, false",
    ),
    ("replays/store/sql/watches_failure_history.sql", READ, "101"),
    ("replays/store/sql/watches_failures.sql", READ, "2, 1, 101"),
];

async fn run(db: &mut PgConnection, statements: &str) {
    sqlx::raw_sql(AssertSqlSafe(statements))
        .execute(db)
        .await
        .unwrap_or_else(|error| panic!("{error} in {statements}"));
}

/// The most rows that one step of a plan returned or filtered out.
fn examined(plan: &Value) -> f64 {
    let number = |name: &str| plan[name].as_f64().unwrap_or(0.0);
    let each_loop = number("Actual Rows")
        + number("Rows Removed by Filter")
        + number("Rows Removed by Join Filter")
        + number("Rows Removed by Index Recheck");
    let steps = plan["Plans"].as_array().into_iter().flatten();
    steps
        .map(examined)
        .fold(each_loop * number("Actual Loops"), f64::max)
}

/// A running count of the rows and index entries read. Unlike a plan, it sees into functions and triggers.
async fn rows_read(db: &mut PgConnection) -> f64 {
    sqlx::query_scalar::<_, f64>(
        "SELECT sum(pg_stat_get_xact_tuples_returned(oid))::float8 FROM pg_class
         WHERE relnamespace = 'public'::regnamespace",
    )
    .fetch_one(db)
    .await
    .unwrap()
}

/// Runs each query and rolls it back. Describes those that read too much.
async fn wasteful(db: &mut PgConnection, statistics: &str) -> Vec<String> {
    let mut found = vec![];
    for (index, (file, settings, arguments)) in QUERIES.iter().enumerate() {
        let call = if arguments.is_empty() {
            format!("hot_{index}")
        } else {
            format!("hot_{index}({arguments})")
        };
        let explain = format!("EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) EXECUTE {call}");
        run(db, &format!("BEGIN; {settings}")).await;
        let before = rows_read(db).await;
        let row = sqlx::raw_sql(AssertSqlSafe(explain))
            .fetch_one(&mut *db)
            .await
            .unwrap_or_else(|error| panic!("{error} in {file}"));
        let read = rows_read(db).await - before;
        run(db, "ROLLBACK").await;

        let explained: Value = row.get(0);
        let plan = &explained[0]["Plan"];
        let rows = examined(plan).max(read);
        if rows > MOST_ROWS {
            found.push(format!(
                "{file} read {rows} rows with statistics {statistics}: {plan}"
            ));
        }
    }
    found
}

#[tokio::test]
async fn hot_queries_read_few_rows_with_fresh_or_stale_statistics() {
    let world = World::prepare("orders").await;
    let mut connection = world.db.pool().acquire().await.unwrap();
    let db: &mut PgConnection = &mut connection;
    run(db, include_str!("query_plans/seed.sql")).await;

    let engine = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/engine/src");
    for (index, (file, _, _)) in QUERIES.iter().enumerate() {
        let query = fs::read_to_string(engine.join(file)).expect(file);
        run(db, &format!("PREPARE hot_{index} AS {query}")).await;
    }
    // After five runs Postgres may keep a plan, which it has then made for small tables.
    for _ in 0..6 {
        wasteful(db, "of small tables").await;
    }

    run(db, FLOOD).await;
    let mut found = wasteful(db, "and plans from before the flood").await;
    found.retain(|finding| {
        !NEED_A_NEW_PLAN
            .iter()
            .any(|file| finding.starts_with(*file))
    });
    run(db, "DISCARD PLANS").await;
    found.extend(wasteful(db, "from before the flood").await);
    run(db, ANALYSE_AS_REQUESTED).await;
    found.extend(wasteful(db, "from before the first send").await);
    run(db, "ANALYZE").await;
    found.extend(wasteful(db, "that are fresh").await);
    assert!(found.is_empty(), "{}", found.join("\n\n"));
}
