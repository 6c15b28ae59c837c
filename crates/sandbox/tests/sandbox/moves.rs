use std::time::{Duration, Instant, UNIX_EPOCH};

use aws_sdk_sqs::{
    Client,
    error::ProvideErrorMetadata,
    operation::start_message_move_task::builders::StartMessageMoveTaskFluentBuilder,
    types::{
        ListMessageMoveTasksResultEntry as Task, MessageAttributeValue,
        MessageSystemAttributeName::MessageGroupId,
    },
};
use nixie_sandbox::{Cloud, QueuePair, Sqs, client_for};

use crate::{drain, eventually};

struct Rig {
    sqs: Sqs,
    client: Client,
    pair: QueuePair,
    _cloud: Cloud,
}

fn arn(url: &str) -> String {
    let name = url.rsplit('/').next().unwrap();
    format!("arn:aws:sqs:us-east-1:000000000000:{name}")
}

fn tag() -> MessageAttributeValue {
    let tag = MessageAttributeValue::builder().data_type("Binary.tag");
    tag.binary_value(vec![0, 255].into()).build().unwrap()
}

impl Rig {
    async fn with(name: &str) -> Rig {
        let sqs = Sqs::start().await.unwrap();
        let cloud = Cloud::start(&sqs).await.unwrap();
        Rig {
            client: client_for(cloud.endpoint()),
            pair: sqs.create_pair(name, 0, 1).await.unwrap(),
            sqs,
            _cloud: cloud,
        }
    }

    /// Returns the message's id.
    async fn send(&self, url: &str, body: &str) -> String {
        let mut send = self.client.send_message().queue_url(url).message_body(body);
        if url.ends_with(".fifo") {
            send = send
                .message_group_id("group")
                .message_deduplication_id(body);
        }
        let sent = send.message_attributes("tag", tag()).send().await;
        sent.unwrap().message_id.unwrap()
    }

    async fn park(&self, count: usize) {
        for number in 0..count {
            self.send(&self.pair.dlq, &number.to_string()).await;
        }
    }

    /// Has SQS itself move a message, so that it knows its source.
    async fn dead_letter(&self, body: &str) -> String {
        let before = self.depth(&self.pair.dlq).await;
        let id = self.send(&self.pair.source, body).await;
        eventually("the message is dead", async || {
            let receive = self.client.receive_message().queue_url(&self.pair.source);
            receive.send().await.unwrap();
            self.depth(&self.pair.dlq).await > before
        })
        .await;
        id
    }

    async fn depth(&self, url: &str) -> u64 {
        self.sqs.depth(url).await.unwrap()
    }

    fn start(&self) -> StartMessageMoveTaskFluentBuilder {
        self.client
            .start_message_move_task()
            .source_arn(arn(&self.pair.dlq))
    }

    fn start_at(&self, rate: i32) -> StartMessageMoveTaskFluentBuilder {
        self.start()
            .destination_arn(arn(&self.pair.source))
            .max_number_of_messages_per_second(rate)
    }

    async fn tasks(&self, limit: Option<i32>) -> Vec<Task> {
        let list = self
            .client
            .list_message_move_tasks()
            .source_arn(arn(&self.pair.dlq));
        list.set_max_results(limit)
            .send()
            .await
            .unwrap()
            .results
            .unwrap()
    }

    async fn latest(&self) -> Task {
        self.tasks(None).await.remove(0)
    }

    async fn reaches(&self, status: &str) -> Task {
        eventually(status, async || {
            self.latest().await.status() == Some(status)
        })
        .await;
        self.latest().await
    }
}

#[tokio::test]
async fn messages_return_to_their_source_as_new_ones() {
    for (name, group) in [("jobs", None), ("jobs.fifo", Some("group"))] {
        let rig = Rig::with(name).await;
        let ids = [rig.dead_letter("a").await, rig.dead_letter("b").await];
        rig.start().send().await.unwrap();
        let task = rig.reaches("COMPLETED").await;
        assert_eq!(task.approximate_number_of_messages_moved, 2);
        assert_eq!(task.approximate_number_of_messages_to_move, Some(2));
        assert_eq!((task.task_handle(), task.destination_arn()), (None, None));
        let now = UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
        assert!((now - 60_000..=now).contains(&task.started_timestamp));

        let moved = drain(&rig.sqs, &rig.pair.source).await;
        let bodies: Vec<_> = moved.iter().filter_map(|message| message.body()).collect();
        assert_eq!(bodies, ["a", "b"]);
        for message in &moved {
            assert!(!ids.contains(message.message_id.as_ref().unwrap()));
            assert_eq!(message.message_attributes().unwrap()["tag"], tag());
            let kept = message.attributes().unwrap().get(&MessageGroupId);
            assert_eq!(kept.map(String::as_str), group);
        }
        assert_eq!(rig.depth(&rig.pair.dlq).await, 0);
    }
}

