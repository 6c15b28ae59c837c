//! Tampering with the trail as a superuser of the database.

use aws_lc_rs::digest::{SHA256, digest};
use nixie_testkit::*;
use serde_json::{Value, json};

const TABLES: [&str; 9] = [
    "audit_events",
    "audit_reasons",
    "audit_head",
    "audit_checkpoints",
    "stage_outcomes",
    "message_events",
    "sends",
    "approvals",
    "replays",
];

/// Events 16 to 21 are notes, 22 to 25 are a replay, whose stage is 24, and 26 is a discard.
async fn with_history() -> World {
    let mut world = World::start().await;
    let _consumer = world.source.accept_all();
    world.park(&orders(0..2)).await;
    let triager = world.acting("triager");
    let notes = (0..6).map(|_| triager.post("/classes/1/notes", json!({ "text": "At once" })));
    for reply in futures::future::join_all(notes).await {
        reply.ok();
    }
    world
        .until_state(&world.replay(json!({})).await, "completed")
        .await;
    world.park(&orders(2..3)).await;
    triager
        .post("/messages/3/discard", json!({ "reason": "A test" }))
        .await
        .ok();
    world.kill().await;
    world
        .sql(&String::from_iter(TABLES.map(|table| {
            format!("CREATE TABLE kept_{table} AS TABLE {table};")
        })))
        .await;
    world
}

async fn put_back(world: &World) {
    let refill = |table| {
        format!(
            "DELETE FROM {table}; INSERT INTO {table} OVERRIDING SYSTEM VALUE TABLE kept_{table}"
        )
    };
    world.tamper(&TABLES.map(refill).join(";")).await;
}

#[track_caller]
fn names(verdict: Finished, seq: i64) {
    assert!(
        verdict.status == 1 && verdict.error.contains(&format!("at event {seq}:")),
        "{verdict:?}"
    );
}

#[tokio::test]
async fn the_database_refuses_to_change_the_trail() {
    let world = with_history().await;
    world.run("audit checkpoint").await;
    for (table, column) in
        TABLES
            .into_iter()
            .zip(["actor", "text", "hash", "checkpoint", "state", "seq"])
    {
        for statement in [
            format!("UPDATE {table} SET {column} = {column}"),
            format!("DELETE FROM {table}"),
            format!("TRUNCATE {table} CASCADE"),
        ] {
            let refusal = sqlx::raw_sql(sqlx::AssertSqlSafe(&*statement))
                .execute(world.db.pool())
                .await
                .expect_err(&statement);
            assert!(
                refusal.to_string().contains("append-only"),
                "{statement}: {refusal}"
            );
        }
    }
}

#[tokio::test]
async fn verify_names_the_first_event_that_was_tampered_with() {
    let world = with_history().await;
    assert!(
        world
            .run("audit verify")
            .await
            .out
            .contains("whole: 26 events")
    );
    let copy_as = |seq| {
        format!(
            "INSERT INTO audit_events SELECT {seq}, at, actor, credential, action, subject, queue, detail, reason_digest, salt, hash FROM audit_events WHERE seq = 3"
        )
    };
    let make_room = "UPDATE audit_events SET seq = -seq - 1 WHERE seq >= 9; UPDATE audit_events SET seq = abs(seq)";
    for (tampering, seq) in [
        (
            "UPDATE audit_events SET actor = 'viewer' WHERE seq = 15",
            15,
        ),
        (
            "UPDATE audit_events SET at = at + interval '1 microsecond' WHERE seq = 3",
            3,
        ),
        ("UPDATE audit_events SET queue = NULL WHERE seq = 23", 23),
        (
            "UPDATE audit_reasons SET text = unsealed('Never said') WHERE seq = 17",
            17,
        ),
        (
            "UPDATE audit_reasons SET text = text || '\\x00'::bytea WHERE seq = 17",
            17,
        ),
        ("DELETE FROM audit_reasons WHERE seq = 16", 16),
        ("DELETE FROM audit_events WHERE seq = 1", 1),
        ("DELETE FROM audit_events WHERE seq = 5", 5),
        ("DELETE FROM audit_events WHERE seq > 18", 19),
        (&copy_as(0), 0),
        (&copy_as(27), 27),
        (&format!("{make_room}; {}", copy_as(9)), 9),
        (
            "UPDATE audit_events SET seq = seq - 35 WHERE seq IN (17, 18); UPDATE audit_events SET seq = abs(seq)",
            17,
        ),
        (
            "UPDATE stage_outcomes SET state = 'refused' WHERE message_id = 2",
            24,
        ),
        ("DELETE FROM stage_outcomes WHERE message_id = 1", 24),
        ("UPDATE audit_events SET actor = 'both' WHERE seq = 23", 23),
        ("UPDATE approvals SET approver_id = 7", 22),
        ("UPDATE replays SET requester_id = 7", 22),
        (
            "UPDATE replays SET plan = jsonb_set(plan, '{approvers}', '0')",
            22,
        ),
        ("UPDATE replays SET whole_plan = unsealed(plan::text)", 22),
        ("UPDATE message_events SET message_id = 1", 26),
        (
            "UPDATE sends SET sqs_message_id = 'another' WHERE message_id = 1",
            24,
        ),
        (
            "UPDATE sends SET state = 'released' WHERE message_id = 1",
            24,
        ),
    ] {
        println!("{tampering}");
        world.tamper(tampering).await;
        names(world.run("audit verify").await, seq);
        names(world.run("audit checkpoint").await, seq);
        put_back(&world).await;
    }
    assert_eq!(world.run("audit verify").await.status, 0);
}

