mod functions;
mod metrics;
mod moves;
mod proxy;
mod shop;
mod sqs;

use std::time::{Duration, Instant};

use aws_sdk_sqs::types::{Message, MessageSystemAttributeName};
use nixie_sandbox::Sqs;

async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds().await {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// Receives and deletes every visible message.
async fn drain(sqs: &Sqs, url: &str) -> Vec<Message> {
    let mut drained = Vec::new();
    loop {
        let receive = sqs
            .client()
            .receive_message()
            .queue_url(url)
            .max_number_of_messages(10);
        let receive = receive
            .message_attribute_names("All")
            .message_system_attribute_names(MessageSystemAttributeName::All);
        let messages = receive
            .visibility_timeout(60)
            .send()
            .await
            .unwrap()
            .messages
            .unwrap_or_default();
        if messages.is_empty() {
            return drained;
        }
        for message in messages {
            let delete = sqs.client().delete_message().queue_url(url);
            delete
                .set_receipt_handle(message.receipt_handle.clone())
                .send()
                .await
                .unwrap();
            drained.push(message);
        }
    }
}
