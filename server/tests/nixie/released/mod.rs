//! A database that release 3e69364 made has to open whole, for good. Never make these files again:
//! when a test here fails, mend the migration. Only an answer that was changed on purpose is edited in `answers.jsonl`.
//!
//! The release ran with `nixie.toml` against the emulator, and was driven through its API. It began under
//! `OTHER_KEY` and was rotated to `KEY`. Then it was stopped with SIGTERM, and dumped with `pg_dump --no-owner`.
//! One thing was done in SQL: the pending requests expire in 2999, which no config allows.
//!
//! | Messages | Orders | What the release left |
//! | --- | --- | --- |
//! | 1, 2 | 101, 102 | Replay 1 edited both and completed. 2 came back. |
//! | 3 | 103 | It came back, and halted replay 2. |
//! | 4 | 104 | In doubt, from replay 3. |
//! | 5, 6 | 105, 106 | Discarded. The discard of 5 is confirmed. |
//! | 7 | | Erased. |
//! | 8 | 108 | Typed attributes, a masked field and a corrected note. Replay 4 of it was rejected. |
//! | 9, 10 | 109, 110 | Envelopes, whose classes are merged, with a note and an assignee. |
//! | 11 | 111 | Its class is held. |
//! | 12 | 112 | It has a reported failure. Another report matches no message. |
//! | 13 | | Not JSON. A rule gives it its class. |
//! | 14 to 16 | 114 to 116 | Replay 5 is pending, with a patch, and a key list that leaves 16 out. |
//! | 17 to 19 | 117, 117, 119 | Replay 6 is pending, with a patch, and warns of the duplicate key. |
//! | 20 to 25 | 120 to 125 | Replay 7 is running. Its canary passed, and the backlog guard waits behind 21 and 22. |
//! | 26 to 31 | 126 to 131 | FIFO, in two groups. Replay 8 is running, and the guard waits behind 26 and 27. |
//! | 32 | 132 | FIFO, parked in a third group, under a rule. |
//!
//! `checkpoints.jsonl` has one checkpoint by each key, and `evidence.zip` is of replay 1, by the first key.
//! `answers.jsonl` is what the release's API said just before it stopped, less repeats, the sentences that it words
//! afresh, and whatever depends on the config or the clock. `tokens.json` opens this database's accounts and nothing else.

use std::{fs, process::Stdio, time::Duration};

use nixie_testkit::*;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use crate::sealed::readable_in;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nixie/released");

fn saved(name: &str) -> Vec<u8> {
    fs::read(format!("{FOLDER}/{name}")).unwrap()
}

fn saved_lines(name: &str) -> Vec<Value> {
    let lines = serde_json::Deserializer::from_slice(&saved(name))
        .into_iter()
        .collect::<Result<_, _>>();
    lines.unwrap()
}

fn order(id: u32) -> Letter {
    letter(format!(
        r#"{{"orderId":{id},"total":1.10,"city":"Zürich","country":"UK"}}"#
    ))
}

fn edited(id: u32) -> Letter {
    letter(order(id).body.replace("UK", "GB"))
}

fn payment(id: u32) -> Letter {
    order(id).in_group(["even", "odd"][id as usize % 2])
}

fn typed() -> Letter {
    letter(
        "{ \"orderId\": 108,\n\t\"password\": \"hunter2\", \"n\": 123456789012345678901234567890 }",
    )
    .with("trace", "String", "ünï")
    .with("amount", "Number.cents", "110")
    .with("blob", "Binary.gzip", [0, 159, 255])
}

/// Today's Nixie on the release's database, and the FIFO source. Both sources still hold what the running replays had sent.
async fn upgraded() -> (World, Queue) {
    upgraded_after("").await
}

/// The same, after these statements in the release's own schema.
async fn upgraded_after(statements: &str) -> (World, Queue) {
    let (world, payments) = loaded(statements).await;
    (world.migrating().await, payments)
}

async fn released_dump() -> String {
    let mut gzip = Command::new("gzip");
    let unzip = gzip.args(["-dc", "database.sql.gz"]).current_dir(FOLDER);
    let dump = Finished::run(unzip, "").await;
    assert_eq!(dump.status, 0, "{}", dump.error);
    dump.out
}

/// Nixie has not seen this database yet.
async fn loaded(statements: &str) -> (World, Queue) {
    let world = World::prepare("orders").await;
    let (payments, _) = world.pair("payments.fifo").await;
    world.source.send(&[121, 122].map(order)).await;
    payments.send(&[126, 127].map(payment)).await;
    world.save("nixie.toml", saved("nixie.toml"));

    let tokens = &saved_lines("tokens.json")[0];
    let tokens = ["viewer", "triager", "approver", "auditor", "all"]
        .map(|name| (name, text(&tokens[name]).into()));
    let dump = format!("{}\nRESET search_path; {statements}", released_dump().await);
    let world = world.with_dump(&dump, tokens.into()).await;
    (world, payments)
}

