//! The procedures of docs/operations.md.

use nixie_testkit::*;
use reqwest::Method;
use serde_json::json;

/// Into an empty database at the same address.
async fn restore(world: &mut World) {
    world.kill().await;
    backups::restore_from_scratch(world).await;
}

/// Three orders are approved in the backup, and sent after it. Two more wait for approval.
async fn restored_behind_its_replay() -> (World, Consumer, serde_json::Value) {
    let mut world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..3)).await;
    let replay = world.request(json!({})).await.ok();
    world.park(&orders(3..5)).await;
    world.request(json!({})).await.ok();
    world
        .sql("UPDATE replays SET next_send_at = now() + interval '1 hour'")
        .await;
    world.approve(&replay).await.ok();
    backups::dump(&world).await;
    send_now(&world).await;
    world.until_state(&replay, "completed").await;
    restore(&mut world).await;
    send_now(&world).await;
    (world, consumer, replay)
}

async fn send_now(world: &World) {
    world
        .sql("UPDATE replays SET next_send_at = now(), due_at = now()")
        .await;
}

#[tokio::test]
async fn after_restore_and_a_list_of_applied_keys_apply_each_order_once() {
    let (mut world, consumer, replay) = restored_behind_its_replay().await;
    let mut command = world.command("after-restore");
    let prepared = Finished::run(command.env_remove("NIXIE_SECRET_KEY"), "").await;
    assert!(
        prepared.out.starts_with("Cancelled 2 unfinished replays."),
        "{prepared:?}"
    );
    assert_eq!(world.run("audit verify").await.status, 0);
    world.serve().await;
    assert_eq!(
        world.until_status(&replay, "restored from a backup").await["state"],
        "cancelled"
    );
    assert_eq!(world.counts().await, "parked 5");
    assert_eq!(world.list("/messages?q=key:4").await.len(), 1);

    let mut delivered = consumer.received().into_iter();
    let failed_again = delivered.find(|letter| letter.body == orders(2..3)[0].body);
    world.park(&[failed_again.unwrap()]).await;
    assert_eq!(world.counts().await, "parked 6", "its send is forgotten");

    let upload = world
        .acting("triager")
        .request(Method::POST, "/key-lists?queue=orders");
    let applied = Reply::to(upload.body("orderId\n0\n1\n")).await.ok();
    let rest = world
        .replay(json!({ "already_applied": applied["id"], "leave_out": ["duplicate_key"], "include": ["restored"] }))
        .await;
    assert!(text(&rest["id"]).parse::<u32>().unwrap() > 100_000);
    world.until_state(&rest, "completed").await;
    consumer
        .expect(&[orders(0..3), orders(2..5)].concat())
        .await;
}

#[tokio::test]
async fn every_parked_message_goes_back_into_sqs_as_it_arrived() {
    for (name, group) in [("orders", None), ("orders.fifo", Some("7".to_owned()))] {
        let mut world = World::prepare(name).await;
        let (_, keep) = world.pair(&name.replace("orders", "handover")).await;
        world.configure("", &format!("destinations = ['{}']", keep.url));
        world.serve().await;
        let letters = [
            letter("{not json").with("signature", "Binary", [0, 255]),
            letter(json!({ "orderId": 1, "password": "hunter2" })).failed_with("Timeout"),
            letter(r#"{"original":{"topic":"orders"},"error":"It holds no payload","attempts":3}"#),
        ]
        .map(|letter| Letter {
            group: group.clone(),
            ..letter
        });
        world.park(&letters).await;
        world
            .park(&[Letter {
                group: group.clone(),
                ..letter("Too late")
            }])
            .await;

        let request = format!(
            "request --queue orders --through 3 --send verbatim --destination {} --stages --rate 500 \
             --reason Leaving --cause-fixed --consumer-idempotent --json",
            keep.url.rsplit('/').next().unwrap()
        );
        let requested = world.replay_command("triager", &request).await;
        let replay = world
            .approve(&serde_json::from_str(&requested.out).unwrap())
            .await
            .ok();
        assert_eq!(replay["plan"]["left_out"], json!([]));
        world.until_counts("parked 1, replayed 3").await;
        world
            .until_replay(&replay, |replay| {
                replay["stages"][0]["watch_until"].is_string()
            })
            .await;
        let promote = format!("promote {} --reason Leaving", text(&replay["id"]));
        let promoted = world.replay_command("approver", &promote).await;
        assert!(promoted.out.contains("completed"), "{promoted:?}");
        world.kill().await;
        let left = world.run("audit reconcile orders").await;
        assert!(
            left.out
                .starts_with("4 taken in = 1 parked + 0 reserved + 3 replayed + 0 in doubt"),
            "{left:?}"
        );

        let consumer = keep.accept_all();
        consumer.expect(&letters).await;
        if group.is_some() {
            assert!(
                consumer
                    .received()
                    .into_iter()
                    .map(Letter::unmarked)
                    .eq(letters)
            );
        }
    }
}

#[tokio::test]
async fn shells_get_completions() {
    let world = World::prepare("orders").await;
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            world
                .run(&format!("completions {shell}"))
                .await
                .out
                .contains("after-restore")
        );
    }
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused() {
    let world = World::prepare("orders").await;
    world
        .sql("INSERT INTO _sqlx_migrations VALUES (9999, 'newer', now(), true, '', 0)")
        .await;
    let refused = world.run("serve").await;
    assert!(
        refused.status == 2 && refused.error.contains("no newer Nixie"),
        "{refused:?}"
    );
}
