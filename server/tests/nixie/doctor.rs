use std::collections::HashMap;

use aws_sdk_sqs::types::QueueAttributeName;
use nixie_sandbox::Fault;
use nixie_testkit::*;
use serde_json::{Value, json};

const AGE: &str = "ApproximateAgeOfOldestMessage";
const VISIBLE: &str = "ApproximateNumberOfMessagesVisible";
const FORTNIGHT: &str = "1209600";

struct Visit {
    status: i32,
    findings: Vec<Value>,
}

impl Visit {
    /// With no database, key or config.
    async fn to(world: &World) -> Self {
        let mut command = world.command("doctor --json");
        for variable in ["DATABASE_URL", "NIXIE_SECRET_KEY", "NIXIE_CONFIG"] {
            command.env_remove(variable);
        }
        Self::of(Finished::run(&mut command, "").await)
    }

    fn of(finished: Finished) -> Self {
        let report: Value =
            serde_json::from_str(&finished.out).unwrap_or_else(|_| panic!("{finished:?}"));
        Self {
            status: finished.status,
            findings: report["findings"].as_array().unwrap().clone(),
        }
    }

    fn lines(&self) -> Vec<String> {
        let line = |finding: &Value| {
            ["severity", "check", "queue"]
                .map(|field| text(&finding[field]))
                .join(" ")
        };
        self.findings.iter().map(line).collect()
    }

    fn message(&self, index: usize) -> &str {
        text(&self.findings[index]["message"])
    }
}

/// Does what a fix's commands say to SQS.
async fn apply(world: &World, finding: &Value) {
    let (words, sqs) = (
        shlex::split(text(&finding["fix"])).unwrap(),
        world.sqs.client(),
    );
    for command in words.split(|word| word == "&&") {
        let option =
            |name: &str| &command[command.iter().position(|word| word == name).unwrap() + 1];
        let given: HashMap<String, String> = serde_json::from_str(option("--attributes")).unwrap();
        let attributes = Some(
            given
                .into_iter()
                .map(|(name, value)| (QueueAttributeName::from(&*name), value))
                .collect(),
        );
        match &*command[2] {
            "create-queue" => drop(
                sqs.create_queue()
                    .queue_name(option("--queue-name"))
                    .set_attributes(attributes)
                    .send()
                    .await
                    .unwrap(),
            ),
            _ => drop(
                sqs.set_queue_attributes()
                    .queue_url(option("--queue-url"))
                    .set_attributes(attributes)
                    .send()
                    .await
                    .unwrap(),
            ),
        }
    }
}

fn redrive_to(name: &str, receives: u32) -> String {
    json!({ "deadLetterTargetArn": format!("arn:aws:sqs:us-east-1:000000000000:{name}"), "maxReceiveCount": receives }).to_string()
}

/// Nothing is wrong with `orders` but that it has no alarms.
async fn unwatched_world() -> World {
    let world = World::prepare("orders").await;
    world
        .source
        .set("RedrivePolicy", &redrive_to("orders-dlq", 5))
        .await;
    world.dlq.set("MessageRetentionPeriod", FORTNIGHT).await;
    world
        .sqs
        .client()
        .tag_queue()
        .queue_url(&world.source.url)
        .tags("Owner", "checkout")
        .send()
        .await
        .unwrap();
    world
}

async fn sound_world() -> World {
    let world = unwatched_world().await;
    world.cloud.add_queue_alarm("orders", AGE);
    world.cloud.add_queue_alarm("orders-dlq", VISIBLE);
    world
}

#[tokio::test]
async fn doctor_names_each_mistake_worst_first_and_only_reads() {
    let world = World::prepare("enrolments").await;
    world.source.set("MessageRetentionPeriod", FORTNIGHT).await;
    let visit = Visit::to(&world).await;
    assert_eq!(visit.status, 1);
    assert_eq!(
        visit.lines(),
        [
            "loss dlq-retention enrolments-dlq",
            "disruption max-receive-count enrolments",
            "silence no-alarm enrolments",
            "silence no-alarm enrolments-dlq",
            "silence no-owner enrolments-dlq",
        ]
    );
    assert!(
        visit
            .message(0)
            .contains("for 4 days, and its source enrolments for 14 days")
    );
    assert_eq!(
        ["ReceiveMessage", "SetQueueAttributes", "TagQueue"]
            .map(|action| world.proxy.calls(action)),
        [0; 3]
    );

    let report = Finished::run(
        world
            .command("doctor --terraform")
            .env_remove("NIXIE_CONFIG"),
        "",
    )
    .await;
    assert!(
        report.out.starts_with("CAN LOSE MESSAGES (1)")
            && report.out.contains("message_retention_seconds = 1209600"),
        "{report:?}"
    );
}

