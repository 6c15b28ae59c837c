use nixie_aws::{AGE, Alarm, Consumer, QueueFacts};
use nixie_domain::IntakeMode;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{foundation::queues::QueueSettings, observers::doctor::pairs};

const DAY: i64 = 86_400;

fn arn(name: &str) -> String {
    format!("arn:aws:sqs:eu-west-1:123456789012:{name}")
}

fn queue(name: &str, retention_seconds: i64) -> Surveyed<'static> {
    let facts = QueueFacts {
        url: format!("https://sqs.eu-west-1.amazonaws.com/123456789012/{name}"),
        arn: arn(name),
        fifo: name.ends_with(".fifo"),
        visibility_seconds: 30,
        retention_seconds,
        ..QueueFacts::default()
    };
    Surveyed {
        facts,
        tagged_owner: Some("checkout".into()),
        ..Surveyed::default()
    }
}

fn survey(queues: impl IntoIterator<Item = Surveyed<'static>>) -> Survey<'static> {
    Survey {
        queues: queues
            .into_iter()
            .map(|queue| (queue.facts.arn.clone(), queue))
            .collect(),
        ..Survey::default()
    }
}

fn pair(ending: &str, source_keeps: i64, kept: i64) -> Survey<'static> {
    let (mut source, mut dlq) = (
        queue(&format!("orders{ending}"), source_keeps),
        queue(&format!("parked{ending}"), kept),
    );
    (source.facts.dead_letter_arn, source.facts.max_receive_count) =
        (Some(dlq.facts.arn.clone()), Some(5));
    dlq.sources.push(source.facts.arn.clone());
    survey([source, dlq])
}

fn checks(survey: &Survey) -> Vec<String> {
    findings(survey)
        .into_iter()
        .map(|finding| finding.check)
        .collect()
}

#[test]
fn a_dead_letter_queue_outlasts_its_source_or_keeps_the_maximum() {
    for (ending, source_keeps, kept, loses) in [
        ("", 14 * DAY, 4 * DAY, true),
        ("", 4 * DAY, 4 * DAY, true),
        ("", 4 * DAY, 4 * DAY + 1, false),
        ("", 14 * DAY, 14 * DAY - 1, true),
        ("", 14 * DAY, 14 * DAY, false),
        (".fifo", 14 * DAY, 4 * DAY, false),
    ] {
        assert_eq!(
            checks(&pair(ending, source_keeps, kept)),
            Vec::from_iter(loses.then_some("dlq-retention")),
            "{source_keeps} {kept}"
        );
    }
}

#[test]
fn only_an_unmistakable_name_marks_a_dead_letter_queue() {
    for (name, is_one) in [
        ("Orders-DLQ.fifo", true),
        ("stack-DeadLetterQueue-1X", true),
        ("dead-letters", true),
        ("payment_error", false),
        ("orders-no-dlq", false),
        ("dlq-reprocessor", false),
        ("payment-failed", false),
    ] {
        assert_eq!(
            checks(&survey([queue(name, DAY)])).is_empty(),
            is_one,
            "{name}"
        );
    }
}

