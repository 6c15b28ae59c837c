//! The inbox until a first message is parked.

use leptos::prelude::*;
use nixie_domain::{IntakeState, Queue};

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

const EXAMPLE: &str = r#"[[queues]]
name = "orders"
url = "https://sqs.eu-west-1.amazonaws.com/123456789012/orders-dlq"
intake = "move"
business_keys = ["/orderId"]"#;

pub fn page(queues: Vec<Queue>) -> PageResult<Screen> {
    let configured = Vec::from_iter(
        queues
            .iter()
            .filter(|queue| queue.intake.state != IntakeState::Unconfigured),
    );
    let watched = configured
        .iter()
        .find(|queue| queue.intake.state == IntakeState::Watching);
    let names = Vec::from_iter(configured.iter().map(|queue| queue.name.as_str())).join(", ");
    let naming = match configured.is_empty() {
        true => (
            view! {
                <p>
                    "Run "
                    <code>"nixie init"</code>
                    " to find yours, or add this to the config file. Then start Nixie again."
                </p>
            },
            verbatim(EXAMPLE.into()),
        )
            .into_any(),
        false => {
            view! { <p class="quiet">{format!("The config file lists {names}.")}</p> }.into_any()
        }
    };
    let reaching = match (watched, configured.is_empty()) {
        (Some(_), _) => "Nixie is polling SQS.",
        (None, true) => {
            "Nixie takes its AWS region and credentials from the environment, as any AWS tool does."
        }
        (None, false) => {
            "The notice above says what is wrong. Check the queue's URL, the AWS region and the credentials."
        }
    };
    let sending = watched.map(|queue| view! {
        <p>
            "Wait for a real failure, or send this harmless one to the dead-letter queue. This page then becomes the inbox."
        </p>
        {verbatim(test_command(&queue.url))}
    });
    screen(
        "Inbox",
        view! {
            <Heading
                title="Welcome to Nixie"
                about="Nothing has been parked yet. Three steps lead to a first message."
            />
            <section class="card narrow" aria-label="First steps">
                <ol class="steps">
                    {step("Name a dead-letter queue", !configured.is_empty(), naming)}
                    {step("Let Nixie reach it", watched.is_some(), view! {
                        <p class="quiet">{reaching}</p>
                    })}
                    {step("Park a message", false, sending)}
                </ol>
            </section>
            <p class="quiet">
                "A replay takes two people: one who asks and one who approves. "
                <a href="/settings?tab=people">"Add your team"</a> "."
            </p>
        },
    )
}

fn step(title: &'static str, done: bool, body: impl IntoView + 'static) -> AnyView {
    view! {
        <li class:good=done>
            <div><strong>{title}</strong> " " {done.then(|| badge("Done", "good"))}</div>{body}
        </li>
    }
    .into_any()
}

fn test_command(url: &str) -> String {
    let group = if url.ends_with(".fifo") {
        " \\\n  --message-group-id nixie-test --message-deduplication-id nixie-test"
    } else {
        ""
    };
    let url = url.replace('\'', r"'\''");
    format!(
        "aws sqs send-message --queue-url '{url}' \\\n  --message-body '{{\"type\": \"nixie.test\"}}'{group}"
    )
}