#[tokio::test]
async fn a_queue_whose_failures_have_nowhere_to_go_is_mended_by_its_fix() {
    let world = sound_world().await;
    let sqs = world.sqs.client();
    sqs.create_queue()
        .queue_name("jobs.fifo")
        .attributes(QueueAttributeName::FifoQueue, "true")
        .send()
        .await
        .unwrap();
    let (_, deleted) = world.pair("emails").await;
    sqs.delete_queue()
        .queue_url(&deleted.url)
        .send()
        .await
        .unwrap();

    let visit = Visit::to(&world).await;
    assert_eq!(
        visit.lines()[..2],
        ["loss missing-dlq emails", "loss no-dlq jobs.fifo"]
    );
    for finding in &visit.findings[..2] {
        apply(&world, finding).await;
    }
    let visit = Visit::to(&world).await;
    assert_eq!(visit.status, 0, "{:?}", visit.lines());
    assert!(
        visit
            .lines()
            .contains(&"silence no-alarm jobs-dlq.fifo".into())
    );
}

#[tokio::test]
async fn a_dead_letter_queue_with_its_own_redrive_policy_is_named() {
    let world = sound_world().await;
    world
        .sqs
        .client()
        .create_queue()
        .queue_name("last")
        .attributes(QueueAttributeName::MessageRetentionPeriod, FORTNIGHT)
        .send()
        .await
        .unwrap();
    world.dlq.set("RedrivePolicy", &redrive_to("last", 2)).await;
    assert_eq!(
        Visit::to(&world).await.lines()[0],
        "disruption dlq-redrive orders-dlq"
    );
}

