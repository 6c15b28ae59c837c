use std::fs;

use nixie_sandbox::{Fault, Sqs};
use nixie_testkit::*;
use serde_json::{Value, json};

const ROLE: &str = "arn:aws:iam::000000000000:role/team/nixie";

async fn init(world: &World, more: &str) -> Finished {
    Finished::run(
        world
            .command(format!("init {more}").trim())
            .env_remove("DATABASE_URL"),
        "",
    )
    .await
}

fn file(world: &World, name: &str) -> String {
    fs::read_to_string(world.folder.path().join(name)).unwrap()
}

/// The names at the end of the resources that a policy allows an action on.
fn allowed(policy: &str, action: &str) -> Vec<String> {
    let policy: Value = serde_json::from_str(policy).unwrap();
    let statements = policy["Statement"].as_array().unwrap().iter();
    let allowing = statements.filter(|statement| {
        statement["Action"]
            .as_array()
            .unwrap()
            .contains(&json!(action))
    });
    let resources = allowing.flat_map(|statement| {
        statement["Resource"]
            .as_array()
            .cloned()
            .unwrap_or(vec![statement["Resource"].clone()])
    });
    resources
        .map(|arn| text(&arn).splitn(6, ':').last().unwrap().into())
        .collect()
}

/// Serves the config that init wrote, on a free port.
async fn serve(world: &mut World) {
    world.write_config(&file(world, "nixie.toml").replacen(":8080", ":0", 1));
    world.serve().await;
}

#[tokio::test]
async fn init_writes_a_config_that_serves_and_the_least_policy_for_it() {
    let mut world = World::prepare("orders").await;
    world.pair("orders.fifo").await;
    world.source.set("KmsMasterKeyId", "1234abcd").await;
    let sqs = world.sqs.client();
    sqs.tag_queue()
        .queue_url(&world.dlq.url)
        .tags("owner", "check\"out\n[x]")
        .send()
        .await
        .unwrap();
    for name in ["thumbnails-dead-letters", "jobs"] {
        sqs.create_queue().queue_name(name).send().await.unwrap();
    }
    let refused = init(&world, "").await;
    assert!(
        refused.status == 2 && refused.error.contains("nixie.toml exists"),
        "{refused:?}"
    );

    fs::remove_file(world.folder.path().join("nixie.toml")).unwrap();
    let finished = init(&world, "").await;
    assert!(
        finished.status == 0 && finished.out.contains("3 dead-letter queues"),
        "{finished:?}"
    );
    assert!(file(&world, "nixie.toml").contains("# name = \"thumbnails-dead-letters\""));
    let policy = file(&world, "nixie-iam-policy.json");
    assert_eq!(
        allowed(&policy, "sqs:DeleteMessage"),
        ["orders-dlq", "orders-dlq.fifo"]
    );
    assert_eq!(
        allowed(&policy, "sqs:SendMessage"),
        ["orders", "orders.fifo"]
    );
    assert_eq!(allowed(&policy, "kms:Decrypt"), ["key/1234abcd"]);
    assert!(allowed(&policy, "cloudwatch:PutMetricData").is_empty());

    serve(&mut world).await;
    let queues = world.list("/queues").await;
    assert_eq!(
        Vec::from_iter(queues.iter().map(|queue| text(&queue["name"]))),
        ["orders", "orders-2"]
    );
    assert_eq!(queues[0]["owner"], "check\"out\n[x]");
    world.dlq.send(&orders(0..1)).await;
    world.until_counts("parked 1").await;
    world.dlq.until_depth(1).await;

    world.configure(
        "",
        "functions = ['refund']\nlog_groups = ['/aws/lambda/refund']\n[cloudwatch]",
    );
    assert_eq!(init(&world, "--policy-only").await.status, 0);
    let policy = file(&world, "nixie-iam-policy.json");
    let actions = [
        "lambda:InvokeFunction",
        "logs:FilterLogEvents",
        "cloudwatch:PutMetricData",
        "sqs:StartMessageMoveTask",
    ];
    assert_eq!(
        actions.map(|action| allowed(&policy, action).join(" ")),
        ["function:refund", "log-group:/aws/lambda/refund:*", "*", ""]
    );
}

#[tokio::test]
async fn init_writes_nothing_if_it_may_not_look() {
    let world = World::prepare("orders").await;
    world.proxy.inject("ListQueues", Fault::Deny, usize::MAX);
    let finished = init(&world, "--config new.toml").await;
    assert!(
        finished.status == 1 && finished.error.contains("sqs:ListQueues"),
        "{finished:?}"
    );
    assert!(!world.folder.path().join("new.toml").exists());
}

#[tokio::test]
async fn a_queue_in_another_region_and_account_is_found_taken_in_and_replayed() {
    let (mut world, abroad) = (World::prepare("orders").await, Sqs::start().await.unwrap());
    world
        .cloud
        .add_account(ROLE, "agreed", "eu-west-1", &abroad)
        .unwrap();
    let pair = abroad.create_pair("refunds", 1, 1).await.unwrap();
    let (source, dlq) = (
        Queue::new(abroad.client(), pair.source),
        Queue::new(abroad.client(), pair.dlq),
    );
    fs::remove_file(world.folder.path().join("nixie.toml")).unwrap();
    let finished = init(
        &world,
        &format!("--region eu-west-1 --role {ROLE} --external-id agreed"),
    )
    .await;
    assert!(
        finished.status == 0 && finished.error.is_empty(),
        "{finished:?}"
    );
    assert_eq!(
        allowed(&file(&world, "nixie-iam-policy.json"), "sts:AssumeRole"),
        ["role/team/nixie"]
    );
    assert_eq!(
        allowed(
            &file(&world, "nixie-iam-policy-000000000000-team-nixie.json"),
            "sqs:SendMessage"
        ),
        ["refunds"]
    );

    serve(&mut world).await;
    let consumer = source.consume(|_| false);
    source.send(&orders(0..2)).await;
    until(
        async || world.list("/messages?queue=refunds").await,
        |messages| messages.len() == 2,
    )
    .await;
    dlq.until_depth(2).await;
    drop(consumer);

    // Its role is remembered after it has left the config.
    world.kill().await;
    world.configure("", "");
    world.serve().await;
    let consumer = source.accept_all();
    world
        .replay(json!({ "selection": { "queue": "refunds" } }))
        .await;
    consumer.expect(&orders(0..2)).await;
}