/// Where `now` no longer says what `then` did. An object may have gained fields.
fn differences(place: &str, then: &Value, now: &Value) -> Vec<String> {
    match (then, now) {
        (Value::Object(fields), Value::Object(_)) => fields
            .iter()
            .flat_map(|(name, then)| differences(&format!("{place}.{name}"), then, &now[name]))
            .collect(),
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => (0..then.len())
            .flat_map(|at| differences(&format!("{place}[{at}]"), &then[at], &now[at]))
            .collect(),
        _ if then == now => vec![],
        // These now count from SQS's time of sending, which has whole seconds, and from the messages' own.
        (Value::String(then), Value::String(now))
            if (place.ends_with(".oldest_parked") || place.ends_with(".last_seen"))
                && then[..19] == now[..19] =>
        {
            vec![]
        }
        _ => vec![format!("{place} was {then}, and is {now}")],
    }
}

async fn succeeds(world: &World, arguments: &str) {
    let finished = world.run(arguments).await;
    assert_eq!(finished.status, 0, "{arguments}: {finished:?}");
}

/// Checks the trail against the release's checkpoints, both queues' books, and fresh evidence of every old replay.
async fn check_proof(world: &World) {
    world.save("checkpoints.jsonl", saved("checkpoints.jsonl"));
    succeeds(world, "audit verify --checkpoint checkpoints.jsonl").await;
    succeeds(world, "audit reconcile orders").await;
    succeeds(world, "audit reconcile payments").await;
    for replay in 1..=8 {
        let path = format!("/audit/evidence?replay={replay}");
        check_evidence(world, world.acting("auditor").download(&path).await, 1).await;
    }
}

/// With both verifiers, trusting only the key of this one of the release's checkpoints.
async fn check_evidence(world: &World, evidence: Vec<u8>, checkpoint: usize) {
    let checkpoints = saved_lines("checkpoints.jsonl");
    let key = text(&checkpoints[checkpoint]["public_key"]);
    world.save("evidence.zip", evidence);
    succeeds(
        world,
        &format!("audit verify --evidence evidence.zip --public-key {key}"),
    )
    .await;
    let mut python = Command::new(
        std::env::var("NIXIE_PYTHON").expect("./dev names a Python that has `cryptography`"),
    );
    python
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../docs/verify_evidence.py"
        ))
        .args(["evidence.zip", key])
        .current_dir(&world.folder);
    let verdict = Finished::run(&mut python, "").await;
    assert_eq!(verdict.status, 0, "{verdict:?}");
}

#[tokio::test]
async fn everything_reads_as_it_did_and_its_proof_holds() {
    let (world, _) = upgraded().await;
    let (all, mut changed) = (world.acting("all"), vec![]);
    for answer in saved_lines("answers.jsonl") {
        let (path, then) = (text(&answer[0]), &answer[1]);
        let now = match then.as_array() {
            Some(then) => {
                let mut items = all.list(path).await;
                // The trail goes on.
                if path == "/audit" {
                    items.truncate(then.len());
                }
                // A class's history has gained the merges into it.
                items.retain(|item| {
                    !item["summary"]
                        .as_str()
                        .is_some_and(|summary| summary.starts_with("merged class"))
                        || path == "/audit"
                });
                items.into()
            }
            None if path.ends_with("/reveal") => {
                all.post(path, json!({ "reason": "Comparing" })).await.ok()
            }
            None => all.get(path).await.ok(),
        };
        changed.extend(differences(path, then, &now));
    }
    assert!(changed.is_empty(), "{}", changed.join("\n"));
    assert_eq!(world.get("/classes/5").await["merged_into"], "4");

    let browser = Browser::signed_in(&world, "all").await;
    let pages = "/ /search?q=tax /affected /approvals /replays /replays/new?class=4 /in-doubt /key-lists/1 /queues /alerts \
        /failures /rules?queue=orders /audit /audit?key=102 /audit?tab=proof /settings?tab=people /settings?tab=keys \
        /files/messages.jsonl /files/audit.jsonl";
    let mut pages = Vec::from_iter(pages.split(' ').map(String::from));
    for kind in ["/messages", "/classes", "/replays"] {
        let items = all.list(kind).await;
        pages.extend(
            items
                .iter()
                .map(|item| format!("{kind}/{}", text(&item["id"]))),
        );
    }
    for path in pages {
        let page = browser.open(&path).await;
        assert_eq!(page.status, 200, "{path}: {}", page.text);
    }

    check_evidence(&world, saved("evidence.zip"), 0).await;
    check_proof(&world).await;
}

