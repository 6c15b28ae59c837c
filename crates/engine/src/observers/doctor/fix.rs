//! A change to AWS, as CLI commands and as Terraform.

use std::fmt::Display;

use nixie_aws::{Consumer, QueueFacts};
use serde_json::{Value, json};

pub const LONGEST_RETENTION: i64 = 14 * 86_400;
/// What AWS recommends.
pub const ENOUGH_RECEIVES: i64 = 5;

#[derive(Default)]
pub struct Fix {
    pub command: String,
    pub terraform: String,
}

impl Fix {
    pub fn then(self, next: Self) -> Self {
        Self {
            command: format!("{} && {}", self.command, next.command),
            terraform: format!("{}\n\n{}", self.terraform, next.terraform),
        }
    }

    pub fn retention(queue: &QueueFacts) -> Self {
        Self::set(
            queue,
            "MessageRetentionPeriod",
            "message_retention_seconds",
            LONGEST_RETENTION,
        )
    }

    pub fn visibility(queue: &QueueFacts, seconds: i64) -> Self {
        Self::set(
            queue,
            "VisibilityTimeout",
            "visibility_timeout_seconds",
            seconds,
        )
    }

    fn set(queue: &QueueFacts, attribute: &str, argument: &str, value: i64) -> Self {
        Self {
            command: set_attributes(queue, json!({ attribute: value.to_string() })),
            terraform: change_queue(queue, argument, value),
        }
    }

    pub fn redrive(queue: &QueueFacts, target_arn: &str) -> Self {
        let policy =
            json!({ "deadLetterTargetArn": target_arn, "maxReceiveCount": ENOUGH_RECEIVES });
        let encoded = format!(
            "jsonencode({{\n    deadLetterTargetArn = {}\n    maxReceiveCount     = {ENOUGH_RECEIVES}\n  }})",
            format_args!(
                "aws_sqs_queue.{}.arn",
                label(target_arn.rsplit(':').next().unwrap_or_default())
            )
        );
        Self {
            command: set_attributes(queue, json!({ "RedrivePolicy": policy.to_string() })),
            terraform: change_queue(queue, "redrive_policy", encoded),
        }
    }

    pub fn no_redrive(queue: &QueueFacts) -> Self {
        Self {
            command: set_attributes(queue, json!({ "RedrivePolicy": "" })),
            terraform: change(
                "aws_sqs_queue",
                queue.name(),
                "# Delete `redrive_policy`, and run the CLI fix too: Terraform leaves the old policy in place.",
            ),
        }
    }

    /// The new queue has the same type and KMS key as its source.
    pub fn new_dead_letter_queue(source: &QueueFacts, name: &str) -> Self {
        let mut attributes = json!({ "MessageRetentionPeriod": LONGEST_RETENTION.to_string() });
        let mut arguments = vec![
            ("name", quoted(name)),
            ("message_retention_seconds", LONGEST_RETENTION.to_string()),
        ];
        if source.fifo {
            attributes["FifoQueue"] = "true".into();
            arguments.push(("fifo_queue", "true".into()));
        }
        if let Some(key) = &source.kms_key {
            attributes["KmsMasterKeyId"] = key.as_str().into();
            arguments.push(("kms_master_key_id", quoted(key)));
        }
        Self {
            command: aws(
                source,
                "sqs create-queue",
                &[
                    ("queue-name", name),
                    ("attributes", &attributes.to_string()),
                ],
            ),
            terraform: resource("aws_sqs_queue", name, &arguments),
        }
    }

