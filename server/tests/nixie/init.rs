use std::fs;

use aws_sdk_sqs::types::MessageSystemAttributeName::ApproximateReceiveCount;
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

/// Runs it with no config in its way, and gives the queues of the one that it writes.
async fn init_anew(world: &World, more: &str) -> (Finished, Value) {
    fs::remove_file(world.folder.path().join("nixie.toml")).unwrap();
    let finished = init(world, more).await;
    assert_eq!(finished.status, 0, "{finished:?}");
    let config: Value = toml::from_str(&file(world, "nixie.toml")).unwrap();
    (finished, config["queues"].clone())
}

fn add_consumer(world: &World, queue: &str, function: &str) {
    let mapping = json!({
        "UUID": format!("{queue}-{function}"),
        "EventSourceArn": format!("arn:aws:sqs:us-east-1:000000000000:{queue}"),
        "FunctionArn": format!("arn:aws:lambda:us-east-1:000000000000:function:{function}"),
        "State": "Enabled",
    });
    world.cloud.add_mapping(mapping, 1);
}

/// Receives and hides what shows now, and gives each message's body and receive count.
async fn receive(queue: &Queue) -> Vec<(String, String)> {
    let request = queue.client.receive_message().queue_url(&queue.url);
    let request = request
        .max_number_of_messages(10)
        .visibility_timeout(60)
        .message_system_attribute_names(ApproximateReceiveCount);
    let messages = request.send().await.unwrap().messages.unwrap_or_default();
    Vec::from_iter(messages.into_iter().map(|message| {
        let count = message.attributes.unwrap()[&ApproximateReceiveCount].clone();
        (message.body.unwrap(), count)
    }))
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
async fn init_proposes_business_keys_and_leaves_the_messages_as_they_were() {
    let mut world = World::prepare("orders").await;
    let (_, fifo) = world.pair("payments.fifo").await;
    world.pair("quiet").await;
    let order = |n: u32| {
        let payload = json!({
            "requestId": format!("zebra-r{n}"),
            "buyer\"]\n[x]": { "customerId": format!("zebra-c{n}") },
            "orderId": format!("zebra-o{n}"),
        });
        letter(payload).failed_with("shelf is empty")
    };
    let payment = |n: u32| letter(json!({ "payment_ref": format!("zebra-p{n}") }));
    let payments = [(0, "a"), (1, "b"), (2, "a")].map(|(n, group)| payment(n).in_group(group));
    world.dlq.send(&Vec::from_iter((0..5).map(order))).await;
    fifo.send(&payments).await;

    let (_, queues) = init_anew(&world, "--no-sample").await;
    assert!(queues[0]["business_keys"].is_null());
    assert_eq!(world.proxy.calls("ReceiveMessage"), 0);

    let (finished, queues) = init_anew(&world, "").await;
    assert_eq!(
        [0, 1, 2].map(|index| queues[index]["business_keys"].clone()),
        [
            json!(["/orderId", "/buyer\"]\n[x]/customerId"]),
            json!(["/payment_ref"]),
            Value::Null
        ]
    );
    let config = file(&world, "nixie.toml");
    assert!(config.contains("# business_keys = [\"/orderId\"]"));
    assert!(finished.out.contains("receive counts rise"), "{finished:?}");
    assert!(!format!("{config}{finished:?}").contains("zebra"));

    let left = receive(&world.dlq).await;
    assert_eq!(Vec::from_iter(left.iter().map(|(_, n)| n)), ["2"; 5]);
    // The emulator shows only the head of each group.
    let mut heads = receive(&fifo).await;
    heads.sort();
    let first_two = payments.map(|one| (one.body, "2".to_owned()));
    assert_eq!(heads, first_two[..2]);

    serve(&mut world).await;
    assert_eq!(world.list("/queues").await.len(), 3);
}

#[tokio::test]
async fn init_samples_only_a_few_messages_of_a_deep_queue() {
    let world = World::prepare("orders").await;
    world.dlq.flood(&orders(0..100)).await;
    let (_, queues) = init_anew(&world, "").await;
    assert_eq!(queues[0]["business_keys"], json!(["/orderId"]));
    assert_eq!(world.proxy.calls("ReceiveMessage"), 2);
    assert_eq!(world.dlq.depth().await, 100);
}

#[tokio::test]
async fn init_receives_from_no_queue_where_that_could_do_harm() {
    let world = World::prepare("orders").await;
    let (_, chained) = world.pair("chained").await;
    let policy = json!({ "deadLetterTargetArn": "arn:aws:sqs:us-east-1:000000000000:orders-dlq", "maxReceiveCount": 1 });
    chained.set("RedrivePolicy", &policy.to_string()).await;
    let (_, consumed) = world.pair("consumed").await;
    add_consumer(&world, "consumed-dlq", "retry");
    let (_, busy) = world.pair("busy").await;
    busy.send(&orders(0..1)).await;
    receive(&busy).await;
    let sqs = world.sqs.client();
    let named = sqs.create_queue().queue_name("named-dlq").send().await;
    let named = Queue::new(sqs, named.unwrap().queue_url.unwrap());
    for queue in [&world.source, &chained, &consumed, &busy, &named] {
        queue.send(&orders(1..4)).await;
    }

    init_anew(&world, "").await;
    assert_eq!(world.proxy.calls("ReceiveMessage"), 0);
    let config = file(&world, "nixie.toml");
    for reason in [
        "it has its own redrive policy",
        "a Lambda function reads it",
        "something else is receiving from it",
        "it may be a live queue",
    ] {
        assert!(config.contains(reason), "{reason}: {config}");
    }
}

#[tokio::test]
async fn init_proposes_the_log_groups_of_lambda_consumers() {
    let world = World::prepare("orders").await;
    world.pair("quiet").await;
    add_consumer(&world, "orders", "checkout:live");
    add_consumer(&world, "orders", "audit");
    add_consumer(&world, "orders-dlq", "retry");
    world.cloud.set_log_group("audit", "/shop/audit");
    let (_, queues) = init_anew(&world, "").await;
    assert_eq!(
        queues[0]["log_groups"],
        json!(["/aws/lambda/checkout", "/shop/audit"])
    );
    assert!(queues[1]["log_groups"].is_null());
    assert_eq!(
        allowed(
            &file(&world, "nixie-iam-policy.json"),
            "logs:FilterLogEvents"
        ),
        [
            "log-group:/aws/lambda/checkout:*",
            "log-group:/shop/audit:*"
        ]
    );
}

#[tokio::test]
async fn a_proposal_that_is_denied_becomes_a_comment() {
    let world = World::prepare("orders").await;
    add_consumer(&world, "orders", "checkout:7");
    world.dlq.send(&orders(0..3)).await;
    for (action, key, comment) in [
        (
            "GetFunctionConfiguration",
            "log_groups",
            "# log_groups = [\"/aws/lambda/checkout\"]",
        ),
        ("ListEventSourceMappings", "log_groups", "Not looked up"),
        ("ReceiveMessage", "business_keys", "ReceiveMessage failed"),
    ] {
        world.proxy.clear();
        world.proxy.inject(action, Fault::Deny, usize::MAX);
        let (finished, queues) = init_anew(&world, "").await;
        assert!(finished.error.contains(action), "{finished:?}");
        assert!(queues[0][key].is_null(), "{action}");
        if key == "log_groups" {
            assert_eq!(queues[0]["business_keys"], json!(["/orderId"]), "{action}");
        }
        assert!(file(&world, "nixie.toml").contains(comment), "{action}");
    }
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