#[tokio::test]
async fn its_replays_finish_and_its_parked_messages_are_sent_byte_for_byte() {
    let (world, payments) = upgraded().await;
    let (consumer, fifo_consumer) = (world.source.accept_all(), payments.accept_all());
    for running in ["7", "8"] {
        let replay = world
            .until_state(&json!({ "id": running }), "completed")
            .await;
        assert_eq!(outcomes(&replay), [6, 0, 0]);
    }
    let mut expected = Vec::from_iter((121..=125).map(order));
    consumer.expect(&expected).await;
    let in_order = Vec::from_iter((126..=131).map(payment));
    fifo_consumer.expect(&in_order).await;
    let by_group = |mut letters: Vec<Letter>| {
        letters.sort_by(|a, b| a.group.cmp(&b.group));
        Vec::from_iter(letters.into_iter().map(Letter::unmarked))
    };
    assert_eq!(by_group(fifo_consumer.received()), by_group(in_order));

    // Revising reads the request that the release sealed.
    let (triager, approver) = (world.acting("triager"), world.acting("approver"));
    let revised = triager
        .post("/replays/6/revise", json!({ "leave_out": "duplicate_key" }))
        .await
        .ok();
    for pending in [world.get("/replays/5").await, revised] {
        world.approve(&pending).await.ok();
        world.until_state(&pending, "completed").await;
    }
    expected.extend([114, 115, 117, 119].map(edited));
    consumer.expect(&expected).await;

    let settlement = json!({ "sent": false, "reason": "Not in the consumer's log" });
    approver.post("/replays/3/settle", settlement).await.ok();
    triager.post("/messages/6/restore", json!({})).await.ok();
    let messages = ["2", "3", "4", "6", "8", "9", "10", "12", "13"];
    let rest = world
        .replay(json!({ "selection": { "messages": messages } }))
        .await;
    world.until_state(&rest, "completed").await;
    expected.extend([102, 103, 104, 106, 109, 110, 112].map(order));
    expected.extend([typed(), letter("<order id='113'/>\r\n")]);
    consumer.expect(&expected).await;
    check_proof(&world).await;
    let trail = world.acting("auditor").list("/audit").await;
    assert!(
        trail
            .iter()
            .all(|event| event["action"] != "database.restore"),
        "an upgrade was taken for a restore"
    );
}

#[tokio::test]
async fn a_stored_backlog_gets_its_age_and_a_merged_class_its_hold_back() {
    // What the release stored for a message of 13 days, and for holding class 5 before merging it into 4.
    let (world, _) = upgraded_after(
        "UPDATE arrivals SET sent_at = sent_at - interval '13 days' WHERE id = 13;
         UPDATE classes SET held_by = 2, hold_reason = 'Legal', hold_from = 5 WHERE id = 4;",
    )
    .await;
    let old = world.list(&searching("/messages", "age:>3d")).await;
    let old = old.iter().find(|message| message["id"] == "13").unwrap();
    assert_eq!(old["failed_at"], Value::Null);
    assert!(text(&old["sent_at"]).starts_with("2026-12-18"), "{old}");
    assert!(world.get("/messages/14").await["failed_at"].is_string());

    assert_eq!(world.get("/classes/4").await["hold"]["from"], "5");
    let part = world
        .acting("triager")
        .post("/classes/5/unmerge", json!({}))
        .await
        .ok();
    assert_eq!(part["hold"]["reason"], "Legal");
    assert_eq!(world.get("/classes/4").await["hold"], Value::Null);
}

#[tokio::test]
async fn its_classes_keep_their_ids_merges_and_holds_though_every_fingerprint_has_changed() {
    let older = "UPDATE classes SET fingerprint = 'old' || fingerprint WHERE rule_id IS NULL";
    let (world, _) = upgraded_after(older).await;
    let (tax, card) = ("cannot reach the tax backend", "card declined");
    world
        .park(&[order(201).failed_with(tax), order(202).failed_with(card)])
        .await;

    let merged = world.get("/classes/4").await;
    assert_eq!(
        (&merged["parked"], text(&merged["assignee"])),
        (&json!(3), "triager")
    );
    let held = world.get("/classes/6").await;
    assert_eq!(held["hold"]["reason"], "Finance is checking");
    assert_eq!(held["hold"]["messages"], 2);
    assert_eq!(held["nature"]["reason"], "The card is closed");
    assert_eq!(world.get("/classes/12").await["parked"], 1);

    let triager = world.acting("triager");
    let part = triager.post("/classes/5/unmerge", json!({})).await.ok();
    assert_eq!((text(&part["title"]), &part["parked"]), (tax, &json!(2)));
}

