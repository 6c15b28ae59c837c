//! The text of a first config.

use std::collections::HashSet;

use nixie_aws::queue_name;
use nixie_engine::Discovered;

const TOP: &str = r#"# Nixie's configuration. docs/configuration.md explains every key.
listen = "127.0.0.1:8080"
# The address that people open. Alerts link to it.
public_url = "http://127.0.0.1:8080"

# Who is told. A route without `owners` hears of every queue. See docs/alerts.md.
# [[alert_routes]]
# name = "on-call"
# slack = { env = "SLACK_WEBHOOK_URL" }

# Each queue's `intake` is one of:
#   "copy"  Messages stay in SQS until they are replayed or discarded, and the queue's alarms go on working.
#           Of a FIFO queue, Nixie then sees only the head of each group.
#   "move"  Postgres holds the only copy, and nothing expires. The queue's alarms go quiet, so add a route first.
# After a change, `nixie init --policy-only` writes the IAM policy anew.
"#;

const NO_QUEUE: &str = r#"
# No dead-letter queue was found. Add yours like this:
# [[queues]]
# name = "orders"
# url = "https://sqs.eu-west-1.amazonaws.com/123456789012/orders-dlq"
# intake = "copy"
"#;

pub fn config(queues: &[Discovered]) -> String {
    let mut taken = HashSet::new();
    let table = |queue: &Discovered| {
        let short = short_name(queue.facts.name());
        let numbered =
            (2..).map(|number| format!("{}-{number}", &short[..short.floor_char_boundary(70)]));
        let name = [short.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.clone()));
        table(queue, &name.expect("the numbers do not run out"))
    };
    let tables = String::from_iter(queues.iter().map(table));
    format!(
        "{TOP}{}",
        if tables.is_empty() { NO_QUEUE } else { &tables }
    )
}

fn table(queue: &Discovered, name: &str) -> String {
    let sources = Vec::from_iter(queue.sources.iter().map(|url| queue_name(url))).join(", ");
    let line = |key: &str, value: &str| format!("{key} = {}\n", toml::Value::from(value));
    let optional = |key, value: &Option<String>| {
        value
            .as_deref()
            .map(|value| line(key, value))
            .unwrap_or_default()
    };
    let lines = [
"[[queues]]\n".into(),
        line("name", name),
        line("url", &queue.facts.url),
        optional("region", &queue.location.region),
        optional("role", &queue.location.role),
        optional("external_id", &queue.location.external_id),
        match queue.facts.dead_letter_arn.is_some() {
            true => "intake = \"copy\"  # Refused until its own redrive policy is removed. `nixie doctor` shows how.\n".into(),
            false => line("intake", "copy"),
        },
        queue.owner.as_deref().map_or("# owner = \"your-team\"\n".into(), |owner| line("owner", owner)),
        business_keys(queue),
        log_groups(queue),
    ]
    .concat();
    if !sources.is_empty() {
        return format!("\n# The dead letters of {sources}.\n{lines}");
    }
    // Nixie must never receive from a live queue.
    let lines = commented(&lines);
    format!(
        "\n# Only its name says that this is a dead-letter queue. Uncomment it if it is.\n{lines}"
    )
}

fn business_keys(queue: &Discovered) -> String {
    const MEANING: &str = "What support searches by, as JSON Pointers";
    if !queue.business_keys.is_empty() {
        let keys = list(&queue.business_keys);
        return format!("business_keys = {keys}  # {MEANING}. Proposed from a few messages.\n");
    }
    let example = format!("# business_keys = [\"/orderId\"]  # {MEANING}\n");
    match queue.why_not_sampled {
        Some(reason) if queue.facts.depth.held() > 0 => {
            format!("# No key is proposed from its messages, because {reason}.\n{example}")
        }
        _ => example,
    }
}

fn log_groups(queue: &Discovered) -> String {
    let Some(groups) = &queue.log_groups else {
        return commented(
            "log_groups = [\"/aws/lambda/NAME\"]  # Not looked up: lambda:ListEventSourceMappings failed",
        );
    };
    let mut lines = String::new();
    if !groups.known.is_empty() {
        lines += &format!(
            "log_groups = {}  # Where its Lambda consumers log why a message failed\n",
            list(&groups.known)
        );
    }
    if !groups.guessed.is_empty() {
        lines += &commented(&format!(
            "log_groups = {}  # A guess: lambda:GetFunctionConfiguration failed",
            list(groups.known.union(&groups.guessed))
        ));
    }
    lines
}

fn list<'a>(texts: impl IntoIterator<Item = &'a String>) -> toml::Value {
    toml::Value::from(Vec::from_iter(texts.into_iter().cloned()))
}

fn commented(lines: &str) -> String {
    String::from_iter(lines.lines().map(|line| format!("# {line}\n")))
}

/// `orders` for `orders-dlq.fifo`.
fn short_name(name: &str) -> &str {
    let name = name.trim_end_matches(".fifo");
    match name.rsplit_once(['-', '_']) {
        Some((stem, ending)) if !stem.is_empty() && ending.eq_ignore_ascii_case("dlq") => stem,
        _ => name,
    }
}
