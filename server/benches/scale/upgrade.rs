//! Upgrading a million messages from format 1, with a kill on the way.

use std::{fs, time::Duration};

use aws_lc_rs::{
    aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey},
    digest::{SHA256, digest},
    hmac,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use nixie_testkit::*;
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};
use tokio::{process::Command, time::sleep};

use crate::{report::Report, rig::*};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nixie/released");
const MESSAGES: u32 = 1_000_000;
/// Above the ids of the released database.
const FIRST_ID: u32 = 1000;
const KILL_AFTER: Duration = Duration::from_mins(4);

/// The digests are of no use to the upgrade, and only take their room.
const ADD: &str = "
    WITH new AS (
        SELECT * FROM unnest($1::bigint[], $2::text[], $3::bytea[], $4::jsonb[]) AS new (id, sqs_id, sealed, reading)
    ), own_classes AS (
        INSERT INTO classes (queue_id, fingerprint, fingerprint_version, edition, title, format, has_error, first_seen, last_seen)
        SELECT DISTINCT 1, reading ->> 'fingerprint', 1, 1, reading ->> 'title', 'context-envelope', true, now(), now() FROM new
        ON CONFLICT (queue_id, fingerprint) DO UPDATE SET edition = 1 RETURNING id AS class, fingerprint
    ), own_messages AS (
        INSERT INTO messages (id, queue_id, class_id)
        SELECT id, 1, class FROM new JOIN own_classes ON fingerprint = reading ->> 'fingerprint'
    )
    INSERT INTO arrivals (
        id, message_id, queue_id, sqs_message_id, aliases, class_id, key_id, sealed, format, remarks, sent_at, payload_digest,
        verbatim_digest, verbatim_size, original_digest, original_size, has_error, preview, business_keys, facets, terms
    )
    SELECT id, id, 1, sqs_id, '{}', class, current_key(), sealed, 'context-envelope', '{}', now(), sha256(sealed), sha256(sealed), 932,
        sha256(sealed), 800, true, reading ->> 'preview', reading -> 'keys', ARRAY(SELECT jsonb_array_elements_text(reading -> 'facets')),
        (reading ->> 'terms')::bigint[]
    FROM new JOIN own_classes ON fingerprint = reading ->> 'fingerprint'";

pub async fn run(report: &mut Report) {
    let mut world = rig().await;
    world.pair("payments.fifo").await;
    world.save(
        "nixie.toml",
        fs::read(format!("{RELEASED}/nixie.toml")).unwrap(),
    );
    load_format_1(&world).await;
    let per_message = async |world: &World| disk(world).await / f64::from(MESSAGES);
    report.note(
        "Bytes a message before, less the word index",
        per_message(&world).await,
    );

    let took = seconds(async {
        let mut killed = world.command("serve").spawn().unwrap();
        sleep(KILL_AFTER).await;
        killed.kill().await.unwrap();
        let unfinished = sqlx::query("SELECT FROM upgrade").fetch_optional(world.db.pool());
        assert!(
            unfinished.await.is_ok_and(|row| row.is_some()),
            "the kill missed the batches"
        );
        world.serve().await;
    })
    .await;
    report.note("Seconds to upgrade 1,000,000, killed once", took);
    report.note("Bytes a message afterwards", per_message(&world).await);
    report.memory("upgrading", peak_memory(&world));

    let tokens: Value =
        serde_json::from_slice(&fs::read(format!("{RELEASED}/tokens.json")).unwrap()).unwrap();
    let viewer = Caller::new(world.url(), text(&tokens["viewer"]));
    let found = viewer.get("/messages/count?q=order.placed").await.ok();
    assert_eq!(found["items"][0]["counts"]["parked"], MESSAGES, "{found}");
    let first = searching("/messages", &format!("customer-{FIRST_ID}@example.com"));
    assert_eq!(viewer.list(&first).await.len(), 1);
}

/// The released database, with the benchmark's messages added as that release stored them. Its word index is left out,
/// because filling it takes long and the upgrade only drops it.
async fn load_format_1(world: &World) {
    world
        .sql("DROP SCHEMA public, tower_sessions CASCADE; CREATE SCHEMA public")
        .await;
    let mut load = Command::new("sh");
    let script =
        r#"gzip -dc database.sql.gz | psql --no-psqlrc --quiet --set=ON_ERROR_STOP=1 "$0""#;
    load.args(["-c", script, &world.postgres.url()])
        .current_dir(RELEASED);
    let loaded = Finished::run(&mut load, "").await;
    assert_eq!(loaded.status, 0, "{}", loaded.error);
    world.sql("DROP INDEX arrivals_terms_idx").await;

    let mut db = PgConnection::connect(&world.postgres.url()).await.unwrap();
    for start in (FIRST_ID..FIRST_ID + MESSAGES).step_by(5000) {
        let (mut ids, mut sqs_ids, mut sealed, mut readings) = (vec![], vec![], vec![], vec![]);
        for id in start..start + 5000 {
            let letter = nixie_letters::Letter {
                body: outage(id).body,
                ..Default::default()
            };
            let random = format!("{:032x}", fastrand::u128(..));
            let sqs_id = [0..8, 8..12, 12..16, 16..20, 20..32]
                .map(|part| &random[part])
                .join("-");
            ids.push(i64::from(id));
            sealed.push(seal(&sqs_id, &letter));
            readings.push(reading(&letter));
            sqs_ids.push(sqs_id);
        }
        let add = sqlx::query(ADD)
            .bind(ids)
            .bind(sqs_ids)
            .bind(sealed)
            .bind(readings);
        add.execute(&mut db).await.unwrap();
    }
    world
        .sql("SELECT setval('arrivals_id_seq', max(id)) FROM arrivals")
        .await;
    world.sql("VACUUM ANALYZE").await;
}

fn seal(sqs_id: &str, letter: &nixie_letters::Letter) -> Vec<u8> {
    let secret = hmac::Key::new(hmac::HMAC_SHA256, &BASE64_STANDARD.decode(KEY).unwrap());
    let salt: [u8; 24] = std::array::from_fn(|_| fastrand::u8(..));
    let own = hmac::sign(&secret, &[&[1], &salt[..]].concat());
    let cipher = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, own.as_ref()).unwrap());
    let mut bytes = zstd::bulk::compress(&postcard::to_stdvec(letter).unwrap(), 1).unwrap();
    let nonce = Nonce::assume_unique_for_key([0; 12]);
    cipher
        .seal_in_place_append_tag(nonce, Aad::from(sqs_id), &mut bytes)
        .unwrap();
    [&salt[..], &bytes].concat()
}

fn reading(letter: &nixie_letters::Letter) -> Value {
    let pointers = nixie_letters::Pointers {
        business_keys: vec!["/orderId".into()],
        masked: vec![],
        ..Default::default()
    };
    let reading = nixie_letters::read(letter, &pointers);
    let terms = reading.terms.to_vec().into_iter().map(|term| {
        let hash = digest(&SHA256, term.as_bytes());
        i64::from_be_bytes(*hash.as_ref().first_chunk().unwrap()).to_string()
    });
    let (pointer, value) = &reading.business_keys[0];
    json!({
        "fingerprint": reading.fingerprint, "title": reading.title, "preview": reading.preview, "facets": reading.facets,
        "keys": [{ "pointer": pointer, "value": value }], "terms": format!("{{{}}}", Vec::from_iter(terms).join(",")),
    })
}