#[tokio::test]
async fn an_auditor_verifies_with_no_key_and_a_role_that_only_reads() {
    let world = with_history().await;
    world.save("kept.json", world.run("audit checkpoint").await.out);
    world
        .sql("CREATE ROLE reader LOGIN IN ROLE pg_read_all_data")
        .await;
    for arguments in [
        "audit verify --checkpoint kept.json",
        "audit reconcile orders",
    ] {
        let mut command = world.command(arguments);
        command
            .env_remove("NIXIE_SECRET_KEY")
            .env("DATABASE_URL", world.postgres.url() + "&user=reader");
        let verdict = Finished::run(&mut command, "").await;
        assert_eq!(verdict.status, 0, "{verdict:?}");
        assert_eq!(
            verdict.out.contains("Not checked: that reasons"),
            arguments.contains("verify")
        );
    }
}

/// Makes every hash fit again, as anyone can who has read docs/evidence.md.
async fn rewrite(world: &World) {
    let hash_of = |fields: &[&[u8]]| {
        let framed = fields
            .iter()
            .flat_map(|field| [&(field.len() as u64).to_be_bytes()[..], field].concat());
        digest(&SHA256, &Vec::from_iter(framed)).as_ref().to_vec()
    };
    let events: Vec<(Vec<u8>, Vec<String>, Vec<u8>)> = sqlx::query_as(
        "SELECT salt, ARRAY[seq::text, (extract(epoch FROM at) * 1e6)::bigint::text, actor, credential, action, subject, coalesce(queue, ''), detail],
             coalesce(reason_digest, '') FROM audit_events ORDER BY seq",
    )
    .fetch_all(world.db.pool())
    .await
    .unwrap();
    let mut hash = vec![];
    for (salt, texts, reason) in events {
        let fields = Vec::from_iter(
            [&*salt]
                .into_iter()
                .chain(texts.iter().map(String::as_bytes))
                .chain([&*reason]),
        );
        hash = hash_of(&[&hash, &hash_of(&fields)]);
        let hex = hex::encode(&hash);
        world
            .tamper(&format!(
                "UPDATE audit_events SET hash = '\\x{hex}' WHERE seq = {}",
                texts[0]
            ))
            .await;
    }
    world.tamper("UPDATE audit_head SET (seq, hash) = (SELECT seq, hash FROM audit_events ORDER BY seq DESC LIMIT 1)").await;
}

#[tokio::test]
async fn only_a_checkpoint_shows_a_cut_tail_or_a_full_rewrite() {
    let world = with_history().await;
    let checkpoint = world.run("audit checkpoint").await.out;
    world.save("kept.json", &checkpoint);
    let against_it = async || world.run("audit verify --checkpoint kept.json").await;
    assert!(against_it().await.out.contains("Up to event 26"));

    for (tampering, seq) in [
        ("DELETE FROM audit_events WHERE seq > 21", 22),
        ("UPDATE audit_events SET actor = 'both' WHERE seq = 15", 26),
    ] {
        world
            .tamper(&format!("{tampering}; DELETE FROM audit_checkpoints"))
            .await;
        rewrite(&world).await;
        let alone = world.run("audit verify").await;
        assert!(
            alone.status == 0 && alone.out.contains("Not checked"),
            "{alone:?}"
        );
        names(against_it().await, seq);
        put_back(&world).await;
    }

    world.save(
        "kept.json",
        checkpoint.replace(r#""seq":26"#, r#""seq":21"#),
    );
    assert!(
        against_it()
            .await
            .error
            .contains("changed after it was signed")
    );
    world.save(
        "kept.json",
        World::start().await.run("audit checkpoint").await.out,
    );
    names(against_it().await, 15);
    let stranger = World::prepare("orders").await;
    world.save(
        "kept.json",
        Finished::run(
            stranger
                .command("audit checkpoint")
                .env("NIXIE_SECRET_KEY", OTHER_KEY),
            "",
        )
        .await
        .out,
    );
    assert!(against_it().await.error.contains("another key"));
}

#[tokio::test]
async fn checkpoints_reach_the_log_and_the_alert_routes_and_a_change_raises_an_alert() {
    let (world, chat) = (
        World::prepare("orders").await,
        nixie_sandbox::Receiver::start().await.unwrap(),
    );
    world.configure(
        &format!("{PUBLIC_URL}\ncheckpoint_every = '1s'"),
        &chat_route(&chat),
    );
    let world = world.serving().await;
    let strings = |post: &Value| String::from_iter(strings_in(post));
    world.save("chat.txt", strings(&until_posted(&chat, 1).await[0]));
    world.save("nixie.log", world.nixie.as_ref().unwrap().log());
    world.save(
        "download.json",
        Browser::signed_in(&world, "auditor")
            .await
            .open("/files/checkpoint.json")
            .await
            .text,
    );
    for file in ["chat.txt", "nixie.log", "download.json"] {
        let verdict = world
            .run(&format!("audit verify --checkpoint {file}"))
            .await;
        assert!(
            verdict.out.contains("it is what was signed"),
            "{file}: {verdict:?}"
        );
    }

    world
        .tamper("UPDATE audit_events SET actor = 'admin' WHERE seq = 2")
        .await;
    assert!(
        text(&world.until_firing(&["trail_changed"]).await[0]["detail"]).contains("at event 2")
    );
    let page = Browser::signed_in(&world, "auditor")
        .await
        .open("/audit")
        .await;
    assert!(page.text.contains("changed at event 2"));
}

fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        _ => vec![],
    }
}