    pub fn owner(queue: &QueueFacts) -> Self {
        Self {
            command: aws(
                queue,
                "sqs tag-queue",
                &[("queue-url", &queue.url), ("tags", "owner=your-team")],
            ),
            terraform: change_queue(queue, "tags", r#"{ owner = "your-team" }"#),
        }
    }

    pub fn alarm(
        queue: &QueueFacts,
        (metric, ending): (&str, &str),
        above: i64,
        action: &str,
    ) -> Self {
        let (name, above) = (format!("{}-{ending}", queue.name()), above.to_string());
        let options = [
            ("alarm-name", name.as_str()),
            ("namespace", "AWS/SQS"),
            ("metric-name", metric),
            (
                "dimensions",
                &format!("Name=QueueName,Value={}", queue.name()),
            ),
            ("statistic", "Maximum"),
            ("period", "60"),
            ("evaluation-periods", "1"),
            ("comparison-operator", "GreaterThanThreshold"),
            ("threshold", &above),
            ("treat-missing-data", "notBreaching"),
            ("alarm-actions", action),
        ];
        let arguments = [
            ("alarm_name", quoted(&name)),
            ("namespace", quoted("AWS/SQS")),
            ("metric_name", quoted(metric)),
            (
                "dimensions",
                format!("{{ QueueName = {} }}", quoted(queue.name())),
            ),
            ("statistic", quoted("Maximum")),
            ("period", "60".into()),
            ("evaluation_periods", "1".into()),
            ("comparison_operator", quoted("GreaterThanThreshold")),
            ("threshold", above.clone()),
            ("treat_missing_data", quoted("notBreaching")),
            ("alarm_actions", format!("[{}]", quoted(action))),
        ];
        Self {
            command: aws(queue, "cloudwatch put-metric-alarm", &options),
            terraform: resource("aws_cloudwatch_metric_alarm", &name, &arguments),
        }
    }

    pub fn partial_batches(queue: &QueueFacts, consumer: &Consumer) -> Self {
        let line = r#"function_response_types = ["ReportBatchItemFailures"]"#;
        Self::mapping(
            queue,
            consumer,
            ("function-response-types", "ReportBatchItemFailures"),
            line,
        )
    }

    pub fn concurrency(queue: &QueueFacts, consumer: &Consumer, most: i64) -> Self {
        let block = format!("scaling_config {{\n    maximum_concurrency = {most}\n  }}");
        Self::mapping(
            queue,
            consumer,
            ("scaling-config", &format!("MaximumConcurrency={most}")),
            &block,
        )
    }

    fn mapping(
        queue: &QueueFacts,
        consumer: &Consumer,
        option: (&str, &str),
        terraform: &str,
    ) -> Self {
        Self {
            command: aws(
                queue,
                "lambda update-event-source-mapping",
                &[("uuid", &consumer.uuid), option],
            ),
            terraform: change("aws_lambda_event_source_mapping", queue.name(), terraform),
        }
    }
}

fn set_attributes(queue: &QueueFacts, attributes: Value) -> String {
    aws(
        queue,
        "sqs set-queue-attributes",
        &[
            ("queue-url", &queue.url),
            ("attributes", &attributes.to_string()),
        ],
    )
}

fn aws(beside: &QueueFacts, command: &str, options: &[(&str, &str)]) -> String {
    let option = |(name, value): &(&str, &str)| {
        let word = shlex::Quoter::new()
            .allow_nul(true)
            .quote(value)
            .expect("only a NUL is refused");
        // The CLI would take a separate value that starts with a dash for an option.
        format!(
            " --{name}{}{word}",
            if value.starts_with('-') { '=' } else { ' ' }
        )
    };
    let region = [("region", beside.address().region)];
    format!(
        "aws {command}{}",
        String::from_iter(options.iter().chain(&region).map(option))
    )
}

fn change_queue(queue: &QueueFacts, argument: &str, value: impl Display) -> String {
    change(
        "aws_sqs_queue",
        queue.name(),
        &format!("{argument} = {value}"),
    )
}

fn change(kind: &str, name: &str, lines: &str) -> String {
    format!(
        "resource \"{kind}\" \"{}\" {{\n  # Its other arguments stay.\n  {lines}\n}}",
        label(name)
    )
}

fn resource(kind: &str, name: &str, arguments: &[(&str, String)]) -> String {
    let width = arguments
        .iter()
        .map(|(name, _)| name.len())
        .max()
        .unwrap_or(0);
    let lines = String::from_iter(
        arguments
            .iter()
            .map(|(name, value)| format!("  {name:width$} = {value}\n")),
    );
    format!("resource \"{kind}\" \"{}\" {{\n{lines}}}", label(name))
}

fn label(name: &str) -> String {
    let start = if name.starts_with(char::is_alphabetic) {
        ""
    } else {
        "_"
    };
    format!(
        "{start}{}",
        name.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
    )
}

fn quoted(text: &str) -> String {
    Value::from(text)
        .to_string()
        .replace("${", "$${")
        .replace("%{", "%%{")
}
