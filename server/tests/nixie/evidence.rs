//! Evidence, checked offline by Nixie and by the verifier in docs/.

use std::{
    collections::BTreeMap,
    io,
    io::{Cursor, Write},
};

use nixie_testkit::*;
use serde_json::{Value, json};
use tokio::process::Command;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

pub type Files = BTreeMap<String, String>;

pub fn unzip(bytes: Vec<u8>) -> Files {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let read = |index| {
        let file = zip.by_index(index).unwrap();
        (file.name().into(), io::read_to_string(file).unwrap())
    };
    (0..5).map(read).collect()
}

fn zip(files: &Files) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(vec![]));
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The exit status of each verifier. Neither has a database or a secret.
async fn verdicts(world: &World, evidence: &[u8], key: &str) -> [i32; 2] {
    world.save("evidence.zip", evidence);
    let mut own = world.command(&format!(
        "audit verify --evidence evidence.zip --public-key {key}"
    ));
    own.env_remove("DATABASE_URL")
        .env_remove("NIXIE_SECRET_KEY")
        .env_remove("NIXIE_CONFIG");
    let mut python = Command::new(
        std::env::var("NIXIE_PYTHON").expect("./dev names a Python that has `cryptography`"),
    );
    python
        .args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/verify_evidence.py"),
            "evidence.zip",
            key,
        ])
        .current_dir(&world.folder);
    let verdicts = [
        Finished::run(&mut own, "").await,
        Finished::run(&mut python, "").await,
    ];
    println!("{verdicts:?}");
    verdicts.map(|verdict| verdict.status)
}

async fn public_key(world: &World) -> String {
    text(&world.acting("auditor").get("/audit/standing").await.ok()["public_key"]).into()
}

#[tokio::test]
async fn evidence_of_a_replay_verifies_offline_and_shows_nothing_else() {
    let world = World::start().await;
    let _consumer = world.source.accept_all();
    world.park(&orders(48113..48116)).await;
    let replay = world
        .request(json!({ "stages": [1], "reason": "Fixed <b>für</b> good" }))
        .await
        .ok();
    world
        .acting("triager")
        .post("/classes/1/notes", json!({ "text": "Unrelated" }))
        .await
        .ok();
    world.approve(&replay).await.ok();
    world.until_state(&replay, "completed").await;

    let (evidence, key) = (
        world
            .acting("auditor")
            .download("/audit/evidence?replay=1")
            .await,
        public_key(&world).await,
    );
    assert_eq!(verdicts(&world, &evidence, &key).await, [0, 0]);
    assert_eq!(
        verdicts(&world, &evidence, &key.chars().rev().collect::<String>()).await,
        [1, 1]
    );
    assert_eq!(
        verdicts(&world, &evidence[..evidence.len() / 2], &key).await,
        [2, 1]
    );

    let files = unzip(evidence);
    let hidden: Value =
        serde_json::from_str(files["events.jsonl"].lines().nth(1).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(hidden.as_object().unwrap().keys()).len(),
        2,
        "{hidden}"
    );
    assert!(
        files
            .values()
            .all(|text| !text.contains("Unrelated") && !text.contains("note.add"))
    );
    assert_eq!(files["outcomes.jsonl"].lines().count(), 3);
    for words in [
        "Fixed &lt;b&gt;für",
        "approver",
        "passed",
        "48115",
        text(&replay["digest"]),
    ] {
        assert!(
            files["summary.html"]
                .to_lowercase()
                .contains(&words.to_lowercase()),
            "{words}: {}",
            files["summary.html"]
        );
    }

    assert_eq!(verdicts(&world, &zip(&files), &key).await, [0, 0]);
    let mut doubled = files.clone();
    doubled.insert("summary.htmL".into(), "Approved by the board".into());
    let mut doubled = zip(&doubled);
    while let Some(at) = doubled.windows(5).position(|bytes| bytes == b".htmL") {
        doubled[at + 4] = b'l';
    }
    assert_eq!(verdicts(&world, &doubled, &key).await, [1, 1]);
    for (name, old, new) in [
        ("events.jsonl", r#""actor":"approver""#, r#""actor":"both""#),
        ("outcomes.jsonl", "sent", "refused"),
        ("summary.html", "48115", "48116"),
        ("manifest.json", "replay 1", "replay 2"),
        ("extra.txt", "", "Approved by the board"),
    ] {
        let mut changed = files.clone();
        let file = changed.entry(name.into()).or_default();
        *file = file.replacen(old, new, 1);
        assert_eq!(
            verdicts(&world, &zip(&changed), &key).await,
            [1, 1],
            "{name}"
        );
    }
}

#[tokio::test]
async fn evidence_of_a_period_keeps_to_the_auditors_queues_and_is_refused_of_a_changed_trail() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    world
        .acting("triager")
        .post("/classes/1/notes", json!({ "text": "Looking" }))
        .await
        .ok();
    let (all_time, key) = (
        "/audit/evidence?from=2020-01-01&until=2999-01-01",
        public_key(&world).await,
    );
    let (auditor, of_orders) = (
        world.acting("auditor"),
        world.person("local", "auditor:orders").await,
    );
    for (caller, path, note, account) in [
        (&auditor, all_time, true, true),
        (&of_orders, all_time, true, false),
        (
            &auditor,
            "/audit/evidence?from=2020-01-01&until=2020-12-31",
            false,
            false,
        ),
    ] {
        let evidence = caller.download(path).await;
        assert_eq!(verdicts(&world, &evidence, &key).await, [0, 0]);
        let events = &unzip(evidence)["events.jsonl"];
        assert_eq!(
            [events.contains("Looking"), events.contains("account.add")],
            [note, account]
        );
    }
    auditor
        .get("/audit/evidence?from=2020-01-01")
        .await
        .refused(422, "both");
    world
        .tamper("UPDATE audit_events SET actor = 'admin' WHERE seq = 2")
        .await;
    auditor.get(all_time).await.refused(409, "at event 2");
}
