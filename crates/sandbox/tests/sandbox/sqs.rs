use aws_sdk_sqs::{error::ProvideErrorMetadata, types::MessageSystemAttributeName};
use nixie_sandbox::{Sqs, client_for};

use crate::{drain, eventually};

#[tokio::test]
async fn a_pair_moves_a_message_that_is_received_too_often() {
    let sqs = Sqs::start().await.unwrap();
    let pair = sqs.create_pair("jobs.fifo", 0, 2).await.unwrap();
    assert_eq!(
        pair.dlq,
        format!("{}/000000000000/jobs-dlq.fifo", sqs.endpoint())
    );

    let send = sqs
        .client()
        .send_message()
        .queue_url(&pair.source)
        .message_body("job");
    send.message_group_id("group")
        .message_deduplication_id("1")
        .send()
        .await
        .unwrap();
    for _ in 0..3 {
        sqs.client()
            .receive_message()
            .queue_url(&pair.source)
            .send()
            .await
            .unwrap();
    }
    eventually("the message has moved", async || {
        sqs.depth(&pair.dlq).await.unwrap() == 1
    })
    .await;

    let moved = drain(&sqs, &pair.dlq).await;
    let source =
        &moved[0].attributes().unwrap()[&MessageSystemAttributeName::DeadLetterQueueSourceArn];
    assert_eq!(source, "arn:aws:sqs:us-east-1:000000000000:jobs.fifo");
}

#[tokio::test]
async fn depth_counts_visible_in_flight_and_delayed_messages() {
    let sqs = Sqs::start().await.unwrap();
    let url = sqs.create_pair("jobs", 60, 3).await.unwrap().source;
    for delay in [0, 0, 60] {
        let send = sqs
            .client()
            .send_message()
            .queue_url(&url)
            .message_body("job");
        send.delay_seconds(delay).send().await.unwrap();
    }
    sqs.client()
        .receive_message()
        .queue_url(&url)
        .send()
        .await
        .unwrap();
    assert_eq!(sqs.depth(&url).await.unwrap(), 3);
}

#[tokio::test]
async fn the_emulator_answers_until_it_is_dropped() {
    let sqs = Sqs::start().await.unwrap();
    let lookup = client_for(sqs.endpoint())
        .get_queue_url()
        .queue_name("missing");
    let error = lookup.clone().send().await.unwrap_err();
    assert_eq!(
        error.code(),
        Some("AWS.SimpleQueueService.NonExistentQueue")
    );
    assert!(error.into_service_error().is_queue_does_not_exist());

    drop(sqs);
    eventually("nothing answers", async || {
        lookup
            .clone()
            .send()
            .await
            .unwrap_err()
            .raw_response()
            .is_none()
    })
    .await;
}