#[test]
fn a_queue_without_a_dead_letter_queue_shows_its_cost() {
    let [finding] = &findings(&survey([queue("9-jobs.fifo", 4 * DAY)]))[..] else {
        panic!()
    };
    insta::assert_snapshot!(format!("{}\n{}\n{}", finding.message, finding.fix, finding.terraform), @r#"
    It has no dead-letter queue, so a poison message is retried until it expires after 4 days, and is then lost. Retries cost workers too: 1,000 failing messages × 1 second a try ÷ 30 seconds between tries keep 33 workers busy.
    aws sqs create-queue --queue-name 9-jobs-dlq.fifo --attributes '{"FifoQueue":"true","MessageRetentionPeriod":"1209600"}' --region eu-west-1 && aws sqs set-queue-attributes --queue-url https://sqs.eu-west-1.amazonaws.com/123456789012/9-jobs.fifo --attributes "{\"RedrivePolicy\":\"{\\\"deadLetterTargetArn\\\":\\\"arn:aws:sqs:eu-west-1:123456789012:9-jobs-dlq.fifo\\\",\\\"maxReceiveCount\\\":5}\"}" --region eu-west-1
    resource "aws_sqs_queue" "_9_jobs_dlq_fifo" {
      name                      = "9-jobs-dlq.fifo"
      message_retention_seconds = 1209600
      fifo_queue                = true
    }

    resource "aws_sqs_queue" "_9_jobs_fifo" {
      # Its other arguments stay.
      redrive_policy = jsonencode({
        deadLetterTargetArn = aws_sqs_queue._9_jobs_dlq_fifo.arn
        maxReceiveCount     = 5
      })
    }
    "#);
}

#[test]
fn the_slowest_function_decides_the_visibility_timeout() {
    let mut survey = pair("", DAY, 14 * DAY);
    for (function, timeout, window_seconds) in [("fits", 5, 0), ("quick", 6, 0), ("slow", 60, 20)] {
        survey.timeouts.insert(function.into(), timeout);
        survey.consumers.push(Consumer {
            queue_arn: arn("orders"),
            function_arn: function.into(),
            window_seconds,
            reports_item_failures: true,
            is_bounded: true,
            ..Consumer::default()
        });
    }
    let [finding] = &findings(&survey)[..] else {
        panic!()
    };
    assert!(
        finding
            .terraform
            .contains("visibility_timeout_seconds = 380")
    );
    survey.consumers.truncate(1);
    assert!(checks(&survey).is_empty());
}

#[test]
fn sweeping_a_standard_queue_blinds_an_age_alarm_on_it() {
    for (intake, ending, watched, is_foreign, severity) in [
        (
            IntakeMode::Copy,
            "",
            "parked",
            false,
            Some(Severity::Silence),
        ),
        (
            IntakeMode::Copy,
            "",
            "parked",
            true,
            Some(Severity::NotChecked),
        ),
        (IntakeMode::Copy, "", "orders", false, None),
        (IntakeMode::Copy, ".fifo", "parked.fifo", false, None),
        (IntakeMode::Move, "", "parked", false, None),
    ] {
        let name = format!("parked{ending}");
        let settings = QueueSettings::new("orders".into(), queue(&name, DAY).facts.url, intake);
        let mut survey: Survey<'_> = pair(ending, DAY, 14 * DAY);
        let dlq = survey.queues.get_mut(&arn(&name)).unwrap();
        (dlq.settings, dlq.is_foreign) = (Some(&settings), is_foreign);
        survey.alarms = Some(vec![Alarm {
            name: "too-old".into(),
            metric: AGE.into(),
            queue: Some(watched.into()),
            actions: vec!["arn:aws:sns:eu-west-1:123456789012:ops".into()],
        }]);
        let found = findings(&survey)
            .into_iter()
            .find(|finding| finding.check == "blind-age-alarm");
        assert_eq!(
            found.map(|finding| finding.severity),
            severity,
            "{intake} {name} {watched}"
        );
    }
}

#[test]
fn every_finding_is_counted_in_one_pair() {
    let mut survey = pair("", 14 * DAY, DAY);
    let mut orphan = queue("emails", DAY);
    orphan.facts.dead_letter_arn = Some(arn("deleted"));
    survey.gone.insert(arn("deleted"));
    let mut namesake = queue("parked", DAY);
    namesake.facts.arn = arn("parked").replace("eu-west-1", "us-east-1");
    for queue in [orphan, namesake] {
        survey.queues.insert(queue.facts.arn.clone(), queue);
    }
    let surveyed_twice = [pairs::of(&survey), pairs::of(&survey)].concat();
    let lines = Vec::from_iter(
        pairs::tally(surveyed_twice, &findings(&survey))
            .iter()
            .map(|pair| format!("{} {:?} {:?}", pair.sqs_name(), pair.sources, pair.checks)),
    );
    assert_eq!(
        lines,
        [
            r#"deleted ["emails"] ["missing-dlq"]"#,
            r#"parked ["orders"] ["dlq-retention"]"#,
            r#"parked [] ["no-dlq"]"#,
        ]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_from_aws_is_one_word_of_a_command(action in "[^\0-][^\0]{0,40}") {
        let command = Fix::alarm(&queue("orders", DAY).facts, ("Metric", "ending"), 0, &action).command;
        let words = shlex::split(&command).unwrap();
        prop_assert_eq!(&words[words.len() - 4..], ["--alarm-actions", &action, "--region", "eu-west-1"]);
    }
}