#[tokio::test]
async fn an_alarm_counts_only_on_the_right_metric_and_with_an_action() {
    let dimensions = json!([{ "Name": "QueueName", "Value": "orders-dlq" }]);
    let metric = json!({ "Namespace": "AWS/SQS", "MetricName": VISIBLE, "Dimensions": dimensions });
    let with = |base: &Value, changes: Value| {
        let mut alarm = json!({ "AlarmName": "depth (eu)", "ActionsEnabled": true, "AlarmActions": ["arn:aws:sns:us-east-1:000000000000:ops"] });
        for more in [base, &changes] {
            alarm
                .as_object_mut()
                .unwrap()
                .extend(more.as_object().unwrap().clone());
        }
        alarm
    };
    let mute = with(&metric, json!({ "AlarmActions": [] }));
    let composite = |rule: &str| with(&json!({}), json!({ "AlarmName": "any", "AlarmRule": rule }));
    let math = |queries: Value| with(&json!({}), json!({ "Metrics": queries }));
    let insights = |filter: &str| {
        math(
            json!([{ "Id": "q", "Expression": format!(r#"SELECT MAX({VISIBLE}) FROM "AWS/SQS" {filter}"#) }]),
        )
    };
    for (alarms, counts) in [
        (vec![with(&metric, json!({}))], true),
        (vec![mute.clone()], false),
        (
            vec![with(&metric, json!({ "ActionsEnabled": false }))],
            false,
        ),
        (
            vec![with(
                &metric,
                json!({ "MetricName": "NumberOfMessagesSent" }),
            )],
            false,
        ),
        (
            vec![with(
                &metric,
                json!({ "ComparisonOperator": "LessThanThreshold" }),
            )],
            false,
        ),
        (
            vec![math(
                json!([{ "Id": "sum", "Expression": "m + 0" }, { "Id": "m", "MetricStat": { "Metric": metric, "Period": 60, "Stat": "Sum" } }]),
            )],
            true,
        ),
        (vec![insights("")], true),
        (vec![insights("WHERE QueueName = 'other'")], false),
        (
            vec![
                mute.clone(),
                composite(r#"ALARM(cpu) OR ALARM("depth (eu)")"#),
            ],
            true,
        ),
        (vec![mute.clone(), composite("ALARM(depth)")], false),
    ] {
        let world = unwatched_world().await;
        for filler in 0..120 {
            world
                .cloud
                .add_queue_alarm(&format!("other-{filler}"), VISIBLE);
        }
        world.cloud.add_queue_alarm("orders", AGE);
        alarms
            .iter()
            .for_each(|alarm| world.cloud.add_alarm(alarm.clone()));
        let visit = Visit::to(&world).await;
        assert_eq!(
            visit.lines(),
            Vec::from_iter((!counts).then_some("silence no-alarm orders-dlq")),
            "{alarms:?}"
        );
        assert!(
            counts || text(&visit.findings[0]["fix"]).contains(":on-call"),
            "the usual topic is suggested"
        );
    }
}

fn mapping(function: &str, settings: Value) -> Value {
    let mut mapping = json!({
        "UUID": format!("of-{function}"),
        "EventSourceArn": "arn:aws:sqs:us-east-1:000000000000:orders",
        "FunctionArn": format!("arn:aws:lambda:us-east-1:000000000000:function:{function}"),
    });
    mapping
        .as_object_mut()
        .unwrap()
        .extend(settings.as_object().unwrap().clone());
    mapping
}

#[tokio::test]
async fn lambda_consumers_are_checked() {
    let world = sound_world().await;
    world.source.set("VisibilityTimeout", "180").await;
    let careful = json!({ "FunctionResponseTypes": ["ReportBatchItemFailures"], "ScalingConfig": { "MaximumConcurrency": 5 } });
    world.cloud.add_mapping(mapping("careful", careful), 30);
    assert!(Visit::to(&world).await.findings.is_empty());

    world.cloud.add_mapping(
        mapping("careless", json!({ "MaximumBatchingWindowInSeconds": 5 })),
        30,
    );
    let visit = Visit::to(&world).await;
    assert_eq!(visit.status, 0);
    assert_eq!(
        visit.lines(),
        ["max-concurrency", "partial-batch", "visibility-timeout"]
            .map(|check| format!("disruption {check} orders"))
    );
    assert!(visit.message(2).contains("185 seconds"));
    assert_eq!(
        visit.findings[1]["fix"],
        "aws lambda update-event-source-mapping --uuid of-careless --function-response-types ReportBatchItemFailures --region us-east-1"
    );
}

#[tokio::test]
async fn a_check_without_permission_says_so_and_the_others_run() {
    let world = World::prepare("orders").await;
    world.cloud.add_mapping(mapping("careless", json!({})), 30);
    for (action, check) in [
        ("cloudwatch:DescribeAlarms", "no-alarm"),
        ("sqs:ListQueueTags", "no-owner"),
        ("lambda:ListEventSourceMappings", "partial-batch"),
        ("lambda:GetFunctionConfiguration", "visibility-timeout"),
    ] {
        world.proxy.clear();
        world
            .proxy
            .inject(action.split_once(':').unwrap().1, Fault::Deny, usize::MAX);
        let visit = Visit::to(&world).await;
        let [of_check] = Vec::from_iter(
            visit
                .findings
                .iter()
                .filter(|finding| finding["check"] == check),
        )[..] else {
            panic!("{action}: {:?}", visit.lines())
        };
        assert!(
            text(&of_check["message"]).contains("not checked")
                && text(&of_check["message"]).contains(action),
            "{of_check}"
        );
        assert_eq!(visit.lines()[0], "loss dlq-retention orders-dlq");
    }

    world.proxy.clear();
    world.proxy.inject("ListQueues", Fault::Deny, usize::MAX);
    let visit = Visit::to(&world).await;
    assert_eq!(
        (visit.status, visit.lines()),
        (1, vec!["not_checked queues *".into()])
    );
    world.configure("", &format!("source = '{}'", world.source.url));
    let configured = Visit::of(world.run("doctor --json").await);
    assert_eq!(configured.lines()[0], "loss dlq-retention orders-dlq");
}

#[tokio::test]
async fn the_config_gives_owners_and_a_move_queue_needs_a_route() {
    let world = World::prepare("orders").await;
    let checks = async |more: &str| {
        world.configure("", more);
        let visit = Visit::of(world.run("doctor --json").await);
        ["no-owner", "no-alert-route"].map(|check| {
            visit
                .findings
                .iter()
                .any(|finding| finding["check"] == check)
        })
    };
    let route =
        "owner = 'checkout'\n[[alert_routes]]\nname = 'chat'\nslack = { env = 'NOT_SET_HERE' }";
    assert_eq!(checks("").await, [true, true]);
    assert_eq!(checks("intake = 'copy'").await, [true, false]);
    assert_eq!(checks(route).await, [false, false]);
    assert_eq!(
        checks(&format!("{route}\non = ['break_glass']")).await,
        [false, true]
    );
}

#[tokio::test]
async fn every_one_of_two_thousand_queues_is_checked() {
    let world = World::prepare("zebras").await;
    for pair in 1..=1000 {
        world.pair(&format!("queue-{pair}")).await;
    }
    let visit = Visit::to(&world).await;
    assert_eq!(visit.findings.len(), 1001 * 5);
    assert_eq!(visit.lines()[1000], "loss dlq-retention zebras-dlq");
}

#[tokio::test]
async fn the_queues_page_checks_when_asked_and_again_after_a_fix() {
    let world = World::start().await;
    assert_eq!(world.proxy.calls("DescribeAlarms"), 0);
    let until_checked = || {
        until(
            async || world.get("/checkup").await,
            |checkup| checkup["under_way"] == false,
        )
    };
    let pair = until_checked().await["pairs"][0].clone();
    assert_eq!(
        (&pair["sources"], &pair["worst"]),
        (&json!(["orders"]), &json!("loss"))
    );
    let browser = Browser::signed_in(&world, "viewer").await;
    let is_found = async |path: &str| browser.open(path).await.text.contains("dlq-retention");
    assert!(is_found("/queues").await && is_found("/queues?pair=orders").await);

    apply(&world, &world.list("/findings?limit=2").await[0]).await;
    browser.submit("/forms/check-queues", &[]).await;
    assert_eq!(until_checked().await["pairs"][0]["worst"], "disruption");
    assert!(!is_found("/queues").await && !is_found("/queues?pair=orders").await);
}

/// The `id` of each row, from the top.
fn rows_of(page: &str) -> Vec<&str> {
    let ids = page.split("<tr id=\"pair-").skip(1);
    ids.filter_map(|rest| rest.split('"').next()).collect()
}

#[tokio::test]
async fn the_queues_page_has_one_row_for_each_pair_with_the_worst_first() {
    let world = sound_world().await;
    for pair in 1..=260 {
        let (_, dlq) = world.pair(&format!("queue-{pair}")).await;
        if pair != 99 {
            dlq.set("MessageRetentionPeriod", FORTNIGHT).await;
        }
    }
    world.configure("", "");
    let world = world.serving().await;
    let checkup = until(
        async || world.get("/checkup").await,
        |checkup| checkup["under_way"] == false,
    )
    .await;
    assert_eq!(checkup["pairs"][0]["checks"], json!(["no-alert-route"]));

    let worst = "arn:aws:sqs:us-east-1:000000000000:queue-99-dlq";
    let browser = Browser::signed_in(&world, "viewer").await;
    let page = browser.open("/queues").await.text;
    assert_eq!((rows_of(&page).len(), rows_of(&page)[0]), (250, worst));
    assert!(!page.contains("How to fix it"));
    let rest = browser.open("/queues?cursor=250").await.text;
    assert_eq!(rows_of(&rest)[10..], ["orders"]);
    for (query, only) in [
        ("tab=loss", worst),
        ("filter=Queue-99", worst),
        ("tab=taken-in", "orders"),
        ("filter=checkout", "orders"),
    ] {
        let page = browser.open(&format!("/queues?{query}")).await.text;
        assert_eq!(rows_of(&page), [only], "{query}");
    }
    let of_worst = format!("/queues?pair={worst}");
    let page = browser.open(&of_worst).await.text;
    assert_eq!(page.matches("How to fix it").count(), 5);

    world.person("outsider", "viewer:orders").await;
    let outsider = Browser::signed_in(&world, "outsider").await;
    assert_eq!(rows_of(&outsider.open("/queues").await.text), ["orders"]);
    assert_eq!(outsider.open(&of_worst).await.status, 404);
    let own = outsider.open("/queues?pair=orders").await.text;
    assert!(own.contains("no-alert-route"));
}

#[tokio::test]
async fn the_queues_page_says_which_checks_could_not_run() {
    let world = World::start().await;
    world
        .proxy
        .inject("DescribeAlarms", Fault::Deny, usize::MAX);
    let browser = Browser::signed_in(&world, "viewer").await;
    until(
        async || browser.open("/queues").await.text,
        |page| page.contains("Some checks could not run") && page.contains("DescribeAlarms"),
    )
    .await;
}