#[tokio::test]
async fn a_title_that_has_no_message_left_is_masked_again_until_a_new_mask_wipes_it() {
    let secret = "UPDATE classes SET title = 'no login with password=hunter2' WHERE id = 2";
    let (world, _) = upgraded_after(secret).await;
    let title = async || world.get("/classes/2").await["title"].clone();
    assert_eq!(title().await, "no login with password=[masked]");

    let street = json!({ "queue": "orders", "role": "mask", "pointer": "/street" });
    world.acting("all").post("/fields", street).await.ok();
    assert_eq!(title().await, "Class 2, whose messages are gone");
}

/// What the release's messages, errors, notes and reasons said, and the plain fingerprint of one class.
const SAID: [&str; 14] = [
    "Zürich",
    "country",
    "street",
    "tax service is down",
    "cannot reach the tax backend",
    "missing customerId",
    "timed out once",
    "Ships Monday",
    "The tax team knows",
    "Finance is checking",
    "The card is closed",
    "Old XML orders",
    "Fixed in 1.8.3",
    "206b41c2347a783e",
];

/// What the release's database happens to lack. Message 12 gets its failure by an alias.
const PLANT: &str = "
    UPDATE arrivals SET aliases = '{plantedalias}' WHERE id = 12;
    UPDATE failures SET message_id = CASE id WHEN 1 THEN 'plantedalias' ELSE 'plantedjob' END WHERE id <= 2;
    UPDATE api_tokens SET label = 'plantedlabel';
    INSERT INTO deliveries (alert_id, route, due_at, problem) VALUES (3, 'mail', NULL, '550 plantedrefusal');
    ANALYZE;";

#[tokio::test]
async fn failures_keep_their_ids_and_messages_and_tokens_their_labels() {
    let (world, _) = upgraded_after(PLANT).await;
    let reported = world.list(&searching("/messages", "customerId")).await;
    assert!(reported.iter().any(|message| message["id"] == "12"));
    let unmatched = world.list("/failures").await;
    assert!(
        unmatched
            .iter()
            .any(|one| one["message_id"] == "plantedjob")
    );
    let tokens = world.acting("all").list("/tokens").await;
    assert_eq!(tokens[0]["label"], "plantedlabel");

    let unkeyed = "SELECT FROM arrivals WHERE id_digest IS NULL
                   UNION SELECT FROM sends WHERE id_digest IS NULL AND sqs_message_id IS NOT NULL";
    let unkeyed = sqlx::query(unkeyed).fetch_optional(world.db.pool());
    assert!(unkeyed.await.unwrap().is_none());
}

#[tokio::test]
async fn nothing_readable_stays_in_a_dump_or_in_the_files_of_its_tables() {
    assert_eq!(readable_in(&released_dump().await, &SAID), SAID);
    let said = [&SAID[..], &["planted"]].concat();
    let (world, _) = upgraded_after(PLANT).await;
    assert_eq!(readable_in(&world.dump().await, &said), [""; 0]);

    world.sql("CHECKPOINT").await;
    let files = "SELECT DISTINCT relname || ' has ' || said FROM pg_class, pg_read_binary_file(pg_relation_filepath(oid)) AS file,
                 unnest($1::text[]) AS said WHERE pg_relation_filepath(oid) LIKE 'base/%' AND position(convert_to(said, 'UTF8') IN file) > 0
                 AND (oid > 16383 OR relname IN ('pg_statistic', 'pg_toast_2619'))";
    let files = sqlx::query_scalar::<_, String>(files).bind(said);
    assert_eq!(files.fetch_all(world.db.pool()).await.unwrap(), [""; 0]);
}

#[tokio::test]
async fn a_damaged_message_is_still_found_by_its_business_key() {
    let damage = "UPDATE arrivals SET sealed = sealed || 'x'::bytea WHERE id = 11";
    let (world, _) = upgraded_after(damage).await;
    let admin = world.acting("all");
    let preview = admin.post("/erasures/preview", json!({ "key": "111" }));
    assert_eq!(preview.await.ok()["messages"], 1);
}

#[tokio::test]
async fn an_upgrade_that_is_killed_again_and_again_loses_nothing() {
    let (mut world, _) = loaded("").await;
    for progress in ["sealing what is stored", "clearing old rows"] {
        let mut serve = world.command("serve");
        let mut nixie = serve.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(nixie.stderr.take().unwrap()).lines();
        while !lines.next_line().await.unwrap().unwrap().contains(progress) {}
        tokio::time::sleep(Duration::from_millis(20)).await;
        nixie.kill().await.unwrap();
    }
    world = world.migrating().await;
    assert_eq!(readable_in(&world.dump().await, &SAID), [""; 0]);
    assert_eq!(world.list("/messages").await.len(), 32);
    assert_eq!(
        world.list(&searching("/messages", "zürich")).await.len(),
        29
    );
    check_proof(&world).await;
}