#[tokio::test]
async fn a_task_keeps_its_rate_and_leaves_later_arrivals() {
    let rig = Rig::with("jobs").await;
    rig.park(10).await;
    let started = Instant::now();
    rig.start_at(10).send().await.unwrap();
    rig.send(&rig.pair.dlq, "late").await;
    rig.reaches("COMPLETED").await;
    assert!(started.elapsed() >= Duration::from_secs(1));
    assert_eq!(rig.depth(&rig.pair.source).await, 10);
    assert_eq!(drain(&rig.sqs, &rig.pair.dlq).await[0].body(), Some("late"));
}

#[tokio::test]
async fn a_task_waits_for_a_hidden_message() {
    let rig = Rig::with("jobs").await;
    rig.park(1).await;
    let receive = rig.client.receive_message().queue_url(&rig.pair.dlq);
    receive.visibility_timeout(1).send().await.unwrap();
    rig.start_at(500).send().await.unwrap();
    assert_eq!(
        rig.reaches("COMPLETED")
            .await
            .approximate_number_of_messages_moved,
        1
    );
}

#[tokio::test]
async fn a_message_with_no_source_fails_the_task_and_stays() {
    let rig = Rig::with("jobs").await;
    rig.park(1).await;
    rig.start().send().await.unwrap();
    let task = rig.reaches("FAILED").await;
    assert_eq!(
        task.failure_reason(),
        Some("CouldNotDetermineMessageSource")
    );

    rig.start_at(500).send().await.unwrap();
    rig.reaches("COMPLETED").await;
    let tasks = rig.tasks(Some(10)).await;
    let statuses: Vec<_> = tasks.iter().filter_map(Task::status).collect();
    assert_eq!(statuses, ["COMPLETED", "FAILED"]);
    assert_eq!(rig.tasks(None).await.len(), 1);
    assert_eq!(rig.depth(&rig.pair.source).await, 1);
}

#[tokio::test]
async fn a_cancelled_task_stops_and_undoes_nothing() {
    let rig = Rig::with("jobs").await;
    rig.park(30).await;
    let handle = rig.start_at(1).send().await.unwrap().task_handle;
    eventually("one has moved", async || {
        rig.depth(&rig.pair.source).await > 0
    })
    .await;
    assert_eq!(rig.reaches("RUNNING").await.task_handle, handle);
    let second = rig.start_at(1).send().await.unwrap_err();
    assert_eq!(second.code(), Some("InvalidParameterValue"));

    let cancel = rig
        .client
        .cancel_message_move_task()
        .set_task_handle(handle);
    cancel.clone().send().await.unwrap();
    let task = rig.latest().await;
    assert_eq!(
        (task.status(), task.task_handle()),
        (Some("CANCELLING"), None)
    );
    let moved = rig
        .reaches("CANCELLED")
        .await
        .approximate_number_of_messages_moved as u64;
    assert!((1..30).contains(&moved));
    assert_eq!(rig.depth(&rig.pair.source).await, moved);
    assert_eq!(rig.depth(&rig.pair.dlq).await, 30 - moved);
    let again = cancel.send().await.unwrap_err();
    assert!(again.into_service_error().is_resource_not_found_exception());
}

#[tokio::test]
async fn a_bad_start_makes_no_task() {
    let rig = Rig::with("jobs").await;
    let fifo = rig.sqs.create_pair("other.fifo", 0, 1).await.unwrap();
    for (start, code) in [
        (
            rig.start().source_arn(arn(&rig.pair.source)),
            "InvalidParameterValue",
        ),
        (
            rig.start().destination_arn(arn(&fifo.source)),
            "InvalidParameterValue",
        ),
        (rig.start_at(501), "InvalidParameterValue"),
        (rig.start_at(0), "InvalidParameterValue"),
        (
            rig.start().source_arn(arn("missing")),
            "ResourceNotFoundException",
        ),
        (
            rig.start().destination_arn(arn("missing")),
            "ResourceNotFoundException",
        ),
    ] {
        assert_eq!(start.send().await.unwrap_err().code(), Some(code));
    }
    assert!(rig.tasks(Some(10)).await.is_empty());
}
